// Package report has every table, label and sentence that the commands print. The dashboard takes its words from it too.
//
// A command asks the ledger, and hands the result to a function here, such as [Runs] or [Check]. That returns an
// [Answer], which is the same result in three forms: a value for JSON, a [render.Page] for text and Markdown, and rows
// for CSV. A [Printer] then makes and writes only the form that was asked for. What comes as a stream, such as the log,
// has a method of the printer instead.
//
// There is a file for each subject. What they share is in labels.go (the word, colour and rank of each state) and
// names.go (benchmarks, revisions and times). Package figure formats the numbers. Nothing here decides a verdict.
package report

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/ledger/sheet"
)

// Answer is a result in each of its forms.
type Answer struct {
	JSON any
	CSV  func(*sheet.Writer)
	// Warnings are for standard error.
	Warnings []string

	page func(*render.Page)
	// verbatim takes the page's place for a signed text, which must not be laid out. It holds no control character but line feeds.
	verbatim string
}

// list is an answer whose JSON is an object with the items under a name.
func list[T any](name string, items []T, page func(*render.Page, []T), rows func(*sheet.Writer, []T)) Answer {
	return Answer{JSON: map[string][]T{name: items}, page: func(p *render.Page) { page(p, items) }, CSV: func(w *sheet.Writer) { rows(w, items) }}
}

// oneRow is the CSV form of an answer that is no list.
func oneRow(columns string, fields ...sheet.Field) func(*sheet.Writer) {
	return func(w *sheet.Writer) {
		w.Header(columns)
		w.Row(fields...)
	}
}

// oneLine is the page of an answer that is a sentence.
func oneLine(format string, args ...any) func(*render.Page) {
	return func(p *render.Page) { p.Line(render.Plain, format, args...) }
}

// cut keeps at most limit items, or all for 0.
func cut[T any](items []T, limit int) (kept []T, more bool) {
	if limit > 0 && len(items) > limit {
		return items[:limit], true
	}
	return items, false
}

// Format is the form that the user asked for.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	CSV      Format = "csv"
)

// ForPeople reports whether the answer is to be read, and so may be cut short.
func (f Format) ForPeople() bool { return f == Text || f == Markdown }

// Printer writes answers. For a Terminal it spells out control characters in every format.
type Printer struct {
	Out              io.Writer
	Format           Format
	Terminal, Colour bool
}

// Print writes an answer, but not its warnings.
func (p Printer) Print(a Answer) error {
	switch {
	case p.Format == JSON:
		out := bufio.NewWriterSize(p.Raw(), 64<<10)
		options := []json.Options{json.Deterministic(true), jsontext.AllowInvalidUTF8(true)}
		if p.Terminal {
			options = append(options, jsontext.WithIndent("  "))
		}
		return cmp.Or(json.MarshalEncode(jsontext.NewEncoder(out, options...), a.JSON), out.Flush())
	case p.Format == CSV:
		w := p.sheet()
		a.CSV(w)
		return w.Flush()
	case a.verbatim != "":
		text := a.verbatim
		if p.Format == Markdown { // an indented block of code
			text = "    " + strings.Join(slices.Collect(strings.Lines(text)), "    ")
		}
		_, err := io.WriteString(p.Raw(), text)
		return err
	}
	var page render.Page
	a.page(&page)
	if p.Format == Markdown {
		return page.WriteMarkdown(p.Out)
	}
	return page.WriteText(p.Out, p.Colour)
}

// Raw returns the writer for JSON that is encoded already.
func (p Printer) Raw() io.Writer {
	if p.Terminal {
		return render.SafeJSON(p.Out)
	}
	return p.Out
}

func (p Printer) sheet() *sheet.Writer {
	w := sheet.NewWriter(p.Out)
	if p.Terminal {
		w.Escape = render.Safe
	}
	return w
}
