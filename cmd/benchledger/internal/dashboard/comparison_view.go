package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/gate"
)

const (
	unitsPerPage = 100
	// mostDecided is the largest run that the gate is asked about unbidden: it reads each series' whole history.
	mostDecided = 300
)

type comparisonPage struct {
	*comparison
	Run     runRow
	Tabs    []link
	Sides   bool
	Gate    tag
	Decide  string
	Counts  []tag
	Rows    []changeRow
	Earlier []changeRow
	Pages   []link
	Facts   facts
}

// changeRow is a series' verdict in a table.
type changeRow struct {
	*change
	Label      label
	Tag        tag
	By         link
	Bar, Spark template.HTML
	Notes      []string
}

var decisions = map[gate.Decision]tag{gate.Pass: {"passes", chart.Good}, gate.Reject: {"rejected", chart.Bad}, gate.Undecided: {"undecided", chart.Warn}}

func comparisonView(v *visit) (*model, error) {
	run, err := v.ledger.Run(v.ctx, v.scope, v.param("run"))
	if err != nil {
		return nil, err
	}
	d := withSources
	switch {
	case run.Pairing != nil:
		d = betweenSides
	case run.Counts.Results <= mostDecided || v.param("decide") != "" || v.site != nil:
		d = withDecision
	}
	m := &model{Title: "Comparison of " + render.Safe(run.Key), template: "comparison", section: "runs"}
	if v.comparisonData(m, run.Key, d); v.at.format != asHTML {
		return m, nil
	}
	c, err := v.compare(run.Key, d)
	if err != nil {
		return nil, err
	}
	p := &comparisonPage{comparison: c, Run: v.runRow(&run.RunSummary), Tabs: v.runTabs(run), Sides: d == betweenSides, Gate: decisions[c.Decision]}
	if p.Run.Revision.URL = commitOf(run); d == withSources {
		p.Decide = v.link(v.at.with("decide", "1"))
	}
	p.Counts = tally(len(c.units), func(i int) comparator.Verdict { return c.units[i].Verdict })
	shown, err := v.page(c.units, &p.Pages)
	if err != nil {
		return nil, err
	}
	labels := v.labeller(len(c.units), func(i int) subject { return c.units[i].subject })
	limit := effectLimit(shown)
	for i := range shown {
		u := &shown[i]
		row := changeRow{change: &u.change, Label: labels.label(u.subject, u.Series), Tag: lookOf(u.Verdict).tag, Notes: u.notes}
		if len(u.evidence) > 1 {
			row.Spark = chart.Sparkline(u.evidence, row.Tag.Tone)
		}
		if u.Effect != nil && u.Threshold != nil {
			row.Bar = chart.Effect(*u.Effect, *u.Threshold, limit, row.Tag.Tone)
		}
		p.Rows = append(p.Rows, row)
	}
	p.addEarlier(labels)
	p.Facts.add("Method", fmt.Sprintf("%s %s on %s values", c.Method.Name, c.Method.Version, c.Estimator), "")
	p.Facts.add("Configuration", v.words.Members(c.Method.Configuration.Members()), "")
	p.Facts.add("Shared parameters", v.words.Members(labels.shared), "")
	m.Body = p
	return m, nil
}

func (p *comparisonPage) addEarlier(labels *labeller) {
	for _, r := range p.open[:min(len(p.open), unitsPerPage)] {
		s := subject{r.Workload, r.Quantity, r.Place}
		row := changeRow{change: &change{Effect: &r.Effect}, Label: labels.label(s, r.Series), By: labels.runLink("compare", r.Run), Tag: tag{"still open", chart.Bad}}
		if r.Fixed {
			row.Tag = tag{"fixed by this run", chart.Good}
		}
		p.Earlier = append(p.Earlier, row)
	}
}

// comparisonData asks again for the whole document, which is too large to keep.
func (v *visit) comparisonData(m *model, run string, d depth) {
	history := func() (*comparator.Report, error) {
		return v.ledger.CompareHistory(v.ctx, v.scope, run, comparator.Options{})
	}
	m.json, m.csv = downloads(history, func(r *comparator.Report) any { return &r.Document }, v.words.HistoryCSV)
	if d == betweenSides {
		sides := func() (*comparator.RunReport, error) {
			return v.ledger.CompareRun(v.ctx, v.scope, run, comparator.RunOptions{})
		}
		m.json, m.csv = downloads(sides, func(r *comparator.RunReport) any { return &r.Document }, v.words.SidesCSV)
	}
}

func downloads[Report any](fetch func() (Report, error), document func(Report) any, table func(io.Writer, Report) error) (func() (any, error), func(io.Writer) error) {
	asJSON := func() (any, error) {
		r, err := fetch()
		if err != nil {
			return nil, err
		}
		return document(r), nil
	}
	return asJSON, func(out io.Writer) error {
		r, err := fetch()
		if err != nil {
			return err
		}
		return table(out, r)
	}
}

// page returns the units that the page parameter asks for, and links to the pages beside it.
func (v *visit) page(units []unit, links *[]link) ([]unit, error) {
	pages := max(1, (len(units)+unitsPerPage-1)/unitsPerPage)
	page, err := v.number("page", 1)
	if err != nil || page < 1 || page > pages {
		return nil, cmp.Or(err, notFoundf("the comparison has %s", render.Count(pages, "page")))
	}
	for _, n := range slices.Compact([]int{1, max(page-1, 1), page, min(page+1, pages), pages}) {
		at := v.at.with("page", "")
		if n > 1 {
			at = at.with("page", strconv.Itoa(n))
		}
		if pages > 1 {
			*links = append(*links, link{strconv.Itoa(n), v.link(at), n == page})
		}
	}
	return units[(page-1)*unitsPerPage : min(page*unitsPerPage, len(units))], nil
}

// effectLimit is the scale of a table's bars. One huge effect must not shrink the thresholds to nothing.
func effectLimit(units []unit) float64 {
	effect, threshold := 0.0, 0.02
	for _, u := range units {
		effect, threshold = max(effect, size(u.Effect)), max(threshold, size(u.Threshold))
	}
	return min(max(effect, 1.25*threshold), 4*threshold, 1)
}

// tally counts verdicts, worst first.
func tally(count int, at func(int) comparator.Verdict) (tags []tag) {
	counts := map[comparator.Verdict]int{}
	for i := range count {
		counts[lookOf(at(i)).verdict]++
	}
	for _, look := range worstFirst {
		if n := counts[look.verdict]; n > 0 {
			tags = append(tags, tag{fmt.Sprint(n, " ", look.Text), look.Tone})
		}
	}
	return tags
}

func commitOf(run *ledger.RunDetail) string {
	if len(run.Contexts) == 0 {
		return ""
	}
	return commitURL(run.Contexts[0].Source.URI, run.Revision.Key)
}
