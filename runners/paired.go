package runners

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/ci"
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
}

func (s *Side) command() string {
	if s.Line != "" {
		return s.Line
	}
	return strings.Join(s.Argv, " ")
}

// Experiment is two sides to measure in alternating rounds. They differ in
// their commands, their revisions or their variables, and in only one of these.
type Experiment struct {
	// Sides are the baseline and the contender.
	Sides  [2]Side
	Rounds int
	// Timeout bounds each attempt, unless it is zero.
	Timeout time.Duration
	// Build is a line of shell that runs once for each side before the rounds.
	Build string
	// Status, if set, is told what is about to be done.
	Status func(string)
}

// Paired is the run that an experiment made.
type Paired struct {
	*Recording
	// Failures lists the attempts that failed, or that the run was interrupted.
	Failures []*Failure
	// Timed says that the commands printed no results, and were timed themselves.
	Timed bool
}

// Failure is a command that did not end well.
type Failure struct {
	Message string
	// Output is the last lines that it printed.
	Output []string

	// reason is the token that its results carry.
	reason string
}

func (f *Failure) Error() string { return f.Message }

// experiment is an [Experiment] under way.
type experiment struct {
	Experiment
	*recorder
	format   *harness.Format
	pairing  events.Pairing
	sides    [2]*side
	attempts []*attempt
}

// Alternate runs an experiment and returns it as one run. A command that fails
// or times out, or the end of ctx, still gives a run of what was measured. An
// error means that nothing was; that of a failed build is a [*Failure].
//
// Of the options, Revision, Base, Shard and Time do not apply.
func Alternate(ctx context.Context, e Experiment, opts Options) (*Paired, error) {
	opts.Revision, opts.Base, opts.Shard, opts.Time = "", "", events.Shard{}, time.Time{}
	x := &experiment{Experiment: e, recorder: &recorder{opts: opts.withDefaults()}}
	x.job = ci.Detect(x.opts.Getenv)
	if err := x.check(); err != nil {
		return nil, err
	}
	if err := x.measure(ctx); len(x.attempts) == 0 {
		if ctx.Err() != nil {
			return nil, errors.New("interrupted before anything was measured")
		}
		return nil, err
	} else if err != nil {
		x.warnf("%v", err)
	}
	return x.assemble()
}

func (x *experiment) check() (err error) {
	if x.Rounds < 1 || x.Timeout < 0 {
		return errors.New("--rounds must be at least 1, and --timeout not negative")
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
	if x.pairing.Profile == events.Revisions {
		scratch, failure := x.checkOut(ctx)
		if scratch != nil {
			defer func() { err = errors.Join(err, scratch.Close()) }()
		}
		err = failure
	} else {
		err = x.stayInPlace(ctx)
	}
	if err != nil {
		return err
	}
	if err := x.validateSides(); err != nil {
		return err
	}
	if err := x.build(ctx); err != nil {
		return err
	}
	for slot := 0; slot/2 < x.Rounds && ctx.Err() == nil; slot++ {
		s := x.sides[slot%2]
		x.status("round %d of %d, side %s", slot/2+1, x.Rounds, s.name)
		a, err := x.attempt(ctx, s, slot)
		if err != nil {
			return err
		}
		x.attempts = append(x.attempts, a)
		if x.mustStop() {
			break
		}
	}
	return nil
}

// mustStop lets a harness go on after a failure if it measured something, since
// its other benchmarks can still be judged.
func (x *experiment) mustStop() bool {
	first, last := x.attempts[0], x.attempts[len(x.attempts)-1]
	if last.failure != nil {
		return !anyResult(last.sets, isSuccess)
	}
	if first.timed == last.timed {
		return false
	}
	for _, a := range x.attempts { // a command's time is no stand-in for its results
		if a.timed {
			a.timed, a.sets = false, nil
			a.fail("no-results", "printed no benchmark results, though another attempt did")
		}
	}
	return true
}
