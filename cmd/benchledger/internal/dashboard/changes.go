package dashboard

import (
	"html/template"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/changes"
	"github.com/benchledger/benchledger/projections/series"
)

// steps is a list of moves to a new level.
type steps struct {
	// Summary is empty while nothing is known.
	Summary string
	Rows    []stepRow
	Total   int
	Gaps    []string
	// Caveat explains the rows that are unconfirmed, if there are any.
	Caveat string
	// Stale is the position that was searched, if the search of this one is not done.
	Stale uint64
	Pages []link
}

type stepRow struct {
	report.ListedChange
	Label    label
	Tag      render.Cell
	Note     string
	From, To link
	Spark    template.HTML
	Form     *correction
}

// listSteps gives rows to the changes that choose picks from their number.
func (v *visit) listSteps(choose func(total int, pages *[]link) (first, end int, err error)) (*steps, error) {
	found, err := v.searchChanges()
	if found == nil {
		return &steps{}, err
	}
	list := report.ListChanges(found.Report, 0, v.hints())
	all := list.Rows()
	s := &steps{Summary: list.Summary(), Total: len(all), Gaps: list.Gaps()}
	if found.position != v.position {
		s.Stale = found.position
	}
	first, end, err := choose(len(all), &s.Pages)
	if err != nil {
		return nil, err
	}
	all = all[first:end]
	if end > len(list.Changes) {
		s.Caveat = report.WhyUnconfirmed()
	}
	labels := v.labeller(len(all), func(i int) subject { return subjectOfChange(&all[i].Change) })
	for _, c := range all {
		own := subjectOfChange(&c.Change)
		row := stepRow{
			ListedChange: c, Label: labels.label(own, c.Series), Tag: c.Label, Note: report.ChangeNote(&c.Change), Spark: chart.Sparkline(c.Nearby, c.Label.Style),
			From: link{Text: revision(c.From, ""), URL: report.CommitURL(c.Repository, c.From)}, To: link{Text: revision(c.To, ""), URL: report.CommitURL(c.Repository, c.To)},
		}
		row.Label.URL = v.link(seriesAddress(own, c.Series).with("last", "0"))
		if c.Accept != "" {
			row.Form = v.acceptForm(c.Run, "", c.Stored.String())
		}
		s.Rows = append(s.Rows, row)
	}
	return s, nil
}

func (s *steps) listed() (all []report.ListedChange) {
	for _, row := range s.Rows {
		all = append(all, row.ListedChange)
	}
	return all
}

func subjectOfChange(c *changes.Change) subject {
	return subject{analysis.Workload{Name: c.Workload.Name, Parameters: c.Workload.Parameters}, c.Quantity, analysis.Place{Suite: c.Suite, Machine: c.Machine}}
}

func changesView(v *visit) (*model, error) {
	m := &model{Title: "Changes", template: "changes-page", section: "changes"}
	m.offerData(func() (report.Answer, error) {
		found, err := v.searchChanges()
		if err != nil {
			return report.Answer{}, err
		}
		return report.ListChanges(found.Report, 0, v.hints()).Answer(), nil
	})
	var err error
	if v.at.format == asHTML {
		m.Body, err = v.listSteps(v.page)
	}
	return m, err
}

// stepsOf returns a series' changes on a branch, by the run that brought each.
func (v *visit) stepsOf(s *series.Series, branch string) (map[string]changes.Change, error) {
	o := changes.Options{Selector: subjectOf(s).selector(), Branch: branch, MinEffect: changes.UsualMinEffect}
	found, err := v.ledger.Changes(v.ctx, v.scope, o)
	if err != nil {
		return nil, err
	}
	byRun := map[string]changes.Change{}
	for _, c := range slices.DeleteFunc(found.Changes, func(c changes.Change) bool { return c.Series != s.Fingerprint }) {
		byRun[c.Run] = c
	}
	return byRun, nil
}
