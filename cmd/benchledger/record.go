package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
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
		if err = a.record(ctx, recording, options.Machine); err == nil && failure != nil {
			return exitStatus(exitRejected)
		}
		return err
	})
}

// appended is the answer of the commands that write.
type appended struct {
	Runs       []string `json:"runs"`
	Recorded   int      `json:"recorded"`
	Duplicates int      `json:"duplicates"`
	Position   uint64   `json:"position"`
	Warnings   []string `json:"warnings"`
	// Refused has a message for each benchx document that was not stored.
	Refused []string `json:"refused,omitempty"`
	// Continue has the commands that carry on an imported history.
	Continue []string `json:"continue,omitempty"`
}

func (r *appended) output(page func(*render.Page)) output {
	return output{r, page, "runs recorded duplicates position", func(c *render.CSV) {
		c.Row(render.String(strings.Join(r.Runs, " ")), render.Int(r.Recorded), render.Int(r.Duplicates), render.Int(r.Position))
	}}
}

func (a *app) store(ctx context.Context, batches ...*events.Batch) (receipt ledger.Receipt, err error) {
	err = a.withLedger(ctx, true, func(ctx context.Context, l ledger.API) error {
		receipt, err = l.Append(ctx, batches...)
		return err
	})
	return receipt, err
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
			if needsMore, err = recording.NeedsAncestry(ctx, l.MissingAncestry); needsMore || err != nil {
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
	next := a.continuations(recording.Imports, machine)
	read, warnings := recording.Runs, recording.Warnings
	receipt, err := a.storeRecording(ctx, recording)
	if err != nil {
		return err
	}
	answer := appended{receipt.Runs, receipt.Results, receipt.DuplicateResults, receipt.Position, slices.Concat(warnings, receipt.Warnings), nil, next}
	a.warn(answer.Warnings)
	for i, refusal := range receipt.Refused {
		if answer.Refused = append(answer.Refused, refusal.Error()); i < 20 {
			a.say("error", "%v", refusal)
		}
	}
	if err := a.print(answer.output(func(p *render.Page) {
		a.describeRecording(p, &answer, read)
		describeContinuing(p, next, machine)
	})); err != nil || answer.Refused == nil {
		return err
	}
	return exitStatus(exitError)
}

func (a *app) describeRecording(p *render.Page, r *appended, read []runners.Run) {
	what := render.Count(len(r.Runs), "run")
	if len(r.Runs) == 1 {
		what = "run " + r.Runs[0]
	}
	switch {
	case r.Recorded > 0 && r.Duplicates > 0:
		p.Line(render.Bold, "Recorded %s; the ledger already had the other %d in %s.", render.Count(r.Recorded, "new result"), r.Duplicates, what)
	case r.Recorded > 0:
		p.Line(render.Bold, "Recorded %s as %s.", render.Count(r.Recorded, "result"), what)
	case r.Duplicates > 0:
		p.Line(render.Bold, "Nothing new: the ledger already has the %s of %s.", render.Count(r.Duplicates, "result"), what)
	}
	if len(r.Refused) > 0 {
		p.Line(render.Bad, "Refused %s.", render.Count(len(r.Refused), "result"))
	}
	var projects, suites []string
	var failed, skipped int
	for _, run := range read {
		failed, skipped = failed+run.Failed, skipped+run.Skipped
		projects, suites = append(projects, events.Untoken(run.Project)), append(suites, events.Untoken(run.Suite))
	}
	p.Fact("project", distinct(projects))
	p.Fact("suite", distinct(suites))
	if len(read) == 1 {
		p.Fact("revision", revisionText(read[0].Revision, read[0].Tree))
		if read[0].Tree == events.Dirty {
			p.Fact("note", "the checkout has uncommitted changes, so later runs are not compared with this one")
		}
	}
	if failed > 0 {
		p.Fact("failed", render.Count(failed, "result"))
	}
	if skipped > 0 {
		p.Fact("skipped", render.Count(skipped, "result"))
	}
	p.Fact("ledger", fmt.Sprintf("%s, position %d", cmp.Or(a.place.server, a.place.store), r.Position))
}

func distinct(names []string) string {
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}
