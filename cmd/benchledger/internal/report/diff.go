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
	"github.com/benchledger/benchledger/projections/analysis/diff"
)

// DiffSide is the old or the new side of a diff.
type DiffSide struct {
	// Name is a path, or the key of a Run.
	Name     string   `json:"name"`
	Run      bool     `json:"run"`
	Machines []string `json:"machines"`
}

type diffReport struct {
	Old DiffSide `json:"old"`
	New DiffSide `json:"new"`
	*diff.Report
	Caveats []string `json:"caveats"`
}

// diffOrder differs from [worstFirst] in one thing: what could not be judged, often for too few samples, follows what was.
var diffOrder = []render.Cell{failed, regressed, missing, changed, improved, added, notJudged, withinNoise}

func diffLabel(b diff.Benchmark) render.Cell {
	switch b.Reason {
	case diff.NewFailed:
		return failed
	case diff.OnlyOld:
		return missing
	case diff.OnlyNew:
		return added
	}
	return Label(b.Verdict)
}

// sorted returns the benchmarks worst first. Those within noise keep the harness's order.
func (r *diffReport) sorted() []diff.Benchmark {
	all := slices.Clone(r.Benchmarks)
	sortByLabel(all, diffOrder, diffLabel, func(b diff.Benchmark) float64 {
		if b.Verdict == analysis.NoChangeDetected {
			return 0
		}
		return Size(b.Effect)
	})
	return all
}

// Diff is two files or runs compared. It also returns the caveats, for which CSV has no place.
func Diff(before, after DiffSide, compared *diff.Report) (_ Answer, caveats []string) {
	r := &diffReport{Old: before, New: after, Report: compared}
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
		figure.Count(reasons[diff.TooFewSamples], "result"), diff.MinSamples)
	caveat(reasons[diff.TooNoisy] > 0, "Too few samples for the noise of %s: a change under the threshold would not show. Take more, or try 'benchledger ab'.",
		figure.Count(reasons[diff.TooNoisy], "result"))
	return Answer{JSON: r, page: r.page, CSV: r.rows}, r.Caveats
}

func (d *DiffSide) label(withMachines bool) string {
	label := d.Name
	if d.Run {
		label = "run " + label
	} else if label == "-" {
		label = StandardInput
	}
	if withMachines {
		label += " on " + strings.Join(d.Machines, "; ")
	}
	return label
}

func (r *diffReport) page(p *render.Page) {
	var names Names
	for _, b := range r.Benchmarks {
		names.Add(b.Workload.Parameters, b.Suite, b.Machine)
	}
	p.Heading("New against old: %s", cmp.Or(join(tally(r.Benchmarks, diffOrder, diffLabel)...), "nothing to compare"))
	apart := !slices.Equal(r.Old.Machines, r.New.Machines)
	p.Fact("old", r.Old.label(apart))
	p.Fact("new", r.New.label(apart))
	if !apart {
		p.Fact("machine", names.machines.shared)
	}
	p.Fact("parameters", Members(names.Shared))
	for _, caveat := range r.Caveats {
		p.Line(render.Warn, "%s", caveat)
	}
	titles := []string{"Verdict", "Benchmark", "Quantity", "Suite", "Machine", ">Old", "", ">New", "", ">Change", ">Threshold", ">Samples", "Note"}
	notable := p.Table(titles...)
	r.geomeanTable(p)
	unchanged := p.Table(titles...)
	quiet := 0
	for _, b := range r.sorted() {
		label, table := diffLabel(b), notable
		if label == withinNoise {
			table = unchanged
			quiet++
		}
		var machine render.Cell
		if len(r.Old.Machines) > 1 || len(r.New.Machines) > 1 {
			machine = render.Text(b.Machine)
		}
		before, after := cmp.Or(b.Old, &diff.Summary{}), cmp.Or(b.New, &diff.Summary{})
		table.Row(label, names.benchmark(b.Workload.Name, b.Workload.Parameters), nameCell(b.Quantity), names.suite(b.Suite), machine,
			valueCell(before.Median, b.Unit), intervalCell(before), valueCell(after.Median, b.Unit), intervalCell(after),
			changeCell(b.Effect, label.Style), thresholdCell(b.Threshold), render.Text(sampleCount(before)+"+"+sampleCount(after)), render.Text(diffNote(&b)))
	}
	unchanged.Fold = fmt.Sprint(quiet, " ", withinNoise.Text)
}

func (r *diffReport) geomeanTable(p *render.Page) {
	table := p.Table("Geometric mean", ">Old", ">New", ">Change", ">Benchmarks")
	for _, g := range r.Geomeans {
		count := intCell(g.Benchmarks)
		if g.LeftOut > 0 {
			count = render.Textf("%d of %d", g.Benchmarks, g.Benchmarks+g.LeftOut)
		}
		table.Row(nameCell(g.Quantity), valueCell(&g.Old, g.Unit), valueCell(&g.New, g.Unit), render.Text(figure.Change(g.Effect)), count)
	}
}

// intervalCell is how far the median's interval reaches on its wider side.
func intervalCell(s *diff.Summary) render.Cell {
	if s.Low == nil || *s.Median == 0 || *s.Low == *s.High {
		return render.Cell{}
	}
	return render.Text("±" + figure.Percent(max(*s.High-*s.Median, *s.Median-*s.Low) / *s.Median)).In(render.Faint)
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

func (r *diffReport) rows(c *sheet.Writer) {
	c.Header("verdict name parameters quantity unit suite machine old old_low old_high old_samples new new_low new_high new_samples effect threshold p reason")
	side := func(s *diff.Summary) []sheet.Field {
		if s == nil {
			return make([]sheet.Field, 4)
		}
		return []sheet.Field{sheet.Float(s.Median), sheet.Float(s.Low), sheet.Float(s.High), sheet.Int(s.Samples)}
	}
	row := func(b *diff.Benchmark) {
		c.Row(slices.Concat([]sheet.Field{
			sheet.Text(b.Verdict), sheet.Name(b.Workload.Name), sheet.Of(b.Workload.Parameters),
			sheet.Name(b.Quantity), sheet.Text(b.Unit), sheet.Name(b.Suite), sheet.Text(b.Machine),
		}, side(b.Old), side(b.New), []sheet.Field{sheet.Float(b.Effect), sheet.Float(b.Threshold), sheet.Float(b.P), sheet.Text(b.Reason)})...)
	}
	for _, b := range r.sorted() {
		row(&b)
	}
	for _, g := range r.Geomeans {
		row(&diff.Benchmark{
			Verdict: "geomean", Quantity: g.Quantity, Unit: g.Unit, Effect: &g.Effect,
			Old: &diff.Summary{Median: &g.Old, Samples: g.Benchmarks}, New: &diff.Summary{Median: &g.New, Samples: g.Benchmarks},
		})
	}
}
