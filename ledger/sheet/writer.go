// Package sheet writes CSV that is safe to open in a spreadsheet. The API's routes,
// the commands and the dashboard all write through it.
package sheet

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// Writer writes rows in which numbers are exact and text stays text.
type Writer struct {
	// Escape, if set, rewrites each field, as for a terminal.
	Escape func(string) string

	out     *csv.Writer
	columns int
}

// Field is one value in a row. The zero Field is empty.
type Field struct {
	text   string
	number bool
}

// NewWriter returns a writer, which needs [Writer.Flush] at the end.
func NewWriter(out io.Writer) *Writer { return &Writer{out: csv.NewWriter(out)} }

// Text returns a text field.
func Text[T ~string](s T) Field { return Field{text: string(s)} }

// Name returns the name that a token stands for.
func Name(token string) Field { return Text(events.Untoken(token)) }

// Of returns a text field for a time, a digest or the like.
func Of(v fmt.Stringer) Field { return Text(v.String()) }

// Bool returns "true" or "false".
func Bool(b bool) Field { return Text(strconv.FormatBool(b)) }

// Int returns an integer field.
func Int[T ~int | ~int64 | ~uint64](n T) Field { return Field{fmt.Sprintf("%d", n), true} }

// Float returns a number field, empty for nil.
func Float(v *float64) Field {
	if v == nil {
		return Field{}
	}
	return Field{strconv.FormatFloat(*v, 'g', -1, 64), true}
}

// Nonzero is empty for zero, which stands for an absent time or rate.
func Nonzero(v float64) Field {
	if v == 0 {
		return Field{}
	}
	return Float(&v)
}

// Number returns a field for a number in the caller's spelling. Any other text stays text.
func Number(text string) Field {
	_, err := strconv.ParseFloat(text, 64)
	return Field{text, err == nil}
}

// Header starts the table. Spaces separate the names of its columns.
func (w *Writer) Header(columns string) {
	names := strings.Fields(columns)
	w.columns = len(names)
	_ = w.out.Write(names) // Flush reports it
}

// Row writes a row, and leaves any remaining columns empty. Text that a spreadsheet
// would run as a formula gets a leading apostrophe.
func (w *Writer) Row(fields ...Field) {
	row := make([]string, max(len(fields), w.columns))
	for i, f := range fields {
		row[i] = f.text
		if w.Escape != nil {
			row[i] = w.Escape(f.text)
		}
		if start := strings.TrimLeft(row[i], " "); !f.number && start != "" && strings.ContainsAny(start[:1], "=+-@\t\r\n") {
			row[i] = "'" + row[i]
		}
	}
	_ = w.out.Write(row) // Flush reports it
}

// Flush writes what is buffered, and returns the first error.
func (w *Writer) Flush() error {
	w.out.Flush()
	return w.out.Error()
}

// Results starts a table with a row for each observation, and returns the function that adds a result to it.
func Results(w *Writer) func(*events.Document) error {
	w.Header("name parameters quantity value unit direction status suite revision time")
	return func(d *events.Document) error {
		workload, m := &d.Coordinates.Workload, &d.Measurement
		row := func(value *float64) {
			w.Row(Name(workload.Name), Of(workload.Parameters), Name(m.Quantity.Name), Float(value), Text(m.Quantity.Unit),
				Text(m.Quantity.Direction), Text(m.Status), Name(d.Coordinates.Subject.Name), Text(d.Revision.Key), Of(d.Provenance.StartedAt))
		}
		values := Values(m)
		for i := range values {
			row(&values[i])
		}
		if len(values) == 0 {
			row(nil)
		}
		return nil
	}
}

// Values returns the included observations, or else the producer's estimates.
func Values(m *events.Measurement) []float64 {
	values := m.Observations.AppendIncluded(nil)
	for _, s := range m.Summaries {
		if m.Observations.IsZero() && s.Type == events.SummaryEstimate {
			values = append(values, *s.Value)
		}
	}
	return values
}
