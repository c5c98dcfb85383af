package dashboard

import (
	"cmp"
	"html/template"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
)

var functions = template.FuncMap{
	"name": name, "safe": render.Safe, "change": render.Change, "percent": render.Percent, "quantity": render.Quantity,
	"count": render.Count[int], "figure": figure, "moment": moment, "when": when, "join": strings.Join, "key": chart.Key,
	"position": func(p uint64) string { return strings.Fields(render.Count(p, "event"))[0] },
}

// figure writes a value that may be absent.
func figure(v *float64, unit string) string {
	if v == nil {
		return "–"
	}
	return render.Quantity(*v, unit)
}

func formatTime(t events.Time, layout string) string {
	if t.IsZero() {
		return ""
	}
	return t.Std().Format(layout)
}

func moment(t events.Time) string { return formatTime(t, time.DateTime+" UTC") }

func when(t events.Time) string { return formatTime(t, "2006-01-02 15:04") }

// tag is a state, in words and in colour.
type tag struct {
	Text string
	Tone chart.Tone
}

var tones = map[render.Style]chart.Tone{render.Bad: chart.Bad, render.Warn: chart.Warn, render.Good: chart.Good}

func tagOf(c render.Cell) tag { return tag{c.Text, cmp.Or(tones[c.Style], chart.Faint)} }

type verdictLook struct {
	verdict comparator.Verdict
	tag
	mark chart.Mark
}

// missing stands beside the verdicts for a series that a run lacks.
const missing comparator.Verdict = "missing"

var worstFirst = []verdictLook{
	{comparator.Regressed, tag{"regressed", chart.Bad}, chart.Regressed},
	{missing, tag{"missing", chart.Bad}, chart.Ordinary},
	{comparator.Changed, tag{"changed", chart.Warn}, chart.Changed},
	{comparator.Indeterminate, tag{"not judged", chart.Warn}, chart.Ordinary},
	{comparator.Improved, tag{"improved", chart.Good}, chart.Improved},
	{comparator.NoChangeDetected, tag{"within noise", chart.Faint}, chart.Ordinary},
}

func severity(v comparator.Verdict) int {
	return slices.IndexFunc(worstFirst, func(l verdictLook) bool { return l.verdict == v })
}

// lookOf takes a verdict of a newer server for none.
func lookOf(v comparator.Verdict) verdictLook {
	if severity(v) < 0 {
		v = comparator.Indeterminate
	}
	return worstFirst[severity(v)]
}

func size(effect *float64) float64 {
	if effect == nil {
		return 0
	}
	return math.Abs(*effect)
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
