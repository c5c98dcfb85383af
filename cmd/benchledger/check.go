package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

var decisionExits = map[gate.Decision]error{gate.Reject: exitStatus(exitRejected), gate.Undecided: exitStatus(exitUndecided)}

var errNothingToConfirm = errors.New(`--confirm always runs a command again, so give "--" and the command`)

type checkFlags struct {
	harness harnessFlags
	policy  policyFlags
	confirm confirmFlags
	record  bool
	// forFiles has the flags that only make sense when harness output is read.
	forFiles []*pflag.Flag
}

func (a *app) checkCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check [PATH... | RUN | -- CMD...]",
		Short: "Gate CI: compare with history, and decide by the policy",
		Long: `Compare harness output, or a recorded run, with its history, and decide by the
policy in benchledger.toml. With no argument it is the command under [measure], or
else the latest run of the checkout as it now is. Only --record stores anything:
the output, any rounds, and the decision, which "show" then repeats.

With a command, what history suspects or cannot clear is measured again beside the
base, in temporary worktrees, until it is decided or the budget is spent. A confirmed
regression is profiled. This takes a known harness (go test, cargo bench, Google
Benchmark, pytest-benchmark, Vitest), or a command that is named under [measure].

Exit status: 0 pass, 1 reject, 3 undecided. By default a regression, a broken limit
or a failure of the harness rejects. A vanished benchmark, an absent shard, or no
timing judged at all is undecided. A regression that an earlier run brought is listed
until it is fixed or accepted, and is not blamed on this one.`,
		Example: `  benchledger check new.txt
  benchledger check --record bench.txt -o markdown >> "$GITHUB_STEP_SUMMARY"
  benchledger check --base origin/main -- go test -run '^$' -bench . -count 10 ./...
  benchledger check last --policy fail-closed`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash > 0 || dash == len(args) {
				return errors.New(`give files, a run, or "--" and a command`)
			}
			return nil
		},
	}
	flags.harness.register(cmd)
	flags.confirm.register(cmd)
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Name != "base" && f.Name != "confirm" {
			flags.forFiles = append(flags.forFiles, f)
		}
	})
	cmd.Flags().BoolVar(&flags.record, "record", false, "also append the results and the decision, whatever it is")
	flags.policy.register(cmd, methods.HistoryMethods())
	return a.query(cmd, func(ctx context.Context, args []string) error {
		options, err := flags.policy.resolve(ctx, a)
		if err != nil {
			return err
		}
		var answer *report.Checked
		isCommand := cmd.ArgsLenAtDash() == 0 || (len(args) == 0 && a.hasOwnCommand(ctx))
		if !isCommand && flags.confirm.mode == "always" {
			return errNothingToConfirm
		}
		if isCommand || namesFiles(args) {
			answer, err = a.checkOutput(ctx, args, isCommand, &flags, options)
		} else {
			answer, err = a.checkRun(ctx, args, &flags, options)
		}
		if err != nil {
			return err
		}
		if err := a.print(answer.Answer(a.hints())); err != nil {
			return err
		}
		return decisionExits[answer.Decision]
	})
}

// namesFiles tells paths from a run. A lone argument that is no file may be a run.
func namesFiles(args []string) bool {
	if len(args) != 1 || args[0] == "-" {
		return len(args) > 0
	}
	_, err := os.Stat(args[0])
	return !errors.Is(err, fs.ErrNotExist)
}

func (a *app) checkRun(ctx context.Context, args []string, flags *checkFlags, options comparator.Options) (*report.Checked, error) {
	ref := argument(args, 0, events.LastRun)
	if i := slices.IndexFunc(flags.forFiles, func(f *pflag.Flag) bool { return f.Changed }); i >= 0 {
		return nil, fmt.Errorf("--%s is for harness output, and there is no file %q", flags.forFiles[i].Name, ref)
	}
	if flags.record && a.asOfFlag != "" {
		return nil, errors.New("--record logs what is decided now, so it takes no --as-of")
	}
	var err error
	key := ref
	if len(args) == 0 {
		key, err = a.runOfCheckout(ctx)
	}
	if err == nil {
		key, err = a.applyBase(ctx, key, flags.harness.options.Base, &options)
	}
	var result *checks.Result
	if err == nil {
		result, err = askRun(ctx, a, key, func(ctx context.Context, s *session, run *ledger.RunDetail) (*checks.Result, error) {
			if options.Policy != nil && comparator.ForSides(run.Settings()) { // it keeps the preset that ab used, not the file's
				options.Policy.Preset = policy.Preset(flags.policy.preset)
			}
			if base := cmp.Or(options.Base, &events.Base{Revision: run.Base}); !run.Paired && base.Revision != run.Revision.Key {
				if err := flags.policy.readBase(ctx, a, &options, policy.Logged(run.Settings()), base.Revision); err != nil {
					return nil, err
				}
			}
			if flags.record {
				return workflow.Decide(ctx, s, run.Project, run.Key, options)
			}
			return s.Check(ctx, s.Scope, run.Key, options)
		})
	}
	if ref != events.LastRun && (errors.Is(err, ledger.ErrNotFound) || errors.Is(err, ledger.ErrNoLedger)) {
		err = fmt.Errorf("there is no file %q, nor a run: %w", ref, err)
	}
	return &report.Checked{Result: result, Recorded: true}, err
}

// runOfCheckout keeps a job whose recording failed from passing on another commit's run.
func (a *app) runOfCheckout(ctx context.Context) (string, error) {
	repo, err := a.findCheckout(ctx)
	if err != nil || repo.Root == "" {
		return events.LastRun, err
	}
	state, err := repo.State(ctx)
	if err != nil {
		return "", err
	}
	key, err := ask(ctx, a, func(ctx context.Context, s *session) (string, error) {
		return workflow.RunOfCheckout(ctx, s, s.Scope, state)
	})
	if errors.Is(err, ledger.ErrNotFound) {
		err = fmt.Errorf("%w, so there is nothing to judge; record one, or name another, as in '%s'", err, a.hints().Line("check", events.LastRun))
	}
	return key, err
}

func (a *app) checkOutput(ctx context.Context, args []string, isCommand bool, flags *checkFlags, options comparator.Options) (answer *report.Checked, err error) {
	err = a.measure(ctx, args, isCommand, flags, options, func(m *measured, options comparator.Options, unconfirmed error) error {
		checked, err := deliver(ctx, a, m.Recording, func(ctx context.Context, l ledger.API, recording *runners.Recording) (workflow.Checked, error) {
			if flags.record {
				return workflow.RecordAndCheck(ctx, l, recording, options)
			}
			return workflow.Check(ctx, l, recording, options)
		})
		if err == nil && unconfirmed != nil && checked.Decision != gate.Pass && a.checkout != nil && a.checkout.Root != "" {
			a.say("note", "no time was measured again: %v", unconfirmed)
		}
		answer = &report.Checked{Result: checked.Result, Warnings: checked.Receipt.Warnings, Recorded: flags.record}
		return err
	})
	return answer, err
}

// measure reads the output and confirms it. use gets the options with the base's policy, and why nothing was confirmed.
func (a *app) measure(ctx context.Context, args []string, isCommand bool, flags *checkFlags, options comparator.Options,
	use func(m *measured, options comparator.Options, unconfirmed error) error,
) error {
	if a.asOfFlag != "" {
		return errors.New("--as-of is for a recorded run; harness output is checked against the ledger as it is now")
	}
	reading, err := flags.harness.resolve(ctx, a)
	if err == nil {
		_, err = options.HistorySettings() // before the harness runs
	}
	if err != nil {
		return err
	}
	m, err := a.readOutput(ctx, args, isCommand, flags.harness.counts(), reading)
	if err == nil {
		err = flags.policy.readBase(ctx, a, &options, &policy.Policy{}, m.Base())
	}
	if err != nil {
		return err
	}
	if !flags.record {
		cleanUp, err := a.useEmptyStoreIfNone(ctx)
		if err != nil {
			return err
		}
		defer cleanUp()
	}
	var unconfirmed error
	if isCommand {
		unconfirmed, err = a.confirm(ctx, m, &flags.confirm, options)
	}
	if err != nil {
		return a.keepUndecided(ctx, m, flags.record, options, err)
	}
	return use(m, options, unconfirmed)
}

// keepUndecided records a run whose confirmation was cut short, so that what was measured is not lost.
func (a *app) keepUndecided(ctx context.Context, m *measured, record bool, o comparator.Options, cause error) error {
	if !record {
		return cause
	}
	_, err := deliver(ctx, a, m.Recording, func(ctx context.Context, l ledger.API, r *runners.Recording) (ledger.Receipt, error) {
		return workflow.Record(ctx, l, r, o)
	})
	if err != nil {
		return cause
	}
	return fmt.Errorf("%w; the run is recorded, without a decision", cause)
}

// useEmptyStoreIfNone moves to an empty, temporary store if there is none, since a
// check that records nothing must not make one.
func (a *app) useEmptyStoreIfNone(ctx context.Context) (cleanUp func(), err error) {
	p, err := a.locate(ctx)
	if err != nil || p.server != "" || ledger.Exists(p.store) {
		return func() {}, err
	}
	a.say("note", "there is no ledger at %s, and so no history; 'benchledger record' or 'check --record' starts one", p.store)
	p.store, err = os.MkdirTemp("", "benchledger-check-")
	return func() { _ = os.RemoveAll(p.store) }, err // what is left is in the system's temporary folder
}
