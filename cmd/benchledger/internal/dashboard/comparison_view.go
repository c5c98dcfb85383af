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
	// mostDecided is the largest run whose page comes whole at once.
	mostDecided = 300
)

type comparisonPage struct {
	*comparison
	Run    runRow
	Tabs   []link
	Decide string
	Counts []render.Cell
	// Against says what the run was compared with.
	Against                         facts
	Findings, Next, Beside, Earlier *section
	// Rounds leads to the run that has those of Beside.
	Rounds link
	Flames []flame
	Why    *why
	Rows   []changeRow
	Pages  []link
	Facts  facts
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
	Waived     render.Cell
	// Why leads to its explanation.
	Why  string
	Form *correction
}

func comparisonView(v *visit) (*model, error) {
	run, err := v.ledger.Run(v.ctx, v.scope, v.param("run"))
	if err != nil {
		return nil, err
	}
	// A large run's page comes in three steps: the verdicts, the decision, and the explanation.
	d, whole := withSources, run.Pairing != nil || run.Counts.Results <= mostDecided || v.site != nil
	if whole || v.param("decide") != "" {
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
	p := &comparisonPage{comparison: c, Run: v.runRow(&run.RunSummary), Tabs: v.runTabs(run), Counts: tally(c.units)}
	p.Findings, p.Next, p.Beside, p.Earlier = v.section(c.findings), v.section(c.next), v.section(c.beside), v.section(c.earlier)
	p.Run.Revision.URL = commitOf(run)
	worst := 1 + slices.IndexFunc(p.units, func(u *change) bool { return u.Verdict != report.Missing && u.Verdict != report.Added })
	chosen, err := v.number("why", worst)
	if err != nil {
		return nil, err
	}
	if d == withSources {
		p.Decide = v.link(v.at.with("decide", "1"))
		m.Fuller, chosen = p.Decide, 0
	} else if !whole && v.param("why") == "" {
		m.Fuller, chosen = v.link(v.at.with("why", strconv.Itoa(worst))), 0
	}
	if err := p.explain(v, run, chosen); err != nil {
		return nil, err
	}
	first, end, err := v.page(len(c.units), &p.Pages)
	if err != nil {
		return nil, err
	}
	labels := v.labeller(len(c.units), func(i int) subject { return c.units[i].subject })
	labels.branch = v.branchOf(&run.Run)
	limit := effectLimit(c.units[first:end])
	for i := first; i < end; i++ {
		u, detail := c.units[i], c.details[i]
		row := changeRow{change: u, Label: labels.label(u.subject, u.Series), Tag: report.Label(u.Verdict), Notes: detail.notes, Waived: c.waived[u.Series]}
		if v.site == nil && u.Verdict != report.Missing && u.Verdict != report.Added {
			row.Why = v.link(v.at.with("why", strconv.Itoa(i+1), "decide", "1")) + "#why"
		}
		if marks[u.Verdict] != chart.Ordinary && row.Waived.Text == "" && run.Pairing == nil {
			row.Form = v.acceptForm(run.Key, run.Author, u.Series)
		}
		if len(detail.evidence) > 1 {
			row.Spark = chart.Sparkline(detail.evidence, row.Tag.Style)
		}
		if u.Effect != nil && u.Threshold != nil {
			row.Bar = chart.Effect(*u.Effect, *u.Threshold, limit, row.Tag.Style)
		}
		p.Rows = append(p.Rows, row)
	}
	p.Facts.add("Method", c.MethodText(), "")
	p.Facts.add("Configuration", report.Members(c.Method.Configuration.Members()), "")
	p.Facts.add("Shared parameters", report.Members(labels.Shared), "")
	m.Body = p
	return m, nil
}

// explain says what the run was compared with and how the chosen verdict, counted from 1, came about.
func (p *comparisonPage) explain(v *visit, run *ledger.RunDetail, chosen int) (err error) {
	var repository string
	var base events.Base
	if len(run.Contexts) > 0 {
		c := run.Contexts[0]
		p.Against.add("Commit", cmp.Or(c.Commit, &events.Commit{}).Subject, commitOf(run))
		repository = c.Source.URI
		base = *cmp.Or(asChecked(run).Base, c.Placement.Base, &events.Base{Revision: cmp.Or(run.Seal, &events.RunSealed{}).Base})
	}
	nameBase := func(b events.Base) {
		p.Against.add("Base", b.Branch+" "+report.Revision(b.Revision), report.CommitURL(repository, b.Revision))
	}
	nameBase(base)
	if p.rounds != run.Key {
		p.Rounds = v.runLink("compare", p.rounds)
	}
	if chosen < 1 || chosen > len(p.units) {
		return nil
	}
	p.Why, err = v.explain(run, p.units[chosen-1], p.rounds)
	if err != nil {
		return err
	}
	if base == (events.Base{}) { // it names none, so it is judged against what precedes it
		nameBase(events.Base{Revision: p.Why.nearest})
	}
	p.Flames, err = v.flames(p.rounds)
	return err
}

// comparisonData asks again for the whole document, which is too large to keep.
func (v *visit) comparisonData(run *ledger.RunDetail) (report.Answer, error) {
	if run.Pairing != nil {
		sides, err := v.ledger.CompareRun(v.ctx, v.scope, run.Key, comparator.RunOptions{Options: asChecked(run)})
		if err != nil {
			return report.Answer{}, err
		}
		return report.Sides(sides), nil
	}
	history, err := v.ledger.CompareHistory(v.ctx, v.scope, run.Key, asChecked(run))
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
		return 0, 0, cmp.Or(err, notFoundf("the list has %s", figure.Count(pages, "page")))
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
