package timing

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/benchledger/benchledger/events"
)

// ErrInputChanged says that a backend wrote to the dataset that it was given.
var ErrInputChanged = errors.New("it changed its loaded input")

// Options say how long to measure.
type Options struct {
	// MinTime is what the timed calls must add up to. Whatever it is, Latency times
	// at least two calls and Offline one.
	MinTime time.Duration
	// Warmup is the number of untimed calls that come first. Offline has none.
	Warmup int

	clock func() time.Duration // replaced in tests
}

// Report is what was measured. Its times count only if all of its answers are right.
type Report struct {
	// Calls is the number of timed calls, and Total the sum of their times.
	Calls int
	Total time.Duration
	// First, Fastest and Slowest are times of single timed calls.
	First, Fastest, Slowest time.Duration
	// Warmup is the number of calls before them.
	Warmup int
	Load   time.Duration
	// Stores is the number of results that were stored, in the time Store.
	Stores int
	Store  time.Duration
	// Answers holds the stored results that differ from each other: the first few, and the last.
	Answers []Answer
}

// Answer is what Store returned for a call of Operate.
type Answer struct {
	// Call counts from 1, warm-up included.
	Call    int
	Results [][]byte
}

const (
	// alwaysStored results are stored however long that takes, and so is the last. The
	// others are whenever storing has so far taken no longer than the timed calls.
	alwaysStored = 3
	maxAnswers   = 4
)

// Measure loads the dataset, times the backend on it and destroys all that it made.
// A result is stored only after the next call has made another, and there are always
// two calls, so that results which die early and inputs which change show in the answers.
// It cannot interrupt a call: ctx is checked between them.
func Measure(ctx context.Context, backend Backend, data *Dataset, o Options) (*Report, error) {
	if o.clock == nil {
		epoch := time.Now()
		o.clock = func() time.Duration { return time.Since(epoch) } // reads the monotonic clock alone
	}
	m := &meter{backend: backend, Options: o}
	minCalls := 1
	if data.Category != events.Offline {
		minCalls, m.report.Warmup = 2, max(0, o.Warmup)
	}
	before, start := fingerprint(data), o.clock()
	input, err := backend.Load(data)
	m.report.Load = o.clock() - start
	if err != nil {
		return nil, fmt.Errorf("load: %w", err)
	}
	err = m.repeat(ctx, input, minCalls)
	if m.calls > 0 {
		err = m.release(m.latest, m.calls, o.clock(), true, err)
	}
	if err = m.destroy(input, err); err != nil {
		return nil, err
	}
	if fingerprint(data) != before {
		return nil, ErrInputChanged
	}
	return &m.report, nil
}

type meter struct {
	backend Backend
	Options
	report Report
	// calls counts every call of Operate, and latest is the result of the last.
	calls  int
	latest Handle
}

func (m *meter) repeat(ctx context.Context, input Handle, minCalls int) error {
	r := &m.report
	for {
		enough := r.Calls >= minCalls && r.Total >= m.MinTime
		if enough && m.calls >= 2 {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		start := m.clock()
		result, err := m.backend.Operate(input)
		end := m.clock()
		if err != nil {
			return fmt.Errorf("operate: %w", err)
		}
		previous := m.latest
		m.calls, m.latest = m.calls+1, result
		if m.calls > r.Warmup && !enough {
			r.add(end - start)
		}
		if m.calls > 1 {
			if err := m.release(previous, m.calls-1, end, false, nil); err != nil {
				return err
			}
		}
	}
}

func (r *Report) add(took time.Duration) {
	r.Calls++
	if r.Calls == 1 {
		r.First, r.Fastest = took, took
	}
	r.Total, r.Fastest, r.Slowest = r.Total+took, min(r.Fastest, took), max(r.Slowest, took)
}

// release stores a result, unless something has failed, and destroys it. It returns the first failure.
func (m *meter) release(result Handle, call int, now time.Duration, last bool, failure error) error {
	r := &m.report
	if failure == nil && (last || call <= alwaysStored || r.Store <= r.Total) {
		results, err := m.backend.Store(result)
		r.Stores, r.Store = r.Stores+1, r.Store+m.clock()-now
		if err != nil {
			failure = fmt.Errorf("store: %w", err)
		} else if last || len(r.Answers) < maxAnswers-1 {
			r.keep(call, results)
		}
	}
	return m.destroy(result, failure)
}

func (r *Report) keep(call int, results [][]byte) {
	for _, known := range r.Answers {
		if slices.EqualFunc(known.Results, results, bytes.Equal) {
			return
		}
	}
	answer := Answer{Call: call}
	for _, result := range results {
		answer.Results = append(answer.Results, bytes.Clone(result))
	}
	r.Answers = append(r.Answers, answer)
}

func (m *meter) destroy(h Handle, failure error) error {
	if err := m.backend.Destroy(h); err != nil && failure == nil {
		return fmt.Errorf("destroy: %w", err)
	}
	return failure
}

// fingerprint finds accidents. It must be quick, since [Serve] takes it within each load.
func fingerprint(d *Dataset) (sum uint32) {
	for _, input := range d.Inputs {
		sum = crc32.Update(sum, crc32.IEEETable, input)
	}
	return sum
}
