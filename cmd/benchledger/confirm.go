package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

// roundFlags say how two sides are measured.
type roundFlags struct {
	budget   time.Duration
	schedule string
}

func (f *roundFlags) register(cmd *cobra.Command, what string) {
	cmd.Flags().DurationVar(&f.budget, "budget", 0, "spend at most `DURATION` on the timed rounds of "+what+" (default: twelve rounds a benchmark, or 10s if that is more)")
	cmd.Flags().Var(choiceOf(&f.schedule, string(runners.Alternating), string(runners.Together)), "schedule",
		"run the sides one after the other, or together on one core (default: together, for a known harness's revisions)")
	completeFlag(cmd, "schedule", fixedChoices(runners.Alternating, runners.Together))
}

// experiment draws a bar between attempts, so that drawing disturbs none.
func (f *roundFlags) experiment(a *app, count bool) runners.Experiment {
	var share float64
	return runners.Experiment{
		Budget: f.budget, Schedule: runners.Schedule(f.schedule), Count: count,
		Progress: func(spent float64) { share = spent },
		Status:   func(status string) { a.progress.measuring(status, share) },
	}
}

// confirmFlags say whether a command's results are measured again beside the base.
type confirmFlags struct {
	roundFlags
	mode string
	// fallback is the base of a run that has none otherwise.
	fallback string
}

func (f *confirmFlags) register(cmd *cobra.Command) {
	f.mode = "auto"
	cmd.Flags().Var(choiceOf(&f.mode, "auto", "always", "never"), "confirm", "measure again beside the base: what history cannot clear, everything, or nothing")
	completeFlag(cmd, "confirm", fixedChoices("auto", "always", "never"))
	f.roundFlags.register(cmd, "a confirmation")
}

var errNotOwnTree = errors.New("the command is not known to measure the checkout in which it runs; if it does, name it under [measure] in " + configName)

// confirm adds to a recording what measuring again shows. If nothing could be tried, unconfirmed says why.
func (a *app) confirm(ctx context.Context, m *measured, flags *confirmFlags, o comparator.Options) (unconfirmed, err error) {
	c := workflow.Confirmation{
		Job: m.job, Reading: m.reading, Took: m.took, Always: flags.mode == "always", Fallback: flags.fallback,
		Experiment: flags.experiment(a, m.reading.Counted != nil),
	}
	if flags.mode == "never" {
		return nil, nil
	} else if !c.Job.OwnTree(m.reading.Dir) && !c.Always {
		unconfirmed = errNotOwnTree
	}
	if !c.Possible() {
		return unconfirmed, nil
	}
	needed, err := deliver(ctx, a, m.Recording, func(ctx context.Context, l ledger.API, r *runners.Recording) (bool, error) {
		return c.Plan(ctx, l, r, o)
	})
	switch {
	case errors.Is(err, workflow.ErrNoBase) && !c.Always:
		return err, nil
	case errors.Is(err, workflow.ErrNoBase):
		a.say("warning", "nothing was confirmed: %v", err)
		return nil, nil
	case err != nil || !needed:
		return unconfirmed, err
	}
	var failures []*runners.Failure
	err = a.interruptible(ctx, func(ctx context.Context) (err error) {
		failures, err = c.Measure(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, failure := range failures[:min(len(failures), 3)] {
		a.say("warning", "%v", failure)
		a.quote(failure.Output)
	}
	return unconfirmed, a.withLedger(ctx, true, func(ctx context.Context, l ledger.API) error { return c.Conclude(ctx, l, m.Recording) })
}
