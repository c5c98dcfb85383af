package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
)

// harnessFlags are the flags of the commands that read harness output.
type harnessFlags struct {
	options            runners.Options
	shard, time        string
	plan               string
	labels, directions []string
}

func (h *harnessFlags) register(cmd *cobra.Command) {
	h.registerRun(cmd, runners.Formats())
	f, o := cmd.Flags(), &h.options
	f.StringVar(&h.shard, "shard", "", "the input is part `I/N` of one run")
	f.StringVar(&o.Revision, "revision", "", "the `REVISION` that was measured (default: the checkout's)")
	f.StringVar(&o.Base, "base", "", "judge against the merge base with `REF` (default: a pull request's target, on GitHub and GitLab)")
	f.StringVar(&h.time, "time", "", "the `TIME` of the run, as RFC 3339 or a date (default: the file's)")
	f.BoolVar(&o.Partial, "partial", false, "only part of the suite was run, on purpose")
	f.StringVar(&h.plan, "plan", "", "hold FlagGems results to the `CASE_LIST`: a planned case with no result is an error")
	f.StringArrayVar(&o.CaseIDs, "case-id", nil, "narrow the plan to the case `ID`; repeatable")
}

// registerRun adds the flags that also suit a command which does its own measuring.
func (h *harnessFlags) registerRun(cmd *cobra.Command, formats []string) {
	f, o := cmd.Flags(), &h.options
	f.StringVar(&o.Format, "format", "", "read the results as `NAME`: "+strings.Join(formats, ", ")+" (default: detected)")
	f.StringVar(&o.Run, "run", "", "the run's `KEY` (default: a hash of what was measured)")
	f.StringVar(&o.Suite, "suite", "", "the suite's `NAME` (default: the project)")
	f.StringVar(&o.Machine, "machine", "", "the machine's `NAME` (default: its OS, architecture and CPU)")
	f.StringArrayVar(&h.labels, "label", nil, "keep `KEY=VALUE` with the results; repeatable")
	f.StringArrayVar(&h.directions, "direction", nil, "say which way is better, as `UNIT=lower|higher`; a quantity's name will do too; repeatable")
	completeFlag(cmd, "format", fixedChoices(formats...))
}

func (h *harnessFlags) resolve(ctx context.Context, a *app) (o runners.Options, err error) {
	p, err := a.locate(ctx)
	if err != nil {
		return o, err
	}
	o = h.options
	o.Project, o.ProjectGiven, o.Version = p.project, a.projectFlag != "", version()
	if h.shard != "" {
		if o.Shard, err = events.ParseShard(h.shard); err != nil {
			return o, fmt.Errorf("--shard: %w", err)
		}
	}
	if o.Time, err = parseTime(h.time); err != nil {
		return o, err
	}
	if h.plan != "" {
		plan, err := runners.FileInput(h.plan)
		if err != nil {
			return o, err
		}
		o.Plan = &plan
	}
	if o.Directions, err = parseDirections(h.directions); err != nil {
		return o, err
	}
	o.Labels, err = parsePairs("--label", h.labels)
	for key, value := range o.Labels {
		o.Labels[key] = events.SafeName(value)
	}
	return o, err
}

func parseDirections(flags []string) (map[string]events.Direction, error) {
	pairs, err := parsePairs("--direction", flags)
	return directions(pairs), err
}

func directions(pairs map[string]string) map[string]events.Direction {
	ways := map[string]events.Direction{}
	for name, way := range pairs {
		ways[name] = direction(way)
	}
	return ways
}

func parseTime(s string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 -0700", "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, s); err == nil || s == "" {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("--time: %q is not a time such as 2026-01-05T10:00:00Z or a date such as 2026-01-05", s)
}

func parsePairs(flag string, pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, fmt.Errorf("%s: %q is not KEY=VALUE", flag, events.SafeText(pair))
		}
		if earlier, twice := values[key]; twice && earlier != value {
			return nil, fmt.Errorf("%s: %s is given twice", flag, key)
		}
		values[key] = value
	}
	return values, nil
}

func (a *app) input(path string) (runners.Input, error) {
	if path != "-" {
		return runners.FileInput(path)
	}
	return a.standardInput(), nil
}

func (a *app) standardInput() runners.Input {
	return runners.Input{Name: report.StandardInput, Open: func() (io.ReadCloser, error) { return io.NopCloser(a.stdin), nil }}
}

// readOutput reads files, or runs a command; see [app.readCommand].
func (a *app) readOutput(ctx context.Context, args []string, isCommand bool, o runners.Options) (r *runners.Recording, failure, err error) {
	if isCommand {
		return a.readCommand(ctx, args, o)
	}
	r, err = a.readFiles(ctx, args, o)
	return r, nil, err
}

func (a *app) readFiles(ctx context.Context, paths []string, o runners.Options) (*runners.Recording, error) {
	var inputs []runners.Input
	for i, path := range paths {
		if path == "-" && slices.Contains(paths[:i], path) {
			return nil, errors.New(`"-" is given twice, and standard input can be read only once`)
		}
		if path == "-" {
			inputs = append(inputs, a.standardInput())
			continue
		}
		found, err := runners.PathInputs(path)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, found...)
	}
	return a.read(ctx, inputs, o)
}

func (a *app) read(ctx context.Context, inputs []runners.Input, o runners.Options) (*runners.Recording, error) {
	var total int64
	for _, input := range inputs {
		total += input.Size
	}
	if total > 0 { // a pipe's writer may be drawing on the same terminal
		o.Progress = func(done int64) { a.progress.update("reading", done, total, true) }
	}
	defer a.progress.clear()
	return runners.Read(ctx, inputs, o)
}

// readCommand runs a harness, showing its output, and reads what it printed. If
// it printed results and then failed, both the recording and that failure are returned.
func (a *app) readCommand(ctx context.Context, argv []string, o runners.Options) (r *runners.Recording, failure, err error) {
	if err := a.requireNewRun(ctx, o.Project, ""); err != nil { // a shard may join a run that exists
		return nil, nil, err
	}
	var captured spool
	defer func() { err = errors.Join(err, captured.Close()) }()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = runners.HarnessEnv()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, io.MultiWriter(&captured, a.stderr), a.stderr
	cmd.WaitDelay = 2 * time.Second // for a server that the harness left holding the pipe
	started := time.Now()
	var exit *exec.ExitError
	if err := cmd.Run(); errors.As(err, &exit) && exit.Exited() {
		failure = fmt.Errorf("%s failed with %w", argv[0], err)
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, nil, fmt.Errorf("run %s: %w", argv[0], cmp.Or(errors.Unwrap(err), err))
	}
	output, err := captured.reader()
	if err != nil {
		return nil, nil, err
	}
	r, err = a.read(ctx, []runners.Input{{
		Name: "output of " + filepath.Base(argv[0]), ModTime: started,
		Open: func() (io.ReadCloser, error) { return io.NopCloser(output), nil },
	}}, o)
	if err != nil && failure != nil {
		err = fmt.Errorf("%w; %w", failure, err)
	}
	return r, failure, err
}
