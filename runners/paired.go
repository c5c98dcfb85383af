package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/ci"
	"github.com/benchledger/benchledger/runners/internal/count"
	"github.com/benchledger/benchledger/runners/internal/harness"
)

// NoFormat is the [Options.Format] that has [Alternate] time a command whatever it prints.
const NoFormat = "none"

// WorkingTree is the [Side.Revision] of the files on disk with their uncommitted changes.
const WorkingTree = "."

// Side is one of the two things that an [Experiment] compares.
type Side struct {
	// Line is a line of shell. Without one, Argv is run as it is.
	Line string
	Argv []string
	// Revision is checked out in a temporary worktree. If empty, the command runs in place.
	Revision string
	// Env holds the variables to set.
	Env map[string]string
	// Label is recorded in place of the command, the build and Env. Both sides have one, or neither.
	Label string
	// Title is what messages call it, by default "side A" or "side B".
	Title string
}

func (s *Side) command() string {
	if s.Line != "" {
		return s.Line
	}
	return strings.Join(s.Argv, " ")
}

// Experiment is two sides to measure in rounds. They differ in their commands,
// their revisions or their variables, and in only one of these.
type Experiment struct {
	// Sides are the baseline and the contender.
	Sides [2]Side
	// Rounds is how many there are. With a Referee it is the most, and may be zero.
	Rounds int
	// Timeout bounds each attempt, unless it is zero.
	Timeout time.Duration
	// Build is a line of shell that runs once for each side before the rounds.
	Build string
	// Schedule is by default [Together] for the benchmarks of two revisions that a driver runs, and else [Alternating].
	Schedule Schedule
	// Count adds the instructions of each benchmark, or of the whole command.
	Count bool

	// Referee, if set, ends each benchmark's rounds once it is decided. A harness that has a driver is then run one benchmark at a time.
	Referee Referee
	// Budget bounds the time of all timed rounds. Without one, they are twelve for each benchmark
	// on average, or take ten seconds if that is more; but no more than Longest, if that is set.
	Budget, Longest time.Duration
	// Wanted, unless it is nil, has all the benchmarks that matter. One that a side lacks is then passed over.
	Wanted []events.WorkloadID
	// Explain has the first benchmarks that regressed between two revisions profiled.
	Explain bool
	// Evidence marks the run as part of an inquiry into the past, of which subscribers are not told.
	Evidence bool

	// Status, if set, is told what is about to be done, and Progress the share of the budget that is spent.
	Status   func(string)
	Progress func(float64)
}

// Schedule is how the sides of a round take their turns.
type Schedule string

// The schedules. What works in parallel, waits, or fails beside the other side alternates in any case.
const (
	Alternating Schedule = "alternate"
	// Together runs both at once on one core, which about doubles their times.
	Together Schedule = "together"
)

// Paired is the run that an experiment made.
type Paired struct {
	*Recording
	// Failures lists the builds and attempts that failed, or that the run was cut short.
	Failures []*Failure
	// Timed says that the commands printed no results, and were timed themselves.
	Timed bool
	// Borrowed, unless it is empty, says that the sides ran with the same installed packages, though they ask for different ones.
	Borrowed string
	// Causes are what the profiles show, which are the recording's attachments.
	Causes []events.Cause
}

// Failure is a command that did not end well.
type Failure struct {
	Message string
	// Output is the last lines that it printed.
	Output []string
	// Again says that the same side of the same benchmark had failed so in an earlier round.
	Again bool

	// reason is the token that its results carry.
	reason string
}

func (f *Failure) Error() string { return f.Message }

// experiment is an [Experiment] under way.
type experiment struct {
	Experiment
	*recorder
	format  *harness.Format
	pairing events.Pairing
	sides   [2]*side
	counter *count.Counter

	tasks []*task
	// rounds counts those of all tasks, and among their series.
	rounds, among int
	buildFailures []*Failure
	explained     []explanation
	interrupted   bool
	borrowed      string
	// reading is held while an attempt's output is read, since two may end at once.
	reading sync.Mutex
}

// Alternate runs an experiment and returns it as one run. A command that fails
// or times out, or the end of ctx, still gives a run of what was measured. An
// error means that nothing was; that of a failed build is a [*Failure].
//
// Of the options, Revision, Base, Shard and Time do not apply.
func Alternate(ctx context.Context, e Experiment, opts Options) (*Paired, error) {
	opts.Revision, opts.Base, opts.Shard, opts.Time = "", "", events.Shard{}, time.Time{}
	if e.Evidence {
		opts.backfill = "evidence"
	}
	x := &experiment{Experiment: e, recorder: &recorder{opts: opts.withDefaults()}}
	x.job = ci.Detect(x.opts.Getenv)
	if err := x.check(); err != nil {
		return nil, err
	}
	err := x.measure(ctx)
	x.interrupted = ctx.Err() != nil
	if len(x.attempts()) == 0 {
		if ctx.Err() != nil {
			return nil, errors.New("interrupted before anything was measured")
		}
		return nil, cmp.Or(err, errors.New("the budget ended before anything was measured"))
	} else if err != nil {
		x.warnf("%v", err)
	}
	return x.assemble()
}

func (x *experiment) check() (err error) {
	switch {
	case x.Rounds < 0 || (x.Rounds == 0 && x.Referee == nil) || x.Timeout < 0:
		return errors.New("--rounds must be at least 1, and --timeout not negative")
	case x.Budget < 0:
		return errors.New("--budget must not be negative")
	case x.Schedule != "" && x.Schedule != Alternating && x.Schedule != Together:
		return fmt.Errorf("%.40q is not a schedule; give %s or %s", x.Schedule, Alternating, Together)
	case x.Count:
		x.counter, err = count.Find()
		if err != nil {
			return err
		}
	}
	if x.opts.Format != NoFormat {
		if x.format, err = findFormat(x.opts.Format); err != nil {
			return fmt.Errorf("%w, or %s", err, NoFormat)
		}
	}
	return errors.Join(x.checkOptions(), x.chooseProfile())
}

func (x *experiment) status(format string, args ...any) {
	if x.Status != nil {
		x.Status(fmt.Sprintf(format, args...))
	}
}

func (x *experiment) measure(ctx context.Context) (err error) {
	cleanUp, err := x.settleIn(ctx)
	defer func() { err = errors.Join(err, cleanUp()) }()
	if err == nil {
		err = x.validateSides()
	}
	if err == nil {
		err = x.plan(ctx)
	}
	for err == nil && ctx.Err() == nil {
		t := x.next()
		if t == nil {
			break
		}
		if x.Progress != nil {
			x.Progress(x.share(x.spending()))
		}
		x.status("round %d of %s", t.rounds+1, t.title())
		err = x.round(ctx, t)
	}
	if err == nil && x.Explain && x.pairing.Profile == events.Revisions {
		x.explain(ctx)
	}
	return err
}

// attempts returns those of all tasks, in the order in which they were made.
func (x *experiment) attempts() (all []*attempt) {
	for _, t := range x.tasks {
		all = append(all, t.attempts...)
	}
	slices.SortFunc(all, func(a, b *attempt) int { return a.slot - b.slot })
	return all
}
