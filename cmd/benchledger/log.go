package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

func (a *app) logCommand() *cobra.Command {
	var filter ledger.LogFilter
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Print every event as JSON Lines",
		Long: `Print every event, as the JSON Lines that "append" takes. All projects are included
unless --project names one. With -o csv, each row has an event's envelope.`,
		Example: `  benchledger log | jq -r .type | sort | uniq -c
  benchledger log --after 1200 > new.jsonl
  benchledger log | benchledger append --store ../other -`,
	}
	cmd.Flags().Uint64Var(&filter.After, "after", 0, "leave out the batches that end at or before this `POSITION`")
	return a.query(cmd, func(ctx context.Context, _ []string) error {
		filter.AsOf = a.asOf
		if a.format == report.Markdown {
			return errors.New("the log has no Markdown form; choose -o json or -o csv")
		}
		return a.spooled(func(out io.Writer) error {
			return a.printer(out).Log(func(emit func(*events.Record) error) error {
				return a.withLedger(ctx, false, func(ctx context.Context, l ledger.API) error {
					if a.projectFlag != "" {
						filter.Project = a.place.project
					}
					return l.Log(ctx, filter, emit)
				})
			})
		})
	})
}
