package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/verdicts"
	"github.com/benchledger/benchledger/runners/bundle"
)

type shownRun struct {
	*ledger.RunDetail
	// History is absent from JSON unless series were picked, as it can be large.
	History *comparator.Report `json:"comparison,omitzero"`
	// Sides takes its place for a run whose two sides can be told apart.
	Sides *comparator.RunReport `json:"sides_comparison,omitzero"`
	// names holds the workloads and quantities picked in it.
	names map[[2]string]bool
	// picked says that the user asked about some series, and wants each explained.
	picked bool
	hints  hints
}

// mostExplained is how many verdicts are explained when no series is picked.
const mostExplained = 6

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
	return a.query(cmd, func(ctx context.Context, args []string) error {
		pick.Pattern = argument(args, 1, "")
		shown, err := ask(ctx, a, func(ctx context.Context, s *session) (shownRun, error) {
			return s.show(ctx, args[0], pick, sides, a.format != formatJSON)
		})
		if err != nil {
			return err
		}
		if shown.hints = a.hints(); shown.Sides != nil {
			return a.print(output{shown, shown.page, strings.Replace(unitColumns, "points", "rounds", 1), runReport{shown.Sides}.rows})
		}
		if shown.History != nil {
			return a.print(output{shown, shown.page, unitColumns, historyReport{shown.History}.rows})
		}
		return a.print(output{shown, shown.page, caseColumns, shown.caseRows})
	})
}

// show fetches a run and, if series are picked or a measured run is to be read, its comparison.
func (s *session) show(ctx context.Context, ref string, pick series.Selector, sides comparator.RunOptions, toRead bool) (shown shownRun, err error) {
	if shown.RunDetail, err = s.findRun(ctx, ref); err != nil {
		return shown, err
	}
	shown.picked = pick != (series.Selector{})
	sidesGiven := sides.Profile != "" || sides.Varying != "" || sides.Baseline != ""
	switch {
	case !shown.picked && !sidesGiven && (!toRead || shown.Kind == runs.Judged):
		return shown, nil
	case !sidesGiven && shown.Pairing == nil:
		shown.History, err = s.CompareHistory(ctx, s.Scope, shown.Key, comparator.Options{Explain: true, Open: true, Only: pick})
		if err == nil && shown.picked && len(shown.History.Details)+len(shown.History.Document.Missing) == 0 {
			err = s.noSeriesInRun(shown.Key)
		}
		return shown, err
	}
	found, err := s.SeriesInRun(ctx, s.Scope, shown.Key, pick)
	if err != nil || len(found) == 0 {
		return shown, cmp.Or(err, s.noSeriesInRun(shown.Key))
	}
	shown.names = map[[2]string]bool{}
	for _, one := range found {
		shown.names[[2]string{one.Workload, one.Quantity}] = true
	}
	shown.Sides, err = s.CompareRun(ctx, s.Scope, shown.Key, sides)
	return shown, err
}

func (s *session) noSeriesInRun(run string) error {
	return fmt.Errorf("no series of run %s matches; '%s' lists them", run, s.hints.onRun("show", nil, run))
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
	correctionList{r.Corrections}.table(p)
	if r.Kind == runs.Judged {
		pointTables(p, r.Points)
	} else {
		r.shardTable(p)
	}
	most, units := mostExplained, 0
	if r.picked {
		most = math.MaxInt
	}
	if r.Sides != nil {
		runReport{r.Sides}.page(p)
		units = runReport{r.Sides}.explain(p, most, func(workload, quantity string) bool { return r.names[[2]string{workload, quantity}] })
	}
	if r.History != nil {
		report := historyReport{r.History}
		report.page(p, false, r.hints)
		units = len(report.Details)
		for _, i := range report.order()[:min(units, most)] {
			explainHistory(p, &report.Document, &report.Document.Units[i], &report.Details[i])
		}
	}
	if units > most {
		p.Line(render.Faint, "'%s' explains any other verdict.", r.hints.onRun("show", nil, r.Key, "PATTERN"))
	}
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

func pointTables(p *render.Page, judged []verdicts.Point) {
	if len(judged) == 0 {
		p.Line(render.Warn, "The plan has no points.")
	}
	points := p.Table("Point", "Verdict", ">Passed", ">Failed", ">Lost", ">Median", ">Throughput", "Note")
	cases := p.Table("Point", ">Seed", "Case", ">Time", ">Calls", ">Store", "Input", "Output", "Note")
	cases.Fold = "Every case"
	for _, point := range judged {
		var note string
		if uint64(point.Seeds) < point.Needed {
			note = fmt.Sprintf("measured, not judged: %d of %d seeds", point.Seeds, point.Needed)
		}
		points.Row(render.Text(point.Name), verdictCell(point.Verdict), render.Textf("%d", point.Passed), render.Textf("%d", point.Failed),
			render.Textf("%d", point.Lost), valueCell(positive(point.Score.Seconds), "s"), valueCell(positive(point.Score.Throughput), "1/s"), render.Text(note))
	}
	for _, verdict := range []events.Verdict{events.Failed, events.Lost, events.Undefined, events.Passed} {
		for _, point := range judged {
			for _, c := range point.Cases {
				if cell := verdictCell(verdict); c.Verdict == verdict {
					if verdict == events.Undefined {
						cell.Text = "awaited"
					}
					var calls render.Cell
					m := metricsOf(c)
					if m.Calls > 0 {
						calls = render.Textf("%d", m.Calls)
					}
					cases.Row(render.Text(point.Name), render.Textf("%d", c.Seed), cell, valueCell(c.Seconds, "s"), calls, valueCell(positive(m.Store), "s"),
						render.Text(shortRevision(m.Input)), render.Text(shortRevision(m.Output)), render.Text(c.Note))
				}
			}
		}
	}
}

// metricsOf reads what "run" records of a case. Other producers' metrics may be any object.
func metricsOf(c runs.Case) (m bundle.Metrics) {
	text, err := json.Marshal(c.Metrics)
	if err != nil || json.Unmarshal(text, &m) != nil {
		return bundle.Metrics{}
	}
	return m
}

const caseColumns = "run point point_verdict seed verdict seconds note store_seconds input_sha256 output_sha256"

func (r shownRun) caseRows(c *render.CSV) {
	for _, point := range r.Points {
		for _, one := range point.Cases {
			m := metricsOf(one)
			c.Row(render.String(r.Key), render.String(point.Name), render.String(point.Verdict), render.Int(one.Seed),
				render.String(one.Verdict), render.Float(one.Seconds), render.String(one.Note),
				render.Float(positive(m.Store)), render.String(m.Input), render.String(m.Output))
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
	one("branch", func(c *events.Context) string { return c.Placement.Branch })
	one("base", func(c *events.Context) string {
		if base := c.Placement.Base; base != nil {
			return strings.TrimSpace(base.Branch + " " + base.Revision)
		}
		return ""
	})
	one("source", func(c *events.Context) string { return c.Source.URI })
	one("system", func(c *events.Context) string { return membersText(c.Environment.System.Members()) })
	one("labels", func(c *events.Context) string { return membersText(c.Provenance.Labels.Members()) })
	one("producer", func(c *events.Context) string { return c.Producer.Name + " " + c.Producer.Version })
	one("file", func(c *events.Context) string {
		name := events.Untoken(c.Provenance.SourcePayloadURI)
		if sum := c.Provenance.SourcePayloadSHA256; sum != "" {
			return name + " (SHA-256 " + sum[:16] + "…)"
		}
		return name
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
