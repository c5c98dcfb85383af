package chart

import (
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"
)

// Sample is the time taken at a problem's size. Both are above zero.
type Sample struct {
	Size, Seconds float64
	Title, URL    string
}

// Scaling draws time against the parameter that is named, on logarithmic axes. Lines are sorted by size.
func Scaling(parameter string, lines [][]Sample) template.HTML {
	var sizes, times []float64
	for _, s := range slices.Concat(lines...) {
		sizes, times = append(sizes, s.Size), append(times, s.Seconds)
	}
	across, up := newAxis(sizes, 1), newAxis(times, 1)
	var c canvas
	c.begin(up, "s", "Time against "+parameter+", on logarithmic axes")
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
			steps[j] = fmt.Sprintf("%.2f %.1f", 100*across.share(s.Size), up.y(s.Seconds))
		}
		c.stretched(plotHeight, "line "+lineClass(i), "M"+strings.Join(steps, "L"))
		for _, s := range line {
			c.dot(100*across.share(s.Size), up.y(s.Seconds), "mark large "+lineClass(i), shapes[i%MostLines], s.Title, s.URL)
		}
	}
	c.add(`</svg>`)
	return c.html()
}
