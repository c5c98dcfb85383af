package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
)

type shownRun struct {
	*ledger.RunDetail
	report *comparator.Report
}

func (a *app) showCommand() *cobra.Command {
	return a.query(&cobra.Command{
		Use:   "show RUN",
		Short: "Show all about one run",
		Example: `  benchledger show last
  benchledger show r1 -o json`,
		Args: between(1, 1), ValidArgsFunction: a.completeArgs(listRuns),
	}, func(ctx context.Context, args []string) error {
		shown, err := ask(ctx, a, func(ctx context.Context, s *session) (shown shownRun, err error) {
			if shown.RunDetail, err = s.findRun(ctx, args[0]); err == nil && shown.Kind == runs.Measured && a.format != formatJSON {
				shown.report, err = s.CompareHistory(ctx, s.Scope, shown.Key, comparator.Options{})
			}
			return shown, err
		})
		if err != nil {
			return err
		}
		if shown.report != nil {
			return a.print(output{shown.RunDetail, shown.page, unitColumns, historyReport{shown.report}.rows})
		}
		return a.print(output{shown.RunDetail, shown.page, "run point point_verdict seed verdict seconds note", shown.caseRows})
	})
}

func (r shownRun) page(p *render.Page) {
	p.Heading("Run %s: %s", r.Key, runState(&r.RunSummary).Text)
	p.Fact("project", events.Untoken(r.Project))
	p.Fact("machine", r.Machine)
	p.Fact("started", moment(r.StartedAt))
	if r.Kind == runs.Judged {
		r.judgedFacts(p)
	} else {
		r.measuredFacts(p)
	}
	p.Fact("recorded", fmt.Sprintf("%s by %s, positions %d to %d", moment(r.RecordedAt), r.Author, r.Position, r.LastPosition))
	if x := r.Retraction; x != nil {
		p.Fact("retracted", fmt.Sprintf("%s by %s, position %d: %s", moment(x.Time), x.Author, x.Position, x.Reason))
	}
	if r.Kind == runs.Judged {
		r.pointTables(p)
		return
	}
	r.shardTable(p)
	historyReport{r.report}.page(p, false)
}

func (r shownRun) judgedFacts(p *render.Page) {
	p.Fact("finished", moment(r.FinishedAt))
	p.Fact("spec", r.Spec)
	p.Fact("implementation", r.Implementation)
	p.Fact("submission", r.Submission)
	if r.Hardware != nil {
		p.Fact("hardware", r.Hardware.String())
	}
	p.Fact("category", string(r.Category))
	p.Fact("image", r.Image)
	p.Fact("bundle", r.Bundle.ID)
	if bar := r.Bundle.Accept; bar != nil {
		p.Fact("bar", fmt.Sprintf("%d of %s must pass", bar.Passed, render.Count(bar.Seeds, "seed")))
	} else {
		p.Fact("bar", "every case must pass")
	}
	p.Fact("note", r.Note)
}

func (r shownRun) pointTables(p *render.Page) {
	if len(r.Points) == 0 {
		p.Line(render.Warn, "The plan has no points.")
	}
	points := p.Table("Point", "Verdict", ">Passed", ">Failed", ">Lost", ">Median", ">Throughput", "Note")
	cases := p.Table("Point", ">Seed", "Case", ">Time", "Note")
	cases.Fold = "Every case"
	for _, point := range r.Points {
		var note string
		if uint64(point.Seeds) < point.Needed {
			note = fmt.Sprintf("measured, not judged: %d of %d seeds", point.Seeds, point.Needed)
		}
		points.Row(render.Text(point.Name), verdictCell(point.Verdict), render.Textf("%d", point.Passed), render.Textf("%d", point.Failed),
			render.Textf("%d", point.Lost), valueCell(positive(point.Score.Seconds), "s"), valueCell(positive(point.Score.Throughput), "1/s"), render.Text(note))
	}
	for _, verdict := range []events.Verdict{events.Failed, events.Lost, events.Undefined, events.Passed} {
		for _, point := range r.Points {
			for _, c := range point.Cases {
				if cell := verdictCell(verdict); c.Verdict == verdict {
					if verdict == events.Undefined {
						cell.Text = "awaited"
					}
					cases.Row(render.Text(point.Name), render.Textf("%d", c.Seed), cell, valueCell(c.Seconds, "s"), render.Text(c.Note))
				}
			}
		}
	}
}

func (r shownRun) caseRows(c *render.CSV) {
	for _, point := range r.Points {
		for _, one := range point.Cases {
			c.Row(render.String(r.Key), render.String(point.Name), render.String(point.Verdict), render.Int(one.Seed),
				render.String(one.Verdict), render.Float(one.Seconds), render.String(one.Note))
		}
	}
}

// measuredFacts lists each distinct value that the run's contexts have.
func (r shownRun) measuredFacts(p *render.Page) {
	const most = 8
	each := func(name string, value func(*events.Context) []string) {
		var shown []string
		for _, c := range r.Contexts {
			for _, v := range value(c) {
				if v != "" && len(shown) < most && !slices.Contains(shown, v) {
					shown = append(shown, v)
					p.Fact(name, v)
				}
			}
		}
	}
	one := func(name string, value func(*events.Context) string) {
		each(name, func(c *events.Context) []string { return []string{value(c)} })
	}
	one("suite", func(c *events.Context) string { return events.Untoken(c.Subject.Name) })
	one("revision", func(c *events.Context) string {
		return fmt.Sprintf("%s (checkout: %s)", events.Untoken(c.Revision.Key), c.Provenance.SubjectDirty)
	})
	one("source", func(c *events.Context) string { return c.Source.URI })
	one("system", func(c *events.Context) string { return membersText(c.Environment.System.Members()) })
	one("labels", func(c *events.Context) string { return membersText(c.Provenance.Labels.Members()) })
	one("producer", func(c *events.Context) string { return c.Producer.Name + " " + c.Producer.Version })
	one("file", func(c *events.Context) string {
		if sum := c.Provenance.SourcePayloadSHA256; sum != "" {
			return c.Provenance.SourcePayloadURI + " (SHA-256 " + sum[:16] + "…)"
		}
		return c.Provenance.SourcePayloadURI
	})
	one("CI job", func(c *events.Context) string { return c.Provenance.CIURI })
	each("warning", func(c *events.Context) []string { return c.Warnings })
}

func (r shownRun) shardTable(p *render.Page) {
	table := p.Table("Shard", ">Position", ">Results", "State")
	for _, part := range r.Parts {
		state := render.Text("counts")
		if part.Superseded {
			state = render.Text("superseded").In(render.Faint)
		}
		if part.Shard.Count > 0 {
			table.Row(render.Text(part.Shard.String()), render.Textf("%d", part.Position), render.Textf("%d", part.Counts.Results), state)
		}
	}
	for _, index := range r.MissingShards() {
		table.Row(render.Textf("%d/%d", index, len(r.Shards)), render.Cell{}, render.Cell{}, render.Text("missing").In(render.Bad))
	}
}
