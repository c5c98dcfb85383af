package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/runners/timing"
)

const (
	// leastPerAnswer is what an answer adds to the test time at least, since each must be made and judged.
	leastPerAnswer = 500 * time.Microsecond
	// A batch of inputs is made with one call of the bundle's commands, and judged with another.
	maxBatchBytes, maxBatchCalls = 64 << 20, 256
)

// tryTimed tries a point's cases in the Latency or Offline category, each in a process of its own.
func (r *runner) tryTimed(ctx context.Context, j *judge, seeds []uint64) (outcomes []*outcome, _ error) {
	if err := checkDatasetSize(j.layout, r.Timing.DataCount); err != nil {
		return nil, err
	}
	bytes := datasetSize(j.layout, r.Timing.DataCount)
	for i, seed := range seeds {
		c := &timedCase{
			r: r, j: j, outcome: outcome{seed: seed}, watch: newStopwatch(bytes, r.bundle.untimed),
			bytes: bytes, began: time.Now(), seen: map[string]bool{}, source: rand.Uint64(),
		}
		if r.replay { // it wins nothing, and should repeat
			c.source = seed
		}
		err := c.try(ctx)
		_ = c.finish(errAbandoned) // a case that is settled needs no more of its process
		if err := cmp.Or(ctx.Err(), err, j.forget()); err != nil {
			return nil, err
		}
		outcomes = append(outcomes, &c.outcome)
		r.Progress(r.done+i+1, r.Cases())
	}
	return outcomes, nil
}

var errAbandoned = errors.New("the case is over")

// timedCase is a case under the operator's clock. Its own input is public, so it serves for the warm-up,
// and each timed call gets an input that nobody could know. Its methods return only the faults of the
// bundle and the machine; those of the solution become the outcome's verdict.
type timedCase struct {
	r *runner
	j *judge
	outcome
	own     *timing.Dataset
	process *remote
	watch   *stopwatch
	// bytes is the size of an input with its answer, and floor the least that a call adds to spent, the test time so far.
	bytes        int64
	floor, spent time.Duration
	began        time.Time
	// used is the processor time of the process that ended last.
	used time.Duration
	// pace is what the latest call added to spent.
	pace time.Duration
	// source gives the seeds of fresh inputs, of which there have been drawn. seen has the digests of all inputs.
	source uint64
	drawn  int
	seen   map[string]bool
}

func (c *timedCase) open() bool { return c.verdict == events.Undefined }

func (c *timedCase) try(ctx context.Context) error {
	err := c.warmUp(ctx)
	for err == nil && c.open() && c.wanted() > 0 {
		err = cmp.Or(c.j.forget(), c.timeBatch(ctx))
	}
	if err != nil || !c.open() {
		return err
	}
	c.lose(c.finish(nil), nil)
	if !c.open() {
		return nil
	}
	return c.conclude(ctx)
}

// warmUp makes the untimed calls: those on the case's own input, and one on a fresh input,
// which shows whether the solution can load a second.
func (c *timedCase) warmUp(ctx context.Context) error {
	inputs, err := c.generate(ctx, append([]uint64{c.seed}, c.draw(1)...))
	if err != nil {
		return err
	}
	own, second := inputs[0], inputs[1]
	c.own = own.Dataset
	c.metrics.Input, c.floor = digestBytes(own.Arguments, own.Inputs), time.Duration(own.Size())*leastPerAnswer
	answers, err := c.repeat(ctx, own, *c.r.Timing.Warmup)
	if err != nil || !c.open() {
		return err
	}
	if answers[0].misshapen() == "" {
		c.metrics.Output = digestBytes(own.Results, answers[0].results)
	}
	repeated := len(answers)
	reloaded, times, fault := c.call(second)
	c.pace = max(c.floor, times.Operate+c.watch.charge(times))
	if fault == nil {
		answers = append(answers, reloaded)
	} else {
		fault = c.finish(fault)
	}
	rulings, err := c.j.rule(ctx, answers)
	if err != nil {
		return err
	}
	c.take(answers[:repeated], rulings[:repeated])
	switch {
	case !c.open() || (fault == nil && *rulings[repeated].Passed):
	case c.r.Backend == nil:
		return c.retryAlone(ctx, second)
	case fault != nil:
		c.lose(fault, second)
	default:
		c.take(answers[repeated:], rulings[repeated:])
	}
	return nil
}

// retryAlone gives a new process the input that went wrong as a second one. A solution that
// then answers it, as many times as it was called before, can only load once.
func (c *timedCase) retryAlone(ctx context.Context, in *input) error {
	_ = c.finish(errAbandoned) // its fault is known
	answers, err := c.repeat(ctx, in, *c.r.Timing.Warmup+1)
	c.lose(c.finish(nil), in)
	if err != nil || !c.open() {
		return err
	}
	c.metrics.OneLoad, c.pace = true, c.r.minTime()
	return c.check(ctx, answers)
}

// repeat starts the solution, and makes several untimed calls on one input. Their
// answers show a result that dies early, or an input that is changed.
func (c *timedCase) repeat(ctx context.Context, in *input, calls int) (answers []answer, err error) {
	data := *in.Dataset
	if c.r.Backend == nil {
		c.process, err = c.r.startRemote(ctx, c.j, in.Dataset, false)
		if err != nil {
			return nil, err
		}
		data.Category = events.Latency // where Measure warms up; the process has the real one in its manifest
	}
	report, fault := timing.Measure(ctx, c.backend(), &data, timing.Options{Warmup: calls - leastWarmup})
	if fault == nil && c.process != nil {
		fault = c.process.checkInput()
	}
	if fault != nil {
		c.lose(c.finish(fault), in)
		return nil, nil
	}
	for _, a := range report.Answers {
		answers = append(answers, answer{in, a.Call, a.Results})
	}
	return answers, nil
}

func (c *timedCase) backend() timing.Backend {
	if c.process != nil {
		return c.process
	}
	return c.r.Backend
}

// finish ends the process if there is one, and returns the solution's fault, given that of its calls.
func (c *timedCase) finish(fault error) error {
	if c.process != nil {
		fault = c.process.finish(fault)
		c.used, c.process = processorTime(c.process.wait().Outcome), nil
	}
	return fault
}

// call has the running solution answer a new input.
func (c *timedCase) call(in *input) (answer, timing.Times, error) {
	if c.process != nil {
		c.process.withdraw()
	}
	results, t, fault := timing.Call(c.backend(), in.Dataset)
	return answer{in, 1, results}, t, fault
}

func (c *timedCase) timeCall(ctx context.Context, in *input) (answer, error) {
	if c.metrics.OneLoad {
		return c.timeAlone(ctx, in)
	}
	a, t, fault := c.call(in)
	if fault != nil {
		c.lose(c.finish(fault), in)
	} else {
		c.count(t, t.Operate+c.watch.charge(t))
	}
	return a, nil
}

// timeAlone starts the solution for one call. It finds its input in place, so its load begins when it opens that.
func (c *timedCase) timeAlone(ctx context.Context, in *input) (_ answer, err error) {
	c.process, err = c.r.startRemote(ctx, c.j, in.Dataset, true)
	if err != nil {
		return answer{}, err
	}
	asked := time.Now()
	results, t, fault := timing.Call(c.process, in.Dataset)
	t.Load = max(0, t.Load-c.process.unopenedUntil().Sub(asked))
	c.lose(c.finish(fault), in)
	c.count(t, time.Since(asked))
	return answer{in, 1, results}, nil
}

func (c *timedCase) count(t timing.Times, took time.Duration) {
	c.watch.add(t)
	c.pace = max(c.floor, took)
	c.spent += c.pace
}

// wanted estimates how many more timed calls the case needs.
func (c *timedCase) wanted() int {
	made, least := len(c.watch.calls), 1
	if c.r.Category == events.Latency {
		least = 2
	}
	if c.timeLeft() <= 0 {
		return least - made
	}
	if c.suspicious() {
		least = callsToAccuse
	}
	pace := max(c.floor, c.pace)
	return max(least-made, int((c.r.minTime()-c.spent+pace-1)/pace))
}

// timeLeft bounds all but the timed calls, so that neither a slow destroy nor a slow oracle holds the machine.
func (c *timedCase) timeLeft() time.Duration {
	return c.j.limits.perCase - (time.Since(c.began) - c.watch.operate)
}

// suspicious is never true of a solution that can load only once, whose every load is a first one.
func (c *timedCase) suspicious() bool { return c.watch.suspicious() && !c.metrics.OneLoad }

func (c *timedCase) timeBatch(ctx context.Context) error {
	left := c.timeLeft()
	affordable := int(left / max(1, (c.j.limits.perCase-left)/time.Duration(c.drawn+1)))
	inputs, err := c.generate(ctx, c.draw(max(1, min(c.wanted(), affordable, maxBatchCalls, int(maxBatchBytes/max(1, c.bytes))))))
	if err != nil {
		return err
	}
	var answers []answer
	for _, in := range inputs {
		a, err := c.timeCall(ctx, in)
		if err != nil || !c.open() {
			return err
		}
		answers = append(answers, a)
		if ctx.Err() != nil || c.wanted() <= 0 {
			break
		}
	}
	return cmp.Or(ctx.Err(), c.check(ctx, answers))
}

func (c *timedCase) draw(n int) (seeds []uint64) {
	for range n {
		c.drawn++
		seeds = append(seeds, sampleSeed(c.source, -c.drawn))
	}
	return seeds
}

func (c *timedCase) generate(ctx context.Context, seeds []uint64) ([]*input, error) {
	inputs, err := c.j.inputs(ctx, seeds, c.r.Category, c.r.Timing.DataCount)
	for _, in := range inputs {
		digest := digestBytes(in.Arguments, in.Inputs)
		if c.seen[digest] && !c.j.repeats {
			c.j.repeats = true
			c.r.Warn(fmt.Sprintf("point %s: the bundle's generate made the same input of different seeds, so a solution could gain by remembering answers", c.j.signature.PointName(c.j.point)))
		}
		c.seen[digest] = true
	}
	return inputs, err
}

func (c *timedCase) check(ctx context.Context, answers []answer) error {
	rulings, err := c.j.rule(ctx, answers)
	if err == nil {
		c.take(answers, rulings)
	}
	return err
}

// take fails the case at the first wrong answer. It keeps what the bundle says of that one, or else of the first.
func (c *timedCase) take(answers []answer, rulings []ruling) {
	i := slices.IndexFunc(rulings, func(r ruling) bool { return !*r.Passed })
	if i < 0 {
		if answers[0].seed == c.seed {
			c.note, c.metrics.Verify = rulings[0].Note, rulings[0].Metrics
		}
		return
	}
	c.rule(rulings[i])
	if answers[i].call > 1 {
		c.note += fmt.Sprintf("; this was call %d, and call 1 was right: operate may have changed its input", answers[i].call)
	}
	c.blame(answers[i].input)
}

// lose settles the case if there is a fault, which came with an input unless that is nil.
func (c *timedCase) lose(fault error, in *input) {
	switch {
	case fault == nil:
		return
	case errors.Is(fault, timing.ErrInputChanged):
		c.reject(events.Failed, "the solution changed its loaded input")
	default:
		c.reject(events.Lost, "%v", fault)
	}
	c.blame(in)
}

// blame says how to replay a fresh input. That goes first, since a long note is cut.
func (c *timedCase) blame(in *input) {
	if in != nil && in.seed != c.seed {
		c.metrics.FailedSeed, c.note = &in.seed, fmt.Sprintf("with the input of seed %d: %s", in.seed, c.note)
	}
}

// excuse is [machineExcuse] for one call. The processor time of the solution's start is no part of
// that, so it is started once more, and asked nothing.
func (c *timedCase) excuse(ctx context.Context) (_ time.Duration, err error) {
	used := c.used
	if c.r.Backend == nil {
		c.process, err = c.r.startRemote(ctx, c.j, c.own, false)
		if err != nil {
			return 0, err
		}
		_ = c.finish(nil) // its answers are judged already
	}
	return machineExcuse(ctx, max(0, used-c.used)/time.Duration(len(c.watch.calls)+*c.r.Timing.Warmup))
}

// conclude settles a case whose answers were all right.
func (c *timedCase) conclude(ctx context.Context) error {
	w, m := c.watch, &c.metrics
	w.record(m)
	m.Warmup, m.MinTime = *c.r.Timing.Warmup, c.r.minTime().Seconds()
	if c.suspicious() && (len(w.calls) >= callsToAccuse || w.charged > c.j.limits.perCase/2) {
		excused, err := c.excuse(ctx)
		if err != nil {
			return err
		}
		if w.margin > excused {
			c.reject(events.Failed, "the work was done outside operate, in all %d timed calls: %s", m.Calls, evidence(m))
			c.foul = true
			return nil
		}
	}
	if w.seconds() <= 0 {
		c.reject(events.Failed, "the calls took no time that the clock can measure")
		return nil
	}
	c.verdict, c.seconds = events.Passed, new(w.seconds())
	if c.r.Category == events.Offline {
		c.samples, m.DataCount = uint64(combinations(c.r.Timing.DataCount)), c.r.Timing.DataCount
	}
	switch {
	case m.OneLoad:
		c.note = "it cannot load a second input, so each timed call was the first of a process"
	case w.charged > w.operate/10:
		c.note = fmt.Sprintf("this includes %s of load and store", figure.Quantity(w.mean(w.charged), "s"))
	}
	return nil
}
