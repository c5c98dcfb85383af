package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis/bootstrap"
)

// gateFlags are the flags of "baseline check".
type gateFlags struct {
	sideFlags
	// options holds only the actions that were given, until resolve.
	options   bootstrap.Options
	policy    string
	partial   bool
	staleDays uint
}

func (a *app) baselineCheckCommand() *cobra.Command {
	var flags gateFlags
	cmd := &cobra.Command{
		Use:   "check BASELINE CURRENT",
		Short: "Gate results against a baseline",
		Long: `Gate each series of CURRENT against BASELINE. Each is a file, a baseline's name or
a run. Two files need no ledger, and a check never changes a baseline.

A series has regressed if the whole bootstrap interval of its mean is worse than
the baseline's by more than the threshold. That takes 10 samples on each side.

Exit status: 0 pass, 1 reject, 3 if some series could not be judged. --policy
permissive lets that pass, as Flyology_Bench does, and fail-closed rejects it.`,
		Example: `  benchledger baseline check v1.4 new.txt --threshold 5
  benchledger baseline check v1.4 last --policy fail-closed --on-inconclusive report-only
  benchledger baseline check decode.baseline decode.current -o json`,
		Args: between(2, 2), ValidArgsFunction: a.completeSides(listBaselines),
	}
	flags.register(cmd)
	return a.query(cmd, func(ctx context.Context, args []string) error {
		if args[0] == "-" && args[1] == "-" {
			return errStdinTwice
		}
		if err := flags.resolve(); err != nil {
			return err
		}
		reader, err := flags.reader(ctx, a)
		if err != nil {
			return err
		}
		gates := &report.Gates{Path: args[0], Options: flags.options, StaleDays: flags.staleDays}
		gates.Current, err = reader.measurement(ctx, args[1])
		if err != nil {
			return err
		}
		gates.Baseline, err = reader.baseline(ctx, args[0])
		if err != nil {
			return err
		}
		if err := flags.selectSeries(&gates.Baseline.Source, &gates.Current.Source, args[1], reader.options.Directions); err != nil {
			return err
		}
		gates.Report, err = bootstrap.Check(ctx, &gates.Baseline.Source, &gates.Current.Source, flags.options)
		if err != nil {
			return err
		}
		if err := a.printer(a.stdout).Gates(gates); err != nil {
			return err
		}
		a.warn(gates.Warnings())
		return decisionExits[gates.Decision]
	})
}

func (g *gateFlags) register(cmd *cobra.Command) {
	f, o, defaults := cmd.Flags(), &g.options, bootstrap.Defaults()
	o.Threshold = defaults.Threshold
	f.Var((*percentage)(&o.Threshold), "threshold", "the smallest change that matters, in `PERCENT`")
	f.Float64Var(&o.Confidence, "confidence", defaults.Confidence, "the interval's coverage, in `PERCENT` from 50 to 99.9")
	f.IntVar(&o.Resamples, "resamples", defaults.Resamples, "draw `N` bootstrap resamples, from 100 to 10000")
	f.Int64Var(&o.Seed, "seed", defaults.Seed, "the bootstrap's `SEED`")
	f.StringVar(&g.policy, "policy", "default", "`POLICY` for what cannot be judged: default leaves it undecided, permissive passes it, fail-closed rejects it")
	completeFlag(cmd, "policy", fixedChoices("default", "permissive", "fail-closed"))
	action := func(value *bootstrap.Action, name, when string) {
		f.StringVar((*string)(value), name, "", "`ACTION`, reject, undecided or report-only, if "+when+" (default: the policy's)")
		completeFlag(cmd, name, fixedChoices(bootstrap.Reject, bootstrap.Undecided, bootstrap.ReportOnly))
	}
	action(&o.OnMissing, "on-missing", "there is no baseline")
	action(&o.OnInvalid, "on-invalid", "either side is unusable")
	action(&o.OnIncompatible, "on-incompatible", "name, fingerprint or clock differ")
	action(&o.OnInconclusive, "on-inconclusive", "the interval straddles the threshold")
	f.BoolVar(&g.partial, "partial", false, "CURRENT has only part of the suite, on purpose")
	f.UintVar(&g.staleDays, "stale-after", 90, "warn of a run measured more than `DAYS` ago; 0 never warns")
	f.StringArrayVar(&g.harness.directions, "direction", nil, "say which way is better, as `UNIT=lower|higher`; a quantity's name will do too; repeatable")
	g.sideFlags.register(cmd, "the current")
}

func (g *gateFlags) resolve() error {
	var preset bootstrap.Policy
	switch g.policy {
	case "default":
		preset = bootstrap.Default()
	case "permissive":
		preset = bootstrap.Permissive()
	case "fail-closed", "fail_closed":
		preset = bootstrap.FailClosed()
	default:
		return fmt.Errorf("--policy: %.40q is not a policy; choose default, permissive or fail-closed", g.policy)
	}
	given := &g.options.Policy
	*given = bootstrap.Policy{
		OnMissing: cmp.Or(given.OnMissing, preset.OnMissing), OnInvalid: cmp.Or(given.OnInvalid, preset.OnInvalid),
		OnIncompatible: cmp.Or(given.OnIncompatible, preset.OnIncompatible), OnInconclusive: cmp.Or(given.OnInconclusive, preset.OnInconclusive),
	}
	return g.options.Validate()
}

// selectSeries applies to both sides what the flags say of their series.
func (g *gateFlags) selectSeries(baseline, current *bootstrap.Source, currentArg string, directions map[string]events.Direction) error {
	if g.name != "" {
		one, err := g.pickOne(current.Series, currentArg)
		if err != nil {
			return err
		}
		one.Name, current.Series, current.Single = g.name, []*bootstrap.Series{one}, true
	} else {
		// Chosen among both sides at once, so that a selected benchmark which has vanished is missed.
		picked := g.pick(slices.Concat(current.Series, baseline.Series))
		if len(picked) == 0 {
			return noneSelected(current.Series, currentArg)
		}
		chosen := map[*bootstrap.Series]bool{}
		for _, one := range picked {
			chosen[one] = true
		}
		isChosen := func(one *bootstrap.Series) bool { return chosen[one] }
		baseline.Series, current.Series = seriesWhere(baseline.Series, isChosen), seriesWhere(current.Series, isChosen)
	}
	current.Partial = current.Partial || g.partial
	for _, one := range current.Series {
		if one.Name == "" {
			return fmt.Errorf("%s does not name its benchmark; give --name", currentArg)
		}
		one.Fingerprint = cmp.Or(g.fingerprint, one.Fingerprint)
		one.Direction = cmp.Or(directions[events.Untoken(one.Quantity)], directions[one.OriginalUnit], one.Direction)
	}
	return nil
}

// percentage is a number of percent, which may be written with its sign.
type percentage float64

func (p *percentage) String() string { return strconv.FormatFloat(float64(*p), 'g', -1, 64) }
func (*percentage) Type() string     { return "PERCENT" }

func (p *percentage) Set(s string) error {
	value, err := strconv.ParseFloat(strings.TrimSuffix(s, "%"), 64)
	if err != nil {
		return errors.New("give a percentage such as 5")
	}
	*p = percentage(value)
	return nil
}
