package dashboard

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/changes"
	"github.com/benchledger/benchledger/projections/series"
)

// A threshold depends on the whole run, so a chart compares only its latest runs
// again: at most mostCompared, and no more once it has compared chartBudget series.
const (
	mostCompared = 30
	chartBudget  = 600
	// narrowestBand is the fewest points that the noise band spans, so that it can be seen.
	narrowestBand = 10
)

// judgePoints returns a series' verdicts by run: those of the latest runs as they are now, and the changes announced of the others.
func (v *visit) judgePoints(s *series.Series, budget int) (map[string]*change, error) {
	if err := v.catchUp(); err != nil {
		return nil, err
	}
	own, judged := subjectOf(s), map[string]*change{}
	compared := 0
	for _, p := range slices.Backward(s.Points) {
		if p.Excluded != "" || judged[p.Run] != nil {
			continue
		}
		var changes []*change
		if budget <= 0 || compared == mostCompared {
			changes = v.announced(p.Run)
		} else if c, err := v.compare(p.Run, verdictsOnly); err == nil {
			changes = c.units
			budget, compared = budget-len(changes), compared+1
		} else if !errors.Is(err, ledger.ErrInvalid) { // such a run has no verdicts
			return nil, err
		}
		for _, c := range changes {
			if c.Series == s.Fingerprint || (c.subject == own && judged[p.Run] == nil) {
				judged[p.Run] = c
			}
		}
	}
	return judged, nil
}

// marks has the verdicts that stand out in a chart.
var marks = map[analysis.Verdict]chart.Mark{analysis.Regressed: chart.Regressed, analysis.Changed: chart.Changed, analysis.Improved: chart.Improved}

type legendItem struct {
	chart.Mark
	Text string
}

var legend = []legendItem{
	{chart.Regressed, report.Label(analysis.Regressed).Text}, {chart.Improved, report.Label(analysis.Improved).Text},
	{chart.Changed, report.Label(analysis.Changed).Text}, {chart.Failed, "failed"}, {chart.Excluded, "does not count"},
}

func (p *seriesPage) draw(v *visit, lines []series.Series, judged map[string]*change) (err error) {
	var steps map[string]changes.Change
	if p.Branch != series.AllBranches {
		steps, err = v.stepsOf(p.Series, p.Branch)
	}
	t := chart.Timeline{Label: name(p.Quantity) + " over revisions. The table below lists the latest points.", Unit: p.Unit}
	slots := align(&t, lines)
	labels := v.labeller(len(lines), func(i int) subject { return subjectOf(&lines[i]) })
	for i := range lines {
		s := &lines[i]
		var title string
		if len(lines) > 1 {
			title = labels.describe(s.Workload.Name, subjectOf(s))
			p.Lines = append(p.Lines, link{Text: title, URL: v.link(seriesAddress(subjectOf(s), s.Fingerprint))})
		}
		line := make([]chart.Point, len(s.Points))
		for j := range s.Points {
			var verdict *change
			if i == 0 && s.Points[j].Excluded == "" {
				verdict = judged[s.Points[j].Run]
			}
			line[j] = v.chartPoint(s, j, verdict, title)
			line[j].Slot, line[j].Apart = slots[i][j], p.Branch != "" && s.Points[j].Unlanded
			if line[j].Apart && !p.Apart {
				p.Apart, line[j].Boundary = true, cmp.Or(line[j].Boundary, render.Safe(s.Points[j].Branch))
			}
			if step, ok := steps[s.Points[j].Run]; ok && i == 0 {
				line[j].Step = report.StepLabel(&step)
				delete(steps, step.Run)
			}
		}
		t.Lines = append(t.Lines, line)
	}
	p.widenBand(t.Lines[0])
	p.Spread = slices.ContainsFunc(p.Points, func(p series.Point) bool { return p.Samples > 1 })
	for _, item := range legend {
		if slices.ContainsFunc(slices.Concat(t.Lines...), func(p chart.Point) bool { return p.Mark == item.Mark }) {
			p.Legend = append(p.Legend, item)
		}
	}
	p.Chart = t.Draw()
	return err
}

// widenBand draws the earliest band back over some of the points that it was worked out from.
func (p *seriesPage) widenBand(line []chart.Point) {
	first := slices.IndexFunc(line, func(p chart.Point) bool { return p.Noise != nil })
	if first < 0 {
		return
	}
	p.Compared = len(line) - first
	for i := first; i > max(len(line)-narrowestBand, 0) && line[i].Boundary == ""; i-- {
		line[i-1].Noise = line[i].Noise
	}
}

// align gives each point a slot. Series share the slots of the revisions that they share.
func align(t *chart.Timeline, lines []series.Series) [][]int {
	type key struct {
		revision string
		repeat   int
	}
	type slot struct {
		key
		point *series.Point
	}
	var order []slot
	keys, index := make([][]key, len(lines)), map[key]int{}
	for i := range lines {
		repeats := map[string]int{}
		for j := range lines[i].Points {
			p := &lines[i].Points[j]
			k := key{p.Revision, repeats[p.Revision]}
			if _, known := index[k]; !known {
				index[k], order = 0, append(order, slot{k, p})
			}
			keys[i], repeats[p.Revision] = append(keys[i], k), k.repeat+1
		}
	}
	if len(order) > len(lines[0].Points) {
		slices.SortStableFunc(order, func(a, b slot) int {
			if a.point.Order != nil && b.point.Order != nil {
				return cmp.Compare(*a.point.Order, *b.point.Order)
			}
			return timeOf(a.point).Compare(timeOf(b.point))
		})
	}
	for i, s := range order {
		index[s.key], t.Slots = i, append(t.Slots, chart.Slot{Date: report.Time(timeOf(s.point), time.DateOnly), Revision: revision(s.revision, "")})
	}
	slots := make([][]int, len(lines))
	for i := range keys {
		for _, k := range keys[i] {
			slots[i] = append(slots[i], index[k])
		}
	}
	return slots
}

func (v *visit) chartPoint(s *series.Series, index int, verdict *change, line string) chart.Point {
	p := &s.Points[index]
	point := chart.Point{Value: report.ValueOf(p), Boundary: report.Boundaries[p.Boundary]}
	if index > 0 && s.Points[index-1].LinkedFrom != p.LinkedFrom {
		point.Boundary = cmp.Or(point.Boundary, "linked")
	}
	if p.Min != nil && p.Max != nil {
		point.Spread = &chart.Span{Low: *p.Min, High: *p.Max}
	}
	switch {
	case p.Excluded != "":
		point.Mark = chart.Excluded
	case math.IsNaN(point.Value):
		point.Mark = chart.Failed
	case verdict != nil:
		point.Mark = marks[verdict.Verdict]
		point.Noise = verdict.band
	}
	point.Describe = func() (title, url string) {
		lines := []string{optional(p.Value, s.Unit), line, render.Safe(report.PointState(*p).Text)}
		if verdict != nil && verdict.Effect != nil && verdict.Threshold != nil {
			threshold := cmp.Or(verdict.Band, figure.Change(math.Copysign(*verdict.Threshold, *verdict.Effect)))
			lines = append(lines, fmt.Sprintf("%s: %s, threshold %s", report.Label(verdict.Verdict).Text, figure.Change(*verdict.Effect), threshold))
		}
		if point.Spread != nil && p.Samples > 1 {
			lines = append(lines, fmt.Sprintf("%s to %s in %s", optional(p.Min, s.Unit), optional(p.Max, s.Unit), figure.Count(p.Samples, "sample")))
		}
		lines = append(lines, strings.TrimSpace(revision(p.Revision, p.Tree)+" "+render.Safe(p.Branch)), report.Minute(timeOf(p)))
		if v.at.format == asHTML {
			url = v.runLink("run", p.Run).URL
		}
		return strings.Join(slices.DeleteFunc(lines, func(l string) bool { return l == "" }), "\n"), url
	}
	return point
}
