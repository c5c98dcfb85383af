package dashboard

import (
	"cmp"
	"html/template"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/standings"
)

// scaling is the score against a problem's size.
type scaling struct {
	Parameter string
	// Parameters lead to the other choices of a size.
	Parameters []link
	Chart      template.HTML
	Lines      []string
	// Crowded says that lines were left out.
	Crowded bool
}

// pointsOf returns the parameters of the boards that rank something. A name alone does not tell them: N12 may be N1 = 2.
func (v *visit) pointsOf(boards []standings.Board) (map[string]events.Point, error) {
	points := map[string]events.Point{}
	for _, b := range boards {
		if len(b.Ranked) == 0 || points[b.Point] != nil {
			continue
		}
		run, err := v.ledger.Run(v.ctx, v.scope, b.Ranked[0].Run)
		if err != nil {
			return nil, err
		}
		for _, p := range run.Points {
			points[p.Name] = p.Point
		}
	}
	return points, nil
}

func sizeAt(p events.Point, parameter string) float64 {
	size, _ := strconv.ParseFloat(string(p[parameter]), 64) // what is no number is no size
	return size
}

// sizes returns the parameters that have several values above zero, those with the most first, and then the largest.
func sizes(points map[string]events.Point) []string {
	values := map[string]map[float64]bool{}
	for _, p := range points {
		for parameter := range p {
			if values[parameter] == nil {
				values[parameter] = map[float64]bool{}
			}
			if size := sizeAt(p, parameter); size > 0 {
				values[parameter][size] = true
			}
		}
	}
	maps.DeleteFunc(values, func(_ string, seen map[float64]bool) bool { return len(seen) < 2 })
	greatest := func(parameter string) float64 { return slices.Max(slices.Collect(maps.Keys(values[parameter]))) }
	return slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		return cmp.Or(len(values[b])-len(values[a]), cmp.Compare(greatest(b), greatest(a)), cmp.Compare(a, b))
	})
}

// otherParameters names all of a point's parameters but one.
func otherParameters(p events.Point, parameter string) string {
	var rest []string
	for _, other := range slices.Sorted(maps.Keys(p)) {
		if other != parameter {
			rest = append(rest, other+"="+string(p[other]))
		}
	}
	return strings.Join(rest, ", ")
}

// scaling draws a line for each implementation and each value of the other
// parameters, those of the chosen board first. It returns nil if nothing varies.
func (v *visit) scaling(boards []standings.Board, chosen *standings.Board) (*scaling, error) {
	points, err := v.pointsOf(boards)
	parameters := sizes(points)
	if err != nil || len(parameters) == 0 {
		return nil, err
	}
	s := &scaling{Parameter: parameters[max(slices.Index(parameters, v.param("size")), 0)]}
	for _, parameter := range parameters {
		if len(parameters) > 1 {
			s.Parameters = append(s.Parameters, link{parameter, v.link(addressOf(chosen).with("size", parameter)), parameter == s.Parameter})
		}
	}
	// Where the size alone tells the points apart, an implementation needs only one line.
	distinct := map[events.Number]bool{}
	for _, p := range points {
		distinct[p[s.Parameter]] = true
	}
	var lines [][]chart.Sample
	others := slices.DeleteFunc(slices.Clone(boards), func(b standings.Board) bool { return b.Point == chosen.Point })
	for _, b := range slices.Insert(others, 0, *chosen) {
		size := sizeAt(points[b.Point], s.Parameter)
		for _, r := range b.Ranked {
			line := render.Safe(r.Implementation)
			if len(distinct) < len(points) {
				line += " · " + otherParameters(points[b.Point], s.Parameter)
			}
			i := slices.Index(s.Lines, line)
			switch {
			case size <= 0:
				continue
			case i < 0 && len(lines) == chart.MostLines:
				s.Crowded = true
				continue
			case i < 0:
				i, s.Lines, lines = len(lines), append(s.Lines, line), append(lines, nil)
			}
			sample := chart.Sample{Size: size, Score: r.Value(), Title: scoreOf(&r) + "\n" + render.Safe(r.Implementation) + "\n" + b.Point}
			if v.at.format == asHTML {
				sample.URL = v.runLink("run", r.Run).URL
			}
			lines[i] = append(lines[i], sample)
		}
	}
	for _, line := range lines {
		slices.SortFunc(line, func(a, b chart.Sample) int { return cmp.Compare(a.Size, b.Size) })
	}
	s.Chart = chart.Scaling(s.Parameter, unitOf(chosen), lines)
	return s, nil
}
