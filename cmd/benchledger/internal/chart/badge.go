package chart

import (
	"github.com/rivo/uniseg"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
)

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
