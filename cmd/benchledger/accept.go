package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/series"
)

func (a *app) acceptCommand() *cobra.Command {
	return a.boundaryCommand(&cobra.Command{
		Use:   "accept RUN [PATTERN]",
		Short: "Accept a change as expected",
		Long: `Mark a run as the first at a new level, in all its series or in those that match.
Later runs are compared with it and what follows, never with what came before.

` + patternHelp,
		Example: `  benchledger accept last BenchmarkDecode --reason "checks bounds now"
  benchledger accept 3fa9 '*' --quantity allocations --dry-run`,
	}, "accept the change in", "Accepted the change in", func(s events.Selection) events.Body { return &events.ChangeAccepted{Selection: s} })
}

// boundaryCommand defines a command that puts a boundary just before a run.
func (a *app) boundaryCommand(cmd *cobra.Command, verb, done string, event func(events.Selection) events.Body) *cobra.Command {
	var pick series.Selector
	registerSelector(cmd, &pick)
	cmd.Args, cmd.ValidArgsFunction = between(1, 2), a.completeArgs(listRuns, listWorkloads)
	return a.correction(cmd, true, func(ctx context.Context, s *session, args []string, reason string) (*proposal, error) {
		chosen, p, err := s.selection(ctx, args, pick, reason)
		if err != nil {
			return nil, err
		}
		p.event, p.verb, p.done = event(chosen), verb, done
		return p, nil
	})
}
