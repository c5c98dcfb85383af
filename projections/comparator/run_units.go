package comparator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/internal/stats"
	"github.com/benchledger/benchledger/projections/series"
)

var bothSides = [2]Side{Baseline, Contender}

// pairedUnit is the attempts at one workload and quantity.
type pairedUnit struct {
	workload Workload
	quantity string
	// sides holds the baseline's and the contender's results, in order of round.
	sides [2][]*runResult

	failed                  bool
	unmatched               []string
	anchored, foreignAnchor bool

	// rounds and traits are what a method takes, and outcome what it gives.
	rounds  []Round
	leftOut []Unpaired
	traits  series.Traits
	outcome Outcome
}

// all yields the unit's results, each with the index of its side.
func (u *pairedUnit) all(yield func(int, *runResult) bool) {
	for side, results := range u.sides {
		for _, r := range results {
			if !yield(side, r) {
				return
			}
		}
	}
}

func (c *runComparison) workloadOf(r *runResult) Workload {
	w := &r.doc.Coordinates.Workload
	rest, ok := c.parameters[w.Parameters]
	if !ok {
		rest = c.varying.without(w.Parameters)
		c.parameters[w.Parameters] = rest
	}
	return Workload{w.Name, rest}
}

// groupUnits returns the units of the two sides, by name.
func (c *runComparison) groupUnits() []*pairedUnit {
	type key struct {
		workload Workload
		quantity string
	}
	units := map[key]*pairedUnit{}
	for _, r := range c.counted {
		side := slices.Index(c.sides[:], r.side)
		if side < 0 {
			continue
		}
		k := key{c.workloadOf(r), r.doc.Measurement.Quantity.Name}
		if units[k] == nil {
			units[k] = &pairedUnit{workload: k.workload, quantity: k.quantity}
		}
		units[k].sides[side] = append(units[k].sides[side], r)
	}
	return slices.SortedFunc(maps.Values(units), func(a, b *pairedUnit) int {
		return cmp.Or(cmp.Compare(a.workload.Name, b.workload.Name),
			cmp.Compare(a.workload.Parameters.String(), b.workload.Parameters.String()), cmp.Compare(a.quantity, b.quantity))
	})
}

// excludeRoundless takes out results that cannot be paired. A single attempt on
// each side needs no round to find its partner.
func (u *pairedUnit) excludeRoundless() {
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
func (u *pairedUnit) pair() (rounds []Round, leftOut []Unpaired) {
	usable := [2]map[string]*runResult{{}, {}}
	for side, r := range u.all {
		if r.unusable == "" {
			usable[side][r.round] = r
		}
	}
	for side, r := range u.all {
		switch partner := usable[1-side][r.round]; {
		case r.unusable != "" || partner == nil:
			leftOut = append(leftOut, Unpaired{bothSides[side], r.roundName(), cmp.Or(r.unusable, "no partner in its round")})
		case side == 0:
			rounds = append(rounds, newRound(r.roundName(), r.value, partner.value))
		}
	}
	return rounds, leftOut
}

// sharedTraits are those that all the unit's results allow.
func (u *pairedUnit) sharedTraits() series.Traits {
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

func (u *pairedUnit) sideFailed() bool {
	for _, r := range u.all {
		if status := r.traits.Status; status != events.StatusSuccess && status != events.StatusSkipped {
			return true
		}
	}
	return false
}

// judge adds the units to the report. They are judged together, since a method may weigh each against the rest.
func (c *runComparison) judge(units []*pairedUnit) {
	for _, u := range units {
		u.rounds, u.leftOut = u.pair()
		if u.traits = u.sharedTraits(); len(u.rounds) == 0 {
			u.traits.Deterministic = u.traits.Deterministic && u.sides[0][0].traits.Deterministic
		}
	}
	c.method.judgeAll(units)
	for _, u := range units {
		c.addRunUnit(u)
	}
}

func (c *runComparison) addRunUnit(u *pairedUnit) {
	baseline, contender, o := u.sides[0][0], u.sides[1][0], u.outcome
	detail := RunDetail{Unit: baseline.doc.Measurement.Quantity.Unit, Rounds: u.rounds, LeftOut: u.leftOut, Needed: c.method.needs(u.traits)}
	if len(u.rounds) > 0 {
		values := make([]float64, len(u.rounds))
		for i, r := range u.rounds {
			values[i] = r.Contender
		}
		detail.Value = new(stats.MedianOf(values))
	}
	if c.report.Document.Profile == events.Variants && u.sideFailed() {
		o = Outcome{Verdict: Indeterminate, Reason: "side-failed"}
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
	fingerprint := func(r *runResult) string { return c.Fingerprint(r.origin, r.series, c.estimator) }
	c.report.Document.Units = append(c.report.Document.Units,
		RunUnit{u.workload, u.quantity, SideSeries{fingerprint(baseline), fingerprint(contender)}, len(detail.Rounds), o})
	c.report.Details = append(c.report.Details, detail)
}
