package report

import (
	"fmt"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/comparator"
)

// explanation starts the section that says how a unit's verdict came about. series may be empty.
func explanation(p *render.Page, u *Unit, series string, method analysis.Method) {
	p.Heading("%s  %s: %s", fullName(u.Workload), events.Untoken(u.Quantity), u.Verdict)
	p.Fact("series", series)
	p.Fact("method", fmt.Sprintf("%s %s (%s)", method.Name, method.Version, Members(method.Configuration.Members())))
}

func caveatFacts(p *render.Page, o *analysis.Outcome) {
	p.Fact("also differs", strings.Join(o.UnmatchedDifferences, ", "))
	for _, caveat := range o.Caveats {
		p.Fact("caveat", caveat)
	}
}

// explainHistory lays out how a verdict in history mode came about.
func explainHistory(p *render.Page, r *comparator.Report, unit *Unit) {
	doc, u, d := &r.Document, &r.Document.Units[unit.index], &r.Details[unit.index]
	explanation(p, unit, u.Series, doc.Method)
	p.Fact("ordering", string(u.Ordering))
	if d.Value != nil {
		p.Fact("this run", fmt.Sprintf("%s, its %s value", figure.Quantity(*d.Value, d.Unit), doc.Estimator.Name))
	}
	if u.Verdict == analysis.Indeterminate {
		p.Fact("not judged", u.Reason+": "+reasonText(u, d))
	}
	if u.Effect != nil {
		explainRule(p, u, d, doc.Method)
	}
	if again := d.Remeasured; again != nil {
		counts := "History's verdict stands"
		if again.Counts {
			counts = "That counts, in place of history's verdict"
		}
		p.Fact("beside the base", fmt.Sprintf("%s in %s. %s", sureChange(*again.Effect, again.Basis.Interval), figure.Count(again.Rounds, "round"), counts))
	}
	for _, b := range u.Boundaries {
		p.Fact("boundary", fmt.Sprintf("%s at %s: %s", b.Kind, b.At.IngestKey, b.Detail))
	}
	caveatFacts(p, &u.Outcome)
	table := p.Table("Point", "Run", "Revision", ">Value", "Note")
	row := func(role render.Cell, s comparator.Source) {
		if s.Reason == "" && s.Workload != u.Workload.Name {
			s.Reason = "as " + events.Untoken(s.Workload)
		}
		table.Row(role, render.RunKey(s.Run), render.Text(Revision(s.Revision)), valueCell(s.Value, d.Unit), render.Text(s.Reason))
	}
	table.Fold = "The reference points"
	for _, s := range d.Used {
		row(render.Text("used"), s)
	}
	for _, s := range d.LeftOut {
		row(render.Text("left out").In(render.Warn), s)
	}
}

func explainRule(p *render.Page, u *comparator.Unit, d *comparator.Detail, method analysis.Method) {
	reference := figure.Quantity(*u.ReferenceEstimate, d.Unit)
	if u.Noise == nil {
		p.Fact("reference", reference+", the nearest point")
		p.Fact("effect", figure.Change(*u.Effect))
		p.Fact("rule", "the quantity is deterministic, so any difference is a change, unless a rule sets a minimum effect")
		return
	}
	if method.Name == methods.HistoryMethods()[0] {
		explainPrediction(p, u, d, reference)
		return
	}
	p.Fact("reference", fmt.Sprintf("%s, the median of %s", reference, figure.Count(len(d.Points), "point")))
	p.Fact("effect", figure.Change(*u.Effect)+", this run over the reference")
	source := "the standard deviation of those points over the reference"
	if u.Provisional {
		source = "assumed"
	}
	p.Fact("noise", figure.Percent(*u.Noise)+", "+source)
	p.Fact("threshold", figure.Percent(*u.Threshold)+", k times the noise")
	p.Fact("rule", verdictRules[u.Verdict])
}

func explainPrediction(p *render.Page, u *comparator.Unit, d *comparator.Detail, reference string) {
	b := &d.Basis
	reference += ", the level of the last " + figure.Count(b.LevelPoints, "point")
	if b.Share > 0 && b.Shift != 0 {
		reference += fmt.Sprintf(", moved by %.2f of the suite's shift of %s", b.Share, figure.Change(b.Shift))
	}
	p.Fact("reference", reference)
	p.Fact("effect", figure.Change(*u.Effect)+", this run over the reference")
	source := "that of a new point about the level, steps and spikes aside"
	if u.NoiseSource != "reference-points" {
		source = "that of one run's samples"
	}
	p.Fact("noise", figure.Percent(*u.Noise)+", "+source)
	source = "the prediction interval, corrected for the number of series"
	switch {
	case *u.Threshold == b.MinEffect:
		source = "the minimum effect"
	case b.Floored:
		source = "above the suite's past false alarms"
	case b.SuiteWide:
		source += ", or half the suite's shift"
	case u.Provisional:
		source += ", or the provisional minimum effect"
	}
	p.Fact("threshold", BandText(b.Band)+", "+source)
	p.Fact("rule", verdictRules[u.Verdict])
}

func sureChange(effect float64, interval *analysis.Band) string {
	if text := intervalText(interval); text != "" {
		return figure.Change(effect) + " (surely " + text + ")"
	}
	return figure.Change(effect)
}

// explainSides lays out how a verdict in run mode came about.
func explainSides(p *render.Page, r *comparator.RunReport, u *Unit) {
	method, d := r.Document.Method, &r.Details[u.index]
	explanation(p, u, "", method)
	if u.ReferenceEstimate != nil {
		p.Fact("baseline", fmt.Sprintf("%s, the median of %s", figure.Quantity(*u.ReferenceEstimate, d.Unit), figure.Count(u.count, "round")))
	}
	mean, rule := "the mean of the rounds' changes", "k times the noise"
	if method.Name == methods.RunMethods()[0] && u.Noise != nil {
		mean, rule = "the geometric mean of the rounds' changes", "the confidence interval, corrected for the number of benchmarks, or the minimum effect"
	}
	if method.Name == methods.SequentialName {
		mean = "the median of the rounds' changes"
	}
	if u.Effect != nil {
		p.Fact("effect", sureChange(*u.Effect, d.Basis.Interval)+", "+mean)
	}
	switch {
	case u.Verdict == analysis.Indeterminate:
		p.Fact("not judged", u.Reason+": "+u.Note)
	case d.Basis.Interval != nil:
		p.Fact("rule", "a change is surely beyond the minimum effect, "+figure.Percent(d.Basis.MinEffect))
	case u.Noise == nil:
		p.Fact("rule", "the quantity is deterministic, so any difference is a change")
	default:
		p.Fact("noise", figure.Percent(*u.Noise)+", the standard error of that mean")
		p.Fact("threshold", BandText(u.Band)+", "+rule)
		p.Fact("rule", verdictRules[u.Verdict])
	}
	caveatFacts(p, u.Outcome)
	table := p.Table(">Round", ">Baseline", ">Contender", ">Ratio", ">Change", "Note")
	for _, round := range d.Rounds {
		var ratio, baseline, contender render.Cell
		if !d.Together {
			baseline, contender = valueCell(&round.Baseline, d.Unit), valueCell(&round.Contender, d.Unit)
		}
		if round.Effect != nil {
			ratio = render.Textf("%.4g", 1+*round.Effect)
		}
		table.Row(render.Text(round.Round), baseline, contender, ratio, changeCell(round.Effect, render.Plain))
	}
	for _, left := range d.LeftOut {
		var none render.Cell
		table.Row(render.Text(left.Round), none, none, none, none, render.Textf("%s left out: %s", left.Side, left.Reason).In(render.Warn))
	}
}

var verdictRules = map[analysis.Verdict]string{
	analysis.NoChangeDetected: "the effect is within the threshold",
	analysis.Regressed:        "the effect is beyond the threshold, in the quantity's worse direction",
	analysis.Improved:         "the effect is beyond the threshold, in the quantity's better direction",
	analysis.Changed:          "the effect is beyond the threshold, and the quantity has no direction",
}
