package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

func (a *app) recordCommand() *cobra.Command {
	var flags harnessFlags
	cmd := &cobra.Command{
		Use:   "record PATH... | record -- CMD...",
		Short: "Read harness output and append it to the ledger",
		Long: `Read a benchmark harness's output and append it to the ledger, which is made if
there is none. The format, the machine, and the revision with its branch and
ancestry are found unasked.

Several files, or those below a folder, make one run, and a history file one run
for each of its entries. Recording the same output again appends nothing. With
"-- CMD", the command is run and its standard output recorded; if it fails after
printing results, they are kept and the exit status is 1. That failure, or one that
the output shows, is logged with the run, and "check" rejects it. The exit status
is also 1 if a case of --plan did not run. With no argument, the command is the one
under [measure] in benchledger.toml.`,
		Example: `  benchledger record bench.txt
  benchledger record -- go test -run '^$' -bench . -benchmem -count 10 ./...
  benchledger record --base origin/main bench.txt
  benchledger record --run "$PIPELINE" --shard 2/4 shard2.txt
  benchledger record --plan cases.json benchmark_result.json
  benchledger record dev/bench/data.js`,
		Args: func(cmd *cobra.Command, args []string) error {
			if (len(args) == 0 && !a.hasOwnCommand(cmd.Context())) || cmd.ArgsLenAtDash() > 0 {
				return errors.New(`give files, "-" for standard input, or "--" and a command`)
			}
			return nil
		},
	}
	flags.register(cmd)
	return a.command(cmd, func(ctx context.Context, args []string) error {
		options, err := flags.resolve(ctx, a)
		if err != nil {
			return err
		}
		inForce, err := a.policy(ctx)
		if err != nil {
			return err
		}
		m, err := a.readOutput(ctx, args, cmd.ArgsLenAtDash() == 0 || len(args) == 0, flags.counts(), options)
		if err != nil {
			return err
		}
		if m.failure != nil {
			m.Warnings = append(m.Warnings, m.failure.Error()+"; the results that it printed are recorded")
		}
		incomplete := m.failure != nil || m.NotRun > 0 || (flags.counts() && m.reading.Counted.Failures != nil)
		return cmp.Or(a.record(ctx, m.Recording, options.Machine, inForce), exitIf(incomplete, exitRejected))
	})
}

func (a *app) store(ctx context.Context, batches ...*events.Batch) (ledger.Receipt, error) {
	return call(ctx, a, true, func(ctx context.Context, l ledger.API) (ledger.Receipt, error) { return l.Append(ctx, batches...) })
}

// deliver opens the ledger for use once the recording has as much ancestry as the ledger lacks.
// Git is asked for more between openings, so that nobody waits for it.
func deliver[T any](ctx context.Context, a *app, recording *runners.Recording, use func(context.Context, ledger.API, *runners.Recording) (T, error)) (result T, err error) {
	for {
		var needsMore bool
		err := a.withLedger(ctx, true, func(ctx context.Context, l ledger.API) (err error) {
			needsMore, err = recording.NeedsAncestry(ctx, l.MissingAncestry)
			if needsMore || err != nil {
				return err
			}
			handed := recording
			recording = nil // so that the parsed results can be freed before the append
			result, err = use(ctx, l, handed)
			return err
		})
		if err != nil || !needsMore {
			return result, err
		}
		if err := recording.ReadAncestry(ctx); err != nil {
			return result, err
		}
	}
}

func (a *app) record(ctx context.Context, recording *runners.Recording, machine string, inForce *policy.Policy) error {
	read := report.Recording{Runs: recording.Runs, Imports: recording.Imports, Machine: machine}
	receipt, err := deliver(ctx, a, recording, func(ctx context.Context, l ledger.API, r *runners.Recording) (ledger.Receipt, error) {
		return workflow.Record(ctx, l, r, comparator.Options{Policy: inForce})
	})
	if err != nil {
		return err
	}
	for _, refusal := range receipt.Refused[:min(len(receipt.Refused), 20)] {
		a.say("error", "%v", refusal)
	}
	answer := read.Answer(receipt, cmp.Or(a.place.server, a.place.store), a.hints())
	return cmp.Or(a.print(answer), exitIf(len(receipt.Refused) > 0, exitError))
}
