package csv

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
)

type column int

// The required columns come first.
const (
	nameColumn column = iota
	valueColumn
	unitColumn
	revisionColumn
	timeColumn
	directionColumn
	parametersColumn
	quantityColumn
	statusColumn
	suiteColumn
	requiredColumns = unitColumn + 1
)

var titles = [...]string{"name", "value", "unit", "revision", "time", "direction", "parameters", "quantity", "status", "suite"}

// maxTitleLines bounds the lines above the header.
const maxTitleLines = 50

// header says where each column is.
type header struct {
	separator rune
	cells     []string
	// places holds each column's index in a row, or -1.
	places [len(titles)]int
}

func newRowReader(r io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(r)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord = separator, -1, true
	rows.TrimLeadingSpace = separator != '\t' // trimming would swallow an empty cell's tab
	return rows
}

// parseHeader returns nil unless line names at least two required columns.
// That is enough to tell the user which one is missing.
func parseHeader(line string) *header {
	if lower := strings.ToLower(line); !strings.Contains(lower, "name") && !strings.Contains(lower, "value") {
		return nil
	}
	for _, separator := range ",;\t|" {
		cells, err := newRowReader(strings.NewReader(line), separator).Read()
		if err != nil {
			continue
		}
		h := &header{separator: separator, cells: cells}
		for i, cell := range cells {
			cells[i] = strings.ToLower(strings.TrimSpace(cell))
		}
		for c, title := range titles {
			h.places[c] = slices.Index(cells, title)
		}
		if len(h.missing()) <= 1 {
			return h
		}
	}
	return nil
}

func (h *header) missing() (names []string) {
	for c := range requiredColumns {
		if !h.has(c) {
			names = append(names, titles[c])
		}
	}
	return names
}

func (h *header) has(c column) bool { return h.places[c] >= 0 }

// check returns the titles of the columns that are not read.
func (h *header) check() (unknown []string, err error) {
	if missing := h.missing(); len(missing) > 0 {
		return nil, fmt.Errorf("the header has no %q column; it needs name, value and unit", missing[0])
	}
	for i, cell := range h.cells {
		switch c := slices.Index(titles[:], cell); {
		case c >= 0 && h.places[c] != i:
			return nil, fmt.Errorf("the header has two %q columns; remove or rename one", cell)
		case c < 0 && cell != "":
			unknown = append(unknown, cell)
		}
	}
	return unknown, nil
}

func (h *header) cell(row []string, c column) string {
	if i := h.places[c]; i >= 0 && i < len(row) {
		return strings.TrimSpace(row[i])
	}
	return ""
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// isFiller reports whether a row is empty, a comment, or the header again, as in joined files.
func (h *header) isFiller(row []string) bool {
	return isBlank(row[1:]) && (isBlank(row[:1]) || strings.HasPrefix(row[0], "#")) ||
		slices.EqualFunc(row, h.cells, func(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), b) })
}
