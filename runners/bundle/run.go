package bundle

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/child"
	"github.com/benchledger/benchledger/runners/internal/machine"
	"github.com/benchledger/benchledger/runners/timing"
)

// Options say how to run a plan. Project and Append are required.
type Options struct {
	Project string
	// Append stores a batch. It is called only while no solution is running.
	Append func(context.Context, *events.Batch) error
	// Run is the run's key, by default a random one.
	Run string
	// Implementation defaults to the name of the solution's folder, and Machine to the hardware.
	Implementation, Machine string
	// Wrap is a line of shell that is put in front of the solution's build and of each start.
	Wrap string
	// Sandbox, if set, takes the place of Wrap.
	Sandbox *Sandbox
	// Image is recorded with the run as its sandbox or image. It defaults to the Sandbox's name, or to Wrap.
	Image string
	// PassEnv names the variables that the solution, Wrap and the bundle's commands get besides
	// those that builds need.
	PassEnv []string
	// Category is empty if the solution times itself.
	Category events.Category
	Timing   Timing
	// Backend, if set, answers a category's calls within this process, and so under no
	// limits. The solution's folder then gives only its identity and its claim.
	Backend timing.Backend
	// Exclude lists paths that are no part of the bundle or the solution, such as the store.
	Exclude []string
	// Progress is told how many of the plan's cases are done, possibly from another goroutine.
	Progress func(done, total int)
	Warn     func(message string)
}

// Result says how a run went. The ledger derives its verdict.
type Result struct {
	// Run is the run's key, or empty if nothing was appended.
	Run string
	// Build is set if the solution did not build, which finishes a run with no points.
	Build *CommandError
}

// Run builds the bundle and the solution, then tries and judges the plan point by point.
// After an error, or if ctx ends, the run stays unfinished and changes no standings.
func (p *Plan) Run(ctx context.Context, o Options) (result Result, err error) {
	if !child.CanSupervise {
		return result, errors.New("running solutions needs Linux or macOS; on Windows, use WSL")
	}
	r := &runner{Plan: p, Options: o}
	if err := r.settle(ctx); err != nil {
		return result, err
	}
	for _, dir := range []*string{&r.private, &r.shown} {
		var remove func()
		if *dir, remove, err = child.TempDir(); err != nil {
			return result, err
		}
		defer remove()
	}
	if err := r.prepare(ctx); err != nil {
		return result, err
	}
	if build := p.solution.build; build != "" && p.samples != nil && o.Backend == nil {
		err := r.solver.run(ctx, "the solution's build", p.bundle.limits.build, build)
		if errors.As(err, &result.Build) {
			r.started.Plan, r.started.Unbuilt, p.NotExecuted = nil, true, p.requested
		} else if err != nil {
			return result, err
		}
	}
	r.started.StartedAt = events.At(time.Now())
	opening := []events.Body{&p.bundle.spec, &r.claim, &r.started}
	if r.started.Unbuilt { // code that does not build promises nothing
		opening = []events.Body{&p.bundle.spec, &r.started}
	}
	if err := r.append(ctx, opening...); err != nil {
		return result, err
	}
	result.Run = r.started.Run
	for _, sample := range r.started.Plan {
		if err := r.runPoint(ctx, sample); err != nil {
			return result, fmt.Errorf("point %s: %w", p.bundle.signature.PointName(sample.Point), err)
		}
	}
	return result, r.append(ctx, &events.RunFinished{Run: result.Run, FinishedAt: events.At(time.Now()), Note: r.closingNote(result.Build)})
}

type runner struct {
	*Plan
	Options
	claim   events.ImplementationDeclared
	started events.RunStarted
	// private holds the bundle and its cases, and shown holds all that the solution may see.
	private, shown  string
	judging, solver *shell
	env             *environment
	done            int
}

// settle fills in the options, and finds what is wrong with them before anything is built.
func (r *runner) settle(ctx context.Context) error {
	if r.solution == nil || r.Append == nil {
		return errors.New("a run needs a solution and Options.Append")
	}
	if r.Progress == nil {
		r.Progress = func(int, int) {}
	}
	if r.Warn == nil {
		r.Warn = func(string) {}
	}
	folder, err := filepath.Abs(r.solution.dir)
	if err != nil {
		return err
	}
	if r.env, err = newEnvironment(os.Environ(), r.PassEnv, r.Warn); err != nil {
		return err
	}
	if r.Sandbox != nil {
		r.Image = cmp.Or(r.Image, r.Sandbox.Name)
	}
	hardware, spec := machine.Hardware(), r.bundle.spec.Spec
	r.claim = events.ImplementationDeclared{
		Spec: spec, Implementation: cmp.Or(r.Implementation, filepath.Base(folder)), Coverage: r.solution.coverage, Provisional: true,
	}
	r.started = events.RunStarted{
		Run: cmp.Or(r.Options.Run, strings.ToLower(rand.Text()[:12])), Spec: spec, Implementation: r.claim.Implementation,
		Machine: cmp.Or(r.Machine, hardware.String()), Hardware: &hardware, Category: r.Category, Replay: r.replay,
		Bundle: events.Bundle{Accept: r.bundle.accept}, Plan: r.samples,
		Clock: r.clock(), Image: r.env.line(cmp.Or(r.Image, r.Wrap), events.MaxNameBytes/utf8.UTFMax-1),
	}
	if r.Implementation == "" {
		r.started.Folder = home(ctx, folder)
	}
	trial := r.started
	trial.Submission, trial.Bundle.ID, trial.StartedAt = "any", "any", events.At(time.Now())
	switch err := validate(&trial); {
	case err != nil:
		return err
	case r.Category == "" && r.Backend != nil:
		return errors.New("a Backend needs a category")
	case r.Backend == nil:
		if err := r.bundle.checkSolution(r.solution, r.Category); err != nil {
			return err
		}
	}
	if r.Category == "" {
		return nil
	}
	if err := r.settleTiming(&r.Options); err != nil {
		return err
	}
	r.started.Timing = r.timingName()
	return nil
}

func (r *runner) clock() events.Clock {
	switch {
	case r.Category != "":
		return events.OperatorClock
	case r.solution.harness != "":
		return events.HarnessClock
	}
	return events.SolutionClock
}

// checkSolution finds every fault of a solution's folder that would keep a run in a category from starting.
// A contest's judge counts these against the entrant, and any later error before the first case against itself.
func (b *Bundle) checkSolution(s *Solution, category events.Category) error {
	switch _, err := os.Stat(filepath.Join(s.dir, bundleName)); {
	case err == nil:
		return fmt.Errorf("%s: is a bundle too, so the solution would hold the right answers; give each a folder of its own", s.dir)
	case category == "" && s.run == "" && s.serve != "":
		return fmt.Errorf("%s: has timing.run but no runtime.run, so it runs only in the category latency or offline", s.path)
	case category == "" && s.run == "":
		return fmt.Errorf("%s: runtime.run: is required, to say how the solution starts", s.path)
	case category != "" && s.serve == "":
		return fmt.Errorf("%s: timing.run: is required in the category %s, to start a program that speaks the line protocol", s.path, category)
	}
	return nil
}

// prepare copies both folders, and builds the bundle.
func (r *runner) prepare(ctx context.Context) (err error) {
	env := r.env.pairs
	r.judging = &shell{dir: filepath.Join(r.private, "bundle"), env: env}
	r.solver = &shell{dir: filepath.Join(r.shown, "solution"), env: append(slices.Clone(env), "SOLUTION_ROOT="+r.shown), wrap: r.Wrap}
	// Whichever folder lies within the other is left out of it.
	excluded := statAll(slices.Concat([]string{r.bundle.dir, r.solution.dir, r.private, r.shown}, r.Exclude))
	bundle, solution := r.bundle.freezer(excluded), r.solution.freezer(excluded)
	bundle.to, solution.to = r.judging.dir, r.solver.dir
	if r.started.Bundle.ID, err = bundle.freeze(); err != nil {
		return err
	}
	if r.started.Submission, err = solution.freeze(); err != nil {
		return err
	}
	if harness := r.solution.harness; harness != "" {
		if err := overlay(filepath.Join(r.judging.dir, harness), r.solver.dir); err != nil {
			return fmt.Errorf("copy the bundle's harness: %w", err)
		}
	}
	if err := r.solver.providePython(filepath.Join(r.shown, "bin")); err != nil {
		return err
	}
	if r.Sandbox != nil {
		r.Sandbox.enclose(r.solver, r.shown, r.bundle.limits)
	}
	if r.solver.wrap != "" { // a broken wrapper must not count against the solution
		if err := r.solver.run(ctx, "the wrapper, tried with a command that does nothing,", r.bundle.limits.build, ":"); err != nil {
			return err
		}
	}
	if r.bundle.commands.Build == "" || r.samples == nil {
		return nil
	}
	return r.judging.run(ctx, "the bundle's build", r.bundle.limits.build, r.bundle.commands.Build)
}

func (r *runner) runPoint(ctx context.Context, sample events.Sample) error {
	j := &judge{Bundle: r.bundle, shell: r.judging, work: filepath.Join(r.private, "work"), point: sample.Point}
	r.Progress(r.done, r.Cases())
	if err := cmp.Or(os.RemoveAll(j.work), j.derive(ctx)); err != nil {
		return err
	}
	try := r.trySelfTimed
	if r.Category != "" {
		try = r.tryTimed
	}
	outcomes, err := try(ctx, j, sample.Seeds)
	if err := cmp.Or(err, j.forget()); err != nil {
		return err
	}
	cases := make([]events.Body, len(outcomes))
	for i, o := range outcomes {
		o.metrics.CaseID, o.note = r.bundle.caseID(sample.Point, o.seed), r.env.note(o.note)
		if cases[i], err = o.event(r.started.Run, sample.Point); err != nil {
			return err
		}
	}
	r.done += len(cases)
	return r.append(ctx, cases...)
}

// stage makes a point directory for one start of the solution. The caller calls remove.
func (r *runner) stage(j *judge, manifest any) (dir string, root *os.Root, remove func(), err error) {
	_ = os.Chmod(r.shown, 0o700) // the solution may have locked it; if it is gone, the next line says so
	if dir, err = os.MkdirTemp(r.shown, "point-"); err != nil {
		return "", nil, nil, err
	}
	const config = "config.jsonc"
	err = copyFile(filepath.Join(r.judging.dir, config), filepath.Join(dir, config), 0o644, io.Discard)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	err = cmp.Or(err, makeFolders(dir, "out"), writeJSON(filepath.Join(dir, "manifest.json"), manifest),
		copyTensors(filepath.Join(j.work, "point"), filepath.Join(dir, "point"), j.layout.Constants))
	if err == nil {
		root, err = os.OpenRoot(dir)
	}
	return dir, root, func() { _, _ = root.Close(), os.RemoveAll(dir) }, err // what is left is removed with r.shown
}

func (r *runner) append(ctx context.Context, bodies ...events.Body) error {
	batch := events.NewBatch()
	for _, body := range bodies {
		if err := batch.Add(events.Event{Project: r.Project, Body: body}); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return r.Append(ctx, batch)
}

func (r *runner) closingNote(build *CommandError) string {
	switch {
	case build != nil:
		return r.env.note(build.Error() + buildCause(build.Output))
	case r.NotExecuted != nil:
		return r.env.note("requested but not executed: " + strings.Join(r.NotExecuted, ", "))
	case r.samples == nil:
		return "the solution claims none of the plan's points"
	}
	return ""
}
