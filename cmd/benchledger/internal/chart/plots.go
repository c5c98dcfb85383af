package chart

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
)

// Timeline is series over revisions, which are evenly spaced.
type Timeline struct {
	Label, Unit string
	Slots       []Slot
	// Lines has first the one whose spread and noise are drawn.
	Lines [][]Point
}

// Slot is a place across.
type Slot struct{ Date, Revision string }

// Span is an interval of values.
type Span struct{ Low, High float64 }

// Point is a result.
type Point struct {
	Slot int
	// Value is NaN for a result that has none.
	Value         float64
	Spread, Noise *Span
	Mark          Mark
	// Boundary names a break just before the point.
	Boundary string
	// Step names a move to a new level just before the point, in the colour of its style.
	Step render.Cell
	// Apart sets off a point that has not landed.
	Apart bool
	// Describe returns its title and its link. It is asked only of points that are drawn.
	Describe func() (title, url string)
}

// Mark is what a point's shape says.
type Mark int

// The marks. The line passes by the last two.
const (
	Ordinary Mark = iota
	Regressed
	Improved
	Changed
	Failed
	Excluded
)

var marks = map[Mark]struct{ class, shape string }{
	Regressed: {"bad", "M0-7L7 5H-7z"},
	Improved:  {"good", "M0 7L7-5H-7z"},
	Changed:   {"warn", "M0-7L7 0 0 7-7 0z"},
	Failed:    {"cross", "M-4-4l8 8m0-8l-8 8"},
	Excluded:  {"hollow", "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"},
}

// Key is the mark, for a legend.
func (m Mark) Key() template.HTML { return key(marks[m].class, marks[m].shape) }

func (p *Point) counts() bool { return p.Mark < Failed && finite(p.Value) }

const (
	buckets = 200
	// crowded is the number of points from which ordinary ones show only when pointed at.
	crowded = 120
)

func (t *Timeline) x(slot float64) float64 { return 100 * (slot + 0.5) / float64(len(t.Slots)) }

// axis spans what counts, so that a wild result that was retracted flattens nothing.
// Spread and noise may stretch it only so far, for the same reason.
func (t *Timeline) axis() axis {
	var counted, all []float64
	for _, line := range t.Lines {
		for i := range line {
			all = append(all, line[i].Value)
			if line[i].counts() {
				counted = append(counted, line[i].Value)
			}
		}
	}
	if counted == nil {
		return newAxis(all, 30)
	}
	low, high := slices.Min(counted), slices.Max(counted)
	room := max((high-low)/2, math.Abs(high)/5)
	for _, p := range t.Lines[0] {
		for _, s := range []*Span{p.Spread, p.Noise} {
			if s != nil && p.counts() {
				counted = append(counted, max(s.Low, low-min(room, math.Abs(low)/2)), min(s.High, high+room))
			}
		}
	}
	return newAxis(counted, 30)
}

// Draw returns the chart.
func (t *Timeline) Draw() template.HTML {
	var c canvas
	a := t.axis()
	c.begin(a, t.Unit, t.Label)
	ticks := min(len(t.Slots), 5)
	for i := range ticks {
		slot := i * (len(t.Slots) - 1) / max(ticks-1, 1)
		c.tick(t.x(float64(slot)), i%2 == 1, t.Slots[slot].Date, t.Slots[slot].Revision)
	}
	t.bands(&c, a)
	for i, line := range slices.Backward(t.Lines) {
		t.line(&c, a, i, line)
	}
	c.add(`</svg>`)
	return c.html()
}

func (t *Timeline) bands(c *canvas, a axis) {
	var noise, spread strings.Builder
	line := t.Lines[0]
	for i, p := range line {
		if p.Noise != nil {
			until := p.Slot + 1
			if i+1 < len(line) {
				until = line[i+1].Slot
			}
			fmt.Fprintf(&noise, "M%.2f %.1fH%.2fV%.1fH%.2[1]fz", t.x(float64(p.Slot)-0.5), a.y(p.Noise.Low), t.x(float64(until)-0.5), a.y(p.Noise.High))
		}
	}
	// Neighbours that share a place share a whisker, which spans them all.
	for group := range slices.Chunk(line, 1+len(line)/(2*buckets)) {
		low, high := math.Inf(1), math.Inf(-1)
		for _, p := range group {
			if p.Spread != nil && p.counts() {
				low, high = min(low, p.Spread.Low), max(high, p.Spread.High)
			}
		}
		if low < high {
			fmt.Fprintf(&spread, "M%.2f %.1fV%.1f", t.x(float64(group[len(group)/2].Slot)), a.y(low), a.y(high))
		}
	}
	c.stretched(plotHeight, "noise", noise.String())
	c.stretched(plotHeight, "spread", spread.String())
}

func (t *Timeline) line(c *canvas, a axis, index int, line []Point) {
	var counting []int
	var values []float64
	for i := range line {
		if line[i].counts() {
			counting, values = append(counting, i), append(values, line[i].Value)
		}
	}
	var path, apart strings.Builder
	drawn, pen, last := map[int]bool{}, 'M', ""
	for _, i := range thin(values, buckets) {
		p := &line[counting[i]]
		at := fmt.Sprintf("%.2f %.1f", t.x(float64(p.Slot)), a.y(p.Value))
		if p.Apart {
			fmt.Fprintf(&apart, "M%sL%s", cmp.Or(last, at), at)
		} else {
			fmt.Fprintf(&path, "%c%s", pen, at)
			pen = 'L'
		}
		drawn[counting[i]], last = true, at
	}
	c.stretched(plotHeight, "line "+lineClass(index), path.String())
	if apart.Len() > 0 {
		c.stretched(plotHeight, "line apart "+lineClass(index), apart.String())
	}
	if index == 0 {
		t.breaks(c, line)
	}
	for i, p := range line {
		class, shape := lineClass(index), shapes[index%MostLines]
		switch {
		case p.Mark != Ordinary:
			class, shape = marks[p.Mark].class, marks[p.Mark].shape
		case p.Apart && drawn[i]:
			class += " apart"
		case !drawn[i]:
			continue
		case len(line) > crowded && (len(t.Lines) == 1 || i%(len(line)/20) != 0):
			class += " quiet"
		}
		title, url := p.Describe()
		c.dot(t.x(float64(p.Slot)), a.y(p.Value), "mark "+class, shape, title, url)
	}
}

// breaks draws the boundaries and the steps. Their names take turns on four rows, so that neighbours can be read.
func (t *Timeline) breaks(c *canvas, line []Point) {
	const rows, room = 4, 12
	row, last := 0, math.Inf(-1)
	for _, p := range line {
		class, text := "boundary", strings.Trim(p.Step.Text+", "+p.Boundary, ", ")
		if text == "" {
			continue
		} else if p.Boundary == "" {
			class = "step " + Class(p.Step.Style)
		}
		x, anchor, dx := t.x(float64(p.Slot)-0.5), "start", 5
		if x > 85 {
			anchor, dx = "end", -5
		}
		row = (row + 1) % rows
		if x-last > room {
			row = 0
		}
		last = x
		c.add(`<line class="%s" x1="%.2f%%" x2="%.2[2]f%%" y2="%d"/><text class="%[1]s" x="%.2[2]f%%" y="%[4]d" dx="%d" text-anchor="%s">%s</text>`,
			class, x, plotHeight, 10+14*row, dx, anchor, clip(text, 40))
	}
}

// thin returns the indexes of the values to draw, in order. Of each of so many
// buckets it keeps the first, the last, the least and the greatest, which leaves a
// line as it looks whole (Jugel et al., "M4", VLDB 2014); and one that is NaN.
func thin(values []float64, buckets int) (kept []int) {
	buckets = min(buckets, len(values))
	for b := range buckets {
		from, to := b*len(values)/buckets, (b+1)*len(values)/buckets
		least, greatest, gap := from, from, from
		for i := from; i < to; i++ {
			if !finite(values[i]) {
				gap = i
				continue
			}
			if values[i] < values[least] || !finite(values[least]) {
				least = i
			}
			if values[i] > values[greatest] || !finite(values[greatest]) {
				greatest = i
			}
		}
		own := []int{from, least, greatest, gap, to - 1}
		slices.Sort(own)
		kept = append(kept, slices.Compact(own)...)
	}
	return kept
}

// Sample is the score at a problem's size. Both are above zero.
type Sample struct {
	Size, Score float64
	Title, URL  string
}

// Scaling draws a score against the parameter that is named, on logarithmic axes. Lines are sorted by size.
func Scaling(parameter, unit string, lines [][]Sample) template.HTML {
	var sizes, times []float64
	for _, s := range slices.Concat(lines...) {
		sizes, times = append(sizes, s.Size), append(times, s.Score)
	}
	across, up := newAxis(sizes, 1), newAxis(times, 1)
	var c canvas
	c.begin(up, unit, "The score against "+parameter+", on logarithmic axes")
	slices.Sort(sizes)
	last := -100.0
	for _, size := range sizes {
		if x := 100 * across.share(size); x-last > 14 {
			c.tick(x, false, strconv.FormatFloat(size, 'g', 8, 64), "")
			last = x
		}
	}
	c.add(`<text x="50%%" y="%d" text-anchor="middle">%s</text>`, plotHeight+36, clip(parameter, 40))
	for i, line := range lines {
		steps := make([]string, len(line))
		for j, s := range line {
			steps[j] = fmt.Sprintf("%.2f %.1f", 100*across.share(s.Size), up.y(s.Score))
		}
		c.stretched(plotHeight, "line "+lineClass(i), "M"+strings.Join(steps, "L"))
		for _, s := range line {
			c.dot(100*across.share(s.Size), up.y(s.Score), "mark large "+lineClass(i), shapes[i%MostLines], s.Title, s.URL)
		}
	}
	c.add(`</svg>`)
	return c.html()
}
