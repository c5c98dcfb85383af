package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/timing"
)

// tryTimed tries a point's cases in the Latency or Offline category, each in a process of its own.
func (r *runner) tryTimed(ctx context.Context, j *judge, seeds []uint64) (outcomes []*outcome, _ error) {
	if err := checkDatasetSize(j.layout, r.Timing.DataCount); err != nil {
		return nil, err
	}
	for i, seed := range seeds {
		o := &outcome{seed: seed}
		if err := cmp.Or(r.timeCase(ctx, j, o), j.forget()); err != nil {
			return nil, err
		}
		outcomes = append(outcomes, o)
		r.Progress(r.done+i+1, r.Cases())
	}
	return outcomes, nil
}

func (r *runner) timeCase(ctx context.Context, j *judge, o *outcome) error {
	data, samples, err := j.dataset(ctx, o.seed, r.Category, r.Timing.DataCount)
	if err != nil {
		return err
	}
	o.metrics.Input = digestBytes(data.Arguments, data.Inputs)
	var report *timing.Report
	var fault error
	options := timing.Options{MinTime: *r.Timing.MinTime, Warmup: *r.Timing.Warmup}
	if r.Backend != nil {
		report, fault = timing.Measure(ctx, r.Backend, data, options)
	} else {
		process, err := r.startRemote(ctx, j, data, options)
		if err != nil {
			return err
		}
		report, fault = timing.Measure(ctx, process, data, options)
		fault = process.finish(fault)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(fault, timing.ErrInputChanged):
		o.reject(events.Failed, "the solution changed its loaded input")
		return nil
	case fault != nil:
		o.reject(events.Lost, "%v", fault)
		return nil
	}
	if err := j.validate(ctx, o, data, samples, report.Answers); err != nil || o.verdict != events.Passed {
		return err
	}
	if report.Total <= 0 {
		o.reject(events.Failed, "the calls took no time that the clock can measure")
		return nil
	}
	o.seconds = new(report.Total.Seconds() / float64(report.Calls))
	m := &o.metrics
	m.Calls, m.Warmup, m.MinTime, m.Load = report.Calls, report.Warmup, options.MinTime.Seconds(), report.Load.Seconds()
	m.Operate, m.First, m.Fastest, m.Slowest = report.Total.Seconds(), report.First.Seconds(), report.Fastest.Seconds(), report.Slowest.Seconds()
	m.Stores, m.Store = report.Stores, report.Store.Seconds()/float64(report.Stores)
	if r.Category == events.Offline {
		o.samples, m.DataCount = uint64(data.Size()), data.Counts
	}
	return nil
}

// dataset generates a case's samples, and returns the folder of each too.
func (j *judge) dataset(ctx context.Context, seed uint64, category events.Category, counts []int) (_ *timing.Dataset, samples []string, err error) {
	seeds := make([]uint64, slices.Max(append([]int{1}, counts...)))
	for i := range seeds {
		seeds[i] = sampleSeed(seed, i)
	}
	if samples, err = j.generate(ctx, seeds); err != nil {
		return nil, nil, err
	}
	d := &timing.Dataset{
		Point: j.point, Derived: j.layout.Derived, Category: category, Counts: counts,
		Arguments: j.layout.Arguments, Results: j.layout.Results, Constants: map[string][]byte{},
	}
	for i, t := range d.Arguments {
		input := make([]byte, 0, t.Size()*int64(counts[i]))
		for _, dir := range samples[:counts[i]] {
			sample, readErr := os.ReadFile(tensorPath(dir, "in", t))
			input, err = append(input, sample...), cmp.Or(err, readErr)
		}
		d.Inputs = append(d.Inputs, input)
	}
	for _, t := range j.layout.Constants {
		constant, readErr := os.ReadFile(tensorPath(j.work, "point", t))
		d.Constants[t.Name], err = constant, cmp.Or(err, readErr)
	}
	return d, samples, err
}

// validate judges every combination in each of the answers, up to the first that is wrong.
func (j *judge) validate(ctx context.Context, o *outcome, data *timing.Dataset, samples []string, answers []timing.Answer) error {
	var dirs []string
	for _, picked := range data.Combinations() {
		dir, err := j.newCase(o.seed)
		for i, t := range data.Arguments {
			err = cmp.Or(err, os.Link(tensorPath(samples[picked[i]], "in", t), tensorPath(dir, "in", t)))
		}
		dirs = append(dirs, dir)
		if err != nil {
			return err
		}
	}
	if err := j.expect(ctx, dirs); err != nil {
		return err
	}
	for n, answer := range answers {
		if err := j.validateAnswer(ctx, o, data, dirs, answer.Results); err != nil {
			return err
		}
		if o.verdict != events.Passed {
			if n > 0 {
				o.note += fmt.Sprintf("; this was call %d, and call 1 was right: operate may have changed its input", answer.Call)
			}
			break
		}
	}
	return nil
}

func (j *judge) validateAnswer(ctx context.Context, o *outcome, data *timing.Dataset, dirs []string, results [][]byte) error {
	if len(results) != len(data.Results) {
		o.reject(events.Failed, "wrong answer: store gave %d results, not %d", len(results), len(data.Results))
		return nil
	}
	o.metrics.Output = digestBytes(data.Results, results)
	for i, t := range data.Results {
		size := int(t.Size())
		if len(results[i]) != size*len(dirs) {
			o.reject(events.Failed, "wrong answer: %s should have %d bytes, which is %d for each combination", fileName(t), size*len(dirs), size)
			return nil
		}
		for n, dir := range dirs {
			if err := os.WriteFile(tensorPath(dir, "out", t), results[i][n*size:(n+1)*size], 0o644); err != nil {
				return err
			}
		}
	}
	rulings, err := j.verify(ctx, dirs)
	if err != nil {
		return err
	}
	for n, picked := range data.Combinations() {
		o.rule(rulings[n])
		if o.verdict != events.Passed {
			if len(dirs) > 1 {
				o.note += fmt.Sprintf(", in result %d of %d, from the samples %v", n, len(dirs), picked)
			}
			break
		}
	}
	return nil
}
