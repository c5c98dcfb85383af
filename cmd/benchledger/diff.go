package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/analysis/diff"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/runners"
)

func (a *app) diffCommand() *cobra.Command {
	var flags harnessFlags
	minEffect := effectValue(0.02)
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare two files of results, or two runs",
		Long: `Compare two sets of results that were measured independently. Each is a file or
folder of harness output, or else a baseline or a run. Files need no ledger.

If nothing changed and the samples are independent, the chance that any benchmark
at all is called changed is at most 5%. Take ten samples or more of each. What
moves a whole run, such as a busy machine, looks like a change; "ab" cancels that.
The command reports, and exits 0 whatever the verdicts.`,
		Example: `  benchledger diff old.txt new.txt
  go test -run '^$' -bench . -count 10 | benchledger diff last -
  benchledger diff 3fa9 last --min-effect 5% -o markdown`,
		Args: between(2, 2),
	}
	f := cmd.Flags()
	f.StringVar(&flags.options.Format, "format", "", "read the files as `NAME`: "+strings.Join(runners.Formats(), ", ")+" (default: detected)")
	f.StringArrayVar(&flags.directions, "direction", nil, "say which way is better in the files, as `UNIT=lower|higher`; repeatable")
	f.Var(&minEffect, "min-effect", "call nothing under `PERCENT` a change")
	completeFlag(cmd, "format", fixedChoices(runners.Formats()...))
	return a.query(cmd, func(ctx context.Context, args []string) (err error) {
		options := runners.Options{Format: flags.options.Format, Unplaced: true, Version: version()}
		options.Directions, err = parseDirections(flags.directions)
		if err != nil {
			return err
		}
		before, after := &diffSide{}, &diffSide{}
		before.Name, after.Name = args[0], args[1]
		if err := a.readSides(ctx, options, before, after); err != nil {
			return err
		}
		a.warn(slices.Concat(before.warnings, after.warnings))
		answer, caveats := report.Diff(before.DiffSide, after.DiffSide, diff.Compare(&before.results, &after.results, float64(minEffect)))
		if a.format == report.CSV {
			a.warn(caveats)
		}
		return a.print(answer)
	})
}

// diffSide is OLD or NEW.
type diffSide struct {
	report.DiffSide
	inputs   []runners.Input
	results  diff.Side
	warnings []string
}

// readSides reads files side by side, and only then opens the ledger for what is no file.
func (a *app) readSides(ctx context.Context, o runners.Options, before, after *diffSide) error {
	if before.Name == "-" && after.Name == "-" {
		return errStdinTwice
	}
	sides := [...]*diffSide{before, after}
	var size int64
	for _, side := range sides {
		side.Run = !namesFiles([]string{side.Name})
		if side.Run {
			continue
		}
		inputs, err := a.inputs(side.Name)
		if err != nil {
			return err
		}
		side.inputs = inputs
		for _, input := range side.inputs {
			size += input.Size
		}
	}
	if a.asOfFlag != "" && !before.Run && !after.Run {
		return errors.New("--as-of is for runs in the ledger, and both sides are files")
	}
	var reading sync.WaitGroup
	var errs [len(sides)]error
	var done [len(sides)]atomic.Int64
	for i, side := range sides {
		own := o
		if !slices.ContainsFunc(sides[:], func(s *diffSide) bool { return s.Name == "-" }) { // a pipe's writer may be drawing
			own.Progress = func(n int64) {
				done[i].Store(n)
				a.progress.update("reading", done[0].Load()+done[1].Load(), size, true)
			}
		}
		if !side.Run {
			reading.Go(func() { errs[i] = side.readFiles(ctx, own) })
		}
	}
	reading.Wait()
	a.progress.clear()
	err := cmp.Or(errs[:]...)
	for _, side := range sides {
		if err == nil && side.Run {
			err = side.readRun(ctx, a)
		}
		side.Machines = side.results.Machines()
	}
	return err
}

func (d *diffSide) readFiles(ctx context.Context, o runners.Options) error {
	recording, err := runners.Read(ctx, d.inputs, o)
	if err != nil {
		return err
	}
	d.warnings = recording.Warnings
	if err := recording.Emit(&d.results); err != nil {
		return err
	}
	if n := len(d.results.Revisions()); n > 1 {
		return fmt.Errorf("%s holds results of %d revisions, and a side is of one; record it, then name two of its runs or try 'benchledger changes'", d.Name, n)
	}
	return nil
}

func (d *diffSide) readRun(ctx context.Context, a *app) error {
	_, err := ask(ctx, a, func(ctx context.Context, s *session) (struct{}, error) {
		run, err := workflow.FindSide(ctx, anyProject{s}, s.Scope, d.Name)
		if err != nil {
			return struct{}{}, err
		}
		if run.Paired {
			return struct{}{}, fmt.Errorf("run %s has two sides of its own; try '%s'", run.Key, a.hints().Line("compare", "run", run.Key))
		}
		retracts := func(c corrections.Correction) bool { return c.Type == events.TypeResultsRetracted && c.Revoked == nil }
		if run.Retraction != nil || slices.ContainsFunc(run.Corrections, retracts) {
			d.warnings = append(d.warnings, fmt.Sprintf("run %s has retracted results, which are compared all the same", run.Key))
		}
		d.warnings = append(d.warnings, report.LacksShards(&run.Run)...)
		d.Name = run.Key
		if run.Pin != nil && run.SealedAt > run.Pin.Position { // a shard that was sent again does not move a baseline
			s.AsOf = ledger.AtPosition(run.Pin.Position)
		}
		return struct{}{}, s.Results(ctx, s.Scope, run.Key, d.results.AddDocument)
	})
	switch {
	case errors.Is(err, ledger.ErrNoLedger):
		return fmt.Errorf("%s: no such file, and no ledger in which it could be a run", d.Name)
	case errors.Is(err, ledger.ErrNotFound):
		return fmt.Errorf("%s: no such file, and %w", d.Name, err)
	}
	return err
}
