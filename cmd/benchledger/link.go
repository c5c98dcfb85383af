package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/series"
)

func (a *app) linkCommand() *cobra.Command {
	var both, from, to series.Selector
	cmd := &cobra.Command{
		Use:   "link OLD NEW | link [PATTERN] --from-machine A --to-machine B",
		Short: "Let a series continue another, after a rename or on a new machine",
		Long: `Give the series that match NEW the history of those that match OLD. Both must have
been recorded. Partners have the same quantity, and the same name outside the
patterns or in their wildcards; a tie is refused.

` + patternHelp,
		Example: `  benchledger link BenchmarkParse BenchmarkDecode --reason "renamed"
  benchledger link 'BenchmarkParse/*' 'BenchmarkDecode/*' --dry-run
  benchledger link --from-machine rack-1 --to-machine rack-2 --reason "same model"`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < 2 && from == to {
				return errors.New("give OLD and NEW, or the old and the new machine or suite")
			}
			return between(0, 2)(cmd, args)
		},
		ValidArgsFunction: a.completeArgs(listWorkloads, listWorkloads),
	}
	registerSelector(cmd, &both)
	f := cmd.Flags()
	f.StringVar(&from.Machine, "from-machine", "", "the old series are on the machine `NAME`")
	f.StringVar(&to.Machine, "to-machine", "", "the new series are on the machine `NAME`")
	f.StringVar(&from.Suite, "from-suite", "", "the old series are in the suite `NAME`")
	f.StringVar(&to.Suite, "to-suite", "", "the new series are in the suite `NAME`")
	return a.correction(cmd, report.Verbs{Would: "link", Done: "Linked"}, true, func(ctx context.Context, s *session, args []string, reason string) (*workflow.Proposal, error) {
		side := func(own series.Selector, pattern string) series.Selector {
			return series.Selector{Pattern: pattern, Quantity: both.Quantity, Suite: cmp.Or(own.Suite, both.Suite), Machine: cmp.Or(own.Machine, both.Machine)}
		}
		old := argument(args, 0, "")
		return workflow.Link(ctx, s, s.Project, side(from, old), side(to, argument(args, 1, old)), reason)
	})
}
