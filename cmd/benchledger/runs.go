package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

func (a *app) runsCommand() *cobra.Command {
	var filter ledger.RunFilter
	limit := limitValue(-1)
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List runs, the one recorded last first",
		Example: `  benchledger runs
  benchledger runs --suite parser --limit 0 -o csv`,
	}
	f := cmd.Flags()
	f.StringVar(&filter.Suite, "suite", "", "only runs of this `SUITE`")
	f.StringVar(&filter.Spec, "spec", "", "only runs of this `SPEC`")
	f.StringVar(&filter.Implementation, "implementation", "", "only runs of the implementation `NAME`")
	f.StringVar(&filter.Bundle, "bundle", "", "only runs that the bundle with this `ID` judged")
	f.StringVar(&filter.Machine, "machine", "", "only runs on the machine `NAME`")
	f.StringVar(&filter.Branch, "branch", "", "only runs that were recorded on the branch `NAME`")
	f.StringVar((*string)(&filter.Decision), "decision", "", "only runs whose recorded check said `pass|reject|undecided`")
	completeFlag(cmd, "decision", fixedChoices(events.Pass, events.Reject, events.Undecided))
	f.Var(&limit, "limit", "list at most N runs, or all for 0 (default: 30 as text, all as JSON or CSV)")
	return a.question(cmd, func(ctx context.Context, s *session, _ []string) (report.Answer, error) {
		most := a.limitFor(limit, 30)
		filter.Limit = oneMore(most)
		found, err := s.Runs(ctx, s.Scope, filter)
		return report.Runs(found, most), err
	})
}
