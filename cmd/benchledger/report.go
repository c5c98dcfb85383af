package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
)

// historyReport presents a comparison.
type historyReport struct{ *comparator.Report }

type verdictLook struct {
	verdict comparator.Verdict
	word    string
	style   render.Style
}

var worstFirst = []verdictLook{
	{comparator.Regressed, "regressed", render.Bad},
	{comparator.Changed, "changed", render.Warn},
	{comparator.Indeterminate, "not judged", render.Warn},
	{comparator.Improved, "improved", render.Good},
	{comparator.NoChangeDetected, "within noise", render.Faint},
}

func severity(v comparator.Verdict) int {
	return slices.IndexFunc(worstFirst, func(l verdictLook) bool { return l.verdict == v })
}

// order returns the indexes of the units, worst first.
func (r historyReport) order() []int {
	units := r.Document.Units
	order := make([]int, len(units))
	for i := range order {
		order[i] = i
	}
	size := func(u *comparator.Unit) float64 {
		switch {
		case u.Verdict == comparator.NoChangeDetected:
			return 0 // by name
		case u.Effect != nil:
			return math.Abs(*u.Effect)
		case strings.HasPrefix(u.Reason, "target-"):
			return 1
		}
		return 0
	}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(severity(units[i].Verdict), severity(units[j].Verdict)), cmp.Compare(size(&units[j]), size(&units[i])))
	})
	return order
}

func (r historyReport) summary() string {
	counts := make([]int, len(worstFirst))
	for _, u := range r.Document.Units {
		counts[severity(u.Verdict)]++
	}
	var words []string
	for i, look := range worstFirst {
		if counts[i] > 0 {
			words = append(words, fmt.Sprintf("%d %s", counts[i], look.word))
		}
		if n := len(r.Document.Missing); look.verdict == comparator.Regressed && n > 0 {
			words = append(words, fmt.Sprintf("%d missing", n))
		}
	}
	return cmp.Or(strings.Join(words, ", "), "nothing to compare")
}

// page leaves out the facts of the run unless the report stands alone.
func (r historyReport) page(p *render.Page, alone bool) {
	doc := &r.Document
	var names namer
	var suite, machine common
	for i, u := range doc.Units {
		names.include(u.Workload.Parameters)
		suite.include(events.Untoken(r.Details[i].Suite))
		machine.include(r.Details[i].Machine)
	}
	p.Heading("Against history: %s", r.summary())
	if alone {
		p.Fact("run", r.Run.Key+" at "+revisionText(cmp.Or(r.Run.Revision.Key, r.Run.Submission), r.Run.Tree))
		p.Fact("suite", suite.shared())
		p.Fact("machine", machine.shared())
	}
	p.Fact("parameters", membersText(names.shared))
	p.Fact("method", fmt.Sprintf("%s %s on %s values", doc.Method.Name, doc.Method.Version, doc.Estimator.Name))

	titles := []string{"Verdict", "Benchmark", "Quantity", "Suite", "Machine", ">Reference", ">Now", ">Change", ">Threshold", "History", "Note"}
	notable := p.Table(titles...)
	missing := p.Table("Verdict", "Benchmark", "Quantity")
	unchanged := p.Table(titles...)
	var notes footnotes
	quiet := 0
	for _, i := range r.order() {
		u, d, table := &doc.Units[i], &r.Details[i], notable
		if u.Verdict == comparator.NoChangeDetected {
			table = unchanged
			quiet++
		}
		look := worstFirst[severity(u.Verdict)]
		var change, threshold, line render.Cell
		if u.Effect != nil {
			change, threshold = render.Cell{Text: render.Change(*u.Effect), Style: look.style}, render.Text("±"+render.Percent(*u.Threshold))
			line = render.Text(render.Sparkline(append(slices.Clone(d.Points), *d.Value), 21))
		}
		table.Row(render.Text(look.word).In(look.style), render.Text(names.name(u.Workload.Name, u.Workload.Parameters)),
			render.Text(events.Untoken(u.Quantity)), suite.cell(events.Untoken(d.Suite)), machine.cell(d.Machine),
			valueCell(u.ReferenceEstimate, d.Unit), valueCell(d.Value, d.Unit), change, threshold, line,
			render.Text(strings.TrimSpace(reasonText(u, d)+" "+notes.marks(unitCaveats(u)))))
	}
	unchanged.Fold = fmt.Sprintf("%d within noise", quiet)
	for _, m := range doc.Missing {
		missing.Row(render.Text("missing").In(render.Bad), render.Text(names.name(m.Workload.Name, m.Workload.Parameters)), render.Text(events.Untoken(m.Quantity)))
	}
	notes.write(p)
	if n := len(doc.Exclusions); n > 0 {
		p.Line(render.Faint, "Left out of the evidence: %s; -o json lists them.", render.Count(n, "result"))
	}
	if doc.LocalOnly {
		p.Line(render.Faint, "Local only: some results are not known to come from committed code.")
	}
}

func unitCaveats(u *comparator.Unit) []string {
	if u.Verdict == comparator.NoChangeDetected || u.UnmatchedDifferences == nil {
		return u.Caveats
	}
	return append(slices.Clone(u.Caveats), "Differs from the reference in "+strings.Join(u.UnmatchedDifferences, ", ")+".")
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

// footnotes number the remarks that many rows share.
type footnotes struct {
	texts   []string
	numbers map[string]int
}

func (f *footnotes) marks(texts []string) string {
	var marks []string
	for _, text := range texts {
		if f.numbers[text] == 0 {
			if f.numbers == nil {
				f.numbers = map[string]int{}
			}
			f.texts = append(f.texts, text)
			f.numbers[text] = len(f.texts)
		}
		marks = append(marks, fmt.Sprintf("(%d)", f.numbers[text]))
	}
	return strings.Join(marks, " ")
}

func (f *footnotes) write(p *render.Page) {
	const most = 30
	for i, text := range f.texts[:min(len(f.texts), most)] {
		p.Line(render.Faint, "(%d) %s", i+1, text)
	}
	if len(f.texts) > most {
		p.Line(render.Faint, "-o json has the other %d notes.", len(f.texts)-most)
	}
}

const unitColumns = "verdict name parameters quantity unit reference value effect noise threshold points reason series"

func (r historyReport) rows(c *render.CSV) {
	workload := func(verdict string, w comparator.Workload, quantity string) []render.Field {
		return []render.Field{
			render.String(verdict), render.String(events.Untoken(w.Name)), render.String(w.Parameters.String()), render.String(events.Untoken(quantity)),
		}
	}
	for _, i := range r.order() {
		u, d := &r.Document.Units[i], &r.Details[i]
		c.Row(append(workload(string(u.Verdict), u.Workload, u.Quantity), render.String(d.Unit), render.Float(u.ReferenceEstimate),
			render.Float(d.Value), render.Float(u.Effect), render.Float(u.Noise), render.Float(u.Threshold),
			render.Int(len(d.Points)), render.String(u.Reason), render.String(u.Series))...)
	}
	for _, m := range r.Document.Missing {
		c.Row(slices.Concat(workload("missing", m.Workload, m.Quantity), make([]render.Field, 8), []render.Field{render.String(m.Series)})...)
	}
}
