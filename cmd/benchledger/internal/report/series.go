package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/series"
)

const (
	// SparklineWidth is how many points the line above a series' history can show.
	SparklineWidth = 60
	// mostInDetail is how many series are shown point by point, before each gets one row.
	mostInDetail = 4
)

type seriesList struct {
	Series []series.Series `json:"series"`
	More   bool            `json:"more,omitzero"`
}

// Series lists at most limit series, or all for 0, each with its latest point.
func Series(found []series.Series, limit int) Answer {
	return listSeries(found, limit, func(p *render.Page, l *seriesList) { l.table(p, false) })
}

// Points lists at most limit series, each with so many rows of points; 0 means all.
// If brief, many series get only a sparkline each.
func Points(found []series.Series, limit, rows int, brief bool) Answer {
	return listSeries(found, limit, func(p *render.Page, l *seriesList) {
		if brief && len(l.Series) > mostInDetail {
			l.table(p, true)
			return
		}
		for i := range l.Series {
			historySection(p, &l.Series[i], rows)
		}
	})
}

func listSeries(found []series.Series, limit int, page func(*render.Page, *seriesList)) Answer {
	l := &seriesList{}
	l.Series, l.More = cut(found, limit)
	return Answer{JSON: l, page: func(p *render.Page) { page(p, l) }, CSV: func(w *sheet.Writer) { ledger.SeriesCSV(w, l.Series) }}
}

// table has a row for each series.
func (l *seriesList) table(p *render.Page, sparklines bool) {
	if len(l.Series) == 0 {
		p.Line(render.Plain, "No series.")
		return
	}
	var names Names
	for _, s := range l.Series {
		names.Add(s.Workload.Parameters, s.Suite, s.Machine)
	}
	names.facts(p)
	table := p.Table("Benchmark", "Quantity", "Suite", "Machine", "History", ">Latest", "Revision", "Series", "Note")
	for _, s := range l.Series {
		var line string
		if sparklines {
			line = render.Sparkline(CountingValues(s.Points), 30)
		}
		latest := s.Points[len(s.Points)-1]
		table.Row(names.benchmark(s.Workload.Name, s.Workload.Parameters), nameCell(s.Quantity),
			names.suite(s.Suite), names.machines.cell(s.Machine), render.Text(line), valueCell(latest.Value, s.Unit),
			render.Text(Checkout(latest.Revision, latest.Tree)), render.Text(s.Fingerprint[:10]).In(render.Faint), PointState(latest))
	}
	if l.More {
		p.Line(render.Faint, "There are more series; give a pattern, or --limit 0 to list all.")
	}
}

func historySection(p *render.Page, s *series.Series, rows int) {
	p.Heading("%s  %s", events.Untoken(s.Workload.Name), events.Untoken(s.Quantity))
	p.Fact("suite", events.Untoken(s.Suite))
	p.Fact("machine", s.Machine)
	p.Fact("parameters", Members(s.Workload.Parameters.Members()))
	values := CountingValues(s.Points)
	line := render.Sparkline(values, SparklineWidth)
	values = slices.DeleteFunc(values, math.IsNaN)
	if len(values) > 0 && slices.Min(values) < slices.Max(values) {
		line += "  " + figure.Quantity(slices.Min(values), s.Unit) + " to " + figure.Quantity(slices.Max(values), s.Unit)
	}
	if len(s.Points) > 1 {
		p.Fact("last "+figure.Count(len(s.Points), "point"), line)
	}

	table := p.Table("Time (UTC)", "Revision", "Branch", ">Value", ">Change", ">Min", ">Max", ">Samples", "Run", "Note")
	var branch column
	for _, point := range s.Points {
		branch.add(point.Branch)
	}
	first := 0
	if rows > 0 {
		first = max(0, len(s.Points)-rows)
	}
	var previous float64
	for i, point := range s.Points {
		var change, low, high, samples render.Cell
		if point.Excluded == "" && !math.IsNaN(ValueOf(&point)) {
			if previous != 0 {
				change = render.Text(figure.Change(*point.Value/previous - 1))
			}
			previous = *point.Value
		}
		if point.Samples > 1 {
			low, high, samples = valueCell(point.Min, s.Unit), valueCell(point.Max, s.Unit), intCell(point.Samples)
		}
		if i >= first {
			table.Row(render.Text(Minute(cmp.Or(point.Time, point.StartedAt))), render.Text(Checkout(point.Revision, point.Tree)), branch.cell(point.Branch),
				valueCell(point.Value, s.Unit), change, low, high, samples, render.Text(point.Run).In(render.Faint), PointState(point))
		}
	}
	if first > 0 || s.Earlier {
		p.Line(render.Faint, "There are earlier points; --last 0 shows all.")
	}
}

// CountingValues leaves out the points that do not count, and has NaN for those that failed.
func CountingValues(points []series.Point) (values []float64) {
	for _, p := range points {
		if p.Excluded == "" {
			values = append(values, ValueOf(&p))
		}
	}
	return values
}

// ValueOf is NaN for a point that failed.
func ValueOf(p *series.Point) float64 {
	if p.Value == nil || p.Status != events.StatusSuccess {
		return math.NaN()
	}
	return *p.Value
}
