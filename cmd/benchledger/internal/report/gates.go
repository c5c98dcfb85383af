package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis/bootstrap"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/runners/baselinefile"
)

// Gates is the result of a check against a baseline.
type Gates struct {
	*bootstrap.Report
	// Path is the baseline as the user named it.
	Path              string
	Baseline, Current *GateSide
	Options           bootstrap.Options
	// StaleDays is the age from which a baseline gets a warning, or 0 for never.
	StaleDays uint
}

// GateSide is a file, a baseline or a run, with its samples.
type GateSide struct {
	bootstrap.Source
	// Stored is nil for a file.
	Stored *ledger.Samples
}

func gateLabel(g bootstrap.Gate) render.Cell { return gateLabels[g.Status] }

// labelled returns the gates that have a label, those that changed most first.
func (r *Gates) labelled(label render.Cell) []bootstrap.Gate {
	found := slices.DeleteFunc(slices.Clone(r.Gates), func(g bootstrap.Gate) bool { return gateLabel(g) != label })
	sortByLabel(found, worstFirst, gateLabel, func(g bootstrap.Gate) float64 {
		if g.Statistics == nil || label == equivalent {
			return 0
		}
		return math.Abs(g.Statistics.Change.Value)
	})
	return found
}

func (r *Gates) ageDays() int {
	return int(baselineAge(r.Baseline.Stored.Run.StartedAt).Hours() / 24)
}

// farBehind is the speedup from which a baseline no longer guards today's code.
const farBehind = 1.25

// Warnings says what could not be judged, and what makes the baseline a poor guard.
func (r *Gates) Warnings() (found []string) {
	addf := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	for _, label := range worstFirst {
		switch gates := r.labelled(label); {
		case len(gates) == 0 || gates[0].Status.Judged():
		case r.Baseline.Fault != nil:
			addf("could not judge: %s", gates[0].Reason)
		case len(gates) == 1:
			addf("could not judge %s: %s", gates[0].Series().Name, gates[0].Reason)
		default:
			addf("could not judge %s, such as %s: %s", figure.Count(len(gates), "series"), gates[0].Series().Name, gates[0].Reason)
		}
	}
	if r.Uncovered > 0 && !r.Current.Single && !r.Current.Partial {
		addf("%s has one benchmark, so %s went unchecked", r.Path, figure.Count(r.Uncovered, "series"))
	}
	if slices.ContainsFunc(r.Gates, unstatedClock) {
		addf("only one side names its clock, so the two may have been timed differently")
	}
	behind := slices.DeleteFunc(r.labelled(improved), func(g bootstrap.Gate) bool { return g.Statistics.Speedup.Low < farBehind })
	if len(behind) > 0 {
		addf("the baseline is far worse than the current code in %s, most in %s, so a regression that large would pass; save a new baseline",
			figure.Count(len(behind), "series"), behind[0].Series().Name)
	}
	if saved := r.Baseline.Stored; saved != nil {
		if r.StaleDays > 0 && uint(r.ageDays()) > r.StaleDays {
			addf("the baseline was measured %d days ago, and the machine or the toolchain may have changed since; measure it again, or raise --stale-after", r.ageDays())
		}
		if current := r.Current.Stored; current != nil && current.Run.Position == saved.Run.Position {
			addf("both sides are run %s, so the check shows nothing", saved.Run.Key)
		}
	}
	return found
}

func (r *Gates) page(p *render.Page) {
	judged := 0
	for _, g := range r.Gates {
		if g.Status.Judged() {
			judged++
		}
	}
	decision := Decisions[r.Decision].Text
	switch {
	case r.Decision != gate.Pass:
	case judged == 0:
		decision = "Not judged"
	case judged < len(r.Gates):
		decision = "Passed in part"
	}
	p.Heading("%s: %s", decision, join(Tally(r.Gates, gateLabel)...))
	p.Fact("Baseline", r.baselineText())
	if stored := r.Current.Stored; stored != nil {
		p.Fact("Current", "run "+stored.Run.Key)
	}
	if r.Baseline.Fault != nil {
		p.Line(render.Warn, "%s", r.Baseline.Fault.Reason)
		return
	}
	o := &r.Options
	p.Fact("Gate", fmt.Sprintf("threshold %v%%, %v%% confidence, %s, seed %d", o.Threshold, o.Confidence, figure.Count(o.Resamples, "resample"), o.Seed))
	r.table(p)
}

func (r *Gates) baselineText() string {
	stored := r.Baseline.Stored
	if stored == nil {
		if r.Baseline.Fault != nil {
			return r.Path
		}
		return "file " + r.Path
	}
	run := &stored.Run
	text := fmt.Sprintf("run %s of %s, measured %s ago", run.Key,
		RunCheckout(run), baselineAgeText(baselineAge(run.StartedAt)))
	if pin := stored.Pin; pin != nil {
		return fmt.Sprintf("%s: %s, saved by %s", pin.Name, text, pin.Author)
	}
	return text
}

func (r *Gates) table(p *render.Page) {
	var names Names
	var suite column
	for _, g := range r.Gates {
		names.Add(g.Series().Workload.Parameters, "", "")
		if g.Current != nil {
			suite.add(g.Current.Suite)
		}
	}
	table := p.Table("Benchmark", "Suite", "Quantity", ">Baseline", ">Current", ">Change", "Interval", "Status", "Why")
	for _, label := range worstFirst {
		for _, g := range r.labelled(label) {
			one, status, why := g.Series(), label, render.Cell{}
			if g.Rejected && g.Status != bootstrap.Regression {
				status = render.Text(status.Text + ", rejected").In(render.Bad)
			}
			if g.Statistics == nil || g.Direction() == "" && !g.Status.Judged() {
				why = render.Text(g.Reason)
			}
			table.Row(slices.Concat([]render.Cell{
				names.benchmark(one.Workload.Name, one.Workload.Parameters), suite.cell(events.Untoken(one.Suite)), nameCell(one.Quantity),
			}, gateFigures(&g), []render.Cell{status, why})...)
		}
	}
}

// gateFigures gives the two means, and the change in the quantity itself, so a rate that falls is negative.
func gateFigures(g *bootstrap.Gate) []render.Cell {
	s := g.Statistics
	if s == nil {
		return make([]render.Cell, 4)
	}
	value := func(v float64) render.Cell {
		if g.Current.Unit == bootstrap.Nanoseconds {
			return render.Text(figure.Quantity(v/1e9, "s"))
		}
		return render.Text(figure.Quantity(v, g.Current.Unit))
	}
	percent := func(ratio float64) string {
		if math.IsInf(ratio, 1) {
			return "+∞"
		}
		return figure.Change(ratio)
	}
	change := bootstrap.Estimate{Value: s.Change.Value / 100, Low: s.Change.Low / 100, High: s.Change.High / 100}
	if g.Direction() == events.HigherIsBetter {
		change = bootstrap.Estimate{Value: s.Speedup.Value - 1, Low: s.Speedup.Low - 1, High: s.Speedup.High - 1}
	}
	return []render.Cell{value(s.BaselineMean), value(s.CurrentMean), render.Text(percent(change.Value)), render.Text(percent(change.Low) + " to " + percent(change.High))}
}

// unstatedClock reports whether a gate went ahead although one side names a clock and the other none.
func unstatedClock(g bootstrap.Gate) bool {
	named := func(s *bootstrap.Series) bool { return s.Clock != "" && s.Clock != baselinefile.UnknownClock }
	return g.Compatible && named(g.Baseline) != named(g.Current)
}
