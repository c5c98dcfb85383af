package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
)

// historyReport presents a comparison in history mode.
type historyReport struct{ *comparator.Report }

func (r historyReport) list() unitList {
	doc := &r.Document
	l := unitList{exclusions: len(doc.Exclusions), localOnly: doc.LocalOnly}
	for i := range doc.Units {
		u, d := &doc.Units[i], &r.Details[i]
		l.units = append(l.units, unitRow{&u.Outcome, u.Workload, u.Quantity, d.Unit, d.Value, len(d.Points), u.Series, reasonText(u, d)})
	}
	for _, m := range doc.Missing {
		l.missing = append(l.missing, unitRow{workload: m.Workload, quantity: m.Quantity, series: m.Series})
	}
	return l
}

// order returns the indexes of the units, worst first.
func (r historyReport) order() []int { return r.list().order() }

func (r historyReport) rows(c *render.CSV) { r.list().rows(c) }

// page leaves out the facts of the run unless the report stands alone.
func (r historyReport) page(p *render.Page, alone bool, h hints) {
	doc, list := &r.Document, r.list()
	names := list.namer()
	var suite, machine common
	for _, d := range r.Details {
		suite.include(events.Untoken(d.Suite))
		machine.include(d.Machine)
	}
	r.openTable(p, names, h)
	p.Heading("Against history: %s", list.summary())
	if alone {
		p.Fact("run", r.Run.Key+" at "+revisionText(cmp.Or(r.Run.Revision.Key, r.Run.Submission), r.Run.Tree))
		p.Fact("suite", suite.shared())
		p.Fact("machine", machine.shared())
	}
	p.Fact("parameters", membersText(names.shared))
	p.Fact("method", methodText(doc.Method, doc.Estimator))
	list.tables(p, names, modeColumns{
		reference: ">Reference", value: ">Now", evidence: "History",
		cells: func(i int) (_, _, line render.Cell) {
			d := &r.Details[i]
			if doc.Units[i].Effect != nil {
				line = render.Text(render.Sparkline(append(slices.Clone(d.Points), *d.Value), 21))
			}
			return suite.cell(events.Untoken(d.Suite)), machine.cell(d.Machine), line
		},
		notes: func(i int) []string {
			u := &doc.Units[i]
			return append(remarks(&u.Outcome, "reference"), boundaryNotes(u.Boundaries)...)
		},
	})
}

// openTable lists the regressions of earlier runs, and how to accept the worst.
func (r historyReport) openTable(p *render.Page, names *namer, h hints) {
	if len(r.Open) == 0 {
		return
	}
	open := slices.DeleteFunc(slices.Clone(r.Open), func(o comparator.Regression) bool { return o.Fixed })
	p.Heading("Earlier regressions: %d open, %d fixed by this run", len(open), len(r.Open)-len(open))
	table := p.Table("State", "Benchmark", "Quantity", ">Before", ">Change", "Revision", "Run", "Age")
	for _, o := range r.Open {
		state := render.Text("open").In(render.Bad)
		if o.Fixed {
			state = render.Text("fixed").In(render.Good)
		}
		table.Row(state, render.Text(names.name(o.Workload.Name, o.Workload.Parameters)), render.Text(events.Untoken(o.Quantity)),
			valueCell(&o.Reference, o.Unit), render.Text(render.Change(o.Effect)), render.Text(shortRevision(o.Revision)),
			render.Text(o.Run), render.Text(render.Count(o.Age, "run")))
	}
	if len(open) > 0 {
		which := "it"
		if len(r.Open) > 1 {
			which = "the first open one"
		}
		p.Line(render.Faint, "If %s is expected:", which)
		p.Line(render.Code, "%s", h.accept(open[0].Run, open[0].Series))
	}
}

// boundaryNotes leave out the result at each boundary, so that the units of one correction share a note.
func boundaryNotes(boundaries []comparator.Boundary) (notes []string) {
	for _, b := range boundaries {
		note := "The reference starts at a reset"
		switch b.Kind {
		case comparator.ChangePoint:
			note = "The reference starts at an accepted change"
		case comparator.Continuity:
			note = "The reference continues a linked series"
		}
		if b.Detail != "" {
			note += ": " + strings.TrimSuffix(b.Detail, ".")
		}
		notes = append(notes, note+".")
	}
	return notes
}

func reasonText(u *comparator.Unit, d *comparator.Detail) string {
	switch u.Reason {
	case "insufficient-history":
		return fmt.Sprintf("needs %s, has %d", render.Count(d.Needed, "earlier point"), len(d.Points))
	case "no-ordering":
		return "the revision has no time or order; record with --time"
	case "target-error":
		return "the benchmark failed"
	case "target-partial":
		return "the result is partial"
	case "target-no-estimate":
		return "the estimator gives no value for this result"
	case "target-retracted":
		return "the run is retracted"
	}
	return strings.ReplaceAll(strings.TrimPrefix(u.Reason, "target-"), "-", " ")
}
