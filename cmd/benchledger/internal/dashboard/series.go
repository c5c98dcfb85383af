package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

const (
	defaultRange = 100
	mostSiblings = 200
	pointsListed = 30
)

type seriesPage struct {
	*series.Series
	Facts                                  facts
	Quantities, Ranges, Overlays, Branches []link
	// Branch is empty for the default one. Apart says that some points have not landed.
	Branch string
	Apart  bool
	Chart  template.HTML
	// Lines names the series of an overlay, and Crowded says that more would belong there.
	Lines   []link
	Crowded bool
	Legend  []legendItem
	// Compared is how many of the latest points have a noise band.
	Compared int
	// Spread says that some point has several samples.
	Spread bool
	Rows   []historyRow
}

type historyRow struct {
	*series.Point
	Run, Revision link
	When          string
	Tags          []render.Cell
	Effect        *float64
}

// findSeries returns the series that the visit asks for, or all that fit if it does not name just one.
// branch is the one that they were found on.
func (v *visit) findSeries() (fitting []series.Series, branch string, err error) {
	token, id, quantity := v.param("name"), v.param("id"), v.param("quantity")
	if token+id == "" {
		return nil, "", invalidf("name a series with name or id")
	}
	find := func(f ledger.SeriesFilter) ([]series.Series, error) {
		f.Pattern, f.Last = cmp.Or(token, id), 1
		for _, f.Branch = range slices.Compact([]string{v.param("branch"), series.AllBranches}) {
			found, err := v.ledger.History(v.ctx, v.scope, f)
			// A selector would take part of a name too.
			found = slices.DeleteFunc(found, func(s series.Series) bool {
				return token != "" && s.Workload.Name != token && s.Workload.Name != events.Token(token)
			})
			if err != nil || len(found) > 0 || (id == "" && f.Branch != "") {
				branch = f.Branch
				return found, err
			}
		}
		return nil, nil
	}
	if id != "" {
		fitting, err = find(ledger.SeriesFilter{Fingerprint: id, Limit: 1})
	}
	if err == nil && len(fitting) == 0 { // an id from another estimator or identity policy fits nothing, and the name must do
		fitting, err = find(ledger.SeriesFilter{Selector: series.Selector{Quantity: quantity, Machine: v.param("machine")}, Limit: mostSiblings})
	}
	if err != nil || len(fitting) == 0 {
		return nil, "", cmp.Or(err, notFoundf("project %s has no series %.100q", name(v.scope.Project), cmp.Or(token, id)))
	}
	if token == "" {
		v.at = v.at.with("name", fitting[0].Workload.Name)
	}
	return fitting, branch, nil
}

// siblings returns the series of a benchmark in a series' own suite, on a branch.
func (v *visit) siblings(s *series.Series, branch string) ([]series.Series, error) {
	f := ledger.SeriesFilter{Selector: series.Selector{Pattern: s.Workload.Name, Suite: s.Suite}, Branch: branch, Limit: mostSiblings, Last: 1}
	all, err := v.sharedHistory(f)
	if err != nil || slices.ContainsFunc(all, func(o series.Series) bool { return o.Fingerprint == s.Fingerprint }) {
		return all, err
	}
	f.Quantity, f.Limit = s.Quantity, 0
	return v.sharedHistory(f)
}

// sharedHistory asks only once for all the pages of a site, so its answer must not be changed.
func (v *visit) sharedHistory(f ledger.SeriesFilter) (found []series.Series, err error) {
	if v.site == nil {
		return v.ledger.History(v.ctx, v.scope, f)
	}
	found, known := v.site.histories[f]
	if !known {
		found, err = v.ledger.History(v.ctx, v.scope, f)
		v.site.histories[f] = found
	}
	return found, err
}

var errSeveralSeries = invalidf("several series have that name; choose with quantity, machine or id")

func seriesView(v *visit) (*model, error) {
	fitting, branch, err := v.findSeries()
	switch {
	case err != nil:
		return nil, err
	case len(fitting) > 1 && v.at.format == asSVG:
		return nil, errSeveralSeries
	case len(fitting) > 1:
		return v.seriesList(series.Selector{Pattern: fitting[0].Workload.Name, Quantity: v.param("quantity")})
	}
	found := &fitting[0]
	usual := defaultRange
	if v.at.format == asJSON || v.at.format == asCSV {
		usual = 0
	}
	last, err := v.number("last", usual)
	if err != nil {
		return nil, err
	}
	p, band := &seriesPage{}, v.param("band") != ""
	v.at = v.at.with("band", "")
	var siblings, others []series.Series
	if v.at.format == asHTML || v.param("overlay") != "" { // only a page offers overlays
		siblings, err = v.siblings(found, branch)
		if err == nil {
			others, err = p.chooseOverlay(v, found, siblings)
		}
	}
	if err != nil {
		return nil, err
	}
	lines, err := p.fetch(v, found, others, last)
	if err != nil {
		return nil, err
	}
	p.Series = &lines[0]
	own := seriesAddress(subjectOf(found), found.Fingerprint)
	m := withSeries(&model{Title: name(found.Workload.Name), template: "series", section: "search", Body: p, badge: &address{view: "badge", query: own.query}}, lines)
	m.subject = m.Title + " " + name(found.Quantity)
	if v.at.format == asJSON || v.at.format == asCSV {
		return m, nil
	}
	latest, err := v.ledger.Run(v.ctx, v.scope, p.Points[len(p.Points)-1].Run)
	if err != nil {
		return nil, err
	}
	// The band of a large run takes longer than all the rest, so the page comes first and then asks for it.
	budget := chartBudget
	if latest.Counts.Results > budget && !band && v.site == nil && v.at.format == asHTML {
		budget, m.Fuller = 0, v.link(v.at.with("band", "1"))
	}
	judged, err := v.judgePoints(p.Series, budget)
	if err != nil {
		return nil, err
	}
	if err := p.draw(v, lines, judged); err != nil {
		return nil, err
	}
	m.svg = func() []byte {
		var names []string
		for _, line := range p.Lines {
			names = append(names, line.Text)
		}
		return chart.File(m.Title+" · "+name(found.Quantity), p.Chart, names)
	}
	if v.at.format == asSVG {
		return m, nil
	}
	p.describe(v, siblings, last)
	p.list(v, latest, judged)
	if v.site == nil {
		p.Branches, err = v.branchChoices("Default", p.Branch, v.at, func(r *runs.Run) bool { return v.branchOf(r) != "" && r.Suite == p.Suite })
	}
	return m, err
}

// fetch returns a series and its overlay on one branch: the visit's or, for a series that is not on it, that of its last point.
func (p *seriesPage) fetch(v *visit, s *series.Series, others []series.Series, last int) (lines []series.Series, _ error) {
	for _, p.Branch = range []string{v.param("branch"), s.Points[len(s.Points)-1].Branch, series.AllBranches} { // the sides of a paired run are on no branch
		for i, one := range append([]series.Series{*s}, others...) {
			whole, err := v.history(subjectOf(&one), one.Fingerprint, p.Branch, last)
			if err != nil {
				return nil, err
			}
			if whole != nil {
				lines = append(lines, *whole)
			} else if i == 0 {
				break
			}
		}
		if lines != nil {
			return lines, nil
		}
	}
	return nil, notFoundf("series %s has no points", s.Fingerprint)
}

// chooseOverlay offers the overlays that there are, and returns the other series of the one that is chosen.
func (p *seriesPage) chooseOverlay(v *visit, s *series.Series, siblings []series.Series) (chosen []series.Series, err error) {
	own, relatives := subjectOf(s), siblings
	// Some harnesses put a parameter in the name, after a slash.
	if cut := strings.LastIndex(own.Name, "/"); cut > 0 {
		pick := own.selector()
		pick.Pattern = events.Untoken(own.Name[:cut]) + "/*"
		relatives, err = v.histories(ledger.SeriesFilter{Selector: pick, Limit: chart.MostLines + 1, Last: 1})
		if err != nil {
			return nil, err
		}
	}
	for _, overlay := range []struct {
		name, title string
		among       []series.Series
		fits        func(subject) bool
	}{
		{"machines", "Machines", siblings, func(o subject) bool { return o.Workload == own.Workload && o.Suite == own.Suite }},
		{"parameters", "Parameters", relatives, func(o subject) bool { return o.Workload != own.Workload && o.Place == own.Place }},
	} {
		others := slices.DeleteFunc(slices.Clone(overlay.among), func(o series.Series) bool {
			return o.Fingerprint == s.Fingerprint || o.Quantity != s.Quantity || o.Unit != s.Unit || !overlay.fits(subjectOf(&o))
		})
		if len(others) == 0 {
			continue
		}
		current := v.param("overlay") == overlay.name
		p.Overlays = append(p.Overlays, link{overlay.title, v.link(v.at.with("overlay", overlay.name)), current})
		if current {
			chosen, p.Crowded = others[:min(len(others), chart.MostLines-1)], len(others) >= chart.MostLines
		}
	}
	if p.Overlays != nil {
		p.Overlays = slices.Insert(p.Overlays, 0, link{"None", v.link(v.at.with("overlay", "")), chosen == nil})
	}
	return chosen, nil
}

func (p *seriesPage) describe(v *visit, siblings []series.Series, last int) {
	own := subjectOf(p.Series)
	for i := range siblings {
		if s := subjectOf(&siblings[i]); s.Workload == own.Workload && s.Place == own.Place && (s.Quantity != own.Quantity || siblings[i].Fingerprint == p.Fingerprint) {
			tab := seriesAddress(s, siblings[i].Fingerprint).with("last", v.param("last"), "overlay", v.param("overlay"), "branch", v.param("branch"))
			p.Quantities = append(p.Quantities, link{name(s.Quantity), v.link(tab), s == own})
		}
	}
	p.offerRanges(v, last)
	p.Facts.add("Suite", events.Untoken(p.Suite), "")
	p.Facts.add("Machine", p.Machine, "")
	p.Facts.add("Parameters", report.Members(p.Workload.Parameters.Members()), "")
	p.Facts.add("Direction", cmp.Or(strings.ReplaceAll(string(p.Direction), "-", " "), "none"), "")
	p.Facts.add("Fingerprint", p.Fingerprint, "")
}

// offerRanges offers those that differ, up to the first that holds the whole series.
func (p *seriesPage) offerRanges(v *visit, last int) {
	const shortest = 30
	if !p.Earlier && len(p.Points) <= shortest {
		return
	}
	for _, n := range []int{shortest, defaultRange, 1000, 0} {
		at := v.at.with("last", strconv.Itoa(n))
		if n == defaultRange {
			at = at.with("last", "")
		}
		if n == 0 || (!p.Earlier && n >= len(p.Points)) {
			p.Ranges = append(p.Ranges, link{"All", v.link(at), !p.Earlier})
			return
		}
		p.Ranges = append(p.Ranges, link{fmt.Sprint("Last ", n), v.link(at), n == last})
	}
}

// list has the latest points, for those who read the chart by keyboard or by ear.
func (p *seriesPage) list(v *visit, run *ledger.RunDetail, judged map[string]*change) {
	for i := len(p.Points) - 1; i >= max(len(p.Points)-pointsListed, 0); i-- {
		point := &p.Points[i]
		row := historyRow{Point: point, Run: v.runLink("run", point.Run), Revision: link{Text: revision(point.Revision, point.Tree)}, When: report.Minute(timeOf(point))}
		if len(run.Contexts) > 0 {
			row.Revision.URL = report.CommitURL(run.Contexts[0].Source.URI, point.Revision)
		}
		if state := report.PointState(*point); state.Text != "" {
			row.Tags = append(row.Tags, state)
		}
		if c := judged[point.Run]; c != nil && point.Excluded == "" {
			row.Tags, row.Effect = append(row.Tags, report.Label(c.Verdict)), c.Effect
		}
		p.Rows = append(p.Rows, row)
	}
}

func timeOf(p *series.Point) events.Time { return cmp.Or(p.Time, p.StartedAt) }
