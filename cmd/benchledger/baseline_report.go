package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/baselines"
	"github.com/benchledger/benchledger/runners/baselinefile"
)

// gateReport is the answer of "baseline check".
type gateReport struct {
	*baselines.Report
	// path is BASELINE as it was given.
	path              string
	baseline, current *gateSide
	options           baselines.Options
	staleDays         uint
}

// gateStatuses says how each status is put for people, worst first.
var gateStatuses = []struct {
	status baselines.Status
	cell   render.Cell
}{
	{baselines.Regression, render.Text("regressed").In(render.Bad)},
	{baselines.Failed, render.Text("error").In(render.Warn)},
	{baselines.Invalid, render.Text("invalid baseline").In(render.Warn)},
	{baselines.Incompatible, render.Text("incompatible").In(render.Warn)},
	{baselines.Missing, render.Text("no baseline").In(render.Warn)},
	{baselines.Inconclusive, render.Text("inconclusive").In(render.Warn)},
	{baselines.Improvement, render.Text("improved").In(render.Good)},
	{baselines.Equivalent, render.Text("equivalent")},
}

// withStatus returns some of the gates, those that changed most first.
func (r *gateReport) withStatus(status baselines.Status) (found []*baselines.Gate) {
	for i := range r.Gates {
		if r.Gates[i].Status == status {
			found = append(found, &r.Gates[i])
		}
	}
	if len(found) > 0 && found[0].Statistics != nil && status != baselines.Equivalent {
		slices.SortStableFunc(found, func(a, b *baselines.Gate) int {
			return cmp.Compare(math.Abs(b.Statistics.Change.Value), math.Abs(a.Statistics.Change.Value))
		})
	}
	return found
}

func (r *gateReport) ageDays() int {
	return int(baselineAge(r.baseline.stored.Run.StartedAt).Hours() / 24)
}

// farBehind is the speedup from which a baseline no longer guards today's code.
const farBehind = 1.25

func (r *gateReport) warnings() (found []string) {
	addf := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	for _, s := range gateStatuses {
		switch gates := r.withStatus(s.status); {
		case gates == nil || s.status.Judged():
		case r.baseline.Fault != nil:
			addf("could not judge: %s", gates[0].Reason)
		case len(gates) == 1:
			addf("could not judge %s: %s", gates[0].Series().Name, gates[0].Reason)
		default:
			addf("could not judge %s, such as %s: %s", render.Count(len(gates), "series"), gates[0].Series().Name, gates[0].Reason)
		}
	}
	if r.Uncovered > 0 && !r.current.Single && !r.current.Partial {
		addf("%s has one benchmark, so %s went unchecked", r.path, render.Count(r.Uncovered, "series"))
	}
	if slices.ContainsFunc(r.Gates, unstatedClock) {
		addf("only one side names its clock, so the two may have been timed differently")
	}
	behind := slices.DeleteFunc(r.withStatus(baselines.Improvement), func(g *baselines.Gate) bool { return g.Statistics.Speedup.Low < farBehind })
	if len(behind) > 0 {
		addf("the baseline is far worse than the current code in %s, most in %s, so a regression that large would pass; save a new baseline",
			render.Count(len(behind), "series"), behind[0].Series().Name)
	}
	if saved := r.baseline.stored; saved != nil {
		if r.staleDays > 0 && uint(r.ageDays()) > r.staleDays {
			addf("the baseline was measured %d days ago, and the machine or the toolchain may have changed since; measure it again, or raise --stale-after", r.ageDays())
		}
		if current := r.current.stored; current != nil && current.Run.Position == saved.Run.Position {
			addf("both sides are run %s, so the check shows nothing", saved.Run.Key)
		}
	}
	return found
}

func (r *gateReport) page(p *render.Page) {
	var counts []string
	rejected, judged := 0, 0
	for _, s := range gateStatuses {
		gates := r.withStatus(s.status)
		if gates == nil {
			continue
		}
		if counts = append(counts, fmt.Sprintf("%d %s", len(gates), s.cell.Text)); gates[0].Rejected {
			rejected += len(gates)
		} else if s.status.Judged() {
			judged += len(gates)
		}
	}
	decision := "Passed"
	switch {
	case rejected > 0:
		decision = "Rejected"
	case judged == 0:
		decision = "Not judged"
	case judged < len(r.Gates):
		decision = "Passed in part"
	}
	p.Heading("%s: %s", decision, strings.Join(counts, ", "))
	p.Fact("Baseline", r.baselineText())
	if stored := r.current.stored; stored != nil {
		p.Fact("Current", "run "+stored.Run.Key)
	}
	if r.baseline.Fault != nil {
		p.Line(render.Warn, "%s", r.baseline.Fault.Reason)
		return
	}
	o := &r.options
	p.Fact("Gate", fmt.Sprintf("threshold %v%%, %v%% confidence, %s, seed %d", o.Threshold, o.Confidence, render.Count(o.Resamples, "resample"), o.Seed))
	r.table(p)
}

func (r *gateReport) baselineText() string {
	stored := r.baseline.stored
	if stored == nil {
		if r.baseline.Fault != nil {
			return r.path
		}
		return "file " + r.path
	}
	run := &stored.Run
	text := fmt.Sprintf("run %s of %s, measured %s ago", run.Key,
		revisionText(cmp.Or(run.Revision.Key, run.Submission), run.Tree), baselineAgeText(baselineAge(run.StartedAt)))
	if pin := stored.Pin; pin != nil {
		return fmt.Sprintf("%s: %s, saved by %s", pin.Name, text, pin.Author)
	}
	return text
}

func (r *gateReport) table(p *render.Page) {
	var names namer
	var suite common
	for i := range r.Gates {
		names.include(r.Gates[i].Series().Workload.Parameters)
		if current := r.Gates[i].Current; current != nil {
			suite.include(current.Suite)
		}
	}
	table := p.Table("Benchmark", "Suite", "Quantity", ">Baseline", ">Current", ">Change", "Interval", "Status", "Why")
	for _, s := range gateStatuses {
		for _, g := range r.withStatus(s.status) {
			one, status, why := g.Series(), s.cell, render.Cell{}
			if g.Rejected && g.Status != baselines.Regression {
				status = render.Text(status.Text + ", rejected").In(render.Bad)
			}
			if g.Statistics == nil || g.Direction() == "" && !g.Status.Judged() {
				why = render.Text(g.Reason)
			}
			table.Row(slices.Concat([]render.Cell{
				render.Text(names.name(one.Workload.Name, one.Workload.Parameters)), suite.cell(events.Untoken(one.Suite)), render.Text(events.Untoken(one.Quantity)),
			}, gateFigures(g), []render.Cell{status, why})...)
		}
	}
}

// gateFigures gives the two means, and the change in the quantity itself, so a rate that falls is negative.
func gateFigures(g *baselines.Gate) []render.Cell {
	s := g.Statistics
	if s == nil {
		return make([]render.Cell, 4)
	}
	value := func(v float64) render.Cell {
		if g.Current.Unit == baselines.Nanoseconds {
			return render.Text(render.Quantity(v/1e9, "s"))
		}
		return render.Text(render.Quantity(v, g.Current.Unit))
	}
	percent := func(ratio float64) string {
		if math.IsInf(ratio, 1) {
			return "+∞"
		}
		return render.Change(ratio)
	}
	change := baselines.Estimate{Value: s.Change.Value / 100, Low: s.Change.Low / 100, High: s.Change.High / 100}
	if g.Direction() == events.HigherIsBetter {
		change = baselines.Estimate{Value: s.Speedup.Value - 1, Low: s.Speedup.Low - 1, High: s.Speedup.High - 1}
	}
	return []render.Cell{value(s.BaselineMean), value(s.CurrentMean), render.Text(percent(change.Value)), render.Text(percent(change.Low) + " to " + percent(change.High))}
}

// unstatedClock reports whether a gate went ahead although one side names a clock and the other none.
func unstatedClock(g baselines.Gate) bool {
	named := func(s *baselines.Series) bool { return s.Clock != "" && s.Clock != baselinefile.UnknownClock }
	return g.Compatible && named(g.Baseline) != named(g.Current)
}
