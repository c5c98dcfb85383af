package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
)

type outputFormat string

const (
	formatText     outputFormat = "text"
	formatJSON     outputFormat = "json"
	formatMarkdown outputFormat = "markdown"
	formatCSV      outputFormat = "csv"
)

var outputFormats = []outputFormat{formatText, formatJSON, formatMarkdown, formatCSV}

func (f *outputFormat) String() string { return string(*f) }
func (*outputFormat) Type() string     { return "FORMAT" }

func (f *outputFormat) Set(s string) error {
	if !slices.Contains(outputFormats, outputFormat(s)) {
		return errors.New("choose text, json, markdown or csv")
	}
	*f = outputFormat(s)
	return nil
}

// forPeople reports whether the answer is to be read, and so may be cut short.
func (f *outputFormat) forPeople() bool { return *f == formatText || *f == formatMarkdown }

// output is an answer in each of its forms. Only the one asked for is made.
type output struct {
	json any
	page func(*render.Page)
	// header names the CSV columns, separated by spaces.
	header string
	rows   func(*render.CSV)
}

func (a *app) print(o output) error {
	switch a.format {
	case formatJSON:
		out := bufio.NewWriterSize(a.jsonWriter(a.stdout), 64<<10)
		options := []json.Options{json.Deterministic(true), jsontext.AllowInvalidUTF8(true)}
		if isTerminal(a.stdout) {
			options = append(options, jsontext.WithIndent("  "))
		}
		if err := json.MarshalEncode(jsontext.NewEncoder(out, options...), o.json); err != nil {
			return err
		}
		return out.Flush()
	case formatCSV:
		c := a.newCSV(a.stdout, o.header)
		o.rows(c)
		return c.Flush()
	}
	var page render.Page
	if o.page(&page); a.format == formatMarkdown {
		return page.WriteMarkdown(a.stdout)
	}
	return page.WriteText(a.stdout, isTerminal(a.stdout) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

func (a *app) newCSV(out io.Writer, header string) *render.CSV {
	return render.NewCSV(out, isTerminal(a.stdout), strings.Fields(header)...)
}

// jsonWriter returns out for JSON that will end up on standard output.
func (a *app) jsonWriter(out io.Writer) io.Writer {
	if isTerminal(a.stdout) {
		return render.SafeJSON(out)
	}
	return out
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// limitFor returns how many items to fetch: the flag's value if it was given, and
// otherwise a screenful for people and everything for programs.
func (a *app) limitFor(flag limitValue, screenful int) int {
	switch {
	case flag >= 0:
		return int(flag)
	case a.format.forPeople():
		return screenful
	}
	return 0
}

// oneMore asks for an item beyond a limit, to learn whether there are more.
func oneMore(limit int) int {
	if limit == 0 {
		return 0
	}
	return limit + 1
}

// cut undoes oneMore.
func cut[T any](items []T, limit int) (kept []T, more bool) {
	if limit > 0 && len(items) > limit {
		return items[:limit], true
	}
	return items, false
}

// limitValue is a flag for a count of items, which is -1 until it is given.
type limitValue int

func (l *limitValue) String() string {
	if *l < 0 {
		return ""
	}
	return fmt.Sprint(int(*l))
}

func (*limitValue) Type() string { return "N" }

func (l *limitValue) Set(s string) error {
	n, err := strconv.ParseUint(s, 10, 30)
	if err != nil {
		return errors.New("give a count, or 0 for all")
	}
	*l = limitValue(n)
	return nil
}
