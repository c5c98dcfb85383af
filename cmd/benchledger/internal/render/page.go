// Package render lays out a [Page] as terminal text or as Markdown. Everything given
// to it is treated as a user's text, and escaped for its destination.
package render

import (
	"fmt"
	"html"
	"regexp"
	"strings"
)

// Style is a hint for terminals. The words must carry the meaning without it.
type Style int

// The styles.
const (
	Plain Style = iota
	Bold
	Faint
	Good
	Bad
	Warn
	// Code is to be pasted, so Markdown keeps every character of it.
	Code
)

// Cell is styled text.
type Cell struct {
	Text  string
	Style Style
	// Run is the key of the run that it names, if any, for a page to link to.
	Run string
}

// Text returns an unstyled cell.
func Text(s string) Cell { return Cell{Text: s} }

// Textf formats an unstyled cell.
func Textf(format string, args ...any) Cell { return Text(fmt.Sprintf(format, args...)) }

// In returns the cell in a style.
func (c Cell) In(s Style) Cell { return Cell{c.Text, s, c.Run} }

// RunKey returns a cell that names a run.
func RunKey(key string) Cell { return Cell{Text: key, Run: key} }

// Page is an answer as a sequence of headings, paragraphs, facts and tables.
type Page struct{ blocks []block }

type block struct {
	heading bool
	line    Cell
	facts   [][2]string
	table   *Table
	// markup is Markdown that stands in for line. folds says that it hides the rest of the page.
	markup string
	folds  bool
	// paste says that line is several, which are safe already.
	paste bool
}

// Heading starts a section.
func (p *Page) Heading(format string, args ...any) {
	p.blocks = append(p.blocks, block{heading: true, line: Textf(format, args...).In(Bold)})
}

// Line adds a paragraph of one line.
func (p *Page) Line(style Style, format string, args ...any) {
	p.blocks = append(p.blocks, block{line: Textf(format, args...).In(style)})
}

// Paste adds lines to copy, of which Markdown keeps every character. They are never cut, since half a command is another command.
func (p *Page) Paste(language, text string) {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = Safe(line)
	}
	text = strings.Join(lines, "\n")
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	p.blocks = append(p.blocks, block{line: Text(text), paste: true, markup: fence + language + "\n" + text + "\n" + fence})
}

var plainURL = regexp.MustCompile(`^https?://[\w.:/%~-]+$`)

// Link adds a link, unless the address is empty or unusual.
func (p *Page) Link(text, url string) {
	if plainURL.MatchString(url) {
		p.blocks = append(p.blocks, block{line: Text(text + ": " + url), markup: "[" + escapeMarkdown(text) + "](" + url + ")"})
	}
}

// Fold has Markdown hide the rest of the page under a summary, until that is opened.
func (p *Page) Fold(summary string) {
	p.blocks = append(p.blocks, block{line: Text(summary), markup: "<details><summary>" + html.EscapeString(Safe(summary)) + "</summary>", folds: true})
}

// Fact adds a named value to a list of them. An empty value is left out.
func (p *Page) Fact(name, value string) {
	if value == "" {
		return
	}
	if n := len(p.blocks); n == 0 || p.blocks[n-1].facts == nil {
		p.blocks = append(p.blocks, block{})
	}
	last := &p.blocks[len(p.blocks)-1]
	last.facts = append(last.facts, [2]string{name, value})
}

// Table adds a table. A title that starts with ">" aligns its column to the right.
// Columns that stay empty are left out, and so is a table without rows.
func (p *Page) Table(titles ...string) *Table {
	t := &Table{titles: titles}
	p.blocks = append(p.blocks, block{table: t})
	return t
}

// Table is rows under titles.
type Table struct {
	// Fold, if set, is the summary under which Markdown hides the table until it is opened.
	Fold string

	titles []string
	rows   [][]Cell
}

// Row adds a row. It may have fewer cells than there are columns.
func (t *Table) Row(cells ...Cell) {
	t.rows = append(t.rows, append(cells, make([]Cell, len(t.titles)-len(cells))...))
}

type column struct {
	index int
	title string
	right bool
}

func (t *Table) columns() (used []column) {
	for i, title := range t.titles {
		c := column{i, title, title != "" && title[0] == '>'}
		if c.right {
			c.title = title[1:]
		}
		for _, row := range t.rows {
			if row[i].Text != "" {
				used = append(used, c)
				break
			}
		}
	}
	return used
}
