package chart

import (
	"fmt"
	"html/template"
	"math"
	"strings"

	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/runners"
)

const (
	frameHeight = 19
	// narrowestFrame is a share of the whole width.
	narrowestFrame = 0.003
)

// Flame draws calls from the top down. A frame is as wide as its cost is now, and coloured by how that surely changed.
func Flame(root *runners.Frame, unit string) template.HTML {
	var frames canvas
	deepest := 0
	var draw func(f *runners.Frame, left float64, depth int)
	draw = func(f *runners.Frame, left float64, depth int) {
		share := f.Contender / root.Contender
		if !(share >= narrowestFrame) {
			return
		}
		deepest = max(deepest, depth)
		title := fmt.Sprintf("%s\n%s → %s", f.Name, figure.Quantity(f.Baseline, unit), figure.Quantity(f.Contender, unit))
		frames.add(`<svg class="frame %s" x="%.3f%%" y="%d" width="%.3f%%" height="%d"><title>%s</title><rect width="100%%" height="100%%" rx="2"/>`,
			heat(f, root), 100*left, depth*frameHeight, 100*share, frameHeight-1, title)
		if share > 0.03 {
			frames.add(`<text x="4" y="13">%s</text>`, frameLabel(f))
		}
		frames.add(`</svg>`)
		for _, callee := range f.Callees {
			draw(callee, left, depth+1)
			left += callee.Contender / root.Contender
		}
	}
	draw(root, 0, 0)
	var c canvas
	c.add(`<svg class="flame" width="100%%" height="%d" role="img" aria-label="Calls, coloured by their growth">%s</svg>`, (deepest+1)*frameHeight, frames.html())
	return c.html()
}

// heat goes by a frame's own growth, or every caller of what grew would look as guilty.
func heat(f, root *runners.Frame) string {
	own := f.Contender - f.Baseline
	for _, callee := range f.Callees {
		own -= callee.Contender - callee.Baseline
	}
	whole := max(root.Baseline, root.Contender)
	switch change := (f.Contender - f.Baseline) / whole; {
	case !f.Sure || math.Abs(change) < 0.005:
		return "same"
	case change < 0:
		return "shrank"
	case own/whole > change/4:
		return "grew"
	}
	return "carries"
}

// frameLabel says in words what the colour says, and leaves out the package's path.
func frameLabel(f *runners.Frame) string {
	name := f.Name
	if before, _, _ := strings.Cut(name, "("); !strings.ContainsAny(before, " <[") {
		name = name[strings.LastIndex(before, "/")+1:]
	}
	name = clip(name, 120)
	switch {
	case !f.Sure:
		return name
	case f.Baseline == 0:
		return name + " (new)"
	}
	return name + " " + figure.Change(f.Contender/f.Baseline-1)
}
