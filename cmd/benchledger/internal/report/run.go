package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/verdicts"
	"github.com/benchledger/benchledger/runners/bundle"
)

// Run is all about one run.
type Run struct {
	*ledger.RunDetail
	// History is absent from JSON unless series were picked, as it can be large.
	History *comparator.Report `json:"comparison,omitzero"`
	// Sides takes its place for a run whose two sides can be told apart. SideSeries are those to explain in it.
	Sides      *comparator.RunReport `json:"sides_comparison,omitzero"`
	SideSeries []series.Stored       `json:"-"`
	// Picked says that the user asked about some series, and wants each explained.
	Picked bool `json:"-"`
	// Unknown and NotExecuted are what became of the case ids that "run" was asked for.
	Unknown     []string `json:"unknown_case_ids,omitempty"`
	NotExecuted []string `json:"not_executed_case_ids,omitempty"`
}

// mostExplained is how many verdicts are explained when no series is picked.
const mostExplained = 6

// Answer shows the run, and explains its worst verdicts.
func (r *Run) Answer(h Hints) Answer {
	return Answer{JSON: r, page: func(p *render.Page) { r.page(p, h) }, CSV: r.rows}
}

// Finished shows a judged run that has just been made.
func (r *Run) Finished() Answer {
	return Answer{JSON: r, CSV: r.rows, page: func(p *render.Page) {
		r.page(p, nil)
		if r.Replay {
			p.Line(render.Faint, "This run is a replay of chosen cases or seeds, so it changes no standings.")
		}
	}}
}

func (r *Run) page(p *render.Page, h Hints) {
	p.Heading("Run %s: %s", r.Key, RunState(&r.RunSummary).Text)
	p.Fact("project", events.Untoken(r.Project))
	p.Fact("machine", r.Machine)
	p.Fact("started", Moment(r.StartedAt))
	if r.Kind == runs.Judged {
		r.judgedFacts(p)
	} else {
		r.measuredFacts(p)
	}
	p.Fact("recorded", fmt.Sprintf("%s by %s, positions %d to %d", Moment(r.RecordedAt), r.Author, r.Position, r.LastPosition))
	if x := r.Retraction; x != nil {
		p.Fact("retracted", fmt.Sprintf("%s by %s, position %d: %s", Moment(x.Time), x.Author, x.Position, x.Reason))
	}
	for _, fault := range r.Faults {
		if fault.Superseded {
			p.Fact("old fault", fmt.Sprintf("%s (shard %s has been sent again)", fault.Text(), fault.Shard))
		} else {
			p.Fact("fault", fault.Text())
		}
	}
	for _, file := range r.Attachments {
		p.Fact("attached", fmt.Sprintf("%s (%s)", file.Name, FileSize(file.Bytes)))
	}
	loggedChecks(p, r.Checks)
	correctionTable(p, r.Corrections)
	if r.Kind == runs.Judged {
		pointTables(p, r.Points)
		if !r.Replay {
			replayLines(p, r.RunDetail)
		}
	} else {
		r.shardTable(p)
	}
	r.explain(p, h)
}

func (r *Run) explain(p *render.Page, h Hints) {
	var units []*Unit
	switch {
	case r.Sides != nil:
		c := OfSides(r.Sides)
		sidesPage(p, r.Sides, c)
		picked := map[[2]string]bool{}
		for _, s := range r.SideSeries {
			picked[[2]string{s.Workload, s.Quantity}] = true
		}
		units = slices.DeleteFunc(c.Units, func(u *Unit) bool { return !picked[[2]string{u.Workload.Name, u.Quantity}] })
	case r.History != nil:
		c := OfHistory(r.History)
		historyPage(p, r.History, c, false, h)
		units = c.Units
	}
	for i, u := range slices.DeleteFunc(units, (*Unit).absent) {
		switch {
		case i == mostExplained && !r.Picked:
			p.Line(render.Faint, "'%s' explains any other verdict.", h.OnRun("show", nil, r.Key, "PATTERN"))
			return
		case r.Sides != nil:
			explainSides(p, r.Sides, u)
		default:
			explainHistory(p, r.History, u)
		}
	}
}

func (r *Run) judgedFacts(p *render.Page) {
	p.Fact("finished", Moment(r.FinishedAt))
	p.Fact("spec", r.Spec)
	p.Fact("implementation", r.Implementation)
	p.Fact("contest", r.Contest)
	p.Fact("submission", r.Submission)
	if r.Hardware != nil {
		p.Fact("hardware", r.Hardware.String())
	}
	p.Fact("category", string(r.Category))
	p.Fact("timing", r.Timing)
	p.Fact("clock", sheet.ClockText(r.Clock))
	p.Fact("image", r.Image)
	p.Fact("bundle", r.Bundle.ID)
	p.Fact("bar", Bar(r.RunDetail))
	p.Fact("note", r.Note)
}

// Bar says what a judged run must do to pass.
func Bar(run *ledger.RunDetail) string { return barText(run.Bundle.Accept) }

func barText(bar *events.Bar) string {
	if bar != nil {
		return fmt.Sprintf("%d of %s must pass", bar.Passed, figure.Count(bar.Seeds, "seed"))
	}
	return "every case must pass"
}

// PointNote says why a point's counts and score are not all that there is to it.
func PointNote(p *verdicts.Point) string {
	switch {
	case uint64(p.Seeds) < p.Needed:
		return fmt.Sprintf("measured, not judged: %d of %d seeds", p.Seeds, p.Needed)
	case p.Foul != "":
		return "not ranked: it broke the rules of timing"
	case p.Unmeasurable:
		return "not ranked: no clock can measure so short a time"
	}
	return ""
}

func pointTables(p *render.Page, judged []verdicts.Point) {
	if len(judged) == 0 {
		p.Line(render.Warn, "The plan has no points.")
	}
	points := p.Table("Point", "Verdict", ">Passed", ">Failed", ">Lost", ">Median", ">Throughput", "Note")
	cases := p.Table("Point", ">Seed", "Case", ">Time", ">Calls", ">Store", "Input", "Output", "Note")
	cases.Fold = "Every case"
	for _, point := range judged {
		points.Row(render.Text(point.Name), Verdict(point.Verdict), intCell(point.Passed), intCell(point.Failed),
			intCell(point.Lost), nonzeroCell(point.Score.Seconds, "s"), nonzeroCell(point.Score.Throughput, "1/s"), render.Text(PointNote(&point)))
	}
	for _, verdict := range []events.Verdict{events.Failed, events.Lost, events.Undefined, events.Passed} {
		for _, point := range judged {
			for _, c := range point.Cases {
				if c.Verdict != verdict {
					continue
				}
				var calls render.Cell
				m := metricsOf(c)
				if m.Calls > 0 {
					calls = intCell(m.Calls)
				}
				cases.Row(render.Text(point.Name), intCell(c.Seed), CaseVerdict(verdict), valueCell(c.Seconds, "s"), calls, nonzeroCell(m.Store, "s"),
					render.Text(Revision(m.Input)), render.Text(Revision(m.Output)), render.Text(c.Note))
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

// rows are those of the run's comparison if it has one, and otherwise its cases.
func (r *Run) rows(c *sheet.Writer) {
	switch {
	case r.Sides != nil:
		OfSides(r.Sides).rows(c)
		return
	case r.History != nil:
		OfHistory(r.History).rows(c)
		return
	}
	c.Header("run point point_verdict seed verdict seconds note store_seconds input_sha256 output_sha256")
	for _, point := range r.Points {
		for _, one := range point.Cases {
			m := metricsOf(one)
			c.Row(sheet.Text(r.Key), sheet.Text(point.Name), sheet.Text(point.Verdict), sheet.Int(one.Seed),
				sheet.Text(one.Verdict), sheet.Float(one.Seconds), sheet.Text(one.Note),
				sheet.Nonzero(m.Store), sheet.Text(m.Input), sheet.Text(m.Output))
		}
	}
}

// measuredFacts lists each distinct value that the run's contexts have.
func (r *Run) measuredFacts(p *render.Page) {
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
	if r.Backfill != "" {
		p.Fact("back-filled", "it is history for later runs, and raises no alerts")
	}
	one("branch", func(c *events.Context) string { return c.Placement.Branch })
	one("base", func(c *events.Context) string {
		if base := c.Placement.Base; base != nil {
			return strings.TrimSpace(base.Branch + " " + base.Revision)
		}
		return ""
	})
	one("source", func(c *events.Context) string { return c.Source.URI })
	one("system", func(c *events.Context) string { return Members(c.Environment.System.Members()) })
	one("labels", func(c *events.Context) string { return Members(c.Provenance.Labels.Members()) })
	one("producer", func(c *events.Context) string { return c.Producer.Name + " " + c.Producer.Version })
	one("file", func(c *events.Context) string {
		name := events.Untoken(strings.TrimPrefix(c.Provenance.SourcePayloadURI, "file:"))
		if sum := c.Provenance.SourcePayloadSHA256; sum != "" && !r.Paired { // each attempt has its own
			return name + " (SHA-256 " + sum[:16] + "…)"
		}
		return name
	})
	one("CI job", func(c *events.Context) string { return c.Provenance.CIURI })
	each("warning", func(c *events.Context) []string { return c.Warnings })
}

func (r *Run) shardTable(p *render.Page) {
	table := p.Table("Shard", ">Position", ">Results", "State")
	for _, part := range r.Parts {
		state := render.Text("counts")
		if part.Superseded {
			state = render.Text("superseded").In(render.Faint)
		}
		if part.Shard.Count > 0 {
			table.Row(render.Text(part.Shard.String()), intCell(part.Position), intCell(part.Counts.Results), state)
		}
	}
	for _, index := range r.MissingShards() {
		table.Row(render.Textf("%d/%d", index, len(r.Shards)), render.Cell{}, render.Cell{}, missing)
	}
}
