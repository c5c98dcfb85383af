// Package catalog is the projection of what has been declared: projects, specs, implementations and
// their claims, machines' hardware and quantities' units.
package catalog

import (
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/internal/memo"
)

// Projection registers the read model.
var Projection = projections.Projection{Name: "catalog", Version: 3, New: func() projections.Folder {
	return &folder{known: map[[2]string]bool{}}
}}

const (
	projects     projections.Table = "catalog/project"  // project
	specs        projections.Table = "catalog/spec"     // project, spec → specRow
	claims       projections.Table = "catalog/claim"    // project, spec, implementation → versions of Claim
	declarations projections.Table = "catalog/declared" // project, spec, implementation, position → Claim
	homes        projections.Table = "catalog/home"     // project, spec, implementation → versions of Home
	machines     projections.Table = "catalog/machine"  // project, machine → Hardware
	units        projections.Table = "catalog/unit"     // project, quantity → unit
)

// Spec is a declared spec.
type Spec struct {
	ID        string
	Signature *events.Signature
	// Text is the signature as it was declared.
	Text     string
	Position uint64
}

type specRow struct {
	ID, Signature string
	Position      uint64
}

// Claim is an implementation's declared coverage.
type Claim struct {
	Implementation string           `json:"implementation"`
	Coverage       *events.Coverage `json:"coverage"`
	DeclaredAt     events.Time      `json:"declared_at"`
	Position       uint64           `json:"position"`
	Provisional    bool             `json:"provisional,omitzero"`
}

// Home is the folder that an implementation was named after in its last run, if any, and the code that it held.
type Home struct{ Folder, Submission string }

// FindHome returns the zero Home for an implementation that was never named after a folder.
func FindHome(v *projections.View, project, spec, implementation string) Home {
	home, _ := projections.Latest[Home](v, claimKey(homes, project, spec, implementation))
	return home
}

type folder struct {
	// known holds the (project, quantity) and (project, "") pairs that have rows.
	known map[[2]string]bool
	// last is the pair that was met last, and mostly comes next.
	last [2]string
}

func (f *folder) Fold(tx *projections.Tx, r *events.Record) {
	switch e := r.Body.(type) {
	case *events.SpecDeclared:
		f.once(tx, projects, r.Project, "", r.Project)
		projections.SetFact(tx, specs.Key().Text(r.Project).Text(e.Spec), specRow{e.Spec, e.Signature, r.Position})
	case *events.ImplementationDeclared:
		claim := Claim{e.Implementation, e.Coverage, r.Time, r.Position, e.Provisional}
		projections.SetFact(tx, claimKey(declarations, r.Project, e.Spec, e.Implementation).Uint(r.Position), claim)
		// By time, not position, so that merged ledgers agree on the newest.
		if old, ok := FindClaim(&tx.View, r.Project, e.Spec, e.Implementation); !ok || old.DeclaredAt.Compare(r.Time) <= 0 {
			projections.SetVersion(tx, claimKey(claims, r.Project, e.Spec, e.Implementation), claim)
		}
	case *events.RunStarted:
		if e.Contest == "" && (e.Folder != "" || FindHome(&tx.View, r.Project, e.Spec, e.Implementation).Folder != "") {
			projections.SetVersion(tx, claimKey(homes, r.Project, e.Spec, e.Implementation), Home{e.Folder, e.Submission})
		}
		q := e.Category.Quantity()
		f.once(tx, units, r.Project, q.Name, q.Unit)
		if _, ok := Hardware(&tx.View, r.Project, e.Machine); !ok && e.Hardware != nil && e.Contest == "" {
			projections.SetFact(tx, machines.Key().Text(r.Project).Text(e.Machine), e.Hardware)
		}
	case *events.PartOpened:
		f.once(tx, projects, r.Project, "", r.Project)
	case *events.Result:
		f.once(tx, units, r.Project, e.Measurement.Quantity.Name, e.Measurement.Quantity.Unit)
	}
}

func (f *folder) once(tx *projections.Tx, table projections.Table, project, name, value string) {
	pair := [2]string{project, name}
	known := pair == f.last || f.known[pair]
	f.last = pair
	if known {
		return
	}
	f.known[pair] = true
	key := table.Key().Text(project).Text(name)
	if _, ok := tx.Fact(key); !ok {
		tx.SetFact(key, []byte(value))
	}
}

func claimKey(table projections.Table, project, spec, implementation string) projections.Key {
	return table.Key().Text(project).Text(spec).Text(implementation)
}

// Projects lists the projects that have events, by name.
func Projects(v *projections.View) (names []string) {
	for row := range v.Facts(projects.Key()) {
		names = append(names, string(row.Value))
	}
	return names
}

// Specs lists a project's specs, by id.
func Specs(v *projections.View, project string) (found []Spec) {
	for row := range v.Facts(specs.Key().Text(project)) {
		if spec, ok := parseSpec(v, row.Value); ok {
			found = append(found, spec)
		}
	}
	return found
}

var sharedSpecs memo.Memo[[2]string, Spec]

// FindSpec returns the spec with exactly this id. Its signature is shared.
func FindSpec(v *projections.View, project, id string) (Spec, bool) {
	if spec, ok := sharedSpecs.Find(v, [2]string{project, id}); ok {
		return spec, true
	}
	data, ok := v.Fact(specs.Key().Text(project).Text(id))
	if !ok {
		return Spec{}, false
	}
	spec, ok := parseSpec(v, data)
	sharedSpecs.Keep(v, [2]string{project, id}, spec.Position, spec, 8*len(data)) // parsed, its signature is far larger
	return spec, ok
}

func parseSpec(v *projections.View, data []byte) (Spec, bool) {
	declared := projections.Decode[specRow](v, data)
	signature, err := events.ParseSignature(declared.Signature)
	if err != nil {
		v.Fail(fmt.Errorf("the signature of %s: %w", declared.ID, err))
	}
	return Spec{declared.ID, signature, declared.Signature, declared.Position}, err == nil
}

var sharedClaims projections.Decoded[Claim]

// Claims lists the newest claim of each implementation of a spec, by name. Their coverage is shared.
func Claims(v *projections.View, project, spec string) (found []Claim) {
	for row := range v.Versions(claims.Key().Text(project).Text(spec)) {
		found = append(found, sharedClaims.Of(v, row))
	}
	return found
}

// FindClaim returns an implementation's newest claim.
func FindClaim(v *projections.View, project, spec, implementation string) (Claim, bool) {
	return projections.Latest[Claim](v, claimKey(claims, project, spec, implementation))
}

// Declarations lists all of an implementation's claims, in the order of the log.
func Declarations(v *projections.View, project, spec, implementation string) (found []Claim) {
	for row := range v.Facts(claimKey(declarations, project, spec, implementation)) {
		found = append(found, projections.Decode[Claim](v, row.Value))
	}
	return found
}

// EverClaimed reports whether any declaration of the implementation claimed a point.
func EverClaimed(v *projections.View, project, spec, implementation string, p events.Point) bool {
	return slices.ContainsFunc(Declarations(v, project, spec, implementation), func(c Claim) bool { return c.Coverage.Claims(p) })
}

// Hardware returns what a machine's name was first said to stand for.
func Hardware(v *projections.View, project, machine string) (events.Hardware, bool) {
	return projections.Fact[events.Hardware](v, machines.Key().Text(project).Text(machine))
}

// Unit returns the unit that a quantity has throughout a project.
func Unit(v *projections.View, project, quantity string) (string, bool) {
	unit, ok := v.Fact(units.Key().Text(project).Text(quantity))
	return string(unit), ok
}
