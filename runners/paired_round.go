package runners

import (
	"cmp"
	"context"
	"math"
	"os/exec"
	"slices"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/child"
	"github.com/benchledger/benchledger/runners/internal/driver"
)

// window is how long a driver measures in one attempt. Sides that share a core change over about every 4 ms, so
// the noise of a round falls in proportion to it. A longer one would leave too few rounds for the test.
const window = 100 * time.Millisecond

// round measures both sides of a task once. An error ends the experiment.
func (x *experiment) round(ctx context.Context, t *task) error {
	started := time.Now()
	defer func() { t.spent += time.Since(started) }()
	if !t.prepared {
		if err := x.prepare(ctx, t); err != nil {
			return err
		}
	}
	if t.together {
		pair, err := x.together(ctx, t, func(int) driver.Request {
			return driver.Request{Time: window, Iterations: t.iterations, Purpose: driver.Shared}
		})
		if err != nil || ctx.Err() != nil {
			return err
		}
		if pair[0].failure == nil && pair[1].failure == nil {
			x.keep(t, pair[:])
			return nil
		}
		x.fallBack(t, "it failed beside the other side") // as one does that binds a port
		x.among -= len(t.series)
		t.attempts, t.rounds, t.series = nil, 0, nil
	}
	var pair []*attempt
	for i := range x.sides {
		if t.oneSided() && t.benchmarks[i] == nil {
			continue
		}
		a, err := x.alone(ctx, t, i)
		if err != nil {
			return err
		}
		pair = append(pair, a)
		if ctx.Err() != nil || (t.isWhole() && t.mustStop(pair)) {
			t.ended = true
			break
		}
	}
	x.keep(t, pair)
	return nil
}

func (x *experiment) alone(ctx context.Context, t *task, side int) (*attempt, error) {
	if t.counted {
		return x.count(ctx, t, side)
	}
	return x.attempt(ctx, t, side, driver.Request{Time: window, Iterations: t.iterations}, child.Run)
}

// together starts the sides in turn, and changes the core every second round.
func (x *experiment) together(ctx context.Context, t *task, request func(side int) driver.Request) (pair [2]*attempt, _ error) {
	var errs [2]error
	var work [2]func(child.Runner)
	for side := range x.sides {
		work[(side+t.rounds)%2] = func(run child.Runner) { pair[side], errs[side] = x.attempt(ctx, t, side, request(side), run) }
	}
	child.Together(t.rounds/2, work)
	return pair, cmp.Or(errs[:]...)
}

func (x *experiment) keep(t *task, pair []*attempt) {
	for _, a := range pair {
		a.slot = 2*x.rounds + slices.Index(x.sides[:], a.side)
		t.ended = t.ended || t.oneSided() || (a.failure != nil && !t.isWhole())
	}
	t.attempts, t.rounds = append(t.attempts, pair...), t.rounds+1
	x.rounds++
	if x.Referee != nil && len(pair) == len(x.sides) {
		x.pairUp(t, pair[0], pair[1])
		x.askReferee(t)
	}
}

// mustStop lets a harness go on after a failure if it measured something, since its other benchmarks can still be judged.
func (t *task) mustStop(latest []*attempt) bool {
	all := slices.Concat(t.attempts, latest)
	first, last := all[0], all[len(all)-1]
	if last.failure != nil {
		return !anyResult(last.sets, isSuccess)
	}
	if first.timed == last.timed {
		return false
	}
	for _, a := range all { // a command's time is no stand-in for its results
		if a.timed {
			a.timed, a.sets = false, nil
			a.fail("no-results", "printed no benchmark results, though another attempt did")
		}
	}
	return true
}

// prepare runs each side once, unrecorded, to learn how long an iteration takes and whether one core would do.
func (x *experiment) prepare(ctx context.Context, t *task) error {
	usually := x.Schedule == "" && !t.isWhole() && x.pairing.Profile == events.Revisions
	t.prepared, t.together = true, (usually || x.Schedule == Together) && !t.counted && !t.oneSided()
	if t.together && !child.CanPin {
		x.fallBack(t, "this system cannot pin a process to a core")
	}
	if t.isWhole() && !t.together {
		return nil
	}
	slowest := 0.0
	for side := range x.sides {
		if t.oneSided() && t.benchmarks[side] == nil {
			continue
		}
		a, obstacle, err := x.probe(ctx, t, side, window/2)
		if err == nil && obstacle != "" && t.together && !t.isWhole() { // starting up can look like either
			a, obstacle, err = x.probe(ctx, t, side, 3*window)
		}
		if err != nil {
			return err
		}
		if obstacle != "" && t.together {
			x.fallBack(t, obstacle)
		}
		if anyResult(a.sets, isSuccess) && !t.isWhole() {
			t.models[side] = a.sets[0]
		}
		each := iterationSeconds(a.sets)
		if obstacle == "" && t.together { // without the time that it queued behind neighbours
			each *= min(1, (a.State.UserTime()+a.State.SystemTime()).Seconds()/a.Wall.Seconds())
		}
		slowest = max(slowest, each)
	}
	t.iterations = iterationsIn(window, slowest)
	return nil
}

// probe also returns why the benchmark should not share a core, if it should not.
func (x *experiment) probe(ctx context.Context, t *task, side int, d time.Duration) (a *attempt, obstacle string, err error) {
	var load child.Load
	a, err = x.attempt(ctx, t, side, driver.Request{Time: d, Purpose: driver.Probe}, func(ctx context.Context, cmd *exec.Cmd) (o child.Outcome, err error) {
		o, load, err = child.Watch(ctx, cmd)
		return o, err
	})
	switch {
	case err != nil:
	case a.failure != nil:
		obstacle = "it failed"
	case load.Parallel > 0.4:
		obstacle = "it works in parallel"
	case load.Idle > 0.3:
		obstacle = "it waits, and does not only compute"
	}
	return a, obstacle, err
}

func (x *experiment) fallBack(t *task, why string) {
	t.together = false
	if x.Schedule == Together {
		x.warnf("the sides of %s alternate, since %s", t.title(), why)
	}
}

// iterationSeconds returns the first time among some results, or 0.
func iterationSeconds(sets []resultSet) float64 {
	for _, set := range sets {
		for _, r := range set.results {
			m := &r.Measurement
			if m.Quantity.Unit != "s" {
				continue
			}
			if len(m.Observations.Values) > 0 {
				return slices.Min(m.Observations.Values)
			}
			for _, s := range m.Summaries {
				if s.Type == events.SummaryEstimate && s.Value != nil {
					return *s.Value
				}
			}
		}
	}
	return 0
}

// iterationsIn returns how many take so long, or 0 if their time is unknown.
func iterationsIn(d time.Duration, each float64) int {
	if each <= 0 {
		return 0
	}
	return int(min(math.Ceil(d.Seconds()/each), 1e9))
}
