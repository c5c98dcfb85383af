package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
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
printing results, they are kept and the exit status is 1.`,
		Example: `  benchledger record bench.txt
  benchledger record -- go test -run '^$' -bench . -benchmem -count 10 ./...
  benchledger record --base origin/main bench.txt
  benchledger record --run "$PIPELINE" --shard 2/4 shard2.txt
  benchledger record --plan cases.json benchmark_result.json
  benchledger record dev/bench/data.js`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || cmd.ArgsLenAtDash() > 0 {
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
		if err == nil {
			options.Seal, err = comparator.Options{Policy: inForce}.Seal()
		}
		if err != nil {
			return err
		}
		recording, failure, err := a.readOutput(ctx, args, cmd.ArgsLenAtDash() == 0, options)
		if err != nil {
			return err
		}
		if failure != nil {
			recording.Warnings = append(recording.Warnings, failure.Error()+"; the results that it printed are recorded")
		}
		return cmp.Or(a.record(ctx, recording, options.Machine), exitIf(failure != nil, exitRejected))
	})
}

func (a *app) store(ctx context.Context, batches ...*events.Batch) (ledger.Receipt, error) {
	return call(ctx, a, true, func(ctx context.Context, l ledger.API) (ledger.Receipt, error) { return l.Append(ctx, batches...) })
}

func (a *app) storeRecording(ctx context.Context, recording *runners.Recording) (receipt ledger.Receipt, err error) {
	err = a.deliver(ctx, recording, func(ctx context.Context, l ledger.API, batch *events.Batch) error {
		receipt, err = l.Append(ctx, batch)
		return err
	})
	return receipt, err
}

// deliver hands use a recording as a batch, with as much ancestry as the ledger lacks.
// One opening is enough unless git has to be asked for more, between openings.
func (a *app) deliver(ctx context.Context, recording *runners.Recording, use func(context.Context, ledger.API, *events.Batch) error) error {
	for {
		var needsMore bool
		err := a.withLedger(ctx, true, func(ctx context.Context, l ledger.API) (err error) {
			needsMore, err = recording.NeedsAncestry(ctx, l.MissingAncestry)
			if needsMore || err != nil {
				return err
			}
			batch := events.NewBatch()
			batch.Independent = true
			if err := recording.Emit(batch); err != nil {
				return err
			}
			recording = nil // the parsed results can now be freed
			return use(ctx, l, batch)
		})
		if err != nil || !needsMore {
			return err
		}
		if err := recording.ReadAncestry(ctx); err != nil {
			return err
		}
	}
}

func (a *app) record(ctx context.Context, recording *runners.Recording, machine string) error {
	read := report.Recording{Runs: recording.Runs, Imports: recording.Imports, Warnings: recording.Warnings, Machine: machine}
	receipt, err := a.storeRecording(ctx, recording)
	if err != nil {
		return err
	}
	for _, refusal := range receipt.Refused[:min(len(receipt.Refused), 20)] {
		a.say("error", "%v", refusal)
	}
	answer := read.Answer(receipt, cmp.Or(a.place.server, a.place.store), a.hints())
	return cmp.Or(a.print(answer), exitIf(len(receipt.Refused) > 0, exitError))
}
