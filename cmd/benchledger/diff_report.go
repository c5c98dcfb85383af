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
	"github.com/benchledger/benchledger/projections/diff"
)

// diffReport presents a comparison of two files or runs.
type diffReport struct {
	Old *diffSide `json:"old"`
	New *diffSide `json:"new"`
	*diff.Report
	Caveats []string `json:"caveats"`
}

// diffLook is how a kind of row is shown. An empty reason stands for all that no other look names.
type diffLook struct {
	verdict comparator.Verdict
	reason  diff.Reason
	word    string
	style   render.Style
}

// diffLooks are worst first.
var diffLooks = []diffLook{
	{comparator.Indeterminate, diff.NewFailed, "failed", render.Bad},
	{comparator.Regressed, "", "regressed", render.Bad},
	{comparator.Indeterminate, diff.OnlyOld, "missing", render.Bad},
	{comparator.Changed, "", "changed", render.Warn},
	{comparator.Improved, "", "improved", render.Good},
	{comparator.Indeterminate, diff.OnlyNew, "added", render.Plain},
	{comparator.Indeterminate, "", "not judged", render.Warn},
	{comparator.NoChangeDetected, "", "within noise", render.Faint},
}

func diffRank(b *diff.Benchmark) int {
	return slices.IndexFunc(diffLooks, func(l diffLook) bool { return l.verdict == b.Verdict && (l.reason == "" || l.reason == b.Reason) })
}

func newDiffReport(before, after *diffSide, report *diff.Report) *diffReport {
	r := &diffReport{Old: before, New: after, Report: report}
	reasons := map[diff.Reason]int{}
	for i := range r.Benchmarks {
		reasons[r.Benchmarks[i].Reason]++
	}
	caveat := func(applies bool, format string, args ...any) {
		if applies {
			r.Caveats = append(r.Caveats, fmt.Sprintf(format, args...))
		}
	}
	caveat(reasons[diff.OnlyOld]+reasons[diff.OnlyNew] == len(r.Benchmarks), "The two sides have no benchmark in common.")
	caveat(r.MachinesDiffer, "The machines differ, so a change may be theirs and not the code's.")
	caveat(r.SettingsDiffer, "Some benchmarks ran with another GOMAXPROCS, configuration or protocol on each side.")
	caveat(reasons[diff.TooFewSamples] > 0, "Too few samples to judge %s: each side needs %d, and 10 are better. Use -count 10 in Go, or give a folder of several runs' output.",
		render.Count(reasons[diff.TooFewSamples], "result"), diff.MinSamples)
	caveat(reasons[diff.TooNoisy] > 0, "Too few samples for the noise of %s: a change under the threshold would not show. Take more, or try 'benchledger ab'.",
		render.Count(reasons[diff.TooNoisy], "result"))
	return r
}

// order returns the benchmarks worst first. Those within noise keep the harness's order.
func (r *diffReport) order() [][]*diff.Benchmark {
	byRank := make([][]*diff.Benchmark, len(diffLooks))
	for i := range r.Benchmarks {
		b := &r.Benchmarks[i]
		rank := diffRank(b)
		byRank[rank] = append(byRank[rank], b)
	}
	size := func(b *diff.Benchmark) float64 {
		if b.Effect == nil {
			return 0
		}
		return math.Abs(*b.Effect)
	}
	for _, group := range byRank[:len(byRank)-1] {
		slices.SortStableFunc(group, func(x, y *diff.Benchmark) int { return cmp.Compare(size(y), size(x)) })
	}
	return byRank
}

func (d *diffSide) label(withMachines bool) string {
	label := d.Name
	if d.Run {
		label = "run " + label
	} else if label == "-" {
		label = stdinName
	}
	if withMachines {
		label += " on " + strings.Join(d.Machines, "; ")
	}
	return label
}

func (r *diffReport) page(p *render.Page) {
	var names namer
	var suite, machine common
	for i := range r.Benchmarks {
		b := &r.Benchmarks[i]
		names.include(b.Workload.Parameters)
		suite.include(events.Untoken(b.Suite))
		machine.include(b.Machine)
	}
	groups := r.order()
	var counts []string
	for rank, group := range groups {
		if len(group) > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", len(group), diffLooks[rank].word))
		}
	}
	p.Heading("New against old: %s", cmp.Or(strings.Join(counts, ", "), "nothing to compare"))
	apart := !slices.Equal(r.Old.Machines, r.New.Machines)
	p.Fact("old", r.Old.label(apart))
	p.Fact("new", r.New.label(apart))
	if !apart {
		p.Fact("machine", machine.shared())
	}
	p.Fact("parameters", membersText(names.shared))
	for _, caveat := range r.Caveats {
		p.Line(render.Warn, "%s", caveat)
	}
	titles := []string{"Verdict", "Benchmark", "Quantity", "Suite", "Machine", ">Old", "", ">New", "", ">Change", ">Threshold", ">Samples", "Note"}
	notable := p.Table(titles...)
	r.geomeanTable(p)
	unchanged := p.Table(titles...)
	for rank, group := range groups {
		look, table := diffLooks[rank], notable
		if look.verdict == comparator.NoChangeDetected {
			table, unchanged.Fold = unchanged, fmt.Sprintf("%d within noise", len(group))
		}
		for _, b := range group {
			var change, threshold, where render.Cell
			if b.Effect != nil {
				change = render.Text(render.Change(*b.Effect)).In(look.style)
			}
			if b.Threshold != nil {
				threshold = render.Text("±" + render.Percent(*b.Threshold))
			}
			if len(r.Old.Machines) > 1 || len(r.New.Machines) > 1 {
				where = render.Text(b.Machine)
			}
			before, after := cmp.Or(b.Old, &diff.Summary{}), cmp.Or(b.New, &diff.Summary{})
			table.Row(render.Text(look.word).In(look.style), render.Text(names.name(b.Workload.Name, b.Workload.Parameters)),
				render.Text(events.Untoken(b.Quantity)), suite.cell(events.Untoken(b.Suite)), where,
				valueCell(before.Median, b.Unit), intervalCell(before), valueCell(after.Median, b.Unit), intervalCell(after),
				change, threshold, render.Text(sampleCount(before)+"+"+sampleCount(after)), render.Text(diffNote(b)))
		}
	}
}

func (r *diffReport) geomeanTable(p *render.Page) {
	table := p.Table("Geometric mean", ">Old", ">New", ">Change", ">Benchmarks")
	for _, g := range r.Geomeans {
		count := render.Textf("%d", g.Benchmarks)
		if g.LeftOut > 0 {
			count = render.Textf("%d of %d", g.Benchmarks, g.Benchmarks+g.LeftOut)
		}
		table.Row(render.Text(events.Untoken(g.Quantity)), valueCell(&g.Old, g.Unit), valueCell(&g.New, g.Unit), render.Text(render.Change(g.Effect)), count)
	}
}

// intervalCell is how far the median's interval reaches on its wider side.
func intervalCell(s *diff.Summary) render.Cell {
	if s.Low == nil || *s.Median == 0 || *s.Low == *s.High {
		return render.Cell{}
	}
	return render.Text("±" + render.Percent(max(*s.High-*s.Median, *s.Median-*s.Low) / *s.Median)).In(render.Faint)
}

func sampleCount(s *diff.Summary) string {
	if s.Reported && s.Samples == 0 {
		return "?"
	}
	return fmt.Sprint(s.Samples)
}

func diffNote(b *diff.Benchmark) string {
	switch b.Reason {
	case diff.NewFailed:
		return b.New.Reason
	case diff.OldFailed:
		return "the old one failed: " + b.Old.Reason
	case diff.OnlyOld, diff.OnlyNew:
		return ""
	}
	return strings.ReplaceAll(string(b.Reason), "-", " ")
}

const diffColumns = "verdict name parameters quantity unit suite machine old old_low old_high old_samples new new_low new_high new_samples effect threshold p reason"

func (r *diffReport) rows(c *render.CSV) {
	side := func(s *diff.Summary) []render.Field {
		if s == nil {
			return make([]render.Field, 4)
		}
		return []render.Field{render.Float(s.Median), render.Float(s.Low), render.Float(s.High), render.Int(s.Samples)}
	}
	row := func(b *diff.Benchmark) {
		c.Row(slices.Concat([]render.Field{
			render.String(b.Verdict), render.String(events.Untoken(b.Workload.Name)), render.String(b.Workload.Parameters.String()),
			render.String(events.Untoken(b.Quantity)), render.String(b.Unit), render.String(events.Untoken(b.Suite)), render.String(b.Machine),
		}, side(b.Old), side(b.New), []render.Field{render.Float(b.Effect), render.Float(b.Threshold), render.Float(b.P), render.String(b.Reason)})...)
	}
	for _, b := range slices.Concat(r.order()...) {
		row(b)
	}
	for _, g := range r.Geomeans {
		row(&diff.Benchmark{
			Verdict: "geomean", Quantity: g.Quantity, Unit: g.Unit, Effect: &g.Effect,
			Old: &diff.Summary{Median: &g.Old, Samples: g.Benchmarks}, New: &diff.Summary{Median: &g.New, Samples: g.Benchmarks},
		})
	}
}
