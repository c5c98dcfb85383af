package chart

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
)

// The charts that fit in a table's cell, and badges. Figures beside the former say the same, so screen readers skip them.

// Sparkline draws values, oldest first. NaN is a result without one.
func Sparkline(values []float64, last render.Style) template.HTML {
	const width, height, margin = 120, 26, 3
	a := newAxis(values, math.Inf(1))
	var path, gaps strings.Builder
	var x, y float64
	pen := 'M'
	for _, i := range thin(values, width/4) {
		at := width - margin - float64(len(values)-1-i)*(width-2*margin)/float64(max(len(values)-1, 1))
		if !finite(values[i]) {
			fmt.Fprintf(&gaps, "M%.1f %dl4 4m0-4l-4 4", at-2, height-6)
			continue
		}
		x, y = at, 1+(height-2)*(1-a.share(values[i]))
		fmt.Fprintf(&path, "%c%.1f %.1f", pen, x, y)
		pen = 'L'
	}
	var c canvas
	c.add(`<svg class="spark" width="%d" height="%d" aria-hidden="true"><path class="line c0" d="%s"/>`, width, height, path.String())
	if gaps.Len() > 0 {
		c.add(`<path class="mark cross" d="%s"/>`, gaps.String())
	}
	if path.Len() > 0 {
		c.add(`<circle class="mark %s" cx="%.1f" cy="%.1f" r="2.5"/>`, Class(last), x, y)
	}
	c.add(`</svg>`)
	return c.html()
}

// Distribution draws sorted samples as a histogram, from the least to the greatest, with a line at their median.
func Distribution(sorted []float64) template.HTML {
	const bins, width, height = 24, 5, 24
	low, span := sorted[0], sorted[len(sorted)-1]-sorted[0]
	share := func(v float64) float64 {
		if s := (v - low) / span; finite(s) {
			return s
		}
		return 0.5
	}
	var counts [bins]float64
	for _, v := range sorted {
		counts[min(int(share(v)*bins), bins-1)]++
	}
	var bars strings.Builder
	for i, n := range counts {
		if n > 0 {
			fmt.Fprintf(&bars, "M%d %dv-%.1fh%dV%[2]dz", i*width, height, max(2, height*n/slices.Max(counts[:])), width-1)
		}
	}
	var c canvas
	median := share(sorted[(len(sorted)-1)/2]/2 + sorted[len(sorted)/2]/2)
	c.add(`<svg class="distribution" width="%d" height="%d" aria-hidden="true"><path class="bar" d="%s"/><path class="whisker" d="M%.1f 0V%[2]d"/></svg>`,
		bins*width, height, bars.String(), 1+median*(bins*width-2))
	return c.html()
}

// Effect draws a change as a bar from the middle, over the band of its threshold.
// Either end stands for limit, or for more if the band needs it, and a bar that goes further ends in an arrow.
func Effect(effect, threshold, limit float64, style render.Style) template.HTML {
	const half = 70
	limit = max(limit, 1.25*threshold)
	pixels := func(v float64) float64 { return half * min(math.Abs(v)/limit, 1) }
	band, bar := pixels(threshold), max(pixels(effect), 1.5)
	var c canvas
	c.add(`<svg class="effect" width="%d" height="18" viewBox="%d -9 %[1]d 18" aria-hidden="true">`, 2*half+16, -half-8)
	c.add(`<path class="grid" d="M%d 0H%d"/><rect class="band" x="%.1f" y="-8" width="%.1f" height="16" rx="2"/>`, -half, half, -band, 2*band)
	end := "v6"
	if math.Abs(effect) > limit {
		end = fmt.Sprintf("v-3l%.0f 6l%.0f 6v-3", math.Copysign(7, effect), math.Copysign(7, -effect))
	}
	c.add(`<path class="mark %s" d="M0-3h%.1f%sH0z"/><path class="axis" d="M0-9v18"/></svg>`, Class(style), math.Copysign(bar, effect), end)
	return c.html()
}

// Score draws a value as a bar, with a whisker over its interval. The whole width stands for limit.
func Score(value float64, interval Span, limit float64) template.HTML {
	x := func(v float64) float64 { return 1 + 98*min(v/limit, 1) }
	var c canvas
	c.add(`<svg class="score" width="100%%" height="18" aria-hidden="true"><rect class="bar" y="2" width="%.2f%%" height="14" rx="3"/>`, x(value))
	if interval.High > interval.Low {
		c.stretched(18, "whisker", fmt.Sprintf("M%.2f 5v8m0-4H%.2fm0-4v8", x(interval.Low), x(interval.High)))
	}
	c.add(`</svg>`)
	return c.html()
}

var badgeColours = map[string]string{"neutral": "#2f5bd0", "bad": "#c62f3b", "warn": "#946200", "good": "#17784a", "faint": "#667085"}

// Badge returns a file that shows a label and a value, for a README.
func Badge(label, value string, style render.Style) []byte {
	const letter, padding = 6.6, 7 // of 11-pixel monospaced text
	label, value = clip(label, 48), clip(value, 48)
	left, right := letter*float64(uniseg.StringWidth(label))+2*padding, letter*float64(uniseg.StringWidth(value))+2*padding
	var c canvas
	c.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="20" role="img"><title>%s: %s</title>`, left+right, label, value)
	c.add(`<clipPath id="round"><rect width="100%%" height="20" rx="4"/></clipPath>`)
	c.add(`<g clip-path="url(#round)"><rect width="100%%" height="20" fill="%s"/><rect width="%.0f" height="20" fill="#39404e"/></g>`, badgeColours[Class(style)], left)
	c.add(`<g fill="#fff" text-anchor="middle" font-family="ui-monospace,Menlo,Consolas,DejaVu Sans Mono,monospace" font-size="11">`)
	c.add(`<text x="%.1f" y="14">%s</text><text x="%.1f" y="14">%s</text></g></svg>`, left/2, label, left+right/2, value)
	return []byte(c.String())
}
