package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/series"
)

func (a *app) retractCommand() *cobra.Command {
	var pick series.Selector
	var bundle string
	cmd := &cobra.Command{
		Use:   "retract RUN [PATTERN] | retract --bundle ID",
		Short: "Stop a run, some of its results or a bundle's runs from counting",
		Long: `Append an event that stops results from counting in standings and comparisons.
They stay in the log and in every listing, with who retracted them and why.
A judged run is retracted whole. --bundle withdraws every run that a faulty bundle
judged, and any that arrives later.

` + patternHelp,
		Example: `  benchledger retract last --reason "the laptop was on battery"
  benchledger retract 3fa9 'BenchmarkDisk/*' --reason "the disk was full"
  benchledger retract --bundle sort-checks-1 --dry-run`,
		Args: func(cmd *cobra.Command, args []string) error {
			if bundle == "" {
				return between(1, 2)(cmd, args)
			}
			if len(args) > 0 || pick != (series.Selector{}) {
				return errors.New("--bundle takes no run, pattern or filter")
			}
			return nil
		},
		ValidArgsFunction: a.completeArgs(listRuns, listWorkloads),
	}
	registerSelector(cmd, &pick)
	cmd.Flags().StringVar(&bundle, "bundle", "", "retract every run that the bundle with this `ID` judged")
	return a.correction(cmd, true, func(ctx context.Context, s *session, args []string, reason string) (p *proposal, err error) {
		if bundle != "" {
			p, err = retractBundle(ctx, s, bundle, reason)
		} else {
			p, err = retractRun(ctx, s, args, pick, reason)
		}
		if err != nil {
			return nil, err
		}
		p.verb, p.done = "retract", "Retracted"
		return p, nil
	})
}

func retractRun(ctx context.Context, s *session, args []string, pick series.Selector, reason string) (*proposal, error) {
	chosen, p, err := s.selection(ctx, args, pick, reason)
	if err != nil {
		return nil, err
	}
	p.event = &events.ResultsRetracted{Selection: chosen}
	if chosen.Series == nil {
		p.event = &events.RunRetracted{Run: chosen.Run, Reason: reason}
	}
	return p, nil
}

func retractBundle(ctx context.Context, s *session, bundle, reason string) (*proposal, error) {
	judged, err := s.Runs(ctx, s.Scope, ledger.RunFilter{Bundle: bundle})
	p := &proposal{
		event: &events.BundleRetracted{Bundle: bundle, Reason: reason},
		what:  "bundle " + bundle + " and its " + figure.Count(len(judged), "run"),
	}
	for _, run := range judged {
		p.runs = append(p.runs, run.Key)
	}
	return p, err
}
