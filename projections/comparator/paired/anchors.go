package paired

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

// anchorRef returns the result that r names as its anchor, or the zero reference.
func (r *attempt) anchorRef() events.ResultRef {
	for _, reference := range r.doc.Provenance.References {
		if reference.Role == "anchor" {
			return reference.Result
		}
	}
	return events.ResultRef{}
}

// anchor is a result that others are divided by, with its estimate as measured.
type anchor struct {
	*attempt
	divisor float64
}

// findAnchors notes the run's results that others name as anchors, and returns
// the units that are more than yardsticks.
func (c *comparison) findAnchors(all []*attempt, units []*unit) []*unit {
	named := map[events.ResultRef]bool{}
	for _, r := range c.counted {
		named[r.anchorRef()] = true
	}
	c.anchors = map[events.ResultRef]anchor{}
	yardsticks := map[analysis.Workload]bool{}
	for _, r := range all {
		if named[r.ref] && r.doc != nil {
			a := anchor{attempt: r}
			if r.unusable == "" {
				a.divisor = r.value
			}
			c.anchors[r.ref], yardsticks[c.workloadOf(r)] = a, true
			c.declareInput(r.doc.Measurement.Quantity.Name)
		}
	}
	return slices.DeleteFunc(units, func(u *unit) bool {
		for _, r := range u.all {
			if r.anchorRef() != (events.ResultRef{}) {
				return false
			}
		}
		return yardsticks[u.Workload]
	})
}

// declareInput lists an anchor's quantity among what the estimator is computed from.
func (c *comparison) declareInput(quantity string) {
	input, err := events.NewObject(map[string]string{"role": "anchor", "quantity": quantity})
	c.Fail(err)
	inputs := &c.report.Document.Estimator.Inputs
	at, listed := slices.BinarySearchFunc(*inputs, input, func(a, b events.Object) int { return strings.Compare(a.String(), b.String()) })
	if !listed {
		*inputs = slices.Insert(*inputs, at, input)
	}
}

// divideByAnchors makes a unit's estimates relative to their anchors', or says why it cannot.
func (c *comparison) divideByAnchors(u *unit) string {
	for side, results := range u.sides {
		refs := map[events.ResultRef]bool{}
		var sole events.ResultRef // stands in for results that name none
		for _, r := range results {
			if ref := r.anchorRef(); ref != (events.ResultRef{}) {
				if _, ok := c.anchors[ref]; !ok {
					return fmt.Sprintf("the %s's anchor %s is not a result of this run", bothSides[side], ref.IngestKey)
				}
				refs[ref], sole = true, ref
			}
		}
		if len(refs) == 0 {
			return fmt.Sprintf(`the %s refers to no result with the role "anchor"`, bothSides[side])
		}
		if len(refs) > 1 {
			sole = events.ResultRef{}
		}
		if !slices.ContainsFunc(results, func(r *attempt) bool { return c.anchors[r.anchorRef()].divisor != 0 }) {
			return fmt.Sprintf("the %s's anchor has no usable estimate other than zero", bothSides[side])
		}
		for _, r := range results {
			a, ok := c.anchors[r.anchorRef()]
			if !ok {
				a = c.anchors[sole]
			}
			u.divide(r, a)
		}
	}
	return ""
}

func (u *unit) divide(r *attempt, a anchor) {
	switch {
	case r.unusable != "":
	case a.divisor == 0:
		r.unusable = "no usable anchor"
	default:
		r.value, u.anchored = stats.Finite(r.value/a.divisor), true
		r.traits.Deterministic = r.traits.Deterministic && a.traits.Deterministic // a noisy anchor makes a noisy ratio
		u.foreignAnchor = u.foreignAnchor || a.doc.Coordinates.Environment.Identity != r.doc.Coordinates.Environment.Identity
	}
}
