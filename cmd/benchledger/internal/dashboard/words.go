package dashboard

import (
	"cmp"
	"html/template"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/projections/comparator"
)

var functions = template.FuncMap{
	"name": name, "safe": render.Safe, "change": figure.Change, "percent": figure.Percent, "quantity": figure.Quantity,
	"count": figure.Count[int], "figure": optional, "moment": report.Moment, "when": report.Minute, "join": strings.Join, "key": chart.Key,
	"position": func(p uint64) string { return strings.Fields(figure.Count(p, "event"))[0] },
}

// optional writes a value that may be absent.
func optional(v *float64, unit string) string {
	if v == nil {
		return "–"
	}
	return figure.Quantity(*v, unit)
}

// tag is a state, in words and in colour.
type tag struct {
	Text string
	Tone chart.Tone
}

var tones = map[render.Style]chart.Tone{render.Bad: chart.Bad, render.Warn: chart.Warn, render.Good: chart.Good, render.Faint: chart.Faint}

func tagOf(c render.Cell) tag { return tag{c.Text, cmp.Or(tones[c.Style], chart.Faint)} }

func tagsOf(cells []render.Cell) (tags []tag) {
	for _, c := range cells {
		tags = append(tags, tagOf(c))
	}
	return tags
}

func verdictTag(v comparator.Verdict) tag { return tagOf(report.Label(v)) }

// tally counts verdicts, worst first.
func tally(changes []*change) []tag {
	return tagsOf(report.Tally(changes, func(c *change) render.Cell { return report.Label(c.Verdict) }))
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
