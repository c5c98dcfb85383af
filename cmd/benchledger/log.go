package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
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
	return a.query(cmd, func(ctx context.Context, _ []string) (err error) {
		if filter.AsOf, err = ledger.ParseAsOf(a.asOfFlag); err != nil {
			return fmt.Errorf("--as-of: %w", err)
		}
		if a.format == formatMarkdown {
			return errors.New("the log has no Markdown form; choose -o json or -o csv")
		}
		return a.spooled(func(out io.Writer) error {
			write, flush := a.logWriter(out)
			err := a.withLedger(ctx, false, func(ctx context.Context, l ledger.API) error {
				if a.projectFlag != "" {
					filter.Project = a.place.project
				}
				return l.Log(ctx, filter, write)
			})
			return errors.Join(err, flush())
		})
	})
}

func (a *app) logWriter(out io.Writer) (write func(*events.Record) error, flush func() error) {
	if a.format == formatCSV {
		c := a.newCSV(out, "position type id batch time author project")
		return func(r *events.Record) error {
			c.Row(render.Int(r.Position), render.String(r.Body.Type()), render.String(r.ID), render.String(r.Batch),
				render.String(r.Time.String()), render.String(r.Author), render.String(r.Project))
			return nil
		}, c.Flush
	}
	var line []byte
	out = a.jsonWriter(out)
	return func(r *events.Record) (err error) {
		if line, err = events.AppendJSON(line[:0], r); err == nil {
			_, err = out.Write(line)
		}
		return err
	}, func() error { return nil }
}
