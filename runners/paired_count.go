package runners

import (
	"context"
	"errors"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/child"
	"github.com/benchledger/benchledger/runners/internal/count"
	"github.com/benchledger/benchledger/runners/internal/driver"
)

// count is [experiment.attempt] for instructions.
func (x *experiment) count(ctx context.Context, t *task, side int) (*attempt, error) {
	a := &attempt{task: t, side: x.sides[side], round: t.rounds + 1, Outcome: child.Outcome{Started: time.Now()}}
	counts, err := x.countSide(ctx, x.counter, t, side)
	a.Wall = time.Since(a.Started)
	if failure, ok := errors.AsType[*Failure](err); ok {
		a.fail("not-counted", "%s", failure.Message)
		a.failure.Output = failure.Output
		return a, nil
	} else if ctx.Err() != nil {
		a.fail("interrupted", "interrupted")
		return a, nil //nolint:nilerr // the attempt records it
	} else if err != nil {
		return nil, err
	}
	set := t.models[side]
	if len(set.results) == 0 {
		set.results = []events.Result{x.timing(a)}
		set.context, err = x.plainContext()
	}
	set.context.Protocol, a.functions = protocolOf(x.counter), counts.Functions
	set.results = []events.Result{{Workload: set.results[0].Workload, Measurement: events.Measurement{
		Quantity: instructions, Status: events.StatusSuccess, Observations: events.Observations{Values: []float64{counts.Total}},
	}}}
	a.sets = []resultSet{set}
	return a, err
}

func (x *experiment) countSide(ctx context.Context, c *count.Counter, t *task, side int) (count.Counts, error) {
	const slower = 100 // Valgrind is seldom as slow
	limited, cancel := withTimeout(ctx, slower*x.Timeout)
	defer cancel()
	s := x.sides[side]
	var counts count.Counts
	var err error
	if t.isWhole() {
		counts, err = countCommand(limited, c, s.process(t.command(s, side, driver.Request{})))
	} else {
		counts, err = s.countIteration(limited, c, t.benchmarks[side], t.iterations)
	}
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		err = &Failure{Message: "timed out while it was counted"}
	}
	return counts, err
}
