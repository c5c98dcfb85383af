package paired

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/internal/stats"
	"github.com/benchledger/benchledger/projections/series"
)

var bothSides = [2]comparator.Side{comparator.Baseline, comparator.Contender}

// unit is the attempts at one workload and quantity.
type unit struct {
	// Pairs is what the method is given, and its answer.
	methods.Pairs
	// sides holds the baseline's and the contender's results, in order of round.
	sides [2][]*attempt

	failed                  bool
	unmatched               []string
	anchored, foreignAnchor bool
	leftOut                 []comparator.Unpaired
}

// all yields the unit's results, each with the index of its side.
func (u *unit) all(yield func(int, *attempt) bool) {
	for side, results := range u.sides {
		for _, r := range results {
			if !yield(side, r) {
				return
			}
		}
	}
}

func (c *comparison) workloadOf(r *attempt) analysis.Workload {
	w := &r.doc.Coordinates.Workload
	rest, ok := c.parameters[w.Parameters]
	if !ok {
		rest = c.varying.without(w.Parameters)
		c.parameters[w.Parameters] = rest
	}
	return analysis.Workload{Name: w.Name, Parameters: rest}
}

// groupUnits returns the units of the two sides, by name.
func (c *comparison) groupUnits() []*unit {
	type key struct {
		workload analysis.Workload
		quantity string
	}
	units := map[key]*unit{}
	for _, r := range c.counted {
		side := slices.Index(c.sides[:], r.side)
		if side < 0 {
			continue
		}
		k := key{c.workloadOf(r), r.doc.Measurement.Quantity.Name}
		if units[k] == nil {
			units[k] = &unit{}
			units[k].Subject = analysis.Subject{Workload: k.workload, Quantity: k.quantity, Place: c.Subject(r.series).Place}
		}
		units[k].sides[side] = append(units[k].sides[side], r)
	}
	sorted := slices.SortedFunc(maps.Values(units), func(a, b *unit) int { return a.Compare(&b.Subject) })
	for _, u := range sorted { // a benchmark that the contender renamed takes the baseline's results from its old name
		for _, name := range c.Policy.FormerNames(u.Workload.Name) {
			old := units[key{analysis.Workload{Name: name, Parameters: u.Workload.Parameters}, u.Quantity}]
			if u.sides[0] == nil && u.sides[1] != nil && old != nil && old.sides[1] == nil {
				u.sides[0], old.sides[0] = old.sides[0], nil
			}
		}
	}
	return slices.DeleteFunc(sorted, func(u *unit) bool { return u.sides[0] == nil && u.sides[1] == nil })
}

// excludeRoundless takes out results that cannot be paired. A single attempt on
// each side needs no round to find its partner.
func (u *unit) excludeRoundless() {
	if len(u.sides[0]) == 1 && len(u.sides[1]) == 1 && u.sides[0][0].round == u.sides[1][0].round {
		return
	}
	for _, r := range u.all {
		if r.round == "" && r.unusable == "" {
			r.unusable = "no procedure.round"
		}
	}
}

// pair returns the rounds in which both sides have an estimate, and the other attempts.
func (u *unit) pair() (rounds []analysis.Round, leftOut []comparator.Unpaired) {
	usable := [2]map[string]*attempt{{}, {}}
	for side, r := range u.all {
		if r.unusable == "" {
			usable[side][r.round] = r
		}
	}
	for side, r := range u.all {
		switch partner := usable[1-side][r.round]; {
		case r.unusable != "" || partner == nil:
			leftOut = append(leftOut, comparator.Unpaired{Side: bothSides[side], Round: r.roundName(), Reason: cmp.Or(r.unusable, "no partner in its round")})
		case side == 0:
			rounds = append(rounds, analysis.NewRound(r.roundName(), r.value, partner.value))
		}
	}
	return rounds, leftOut
}

// sharedTraits are those that all the unit's results allow.
func (u *unit) sharedTraits() series.Traits {
	t, disputed := series.Traits{Deterministic: true}, false
	for _, r := range u.all {
		t.Direction = cmp.Or(t.Direction, r.traits.Direction)
		disputed = disputed || cmp.Or(r.traits.Direction, t.Direction) != t.Direction
		t.Deterministic = t.Deterministic && (r.traits.Deterministic || r.unusable != "")
	}
	if disputed {
		t.Direction = ""
	}
	return t
}

func (u *unit) sideFailed() bool {
	for _, r := range u.all {
		if status := r.traits.Status; status != events.StatusSuccess && status != events.StatusSkipped {
			return true
		}
	}
	return false
}

// judge adds the units to the report. They are judged together, since a method may weigh each against the rest.
func (c *comparison) judge(units []*unit) {
	var all []*methods.Pairs
	for _, u := range units {
		u.Rounds, u.leftOut = u.pair()
		traits := u.sharedTraits()
		u.Direction, u.Deterministic = traits.Direction, traits.Deterministic && (len(u.Rounds) > 0 || u.sides[0][0].traits.Deterministic)
		u.Unit, all = u.sides[0][0].doc.Measurement.Quantity.Unit, append(all, &u.Pairs)
	}
	c.Method.Judge(all)
	for _, u := range units {
		c.addRunUnit(u)
	}
}

func (c *comparison) addRunUnit(u *unit) {
	baseline, contender, o := u.sides[0][0], u.sides[1][0], u.Outcome
	detail := comparator.RunDetail{
		Unit: baseline.doc.Measurement.Quantity.Unit, Place: u.Place, Basis: u.Basis,
		Rounds: u.Rounds, LeftOut: u.leftOut, Needed: c.Method.Needs(u.Deterministic),
	}
	detail.Accepted = c.Accepts(contender.origin, contender.series)
	detail.Together = contender.together && analysis.IsTiming(detail.Unit)
	if detail.Together {
		o.Caveats = append(o.Caveats, "The sides shared a core, so only the ratio of their times means anything.")
	} else if len(u.Rounds) > 0 {
		values := make([]float64, len(u.Rounds))
		for i, r := range u.Rounds {
			values[i] = r.Contender
		}
		detail.Value = new(stats.MedianOf(values))
	}
	if c.report.Document.Profile == events.Variants && u.sideFailed() {
		o = analysis.Outcome{Verdict: analysis.Indeterminate, Reason: "side-failed"}
	}
	if n := len(detail.LeftOut); n > 0 {
		o.Caveats = append(o.Caveats, fmt.Sprintf("The rounds leave out %d of %d attempts.", n, n+2*len(detail.Rounds)))
	}
	if u.anchored {
		detail.Unit, o.Caveats = "1", append(o.Caveats, "Estimates are divided by their anchors'.")
	}
	if u.foreignAnchor {
		o.Caveats = append(o.Caveats, "An anchor was measured on another machine than the result that refers to it.")
	}
	o.UnmatchedDifferences = u.unmatched
	fingerprint := func(r *attempt) string { return c.Fingerprint(r.origin, r.series, c.Estimator) }
	c.report.Document.Units = append(c.report.Document.Units, comparator.RunUnit{
		Workload: u.Workload, Quantity: u.Quantity, Rounds: len(detail.Rounds), Outcome: o,
		Series: comparator.SideSeries{Baseline: fingerprint(baseline), Contender: fingerprint(contender)},
	})
	c.report.Details = append(c.report.Details, detail)
}
