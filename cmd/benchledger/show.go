package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

func (a *app) showCommand() *cobra.Command {
	var pick series.Selector
	cmd := &cobra.Command{
		Use:   "show RUN [PATTERN]",
		Short: "Show all about one run, and explain its verdicts",
		Long: `Show a run, the corrections that touch it, and how its worst verdicts came about:
the points used and left out, the rule and the numbers. With a pattern, the verdict
of every series that matches is explained. A run made by "ab", or one that is given
--profile, is explained side by side and not against its history.

` + patternHelp,
		Example: `  benchledger show last
  benchledger show last BenchmarkDecode --quantity wall-time
  benchledger show r1 -o json`,
		Args: between(1, 2), ValidArgsFunction: a.completeArgs(listRuns, listWorkloads),
	}
	registerSelector(cmd, &pick)
	var sides comparator.RunOptions
	registerSides(cmd, &sides)
	return a.question(cmd, func(ctx context.Context, s *session, args []string) (report.Answer, error) {
		pick.Pattern = argument(args, 1, "")
		shown, err := s.show(ctx, args[0], pick, sides, a.format != report.JSON)
		return shown.Answer(s.hints), err
	})
}

// show fetches a run and, if series are picked or a measured run is to be read, its comparison.
func (s *session) show(ctx context.Context, ref string, pick series.Selector, sides comparator.RunOptions, toRead bool) (shown report.Run, err error) {
	shown.RunDetail, err = s.findRun(ctx, ref)
	if err != nil {
		return shown, err
	}
	shown.Picked = pick != (series.Selector{})
	sidesGiven := sides.Profile != "" || sides.Varying != "" || sides.Baseline != ""
	switch {
	case !shown.Picked && !sidesGiven && (!toRead || shown.Kind == runs.Judged):
		return shown, nil
	case !sidesGiven && shown.Pairing == nil:
		shown.History, err = s.CompareHistory(ctx, s.Scope, shown.Key, comparator.Options{Explain: true, Open: true, Only: pick})
		if err == nil && shown.Picked && len(shown.History.Details)+len(shown.History.Document.Missing) == 0 {
			err = s.noSeriesInRun(shown.Key)
		}
		return shown, err
	}
	shown.SideSeries, err = s.SeriesInRun(ctx, s.Scope, shown.Key, pick)
	if err != nil || len(shown.SideSeries) == 0 {
		return shown, cmp.Or(err, s.noSeriesInRun(shown.Key))
	}
	shown.Sides, err = s.CompareRun(ctx, s.Scope, shown.Key, sides)
	return shown, err
}

func (s *session) noSeriesInRun(run string) error {
	return fmt.Errorf("no series of run %s matches; '%s' lists them", run, s.hints.OnRun("show", nil, run))
}
