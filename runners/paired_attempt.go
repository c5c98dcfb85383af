package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/child"
	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// sideVariable lets a build and a command that share a folder keep the sides' files apart.
const sideVariable = "BENCHLEDGER_SIDE"

const reasonTimeout = "timeout"

// attempt is one execution of one side.
type attempt struct {
	child.Outcome
	task *task
	side *side
	// round counts those of the task, from 1, and slot the attempts of the run, from 0.
	round, slot int
	sets        []resultSet
	// functions has the instructions of each, if it was counted so.
	functions map[string]float64
	// timed says that the command itself is the workload.
	timed   bool
	failure *Failure
	// faults are those that the output shows.
	faults []error
}

// resultSet is results that share a context, before either has the side's facts.
type resultSet struct {
	context events.Context
	results []events.Result
}

func (a *attempt) fail(reason, format string, args ...any) {
	place := fmt.Sprintf("%s, round %d", a.side.title(), a.round)
	if !a.task.isWhole() {
		place += " of " + a.task.title()
	}
	a.failure = &Failure{reason: reason, Message: place + ": " + fmt.Sprintf(format, args...)}
}

func anyResult(sets []resultSet, match func(events.Result) bool) bool {
	return slices.ContainsFunc(sets, func(set resultSet) bool { return slices.ContainsFunc(set.results, match) })
}

func isFailure(r events.Result) bool {
	return !isSuccess(r) && r.Measurement.Status != events.StatusSkipped
}

func isSuccess(r events.Result) bool { return r.Measurement.Status == events.StatusSuccess }

func (s *side) process(c driver.Command) *exec.Cmd {
	if s.Line != "" {
		return s.prepare(child.Shell(s.Line))
	}
	return s.workplace.process(c)
}

// attempt runs a side once. What goes wrong with the command is not an error but
// part of the attempt, unless the very first cannot start.
func (x *experiment) attempt(ctx context.Context, t *task, side int, r driver.Request, run child.Runner) (*attempt, error) {
	s := x.sides[side]
	command := t.command(s, side, r)
	a, cmd := &attempt{task: t, side: s, round: t.rounds + 1}, s.process(command)
	streams, err := capture(cmd)
	if err != nil {
		return nil, err
	}
	defer streams.discard()
	if x.opts.Format == NoFormat {
		cmd.Stdout = nil
	}
	if command.Output != "" {
		defer func() { _ = os.Remove(command.Output) }() // so that no attempt is given another's results
	}
	ctx, cancel := withTimeout(ctx, x.Timeout)
	defer cancel()
	a.Outcome, err = run(ctx, cmd)
	switch {
	case err != nil && x.rounds+side == 0 && !t.together:
		return nil, fmt.Errorf("%s did not start: %w", s.title(), err)
	case err != nil:
		a.Started = x.opts.Now()
		a.fail("not-started", "did not start: %v", err)
	case errors.Is(a.Stopped, context.DeadlineExceeded):
		a.fail(reasonTimeout, "timed out after %v", x.Timeout)
	case a.Stopped != nil:
		a.fail("interrupted", "interrupted")
		return a, nil
	default:
		output := readerInput("output of "+s.title(), streams.stdout.Text())
		if command.Output != "" {
			output.Open = func() (io.ReadCloser, error) { return os.Open(command.Output) }
		}
		err = x.readOutput(context.WithoutCancel(ctx), a, t.benchmarks[side], output)
		switch {
		case !a.State.Success():
			a.fail(exitReason(a.State), "failed with %v", a.State)
		case err != nil:
			a.fail("unreadable-output", "%v", err)
		case anyResult(a.sets, isFailure):
			a.fail("failed", "reported a failed benchmark")
		}
	}
	if a.failure != nil {
		a.failure.Output = streams.tail()
	}
	return a, nil
}

func exitReason(state *os.ProcessState) string {
	if state.Exited() {
		return fmt.Sprint("exit-status-", state.ExitCode())
	}
	return "crashed"
}

// readOutput takes the results that a command printed, or its time if it printed nothing like them.
func (x *experiment) readOutput(ctx context.Context, a *attempt, b *driver.Benchmark, output Input) error {
	x.reading.Lock()
	defer x.reading.Unlock()
	if b != nil {
		f, err := parseAs(ctx, b.Format, output, &x.opts)
		if err != nil {
			return err
		}
		sets, err := x.resultSets(f)
		a.sets = ownResults(sets, b)
		if err == nil && a.sets == nil {
			err = errors.New("printed no result for it")
		}
		return err
	}
	p := parser{opts: &x.opts, format: x.format}
	f, err := p.parse(ctx, output)
	if err == nil {
		for _, fault := range f.Failures {
			a.faults = append(a.faults, fmt.Errorf("%s: %w", a.side.title(), errors.Unwrap(fault)))
		}
		a.sets, err = x.resultSets(f)
		return err
	}
	if p.recognised || x.format != nil || !a.State.Success() {
		return err
	}
	c, err := x.plainContext()
	a.timed, a.sets = true, []resultSet{{c, []events.Result{x.timing(a)}}}
	return err
}

// timing is the command's own time. It is the only quantity, since each further
// one would be another chance of a false alarm.
func (x *experiment) timing(a *attempt) events.Result {
	name := cmp.Or(a.task.name(), "command")
	if a.task.isWhole() && x.pairing.Profile != events.Variants && a.side.Label == "" {
		name = commandName(a.side.shown.command)
	}
	return events.Result{Workload: events.Workload{Name: name}, Measurement: events.Measurement{
		Quantity: units.WallTime, Status: events.StatusSuccess, Observations: events.Observations{Values: []float64{a.Wall.Seconds()}},
	}}
}

// commandName is the workload of a command that is measured whole.
func commandName(command string) string {
	return events.Token(fmt.Sprintf("%.200s", strings.TrimSpace(command)))
}

// ownResults keeps those of a benchmark, since a harness may run others with it, and names them as its driver says.
func ownResults(sets []resultSet, b *driver.Benchmark) (own []resultSet) {
	for _, set := range sets {
		set.results = slices.DeleteFunc(set.results, func(r events.Result) bool { return r.Workload.Name != b.Name })
		for i := range set.results {
			w := &set.results[i].Workload
			w.Parameters = cmp.Or(b.Parameters, w.Parameters)
		}
		if len(set.results) > 0 {
			own = append(own, set)
		}
	}
	return own
}

// resultSets also validates, so that one bad result costs an attempt and not the run.
func (x *experiment) resultSets(f *parsedFile) (sets []resultSet, err error) {
	for _, warning := range f.Warnings() {
		if !slices.Contains(x.Warnings, warning) {
			x.warnf("%s", warning)
		}
	}
	files := []*parsedFile{f}
	x.applyDirections(files)
	groups := groupReports(files)
	if slices.ContainsFunc(groups, func(g group) bool { return g[0].Imported || g[0].Revision != groups[0][0].Revision }) {
		return nil, errors.New("printed a history of several runs")
	}
	var sections []section
	for _, rep := range slices.Concat(groups...) {
		s, err := x.section(harnessContext(x.suite(rep.Suite, true)), rep)
		if err != nil {
			return nil, err
		}
		sections = append(sections, s)
	}
	keyed, err := x.keyedParts(files, nil)
	if err != nil {
		return nil, err
	}
	for _, p := range keyed {
		sections = append(sections, p.sections...)
	}
	for _, s := range sections {
		set := resultSet{context: *s.context}
		for line, result := range s.results {
			result.IngestKey, result.AttemptKey, result.Trace.References = "", "", nil // the run gives new keys
			e := events.Event{Project: x.opts.Project, Body: &result, Origin: f.At(line)}
			if err := e.Validate(); err != nil {
				return nil, err
			}
			set.results = append(set.results, result)
		}
		sets = append(sets, set)
	}
	return sets, nil
}
