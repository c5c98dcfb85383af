package dashboard

import (
	"html/template"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/sheet"
)

var functions = template.FuncMap{
	"name": name, "safe": render.Safe, "change": figure.Change, "percent": figure.Percent, "quantity": figure.Quantity,
	"count": figure.Count[int], "figure": optional, "moment": report.Moment, "when": report.Minute, "join": strings.Join, "key": chart.Key,
	"class": chart.Class, "label": report.Label, "verdict": report.Verdict, "caseVerdict": report.CaseVerdict, "state": report.State,
	"pointState": report.PointState, "correction": sheet.CorrectionText, "checkout": report.Checkout, "metrics": metrics,
	"position": func(p uint64) string { return strings.Fields(figure.Count(p, "event"))[0] },
}

// optional writes a value that may be absent.
func optional(v *float64, unit string) string {
	if v == nil {
		return "–"
	}
	return figure.Quantity(*v, unit)
}

// tally counts verdicts, worst first.
func tally(changes []*change) []render.Cell {
	return report.Tally(changes, func(c *change) render.Cell { return report.Label(c.Verdict) })
}

// fact is a line of a description list.
type fact struct {
	Name string
	link
}

type facts []fact

// add passes over what is empty, or there already.
func (f *facts) add(name, text, url string) {
	if one := (fact{name, link{Text: render.Safe(strings.TrimSpace(text)), URL: url}}); one.Text != "" && !slices.Contains(*f, one) {
		*f = append(*f, one)
	}
}
