package bundle

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/runners/internal/child"
	"github.com/benchledger/benchledger/runners/timing"
)

const (
	// By default, load and store may take this long for nothing: about what it takes to move the files.
	untimedBase, untimedPerByte = time.Millisecond, 2 * time.Nanosecond
	// Before a solution is accused they get this much more, which is enough to parse the files in a slow language.
	benefitBase, benefitPerByte = 10 * time.Millisecond, 500 * time.Nanosecond
	// callsToAccuse must all show it, so that no stall of the machine can.
	callsToAccuse = 8
)

// stopwatch holds the times of a case's timed calls. Whatever load and store take beyond their
// allowance is charged to the call, so moving work gains nothing even where it is not proved.
type stopwatch struct {
	allowance, benefit time.Duration
	calls              []timing.Times
	// operate and charged are sums over the calls.
	operate, charged time.Duration
	// margin is the least by which a call's charge was more than both its operate and the benefit together.
	margin time.Duration
}

// newStopwatch is for calls whose input and answer have this many bytes.
func newStopwatch(bytes int64, allowance *time.Duration) *stopwatch {
	return &stopwatch{
		allowance: *cmp.Or(allowance, new(untimedBase+time.Duration(bytes)*untimedPerByte)),
		benefit:   benefitBase + time.Duration(bytes)*benefitPerByte,
	}
}

func (s *stopwatch) charge(t timing.Times) time.Duration { return max(0, t.Load+t.Store-s.allowance) }

func (s *stopwatch) add(t timing.Times) {
	margin := s.charge(t) - t.Operate - s.benefit
	if len(s.calls) == 0 || margin < s.margin {
		s.margin = margin
	}
	s.calls, s.operate, s.charged = append(s.calls, t), s.operate+t.Operate, s.charged+s.charge(t)
}

// suspicious reports whether every call so far did most of its work outside operate.
func (s *stopwatch) suspicious() bool { return s.margin > 0 }

// seconds is the mean time of a call.
func (s *stopwatch) seconds() float64 { return s.mean(s.operate + s.charged) }

func (s *stopwatch) mean(sum time.Duration) float64 { return sum.Seconds() / float64(len(s.calls)) }

func (s *stopwatch) record(m *Metrics) {
	var load, store time.Duration
	first := s.calls[0].Operate.Seconds()
	m.First, m.Fastest, m.Slowest = first, first, first
	for _, t := range s.calls {
		load, store = load+t.Load, store+t.Store
		m.Fastest, m.Slowest = min(m.Fastest, t.Operate.Seconds()), max(m.Slowest, t.Operate.Seconds())
	}
	m.Calls, m.Operate, m.Charged = len(s.calls), s.operate.Seconds(), s.charged.Seconds()
	m.Stores, m.Load, m.Store, m.Untimed = len(s.calls), s.mean(load), s.mean(store), s.allowance.Seconds()
}

// evidence gives the mean times of the steps, which m has.
func evidence(m *Metrics) string {
	return fmt.Sprintf("load took %s, operate %s and store %s, and the bundle allows load and store %s", figure.Quantity(m.Load, "s"),
		figure.Quantity(m.Operate/float64(m.Calls), "s"), figure.Quantity(m.Store, "s"), figure.Quantity(m.Untimed, "s"))
}

// machineExcuse returns how much of a call's load and store this machine could be to blame for, if the call used
// so much processor time: what it takes to start a few programs, and twice the wait that such work now has.
func machineExcuse(ctx context.Context, used time.Duration) (time.Duration, error) {
	starting, waiting := time.Duration(math.MaxInt64), 0.0
	for range 4 {
		cmd := child.Shell(`for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16; do /bin/sh -c :; done`)
		cmd.Env = []string{}
		o, err := child.Run(ctx, cmd)
		if err != nil {
			return 0, fmt.Errorf("see how busy the machine is: %w", err)
		}
		busy := max(time.Millisecond, processorTime(o))
		starting, waiting = min(starting, busy), max(waiting, float64(o.Wall-busy)/float64(busy))
	}
	return starting + time.Duration(2*waiting*float64(used)), nil
}

// processorTime includes that of the children which the process waited for.
func processorTime(o child.Outcome) time.Duration { return o.State.UserTime() + o.State.SystemTime() }
