// Package chart draws SVG for pages, and as files of their own.
//
// Places across are percentages and places down are pixels, so a chart fills any
// width while its text and marks keep their size. Colours come from [CSS] by class.
package chart

import (
	"cmp"
	_ "embed"
	"encoding/xml"
	"fmt"
	"html/template"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
)

// CSS styles every chart. A page links to it, and a file holds it.
//
//go:embed chart.css
var CSS string

var classes = map[render.Style]string{render.Bad: "bad", render.Warn: "warn", render.Good: "good", render.Faint: "faint"}

// Class is the CSS class that colours a mark or a label. Shape or text always says the same.
func Class(s render.Style) string { return cmp.Or(classes[s], "neutral") }

// MostLines is how many lines have a colour and a shape of their own.
const MostLines = len(shapes)

var shapes = [...]string{
	"M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "M-3-3h6v6h-6z", "M0-4.2L4.2 0 0 4.2-4.2 0z", "M-1.3-4h2.6v2.7H4v2.6H1.3V4h-2.6V1.3H-4v-2.6h2.7z",
	"M-3-4L4 0-3 4z", "M3-4L-4 0 3 4z", "M-3.5-3.5h7l-7 7h7z", "M-4.5-1.5h9v3h-9z",
}

// canvas collects markup. Every string argument of its add is escaped.
type canvas struct{ strings.Builder }

func (c *canvas) add(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			var safe strings.Builder
			_ = xml.EscapeText(&safe, []byte(text)) // a Builder does not fail
			args[i] = safe.String()
		}
	}
	fmt.Fprintf(c, format, args...)
}

func (c *canvas) html() template.HTML { return template.HTML(c.String()) }

// stretched draws a path whose x runs from 0 to 100, whatever the width.
func (c *canvas) stretched(height int, class, path string) {
	c.add(`<svg viewBox="0 0 100 %d" height="%[1]d" preserveAspectRatio="none" overflow="visible"><path class="%s" d="%s"/></svg>`, height, class, path)
}

// dot draws a mark that a title describes and, unless url is empty, that leads somewhere.
func (c *canvas) dot(x, y float64, class, shape, title, url string) {
	if url != "" {
		c.add(`<a href="%s" tabindex="-1">`, url)
	}
	c.add(`<svg class="dot" x="%.2f%%" y="%.1f" overflow="visible"><title>%s</title><path class="%s" d="%s"/></svg>`, x, y, title, class, shape)
	if url != "" {
		c.add(`</a>`)
	}
}

func lineClass(index int) string { return fmt.Sprint("c", index%MostLines) }

// Key is the mark of a chart's line, for a legend.
func Key(index int) template.HTML { return key(lineClass(index), shapes[index%MostLines]) }

func key(class, shape string) template.HTML {
	var c canvas
	c.add(`<svg class="key" width="14" height="14" viewBox="-7 -7 14 14" aria-hidden="true"><path class="mark %s" d="%s"/></svg>`, class, shape)
	return c.html()
}

// File makes a document of a chart, under a title and above the names of its lines.
func File(title string, plot template.HTML, lines []string) []byte {
	const width, left, top, row = 800, 84, 48, 20
	height := top + plotHeight + axisHeight + 8 + row*len(lines)
	var c canvas
	c.add(`<svg xmlns="http://www.w3.org/2000/svg" class="file" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d"><title>%s</title>`, width, height, title)
	c.WriteString("<style>" + CSS + "</style>")
	c.add(`<rect class="paper" width="100%%" height="100%%" rx="8"/><text class="title" x="16" y="28">%s</text>`, clip(title, 90))
	c.add(`<svg x="%d" y="%d" width="%d" height="%d" overflow="visible">%s</svg>`, left, top, width-left-32, plotHeight+axisHeight, plot)
	for i, name := range lines {
		c.add(`<g transform="translate(%d %d)">%s<text x="20" y="11">%s</text></g>`, left, top+plotHeight+axisHeight+row*i, Key(i), clip(name, 100))
	}
	c.add(`</svg>`)
	return []byte(c.String())
}

func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}
