package dashboard

import (
	"cmp"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/comparator"
)

const (
	unitsPerPage = 100
	// mostDecided is the largest run that the gate judges without the parameter decide: it reads each series' whole history.
	mostDecided = 300
)

type comparisonPage struct {
	*comparison
	Run     runRow
	Tabs    []link
	Decide  string
	Beside  *besideCard
	Counts  []render.Cell
	Rows    []changeRow
	Earlier []changeRow
	Pages   []link
	Facts   facts
}

func decisionTag(d events.Decision) render.Cell {
	tag := report.Decisions[d]
	tag.Text = strings.ToLower(tag.Text)
	return tag
}

// changeRow is a series' verdict in a table.
type changeRow struct {
	*change
	Label      label
	Tag        render.Cell
	By         link
	Bar, Spark template.HTML
	Notes      []string
}

func comparisonView(v *visit) (*model, error) {
	run, err := v.ledger.Run(v.ctx, v.scope, v.param("run"))
	if err != nil {
		return nil, err
	}
	d := withSources
	if run.Pairing != nil || run.Counts.Results <= mostDecided || v.param("decide") != "" || v.site != nil {
		d = withDecision
	}
	m := &model{Title: "Comparison of " + render.Safe(run.Key), template: "comparison", section: "runs"}
	m.offerData(func() (report.Answer, error) { return v.comparisonData(run) })
	if v.at.format != asHTML {
		return m, nil
	}
	c, err := v.compare(run.Key, d)
	if err != nil {
		return nil, err
	}
	p := &comparisonPage{comparison: c, Run: v.runRow(&run.RunSummary), Tabs: v.runTabs(run), Counts: tally(c.units), Beside: v.besideCard(c)}
	p.Run.Revision.URL = commitOf(run)
	if d == withSources {
		p.Decide = v.link(v.at.with("decide", "1"))
	}
	first, end, err := v.page(len(c.units), &p.Pages)
	if err != nil {
		return nil, err
	}
	labels := v.labeller(len(c.units), func(i int) subject { return c.units[i].subject })
	limit := effectLimit(c.units[first:end])
	for i := first; i < end; i++ {
		u, detail := c.units[i], c.details[i]
		row := changeRow{change: u, Label: labels.label(u.subject, u.Series), Tag: report.Label(u.Verdict), Notes: detail.notes}
		if len(detail.evidence) > 1 {
			row.Spark = chart.Sparkline(detail.evidence, row.Tag.Style)
		}
		if u.Effect != nil && u.Threshold != nil {
			row.Bar = chart.Effect(*u.Effect, *u.Threshold, limit, row.Tag.Style)
		}
		p.Rows = append(p.Rows, row)
	}
	p.addEarlier(labels)
	p.Facts.add("Method", c.MethodText(), "")
	p.Facts.add("Configuration", report.Members(c.Method.Configuration.Members()), "")
	p.Facts.add("Shared parameters", report.Members(labels.Shared), "")
	m.Body = p
	return m, nil
}

func (p *comparisonPage) addEarlier(labels *labeller) {
	for _, r := range p.open[:min(len(p.open), unitsPerPage)] {
		s := subject{r.Workload, r.Quantity, r.Place}
		row := changeRow{change: &change{Effect: &r.Effect}, Label: labels.label(s, r.Series), By: labels.runLink("compare", r.Run), Tag: render.Text("still open").In(render.Bad)}
		if r.Fixed {
			row.Tag = render.Text("fixed by this run").In(render.Good)
		}
		p.Earlier = append(p.Earlier, row)
	}
}

// comparisonData asks again for the whole document, which is too large to keep.
func (v *visit) comparisonData(run *ledger.RunDetail) (report.Answer, error) {
	if run.Pairing != nil {
		sides, err := v.ledger.CompareRun(v.ctx, v.scope, run.Key, comparator.RunOptions{})
		if err != nil {
			return report.Answer{}, err
		}
		return report.Sides(sides), nil
	}
	history, err := v.ledger.CompareHistory(v.ctx, v.scope, run.Key, comparator.Options{})
	if err != nil {
		return report.Answer{}, err
	}
	return report.History(history, nil), nil
}

// page returns the range of units that the page parameter asks for, and links to the pages beside it.
func (v *visit) page(units int, links *[]link) (first, end int, err error) {
	pages := max(1, (units+unitsPerPage-1)/unitsPerPage)
	page, err := v.number("page", 1)
	if err != nil || page < 1 || page > pages {
		return 0, 0, cmp.Or(err, notFoundf("the comparison has %s", figure.Count(pages, "page")))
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
	return (page - 1) * unitsPerPage, min(page*unitsPerPage, units), nil
}

// effectLimit is the scale of a table's bars. One huge effect must not shrink the thresholds to nothing.
func effectLimit(units []*change) float64 {
	effect, threshold := 0.0, 0.02
	for _, u := range units {
		effect, threshold = max(effect, report.Size(u.Effect)), max(threshold, report.Size(u.Threshold))
	}
	return min(max(effect, 1.25*threshold), 4*threshold, 1)
}

func commitOf(run *ledger.RunDetail) string {
	if len(run.Contexts) == 0 {
		return ""
	}
	return report.CommitURL(run.Contexts[0].Source.URI, run.Revision.Key)
}
