package standings

import (
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
)

// Current is the current verdict of an implementation at a point on a machine.
type Current struct {
	Spec           string          `json:"spec"`
	Implementation string          `json:"implementation"`
	Machine        string          `json:"machine"`
	Category       events.Category `json:"category,omitzero"`
	Timing         string          `json:"timing,omitzero"`
	Point          string          `json:"point"`
	// Verdict is undefined when every run was below the minimal sample. Run and
	// the counts are then those of the newest such run.
	Verdict events.Verdict `json:"verdict"`
	Run     string         `json:"run"`
	Passed  int            `json:"passed"`
	Failed  int            `json:"failed"`
	Lost    int            `json:"lost"`
	Seconds float64        `json:"seconds,omitzero"`
	State   State          `json:"state"`
	Reason  string         `json:"reason,omitzero"`
	// ReportedBy is the author of the run's events.
	ReportedBy string       `json:"reported_by"`
	Clock      events.Clock `json:"clock,omitzero"`
}

// Verdicts returns the current verdicts of a spec, by implementation and then point.
func Verdicts(v *projections.View, project string, spec catalog.Spec, f Filter) (found []Current) {
	byName := byImplementation(loadCells(v, project, spec, f))
	for _, claim := range claimsInEffect(v, project, spec.ID) {
		for _, c := range byName[claim.Implementation] {
			if current, ok := c.current(spec, claim); ok {
				found = append(found, current)
			}
		}
	}
	return found
}

func byImplementation(all []cell) map[string][]cell {
	byName := map[string][]cell{}
	for _, c := range all {
		byName[c.Implementation] = append(byName[c.Implementation], c)
	}
	return byName
}

func (c *cell) current(spec catalog.Spec, claim catalog.Claim) (Current, bool) {
	a := c.Judged
	if a == nil {
		a = c.Measured
	}
	if a == nil {
		return Current{}, false
	}
	p := a.Outcome
	state, reason := standing(claim, c.Point, c)
	return Current{
		spec.ID, c.Implementation, c.Machine, c.Category, c.Timing, c.Name,
		p.Verdict, a.Run, p.Passed, p.Failed, p.Lost, p.Score.Seconds, state, reason, a.Author, a.Clock,
	}, true
}

// Coverage sets what an implementation claims beside what runs have confirmed.
type Coverage struct {
	Spec           string `json:"spec"`
	Implementation string `json:"implementation"`
	// Claim is nil when every point is claimed.
	Claim *events.Coverage `json:"claim"`
	// Points holds every point at which any implementation of the spec was run.
	Points []CoveredPoint `json:"points"`
}

// CoveredPoint is one implementation's coverage of one point.
type CoveredPoint struct {
	Name    string `json:"point"`
	Claimed bool   `json:"claimed"`
	// Confirmed says that the point is claimed and that a run, ConfirmedBy, passed it.
	Confirmed   bool      `json:"confirmed"`
	ConfirmedBy string    `json:"confirmed_by,omitzero"`
	Current     []Current `json:"current"`
}

// Covered returns the coverage of each implementation of a spec, by name.
func Covered(v *projections.View, project string, spec catalog.Spec, f Filter) (found []Coverage) {
	all := loadCells(v, project, spec, f)
	points := slices.CompactFunc(slices.Clone(all), func(a, b cell) bool { return a.Name == b.Name })
	if len(points) == 0 && f.Point != nil {
		points = []cell{{Name: spec.Signature.PointName(f.Point), Point: f.Point}}
	}
	byName := byImplementation(all)
	for _, claim := range claimsInEffect(v, project, spec.ID) {
		unshared := projections.Decode[*events.Coverage](v, projections.Encode(v, claim.Coverage))
		coverage, own := Coverage{Spec: spec.ID, Implementation: claim.Implementation, Claim: unshared}, byName[claim.Implementation]
		for _, point := range points {
			covered := CoveredPoint{Name: point.Name, Claimed: claim.Coverage.Claims(point.Point)}
			var newest *attempt
			for ; len(own) > 0 && own[0].Name == point.Name; own = own[1:] {
				if current, ok := own[0].current(spec, claim); ok {
					covered.Current = append(covered.Current, current)
				}
				if passed := own[0].Confirmed; covered.Claimed && passed != nil && passed.after(newest) {
					newest, covered.Confirmed, covered.ConfirmedBy = passed, true, passed.Run
				}
			}
			coverage.Points = append(coverage.Points, covered)
		}
		found = append(found, coverage)
	}
	return found
}
