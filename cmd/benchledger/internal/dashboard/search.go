package dashboard

import (
	"html/template"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/series"
)

const (
	seriesPerPage = 50
	mostListed    = 3200
)

type searchPage struct {
	Query string
	Form  *form
	Rows  []seriesRow
	// Cut says that there are more series, and More lists some more of them.
	Cut  bool
	More string
}

type seriesRow struct {
	Label  label
	Spark  template.HTML
	Latest series.Point
	Unit   string
}

func search(v *visit) (*model, error) {
	return v.seriesList(series.Selector{Pattern: strings.TrimSpace(v.param("q")), Quantity: v.param("quantity"), Suite: v.param("suite"), Machine: v.param("machine")})
}

func (v *visit) seriesList(pick series.Selector) (*model, error) {
	limit, err := v.number("limit", seriesPerPage)
	if err != nil {
		return nil, err
	}
	limit = min(max(limit, 1), mostListed)
	filter := ledger.SeriesFilter{Selector: pick, Limit: limit + 1, Last: sparkPoints}
	if v.site != nil || v.at.format != asHTML { // a site is searched in the browser
		filter.Limit = 0
	}
	if v.at.format != asHTML {
		filter.Last = 1
	}
	found, err := v.histories(filter)
	if err != nil {
		return nil, err
	}
	p := &searchPage{Query: pick.Pattern, Form: v.formFor(to("search", "quantity", pick.Quantity, "suite", pick.Suite, "machine", pick.Machine), "q")}
	p.Cut = filter.Limit > 0 && len(found) > limit
	if p.Cut {
		found = found[:limit]
		if limit < mostListed {
			p.More = v.link(v.at.with("limit", strconv.Itoa(4*limit)))
		}
	}
	labels := v.labeller(len(found), func(i int) subject { return subjectOf(&found[i]) })
	for i := range found {
		s := &found[i]
		p.Rows = append(p.Rows, seriesRow{labels.label(subjectOf(s), s.Fingerprint), chart.Sparkline(report.CountingValues(s.Points), render.Plain), s.Points[len(s.Points)-1], s.Unit})
	}
	return withSeries(&model{Title: "Series", template: "search", section: "search", Body: p}, found), nil
}

func withSeries(m *model, all []series.Series) *model {
	return m.offerData(func() (report.Answer, error) { return report.Series(all, 0), nil })
}
