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

// unitList is a comparison of either mode, as reports lay it out.
type unitList struct {
	units, missing []unitRow
	exclusions     int
	localOnly      bool
}

// unitRow is a unit. A missing one has no outcome, and is known by its name and note.
type unitRow struct {
	*comparator.Outcome
	workload       comparator.Workload
	quantity, unit string
	value          *float64
	// count is that of the reference points or the rounds.
	count  int
	series string
	note   string
}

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
func (l unitList) order() []int {
	units := l.units
	order := make([]int, len(units))
	for i := range order {
		order[i] = i
	}
	size := func(u *unitRow) float64 {
		switch {
		case u.Verdict == comparator.NoChangeDetected:
			return 0 // by name
		case u.Effect != nil:
			return math.Abs(*u.Effect)
		case strings.HasPrefix(u.Reason, "target-") || u.Reason == "side-failed":
			return 1
		}
		return 0
	}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(severity(units[i].Verdict), severity(units[j].Verdict)), cmp.Compare(size(&units[j]), size(&units[i])))
	})
	return order
}

// summary counts the verdicts, after whatever words come first.
func (l unitList) summary(words ...string) string {
	counts := make([]int, len(worstFirst))
	for _, u := range l.units {
		counts[severity(u.Verdict)]++
	}
	for i, look := range worstFirst {
		if counts[i] > 0 {
			words = append(words, fmt.Sprintf("%d %s", counts[i], look.word))
		}
		if n := len(l.missing); look.verdict == comparator.Regressed && n > 0 {
			words = append(words, fmt.Sprintf("%d missing", n))
		}
	}
	return cmp.Or(strings.Join(words, ", "), "nothing to compare")
}

func (l unitList) namer() *namer {
	var names namer
	for _, u := range l.units {
		names.include(u.workload.Parameters)
	}
	return &names
}

// modeColumns is what differs between the two modes' tables.
type modeColumns struct {
	// reference, value and evidence are titles.
	reference, value, evidence string
	// cells returns a unit's suite, machine and evidence, and notes its remarks.
	cells func(unit int) (suite, machine, evidence render.Cell)
	notes func(unit int) []string
}

// tables draws the notable units, the missing ones, and then the unchanged ones, folded.
func (l unitList) tables(p *render.Page, names *namer, mode modeColumns) {
	titles := []string{"Verdict", "Benchmark", "Quantity", "Suite", "Machine", mode.reference, mode.value, ">Change", ">Threshold", mode.evidence, "Note"}
	notable := p.Table(titles...)
	missing := p.Table("Verdict", "Benchmark", "Quantity", "Note")
	unchanged := p.Table(titles...)
	var notes footnotes
	quiet := 0
	for _, i := range l.order() {
		u, table := &l.units[i], notable
		if u.Verdict == comparator.NoChangeDetected {
			table = unchanged
			quiet++
		}
		look := worstFirst[severity(u.Verdict)]
		var change, threshold render.Cell
		if u.Effect != nil {
			change = render.Text(render.Change(*u.Effect)).In(look.style)
		}
		if u.Threshold != nil {
			threshold = render.Text("±" + render.Percent(*u.Threshold))
		}
		suite, machine, evidence := mode.cells(i)
		table.Row(render.Text(look.word).In(look.style), render.Text(names.name(u.workload.Name, u.workload.Parameters)),
			render.Text(events.Untoken(u.quantity)), suite, machine, valueCell(u.ReferenceEstimate, u.unit), valueCell(u.value, u.unit),
			change, threshold, evidence, render.Text(strings.TrimSpace(u.note+" "+notes.marks(mode.notes(i)))))
	}
	unchanged.Fold = fmt.Sprintf("%d within noise", quiet)
	for _, m := range l.missing {
		missing.Row(render.Text("missing").In(render.Bad), render.Text(names.name(m.workload.Name, m.workload.Parameters)),
			render.Text(events.Untoken(m.quantity)), render.Text(m.note))
	}
	notes.write(p)
	if l.exclusions > 0 {
		p.Line(render.Faint, "Left out of the evidence: %s; -o json lists them.", render.Count(l.exclusions, "result"))
	}
	if l.localOnly {
		p.Line(render.Faint, "Local only: some results are not known to come from committed code.")
	}
}

func methodText(m comparator.Method, e events.Estimator) string {
	return fmt.Sprintf("%s %s on %s values", m.Name, m.Version, e.Name)
}

// remarks returns an outcome's caveats and, unless nothing changed, what else differs from the other side.
func remarks(o *comparator.Outcome, other string) []string {
	caveats := slices.Clone(o.Caveats)
	if o.Verdict == comparator.NoChangeDetected || o.UnmatchedDifferences == nil {
		return caveats
	}
	return append(caveats, "Differs from the "+other+" in "+strings.Join(o.UnmatchedDifferences, ", ")+".")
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

func (l unitList) rows(c *render.CSV) {
	for _, i := range l.order() {
		u := &l.units[i]
		c.Row(append(u.nameFields(string(u.Verdict)), render.String(u.unit), render.Float(u.ReferenceEstimate),
			render.Float(u.value), render.Float(u.Effect), render.Float(u.Noise), render.Float(u.Threshold),
			render.Int(u.count), render.String(u.Reason), render.String(u.series))...)
	}
	for _, m := range l.missing {
		m.rowWithoutFigures(c, "missing")
	}
}

func (u unitRow) rowWithoutFigures(c *render.CSV, verdict string) {
	c.Row(slices.Concat(u.nameFields(verdict), make([]render.Field, 7), []render.Field{render.String(u.note), render.String(u.series)})...)
}

func (u unitRow) nameFields(verdict string) []render.Field {
	return []render.Field{
		render.String(verdict), render.String(events.Untoken(u.workload.Name)),
		render.String(u.workload.Parameters.String()), render.String(events.Untoken(u.quantity)),
	}
}
