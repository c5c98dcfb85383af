package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/corrections"
)

type correctionList struct {
	Corrections []corrections.Correction `json:"corrections"`
}

func (a *app) correctionsCommand() *cobra.Command {
	return a.query(&cobra.Command{
		Use:     "corrections",
		Short:   "List the corrections made, with their positions",
		Example: `  benchledger corrections`,
	}, func(ctx context.Context, _ []string) error {
		all, err := ask(ctx, a, func(ctx context.Context, s *session) ([]corrections.Correction, error) {
			return s.Corrections(ctx, s.Scope)
		})
		if err != nil {
			return err
		}
		list := correctionList{all}
		return a.print(output{list, func(p *render.Page) {
			if list.table(p); len(all) == 0 {
				p.Line(render.Plain, "No corrections.")
			}
		}, correctionColumns, list.rows})
	})
}

const correctionColumns = "position type what time author reason revoked_at"

func (l correctionList) rows(c *render.CSV) {
	for _, one := range l.Corrections {
		var revoked render.Field
		if one.Revoked != nil {
			revoked = render.Int(one.Revoked.Position)
		}
		c.Row(render.Int(one.Position), render.String(one.Type), render.String(correctionText(&one)),
			render.String(one.Time.String()), render.String(one.Author), render.String(one.Reason), revoked)
	}
}

func (l correctionList) table(p *render.Page) {
	table := p.Table(">Position", "Correction", "Time (UTC)", "By", "Reason", "Note")
	for _, c := range l.Corrections {
		var note render.Cell
		if r := c.Revoked; r != nil {
			if note = render.Textf("revoked at %d by %s", r.Position, r.Author).In(render.Faint); r.Reason != "" {
				note.Text += ": " + r.Reason
			}
		}
		table.Row(render.Textf("%d", c.Position), render.Text(correctionText(&c)), render.Text(when(c.Time)),
			render.Text(c.Author), render.Text(c.Reason), note)
	}
}

// correctionText puts a correction in the words of the command that makes it.
func correctionText(c *corrections.Correction) string {
	what := "run " + c.Run
	if len(c.Series) == 1 {
		what = events.Untoken(c.Series[0].Workload) + " " + c.Series[0].Quantity + " of " + what
	} else if len(c.Series) > 1 {
		what = render.Count(len(c.Series), "series") + " of " + what
	}
	switch c.Type {
	case events.TypeChangeAccepted:
		return "accept " + what
	case events.TypeDistributionReset:
		return "reset " + what
	case events.TypeBundleRetracted:
		return "retract bundle " + c.Bundle
	case events.TypeIdentityDeclared:
		return "identity " + c.Policy
	case events.TypeSeriesLinked:
		first := c.Links[0]
		what = fmt.Sprintf("link %s to %s", events.Untoken(first.From.Workload), events.Untoken(first.To.Workload))
		if len(c.Links) > 1 {
			what += fmt.Sprintf(" and %d more", len(c.Links)-1)
		}
		return what
	}
	return "retract " + what
}
