package render

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// CSV writes rows in which numbers are exact and text stays text.
type CSV struct {
	w        *csv.Writer
	terminal bool
}

// Field is one value in a row.
type Field struct {
	text   string
	number bool
}

// NewCSV starts a file with its header. For a terminal, text is also made [Safe].
func NewCSV(out io.Writer, terminal bool, header ...string) *CSV {
	c := &CSV{csv.NewWriter(out), terminal}
	_ = c.w.Write(header) // Flush reports it
	return c
}

// String returns a text field.
func String[T ~string](s T) Field { return Field{text: string(s)} }

// Int returns an integer field.
func Int[T ~int | ~int64 | ~uint64](n T) Field {
	if n < 0 {
		return Field{strconv.FormatInt(int64(n), 10), true}
	}
	return Field{strconv.FormatUint(uint64(n), 10), true}
}

// Float returns a number field, empty for nil.
func Float(v *float64) Field {
	if v == nil {
		return Field{}
	}
	return Field{strconv.FormatFloat(*v, 'g', -1, 64), true}
}

// Bool returns "true" or "false".
func Bool(b bool) Field { return Field{text: strconv.FormatBool(b)} }

// Row writes a row. Text that a spreadsheet would run as a formula gets a leading apostrophe.
func (c *CSV) Row(fields ...Field) {
	row := make([]string, len(fields))
	for i, f := range fields {
		if row[i] = f.text; c.terminal {
			row[i] = Safe(f.text)
		}
		if start := strings.TrimLeft(row[i], " "); !f.number && start != "" && strings.ContainsAny(start[:1], "=+-@\t\r\n") {
			row[i] = "'" + row[i]
		}
	}
	_ = c.w.Write(row) // Flush reports it
}

// Flush writes what is buffered, and returns the first error.
func (c *CSV) Flush() error {
	c.w.Flush()
	return c.w.Error()
}
