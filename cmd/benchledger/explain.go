package main

import (
	"fmt"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
)

// explainHistory lays out how a verdict in history mode came about.
func explainHistory(p *render.Page, doc *comparator.Document, u *comparator.Unit, d *comparator.Detail) {
	var names namer
	p.Heading("%s  %s: %s", names.name(u.Workload.Name, u.Workload.Parameters), events.Untoken(u.Quantity), u.Verdict)
	p.Fact("series", u.Series)
	p.Fact("method", fmt.Sprintf("%s %s (%s)", doc.Method.Name, doc.Method.Version, membersText(doc.Method.Configuration.Members())))
	p.Fact("ordering", string(u.Ordering))
	if d.Value != nil {
		p.Fact("this run", fmt.Sprintf("%s, its %s value", render.Quantity(*d.Value, d.Unit), doc.Estimator.Name))
	}
	if u.Verdict == comparator.Indeterminate {
		p.Fact("not judged", u.Reason+": "+reasonText(u, d))
	} else {
		explainRule(p, u, d, doc.Method)
	}
	for _, b := range u.Boundaries {
		p.Fact("boundary", fmt.Sprintf("%s at %s: %s", b.Kind, b.At.IngestKey, b.Detail))
	}
	p.Fact("also differs", strings.Join(u.UnmatchedDifferences, ", "))
	for _, caveat := range u.Caveats {
		p.Fact("caveat", caveat)
	}
	table := p.Table("Point", "Run", "Revision", ">Value", "Note")
	row := func(role render.Cell, s comparator.Source) {
		if s.Reason == "" && s.Workload != u.Workload.Name {
			s.Reason = "as " + events.Untoken(s.Workload)
		}
		table.Row(role, render.Text(s.Run), render.Text(shortRevision(s.Revision)), valueCell(s.Value, d.Unit), render.Text(s.Reason))
	}
	for _, s := range d.Used {
		row(render.Text("used"), s)
	}
	for _, s := range d.LeftOut {
		row(render.Text("left out").In(render.Warn), s)
	}
}

func explainRule(p *render.Page, u *comparator.Unit, d *comparator.Detail, method comparator.Method) {
	reference := render.Quantity(*u.ReferenceEstimate, d.Unit)
	if u.Noise == nil {
		p.Fact("reference", reference+", the nearest point")
		p.Fact("effect", render.Change(*u.Effect))
		p.Fact("rule", "the quantity is deterministic, so any difference is a change, unless a rule sets a minimum effect")
		return
	}
	if method.Name == comparator.HistoryMethods()[0] {
		explainPrediction(p, u, d, reference)
		return
	}
	p.Fact("reference", fmt.Sprintf("%s, the median of %s", reference, render.Count(len(d.Points), "point")))
	p.Fact("effect", render.Change(*u.Effect)+", this run over the reference")
	source := "the standard deviation of those points over the reference"
	if u.Provisional {
		source = "assumed"
	}
	p.Fact("noise", render.Percent(*u.Noise)+", "+source)
	p.Fact("threshold", render.Percent(*u.Threshold)+", k times the noise")
	p.Fact("rule", verdictRules[u.Verdict])
}

func explainPrediction(p *render.Page, u *comparator.Unit, d *comparator.Detail, reference string) {
	b := &d.Basis
	reference += ", the level of the last " + render.Count(b.LevelPoints, "point")
	if b.Share > 0 && b.Shift != 0 {
		reference += fmt.Sprintf(", moved by %.2f of the suite's shift of %s", b.Share, render.Change(b.Shift))
	}
	p.Fact("reference", reference)
	p.Fact("effect", render.Change(*u.Effect)+", this run over the reference")
	source := "that of a new point about the level, steps and spikes aside"
	if u.NoiseSource != "reference-points" {
		source = "that of one run's samples"
	}
	p.Fact("noise", render.Percent(*u.Noise)+", "+source)
	switch source = "the prediction interval, corrected for the number of series"; {
	case *u.Threshold == b.MinEffect:
		source = "the minimum effect"
	case b.Floored:
		source = "above the suite's past false alarms"
	case b.SuiteWide:
		source += ", or half the suite's shift"
	case u.Provisional:
		source += ", or the provisional minimum effect"
	}
	p.Fact("threshold", render.Percent(*u.Threshold)+", "+source)
	p.Fact("rule", verdictRules[u.Verdict])
}
