package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
)

// Comparison is a comparison in either mode, in the one shape that tables and pages lay out.
type Comparison struct {
	// Units are worst first, and include the missing ones.
	Units     []*Unit
	Method    analysis.Method
	Estimator string
	LocalOnly bool
	// Exclusions are the results that were left out of the evidence.
	Exclusions []comparator.Exclusion
	// Paired says that a run's two sides were compared. Only then can invariants fail.
	Paired     bool
	Invariants []comparator.FailedInvariant
}

// Unit is a series with its verdict. One that is [Missing] or [Added] has no figures.
type Unit struct {
	*analysis.Outcome
	analysis.Place
	Workload               analysis.Workload
	Quantity, Unit, Series string
	Value                  *float64
	// Band has the effects that are no change, if there is a threshold.
	Band analysis.Band
	// Evidence is the reference points and then the value, or the effect in each round.
	Evidence []float64
	// Note says why there is no verdict, and Remarks what else to know.
	Note    string
	Remarks []string
	// count is that of the reference points or the rounds, and index the unit's place in its document.
	count, index int
}

// absent reports whether one side of the comparison lacks the series.
func (u *Unit) absent() bool { return u.Verdict == Missing || u.Verdict == Added }

func (u *Unit) label() render.Cell { return Label(u.Verdict) }

// bandOf returns a verdict's band. A method that gives none has the same threshold on both sides.
func bandOf(o *analysis.Outcome, b *analysis.Basis) analysis.Band {
	if o.Threshold == nil || b.Band != (analysis.Band{}) {
		return b.Band
	}
	return analysis.Band{Low: -*o.Threshold, High: *o.Threshold}
}

// BandText gives both bounds of a band, unless they are nearly the same.
func BandText(b analysis.Band) string {
	switch {
	case b == analysis.Band{}:
		return ""
	case b.High+b.Low < 0.005:
		return "±" + figure.Percent(b.High)
	}
	return figure.Change(b.Low) + " to " + figure.Change(b.High)
}

// Notes is all that there is to say of a unit, for a page that has no footnotes.
func (u *Unit) Notes() []string {
	switch {
	case u.Note != "":
		return append([]string{u.Note}, u.Remarks...)
	case u.Provisional && len(u.Remarks) == 0:
		return []string{"provisional: there is little history"}
	}
	return u.Remarks
}

func (u *Unit) size() float64 {
	switch {
	case u.Verdict == analysis.NoChangeDetected:
		return 0 // they stay in the order of their names
	case u.Effect == nil && (strings.HasPrefix(u.Reason, "target-") || u.Reason == "side-failed"):
		return 1 // a failure comes before a lack of evidence
	}
	return Size(u.Effect)
}

func (c *Comparison) names() *Names {
	var names Names
	for _, u := range c.Units {
		if !u.absent() {
			names.Add(u.Workload.Parameters, u.Suite, u.Machine)
		}
	}
	return &names
}

// summary counts the failed invariants, and then the verdicts.
func (c *Comparison) summary() string {
	return cmp.Or(join(slices.Concat(FailedInvariants(c.Invariants), Tally(c.Units, (*Unit).label))...), "nothing to compare")
}

// FailedInvariants counts them, if there are any, to go before a [Tally].
func FailedInvariants(all []comparator.FailedInvariant) []render.Cell {
	if len(all) == 0 {
		return nil
	}
	return []render.Cell{render.Text(figure.Count(len(all), "failed invariant")).In(render.Bad)}
}

// MethodText names the method and the estimator.
func (c *Comparison) MethodText() string {
	return fmt.Sprintf("%s %s on %s values", c.Method.Name, c.Method.Version, c.Estimator)
}

// tables draws the notable units, the missing ones, and then the unchanged ones, folded.
func (c *Comparison) tables(p *render.Page, names *Names) {
	reference, value, evidenceTitle := ">Reference", ">Now", "History"
	if c.Paired {
		reference, value, evidenceTitle = ">Baseline", ">Contender", ">Rounds"
	}
	titles := []string{"Verdict", "Benchmark", "Quantity", "Suite", "Machine", reference, value, ">Change", ">Threshold", evidenceTitle, "Note"}
	notable, absent, unchanged := p.Table(titles...), p.Table("Verdict", "Benchmark", "Quantity", "Note"), p.Table(titles...)
	notes, quiet := footnotes{numbers: map[string]int{}}, 0
	for _, u := range c.Units {
		table, label, benchmark := notable, u.label(), names.benchmark(u.Workload.Name, u.Workload.Parameters)
		switch label {
		case missing, added:
			absent.Row(label, benchmark, nameCell(u.Quantity), render.Text(u.Note))
			continue
		case withinNoise:
			table = unchanged
			quiet++
		}
		var evidence render.Cell
		if c.Paired {
			evidence = intCell(u.count)
		} else if u.Effect != nil {
			evidence = render.Text(render.Sparkline(u.Evidence, 21))
		}
		table.Row(label, benchmark, nameCell(u.Quantity), names.suite(u.Suite), names.machines.cell(u.Machine),
			valueCell(u.ReferenceEstimate, u.Unit), valueCell(u.Value, u.Unit), changeCell(u.Effect, label.Style), render.Text(BandText(u.Band)),
			evidence, render.Text(strings.TrimSpace(u.Note+" "+notes.marks(u.Remarks))))
	}
	unchanged.Fold = fmt.Sprint(quiet, " ", withinNoise.Text)
	notes.write(p)
	if n := len(c.Exclusions); n > 0 {
		p.Line(render.Faint, "Left out of the evidence: %s; -o json lists them.", figure.Count(n, "result"))
	}
	if c.LocalOnly {
		p.Line(render.Faint, "Local only: some results are not known to come from committed code.")
	}
}

// remarks returns an outcome's caveats and, unless nothing changed, what else differs from the other side.
func remarks(o *analysis.Outcome, other string) []string {
	caveats := slices.Clone(o.Caveats)
	if o.Verdict == analysis.NoChangeDetected || o.UnmatchedDifferences == nil {
		return caveats
	}
	return append(caveats, "Differs from the "+other+" in "+strings.Join(o.UnmatchedDifferences, ", ")+".")
}

// footnotes number the remarks that many rows share.
type footnotes struct {
	texts   []string
	numbers map[string]int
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

func (f *footnotes) marks(texts []string) string {
	var marks []string
	for _, text := range texts {
		if f.numbers[text] == 0 {
			f.texts = append(f.texts, text)
			f.numbers[text] = len(f.texts)
		}
		marks = append(marks, fmt.Sprintf("(%d)", f.numbers[text]))
	}
	return strings.Join(marks, " ")
}

// rows lists the failed invariants, then the units, and the missing ones last.
func (c *Comparison) rows(w *sheet.Writer) {
	count := "points"
	if c.Paired {
		count = "rounds"
	}
	w.Header("verdict name parameters quantity unit reference value effect noise threshold " + count + " reason series")
	row := func(u *Unit, count sheet.Field, reason string) {
		w.Row(sheet.Text(u.Verdict), sheet.Name(u.Workload.Name), sheet.Of(u.Workload.Parameters), sheet.Name(u.Quantity), sheet.Text(u.Unit),
			sheet.Float(u.ReferenceEstimate), sheet.Float(u.Value), sheet.Float(u.Effect), sheet.Float(u.Noise), sheet.Float(u.Threshold),
			count, sheet.Text(reason), sheet.Text(u.Series))
	}
	for _, f := range c.Invariants {
		row(&Unit{Outcome: &analysis.Outcome{Verdict: "failed-invariant"}, Workload: f.Workload, Quantity: f.Quantity}, sheet.Field{}, f.Invariant)
	}
	for _, u := range c.Units {
		if !u.absent() {
			row(u, sheet.Int(u.count), u.Reason)
		}
	}
	for _, u := range c.Units {
		if u.absent() {
			row(u, sheet.Field{}, u.Note)
		}
	}
}

// LacksShards warns of a run that is incomplete.
func LacksShards(run *runs.Run) (warnings []string) {
	if lacking := run.MissingShards(); lacking != nil {
		return []string{fmt.Sprintf("run %s lacks shards %v of %d", run.Key, lacking, len(run.Shards))}
	}
	return nil
}
