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
	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

var decisionExits = map[gate.Decision]error{gate.Reject: exitStatus(exitRejected), gate.Undecided: exitStatus(exitUndecided)}

type checkFlags struct {
	harness harnessFlags
	method  methodFlags
	preset  string
	record  bool
	// forFiles has the flags that only make sense when harness output is read.
	forFiles []*pflag.Flag
}

func (a *app) checkCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check [PATH... | RUN | -- CMD...]",
		Short: "Gate CI: compare with history, and decide by the policy",
		Long: `Compare harness output, or a recorded run (by default the last), with its history,
and decide by the policy in benchledger.toml. Output is stored only with --record.

Exit status: 0 pass, 1 reject, 3 undecided. By default a regression, a broken limit
or a failed benchmark rejects. A vanished benchmark, an absent shard, or no timing
judged at all is undecided. A regression that an earlier run brought is listed until
it is fixed or accepted, and is not blamed on this one.`,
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
	cmd.Flags().BoolVar(&flags.record, "record", false, "also append the results, whatever the decision")
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Name != "base" {
			flags.forFiles = append(flags.forFiles, f)
		}
	})
	flags.method.register(cmd, methods.HistoryMethods())
	cmd.Flags().StringVar(&flags.preset, "policy", "", "use the `PRESET` default, permissive or fail-closed, in place of the file's preset")
	completeFlag(cmd, "policy", fixedChoices(policy.Default, policy.Permissive, policy.FailClosed))
	return a.query(cmd, func(ctx context.Context, args []string) error {
		options, err := flags.resolve(ctx, a)
		if err != nil {
			return err
		}
		var answer *report.Checked
		if isCommand := cmd.ArgsLenAtDash() == 0; isCommand || namesFiles(args) {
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

func (f *checkFlags) resolve(ctx context.Context, a *app) (o comparator.Options, err error) {
	o, err = f.method.resolve()
	if err != nil {
		return o, err
	}
	o.Policy, err = a.policy(ctx)
	if err != nil || f.preset == "" {
		return o, err
	}
	o.Policy = cmp.Or(o.Policy, &policy.Policy{})
	o.Policy.Preset = policy.Preset(f.preset)
	if wrong, ok := errors.AsType[*policy.Error](o.Policy.Check()); ok {
		return o, errors.New("--policy: " + wrong.Cause)
	}
	return o, nil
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
	key, err := a.applyBase(ctx, ref, flags.harness.options.Base, &options)
	var result *checks.Result
	if err == nil {
		result, err = ask(ctx, a, func(ctx context.Context, s *session) (*checks.Result, error) {
			run, err := s.findRun(ctx, key)
			if err != nil {
				return nil, err
			}
			return s.Check(ctx, s.Scope, run.Key, options)
		})
	}
	if len(args) > 0 && ref != events.LastRun && (errors.Is(err, ledger.ErrNotFound) || errors.Is(err, ledger.ErrNoLedger)) {
		err = fmt.Errorf("there is no file %q, nor a run: %w", ref, err)
	}
	return &report.Checked{Result: result, Recorded: true}, err
}

func (a *app) checkOutput(ctx context.Context, args []string, isCommand bool, flags *checkFlags, options comparator.Options) (*report.Checked, error) {
	if a.asOfFlag != "" {
		return nil, errors.New("--as-of is for a recorded run; harness output is checked against the ledger as it is now")
	}
	options.Policy = cmp.Or(options.Policy, &policy.Policy{})
	reading, err := flags.harness.resolve(ctx, a)
	if err == nil {
		reading.Seal, err = options.Seal()
	}
	if err != nil {
		return nil, err
	}
	recording, failure, err := a.readOutput(ctx, args, isCommand, reading)
	if err != nil {
		return nil, err
	}
	answer := &report.Checked{Warnings: recording.Warnings, Recorded: flags.record}
	last, faults := recording.Runs[len(recording.Runs)-1], recording.Faults
	if failure != nil {
		faults = append(faults, failure.Error())
	}
	if n := len(recording.Runs); n > 1 {
		answer.Warnings = append(answer.Warnings, fmt.Sprintf("the input has %d runs; the last is checked, with the others as its history", n))
	}
	if !flags.record {
		cleanUp, err := a.standInForNoStore(ctx)
		if err != nil {
			return nil, err
		}
		defer cleanUp()
	}
	err = a.deliver(ctx, recording, func(ctx context.Context, l ledger.API, batch *events.Batch) (err error) {
		var receipt ledger.Receipt
		if flags.record {
			answer.Result, receipt, err = appendAndCheck(ctx, l, last, batch, options)
		} else {
			answer.Result, receipt, err = l.CheckUnrecorded(ctx, last.Project, batch, options)
		}
		answer.Warnings = append(answer.Warnings, receipt.Warnings...)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, fault := range faults {
		answer.AddFault(fault)
	}
	return answer, nil
}

func appendAndCheck(ctx context.Context, l ledger.API, run runners.Run, b *events.Batch, o comparator.Options) (*checks.Result, ledger.Receipt, error) {
	receipt, err := l.Append(ctx, b)
	if err != nil {
		return nil, receipt, err
	}
	if n := len(receipt.Refused); n > 0 {
		return nil, receipt, fmt.Errorf("%d results were refused and the others recorded, so nothing is decided: %w", n, receipt.Refused[0])
	}
	if n := len(receipt.Runs); n > 0 { // results that the ledger knew may be under another key
		run.Key = receipt.Runs[n-1]
	}
	result, err := l.Check(ctx, ledger.Scope{Project: run.Project}, run.Key, o)
	return result, receipt, err
}

// standInForNoStore moves to an empty, temporary store if there is none, since a
// check that records nothing must not make one.
func (a *app) standInForNoStore(ctx context.Context) (cleanUp func(), err error) {
	p, err := a.locate(ctx)
	if err != nil || p.server != "" || ledger.Exists(p.store) {
		return func() {}, err
	}
	a.say("note", "there is no ledger at %s, and so no history; 'benchledger record' or 'check --record' starts one", p.store)
	p.store, err = os.MkdirTemp("", "benchledger-check-")
	return func() { _ = os.RemoveAll(p.store) }, err // what is left is in the system's temporary folder
}
