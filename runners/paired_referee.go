package runners

import (
	"cmp"
	"slices"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/object"
)

// Referee tells an [Experiment] what is worth another round. Names are tokens.
type Referee interface {
	// Before says how a benchmark's times, or its counts, stand before any round. A command that is run whole has no name.
	Before(name string, counted bool) State
	// After says how a series stands, given how many the run has.
	After(s *Rounds, among int) State
	// FormerNames returns those that the baseline may have for a benchmark of the contender.
	FormerNames(name string) []string
}

// State is how much a series needs more rounds. A benchmark has the highest of those of its series that have not regressed.
type State int

// The states.
const (
	Settled State = iota
	// Open has a verdict that could hide a change, and Unknown none yet.
	Open
	Unknown
	// Suspected may well be worse.
	Suspected
	// Regressed is settled too, and is profiled.
	Regressed
)

// Rounds is a series, by the contender's name, as both sides have measured it so far.
type Rounds struct {
	events.WorkloadID
	Quantity events.Quantity
	Context  *events.Context
	// Pairs has the baseline's and the contender's measurement of each round.
	Pairs [][2]*events.Measurement
}

// Without a budget, each benchmark brings usualRounds to a pool that lasts at least leastBudget.
const (
	usualRounds = 12
	leastBudget = 10 * time.Second
	mostRounds  = 200
)

// pairUp adds a round's results to the task's series.
func (x *experiment) pairUp(t *task, baseline, contender *attempt) {
	ofBaseline, known := map[unit]*events.Measurement{}, map[unit]*Rounds{}
	for _, set := range baseline.sets {
		for i, r := range set.results {
			ofBaseline[x.loosely(unitOf(r))], ofBaseline[unitOf(r)] = &set.results[i].Measurement, &set.results[i].Measurement
		}
	}
	for _, s := range t.series {
		known[unit{s.Workload, s.Quantity.Name, s.Parameters}] = s
	}
	for i, set := range contender.sets {
		for j, r := range set.results {
			var before *events.Measurement
			for _, name := range slices.Backward(x.namesOf(r.Workload.Name)) {
				u := unit{name, r.Measurement.Quantity.Name, r.Workload.Parameters}
				before = cmp.Or(ofBaseline[u], ofBaseline[x.loosely(u)], before)
			}
			if before == nil || before.Status != events.StatusSuccess || !isSuccess(r) || r.Measurement.Kind == events.Condition {
				continue
			}
			s := known[unitOf(r)]
			if s == nil {
				s = &Rounds{WorkloadID: events.WorkloadID{Workload: r.Workload.Name, Parameters: r.Workload.Parameters}, Quantity: r.Measurement.Quantity, Context: &contender.sets[i].context}
				t.series = append(t.series, s)
				x.among++
			}
			s.Pairs = append(s.Pairs, [2]*events.Measurement{before, &set.results[j].Measurement})
		}
	}
}

// loosely leaves out what [experiment.alignProcessors] will.
func (x *experiment) loosely(u unit) unit {
	if x.value(x.sides[0], "GOMAXPROCS") != x.value(x.sides[1], "GOMAXPROCS") {
		u.parameters, _ = object.Without(u.parameters, "gomaxprocs") // what it has is valid
	}
	return u
}

func (x *experiment) askReferee(t *task) {
	t.state, t.among, t.worse = Settled, x.among, nil
	for _, s := range t.series {
		if state := x.Referee.After(s, x.among); state == Regressed { // which says nothing of the others
			t.worse = cmp.Or(t.worse, s)
		} else {
			t.state = max(t.state, state)
		}
	}
}

// spending is what the timed tasks have had so far. Counts are no part of the budget.
type spending struct {
	time, onSuspects time.Duration
	rounds, tasks    int
}

func (x *experiment) spending() (s spending) {
	for _, t := range x.tasks {
		if t.counted {
			continue
		}
		s.time, s.rounds, s.tasks = s.time+t.spent, s.rounds+t.rounds, s.tasks+1
		if t.state == Suspected {
			s.onSuspects += t.spent
		}
	}
	return s
}

// share returns how much of the budget some spending is.
func (x *experiment) share(s spending) float64 {
	switch {
	case x.Budget > 0:
		return float64(s.time) / float64(x.Budget)
	case x.Referee == nil:
		return float64(s.rounds) / float64(max(1, s.tasks*x.Rounds))
	}
	usual := min(float64(s.rounds)/float64(max(1, s.tasks*usualRounds)), float64(s.time)/float64(leastBudget))
	if x.Longest > 0 {
		return max(usual, float64(s.time)/float64(x.Longest))
	}
	return usual
}

// wants reports whether a task should have another round.
func (x *experiment) wants(t *task, spent spending) bool {
	if x.Referee != nil && t.rounds > 0 && t.among != x.among { // with more series, each needs more evidence
		x.askReferee(t)
	}
	switch {
	case t.ended, t.rounds >= cmp.Or(x.Rounds, mostRounds), t.state == Settled:
		return false
	case t.counted:
		return x.Referee == nil || t.rounds < usualRounds
	}
	spent.time, spent.rounds = spent.time+t.spent/time.Duration(max(1, t.rounds)), spent.rounds+1
	return x.share(spent) <= 1
}

// next returns the task for the next round, or nil. Suspects have half of the time. The other
// half first gets each benchmark a verdict, one after another, and then goes to those that had least.
func (x *experiment) next() (best *task) {
	spent := x.spending()
	rank := func(t *task) int {
		switch {
		case t.state == Suspected && 2*spent.onSuspects <= spent.time:
			return 0
		case t.state == Unknown && x.Referee != nil:
			return 1
		}
		return 2
	}
	for _, t := range x.tasks {
		if x.wants(t, spent) && (best == nil || rank(t) < rank(best) || (rank(t) == rank(best) && rank(t) != 1 && t.spent < best.spent)) {
			best = t
		}
	}
	return best
}
