package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/ledger"
)

func (a *app) rebuildCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "rebuild",
		Short: "Drop the projections and replay the log",
		Long: `Drop the projections and fold the whole log again. Missing, damaged or outdated
projections are rebuilt unasked; this shows that every answer follows from the log.`,
		Example: `  benchledger rebuild`,
	}, func(ctx context.Context, _ []string) error {
		var answer struct {
			Events uint64 `json:"events"`
		}
		err := a.withLedger(ctx, false, func(ctx context.Context, l ledger.API) (err error) {
			answer.Events, err = l.Rebuild(ctx)
			return err
		})
		if err != nil {
			return err
		}
		return a.print(output{answer, func(p *render.Page) {
			p.Line(render.Plain, "Rebuilt the projections from %s.", render.Count(answer.Events, "event"))
		}, "events", func(c *render.CSV) { c.Row(render.Int(answer.Events)) }})
	})
}
