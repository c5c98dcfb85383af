package render

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Safe spells out what would drive a terminal or reorder a line: control
// characters, bidirectional overrides and bytes that are not UTF-8.
func Safe(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		c, size := utf8.DecodeRuneInString(s)
		if unsafe(c) || (c == utf8.RuneError && size == 1) {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

func unsafe(c rune) bool {
	return unicode.IsControl(c) || (c > unicode.MaxLatin1 && unicode.In(c, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
}

var escapes = map[Style]string{Bold: "1", Faint: "2", Good: "32", Bad: "1;31", Warn: "33"}

type textWriter struct {
	*bufio.Writer
	colour bool
}

func (w textWriter) paint(text string, s Style) string {
	if !w.colour || escapes[s] == "" || text == "" {
		return text
	}
	return "\x1b[" + escapes[s] + "m" + text + "\x1b[0m"
}

// WriteText writes the page for a terminal.
func (p *Page) WriteText(out io.Writer, colour bool) error {
	w := textWriter{bufio.NewWriter(out), colour}
	var previous *block
	for i := range p.blocks {
		b := &p.blocks[i]
		if b.table != nil && len(b.table.rows) == 0 {
			continue
		}
		if previous != nil && (b.heading || (!previous.heading && (b.table != nil || previous.table != nil || previous.facts != nil))) {
			fmt.Fprintln(w)
		}
		previous = b
		switch {
		case b.table != nil:
			w.table(b.table)
		case b.facts != nil:
			w.facts(b.facts)
		case b.paste:
			fmt.Fprintln(w, b.line.Text)
		default:
			fmt.Fprintln(w, w.paint(Safe(b.line.Text), b.line.Style))
		}
	}
	return w.Flush()
}

func (w textWriter) facts(facts [][2]string) {
	width := 0
	for _, f := range facts {
		width = max(width, widthOf(Safe(f[0])))
	}
	for _, f := range facts {
		name := Safe(f[0])
		fmt.Fprintf(w, "%s%s  %s\n", w.paint(name, Faint), strings.Repeat(" ", width-widthOf(name)), Safe(f[1]))
	}
}

// maxColumn stops one very long name from pushing every other row off the screen.
const maxColumn = 80

func (w textWriter) table(t *Table) {
	columns := t.columns()
	widths, titles := make([]int, len(columns)), make([]Cell, len(t.titles))
	for _, c := range columns {
		titles[c.index] = Text(strings.ToUpper(c.title)).In(Faint)
	}
	rows := append([][]Cell{titles}, t.rows...)
	for _, row := range rows {
		for i, c := range columns {
			if width := widthOf(Safe(row[c.index].Text)); width <= maxColumn || len(rows) == 2 {
				widths[i] = max(widths[i], width)
			}
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, c := range columns {
			text := Safe(row[c.index].Text)
			padding := strings.Repeat(" ", max(0, widths[i]-widthOf(text)))
			text = w.paint(text, row[c.index].Style)
			if c.right {
				text, padding = padding+text, ""
			}
			line.WriteString(text + padding + "  ")
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
}

// widthOf spares ASCII and sparklines, which fill long tables, the library's search for clusters.
func widthOf(safe string) int {
	if strings.ContainsFunc(safe, func(c rune) bool { return c >= utf8.RuneSelf && (c < '▁' || c > '█') }) {
		return uniseg.StringWidth(safe)
	}
	return utf8.RuneCountInString(safe)
}

// Sparkline draws values as at most width bars. Where several share a bar it
// shows the one farthest from the bar before, so that spikes and steps survive.
// NaN is a point without a value.
func Sparkline(values []float64, width int) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	present := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(present) == 0 {
		return strings.Repeat("×", min(len(values), width))
	}
	low, high, previous := slices.Min(present), slices.Max(present), present[0]
	width = min(width, len(values))
	var line strings.Builder
	for i := range width {
		shown := math.NaN()
		for _, v := range values[i*len(values)/width : (i+1)*len(values)/width] {
			if math.IsNaN(shown) || math.Abs(v-previous) > math.Abs(shown-previous) {
				shown = v
			}
		}
		if math.IsNaN(shown) {
			line.WriteRune('×')
			continue
		}
		height := 0.5
		if high/2 > low/2 { // halves, so that the difference cannot overflow
			height = (shown/2 - low/2) / (high/2 - low/2)
		}
		line.WriteRune(bars[int(height*float64(len(bars)-1)+0.49)])
		previous = shown
	}
	return line.String()
}

// SafeJSON returns a writer of JSON for a terminal. What JSON allows in a string
// and [Safe] does not is written as a \u escape, so the value stays the same.
func SafeJSON(out io.Writer) io.Writer { return &safeJSON{out: out} }

type safeJSON struct {
	out io.Writer
	// split is the start of a character that the last write cut in two.
	split []byte
}

func (w *safeJSON) Write(p []byte) (int, error) {
	w.split = append(w.split, p...)
	rest, safe := w.split, make([]byte, 0, len(w.split))
	for utf8.FullRune(rest) {
		c, size := utf8.DecodeRune(rest)
		if c >= ' ' && unsafe(c) {
			safe = fmt.Appendf(safe, `\u%04x`, c)
		} else {
			safe = append(safe, rest[:size]...)
		}
		rest = rest[size:]
	}
	w.split = append(w.split[:0], rest...)
	if _, err := w.out.Write(safe); err != nil {
		return 0, err
	}
	return len(p), nil
}
