package series

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
)

// facts is the part of a measurement result that an identity policy speaks of.
type facts struct {
	Project     string             `json:"project"`
	Source      events.Source      `json:"source,omitzero"`
	Benchmark   *events.Benchmark  `json:"benchmark,omitzero"`
	Coordinates events.Coordinates `json:"coordinates"`
}

func (s *Setting) facts() facts {
	return facts{Project: s.Project, Coordinates: events.Coordinates{
		Subject: s.Subject, Protocol: s.Protocol, Environment: s.Environment, ResourceSelection: s.ResourceSelection,
	}}
}

func (r *Reader) factsOf(c *events.Context) facts {
	setting := settingOf(r.project, c)
	f := setting.facts()
	f.Source, f.Benchmark, f.Coordinates.Environment.System = c.Source, c.Benchmark, c.Environment.System
	return f
}

func (r *Reader) canonical(v any) string {
	text, err := json.Marshal(v)
	r.Fail(err)
	return string(canonicalize(text))
}

// PolicyName returns the name of the identity policy in force.
func (r *Reader) PolicyName() string { return r.policy.name }

// ID identifies a series under the project's policy, within one Reader. A policy
// that ignores more than the default joins stored series into a family; one that
// matches more splits them into variants.
type ID struct {
	family  uint64
	variant string
}

// Identify returns the series that an origin's result in a stored series belongs to.
func (r *Reader) Identify(o *Origin, number uint64) ID {
	if !r.policy.custom {
		return ID{family: number}
	}
	return ID{r.Family(number)[0], r.Variant(o)}
}

// Family returns the stored series that the policy joins with one, oldest first.
func (r *Reader) Family(number uint64) []uint64 {
	if !r.policy.custom {
		return []uint64{number}
	}
	name := r.Definition(number).Workload.Name
	family := r.families.get(name, func() map[uint64][]uint64 {
		byKey, byNumber := map[[3]string][]uint64{}, map[uint64][]uint64{}
		for _, n := range r.Named(name) {
			d := r.Definition(n)
			setting := r.settingParts.get(d.Setting, func() string { return r.policy.identity(r.canonical(r.Setting(d.Setting).facts())) })
			key := [3]string{setting, string(canonicalize(r.policy.apply(workloadPointer, jsontext.Value(r.canonicalWorkload(&d.Workload))))), d.Quantity}
			byKey[key] = append(byKey[key], n)
		}
		for _, members := range byKey {
			for _, n := range members {
				byNumber[n] = members
			}
		}
		return byNumber
	})[number]
	if family == nil { // only in damaged rows
		return []uint64{number}
	}
	return family
}

const workloadPointer = "/coordinates/workload"

// Variant returns what the policy matches of the facts that stored series leave out.
func (r *Reader) Variant(o *Origin) string {
	if !r.policy.custom {
		return ""
	}
	return r.variants.get(o.Position, func() string {
		c := r.Context(o)
		f := facts{Source: c.Source, Benchmark: c.Benchmark}
		f.Coordinates.Environment.System = c.Environment.System
		return r.policy.identity(r.canonical(f))
	})
}

// Line names a setting's suite and machine, as the policy sees them. The runs of one line follow each other.
func (r *Reader) Line(setting uint64) string {
	derive := func() (string, int) {
		var f facts
		f.Coordinates.Subject.Name, f.Coordinates.Environment = r.Setting(setting).Subject.Name, r.Setting(setting).Environment
		return fmt.Sprintf("%.12x", sha256.Sum256([]byte(r.policy.identity(r.canonical(f))))), sha256.Size
	}
	return r.lines.get(setting, func() string {
		if r.policy.custom {
			line, _ := derive()
			return line
		}
		return sharedLines.Get(r.View, setting, setting, derive)
	})
}

// Difference is a fact in which two results differ.
type Difference struct {
	Pointer string
	// Here and There are canonical JSON, or empty where the fact is absent.
	Here, There string
	// Separates says that the policy puts the results in different series for it,
	// and Matched that it would for any difference there.
	Separates, Matched bool
}

// Differences returns the facts in which two results differ, by pointer.
func (r *Reader) Differences(here *Origin, hereSeries uint64, there *Origin, thereSeries uint64) []Difference {
	found := r.contextDiffs.get([2]uint64{here.Position, there.Position}, func() []Difference {
		text := func(o *Origin) jsontext.Value {
			return jsontext.Value(r.contextFacts.get(o.Position, func() string { return r.canonical(r.factsOf(r.Context(o))) }))
		}
		return r.policy.differences(nil, "", text(here), text(there))
	})
	if hereSeries == thereSeries {
		return found
	}
	a, b := r.canonicalWorkload(&r.Definition(hereSeries).Workload), r.canonicalWorkload(&r.Definition(thereSeries).Workload)
	found = r.policy.differences(slices.Clone(found), workloadPointer, jsontext.Value(a), jsontext.Value(b))
	slices.SortFunc(found, func(x, y Difference) int { return cmp.Compare(x.Pointer, y.Pointer) })
	return found
}

// differences appends the leaves in which two canonical values differ. An absent value is empty.
func (p *policy) differences(found []Difference, at string, a, b jsontext.Value) []Difference {
	if string(a) == string(b) {
		return found
	}
	before, left, right := len(found), membersOf(a), membersOf(b)
	if (left != nil || len(a) == 0) && (right != nil || len(b) == 0) {
		names := slices.AppendSeq(slices.Collect(maps.Keys(left)), maps.Keys(right))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			found = p.differences(found, at+"/"+pointerEscapes.Replace(name), left[name], right[name])
		}
	}
	if len(found) > before {
		return found
	}
	kept := func(v jsontext.Value) string {
		if len(v) == 0 {
			return ""
		}
		return string(canonicalize(p.apply(at, slices.Clone(v))))
	}
	separates := kept(a) != kept(b)
	return append(found, Difference{at, string(a), string(b), separates, separates && p.ruleFor(at).role == events.Match})
}
