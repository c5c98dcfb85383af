package runners

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/git"
	"github.com/benchledger/benchledger/runners/internal/child"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// sideVariable lets a build and a command that share a folder keep the sides' files apart.
const sideVariable = "BENCHLEDGER_SIDE"

const reasonTimeout = "timeout"

// attempt is one execution of one side.
type attempt struct {
	child.Outcome
	side *side
	// slot counts the attempts of the run, from 0.
	slot int
	sets []resultSet
	// timed says that the command itself is the workload.
	timed   bool
	failure *Failure
}

// resultSet is results that share a context, before either has the side's facts.
type resultSet struct {
	context events.Context
	results []events.Result
}

func (a *attempt) round() int { return a.slot/2 + 1 }

func (a *attempt) fail(reason, format string, args ...any) {
	a.failure = &Failure{reason: reason, Message: fmt.Sprintf("side %s, round %d: ", a.side.name, a.round()) + fmt.Sprintf(format, args...)}
}

func anyResult(sets []resultSet, match func(events.Result) bool) bool {
	return slices.ContainsFunc(sets, func(set resultSet) bool { return slices.ContainsFunc(set.results, match) })
}

func isFailure(r events.Result) bool {
	return !isSuccess(r) && r.Measurement.Status != events.StatusSkipped
}

func isSuccess(r events.Result) bool { return r.Measurement.Status == events.StatusSuccess }

// prepare gives a command the side's folder and variables.
func (s *side) prepare(cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir = s.dir
	cmd.Env = append(child.WithoutCredentials(cmd.Environ()), sideVariable+"="+s.name)
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if s.Revision != "" {
		cmd.Env = git.WithoutLocation(cmd.Env)
	}
	return cmd
}

func (s *side) process(ctx context.Context) *exec.Cmd {
	if s.Line != "" {
		return s.prepare(child.Shell(s.Line))
	}
	program := s.Argv[0]
	if filepath.Base(program) == program { // a side may choose its toolchain by PATH
		for _, dir := range filepath.SplitList(s.Env["PATH"]) {
			if path, err := exec.LookPath(dir + string(os.PathSeparator) + program); dir != "" && err == nil {
				program = path
				break
			}
		}
	}
	return s.prepare(exec.CommandContext(context.WithoutCancel(ctx), program, s.Argv[1:]...)) // child.Run stops it
}

func (x *experiment) build(ctx context.Context) error {
	if x.Build == "" {
		return nil
	}
	output, err := child.NewCapture()
	if err != nil {
		return err
	}
	defer output.Discard()
	for _, s := range x.sides {
		x.status("building side %s", s.name)
		cmd := s.prepare(child.Shell(x.Build))
		cmd.Stdout, cmd.Stderr = output.File, output.File
		outcome, err := child.Run(ctx, cmd)
		if err := errors.Join(err, outcome.Stopped); err != nil {
			return err
		}
		if !outcome.State.Success() {
			return &Failure{Message: fmt.Sprintf("the build of side %s failed with %v", s.name, outcome.State), Output: output.Tail()}
		}
	}
	return nil
}

// attempt runs a side once. What goes wrong with the command is not an error but
// part of the attempt, unless the very first cannot start.
func (x *experiment) attempt(ctx context.Context, s *side, slot int) (*attempt, error) {
	stdout, err := child.NewCapture()
	if err != nil {
		return nil, err
	}
	defer stdout.Discard()
	stderr, err := child.NewCapture()
	if err != nil {
		return nil, err
	}
	defer stderr.Discard()
	if x.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, x.Timeout)
		defer cancel()
	}
	a, cmd := &attempt{side: s, slot: slot}, s.process(ctx)
	cmd.Stderr = stderr.File
	if x.opts.Format != NoFormat {
		cmd.Stdout = stdout.File
	}
	a.Outcome, err = child.Run(ctx, cmd)
	switch {
	case err != nil && slot == 0:
		return nil, fmt.Errorf("side %s did not start: %w", s.name, err)
	case err != nil:
		a.Started = x.opts.Now()
		a.fail("not-started", "did not start: %v", err)
	case errors.Is(a.Stopped, context.DeadlineExceeded):
		a.fail(reasonTimeout, "timed out after %v", x.Timeout)
	case a.Stopped != nil:
		a.fail("interrupted", "interrupted")
		return a, nil
	default:
		err = x.readOutput(context.WithoutCancel(ctx), a, stdout.Text())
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
		a.failure.Output = append(stdout.Tail(), stderr.Tail()...)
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
func (x *experiment) readOutput(ctx context.Context, a *attempt, output *io.SectionReader) error {
	p := parser{opts: &x.opts, format: x.format}
	f, err := p.parse(ctx, Input{Name: "output of side " + a.side.name, Open: func() (io.ReadCloser, error) { return io.NopCloser(output), nil }})
	if err == nil {
		for _, fault := range f.Failures {
			x.Faults = append(x.Faults, fmt.Errorf("side %s: %w", a.side.name, errors.Unwrap(fault)))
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
	const longest = 200
	name := "command"
	if x.pairing.Profile != events.Variants && a.side.Label == "" {
		name = fmt.Sprintf("%.*s", longest, strings.TrimSpace(a.side.shown.command))
	}
	return events.Result{Workload: events.Workload{Name: events.Token(name)}, Measurement: events.Measurement{
		Quantity: units.WallTime, Status: events.StatusSuccess, Observations: events.Observations{Values: []float64{a.Wall.Seconds()}},
	}}
}

// resultSets also validates, so that one bad result costs an attempt and not the run.
func (x *experiment) resultSets(f *parsedFile) (sets []resultSet, err error) {
	for _, warning := range f.Warnings() {
		if !slices.Contains(x.Warnings, warning) {
			x.warnf("%s", warning)
		}
	}
	files := []*parsedFile{f}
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
