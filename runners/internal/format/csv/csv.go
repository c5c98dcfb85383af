// Package csv reads a table with the columns name, value and unit, and optionally revision, time,
// direction, parameters, quantity, status and suite, as programs and spreadsheets save it.
package csv

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/text"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Format is the format "csv".
var Format = harness.Format{
	Name: "csv", Detect: detect, Read: read, WholeFile: true,
	Hint: "anything that writes the columns name, value and unit", Signs: []string{"name,", "name;", ",value", ";value", ",unit", ";unit"},
}

func detect(head []byte) bool {
	n := 0
	for line := range strings.Lines(string(head)) {
		n++
		if n > maxTitleLines {
			break
		}
		if parseHeader(line) != nil {
			return true
		}
	}
	return false
}

type table struct {
	*header
	file     *harness.File
	reports  map[[2]string]*harness.Report // by revision and suite
	units    map[[3]string]*units.Unit     // by unit, direction and quantity
	objects  map[string]events.Object      // parameters, by their cell
	names    map[string]string             // tokens, which do not keep their rows in memory
	directed map[*harness.Result]bool      // results whose direction a row has stated
	numbers  numbers
	times    times
}

func read(f *harness.File) error {
	h, at, err := findHeader(f)
	if h == nil {
		return err
	}
	t := table{
		header: h, file: f, numbers: numbers{separator: h.separator},
		reports: map[[2]string]*harness.Report{}, units: map[[3]string]*units.Unit{}, names: map[string]string{},
		directed: map[*harness.Result]bool{}, objects: map[string]events.Object{},
	}
	for rows := newRowReader(f.Text, h.separator); ; {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return f.At(at+broken.StartLine).Errorf(`%w; put the cell in quotes, and write each quote inside it as ""`, broken.Err)
		} else if err != nil {
			return text.Locate(f.At(at), err)
		}
		line, _ := rows.FieldPos(0)
		if err := t.row(row, at+line); err != nil {
			return text.Locate(f.At(at+line), err)
		}
	}
	if err := t.numbers.settle(f); err != nil {
		return err
	}
	return t.times.settle(f)
}

// findHeader returns the header and its line, or nil for a file of blank lines.
func findHeader(f *harness.File) (*header, int, error) {
	lines, blank := text.NewLines(f.Text, f.Start), true
	for n := 0; n < maxTitleLines && lines.Next(); n++ {
		line := string(lines.Text)
		h := parseHeader(line)
		blank = blank && strings.TrimSpace(line) == ""
		if h == nil {
			continue
		}
		unknown, err := h.check()
		if err != nil {
			return nil, 0, text.Locate(lines.Origin, err)
		}
		if len(unknown) > 0 {
			f.Warnf(lines.Origin.Line, "passed over the columns %.200q; rows that differ only there are observations of one result", strings.Join(unknown, ", "))
		}
		return h, lines.Origin.Line, nil
	}
	if err := lines.Err(); err != nil || blank {
		return nil, 0, err
	}
	return nil, 0, f.Start.Errorf("no header in the first %d lines; start the table with name,value,unit", maxTitleLines)
}

func (t *table) row(row []string, line int) error {
	if t.isFiller(row) {
		return nil
	}
	if len(row) > len(t.cells) && !isBlank(row[len(t.cells):]) {
		return fmt.Errorf("the row has %d cells and the header %d; put a name or value that holds %q in quotes", len(row), len(t.cells), t.separator)
	}
	name, written := t.cell(row, nameColumn), t.cell(row, valueColumn)
	detail, err := parseStatus(t.cell(row, statusColumn))
	if err != nil {
		return err
	}
	valued := detail == nil || detail.Status == events.StatusPartial
	for c := range revisionColumn + 1 {
		if t.has(c) && t.cell(row, c) == "" && (c != valueColumn || valued) {
			return fmt.Errorf("the row has no %s; fill it in or remove the row", titles[c])
		}
	}
	unit, err := t.unit(t.cell(row, unitColumn), t.cell(row, directionColumn), t.cell(row, quantityColumn))
	if err != nil {
		return err
	}
	workload := events.Workload{Name: t.token(name)}
	if workload.Parameters, err = t.parameters(t.cell(row, parametersColumn)); err != nil {
		return err
	}
	var result *harness.Result
	if valued {
		result, err = t.observe(row, line, workload, unit, written)
	} else { // whatever stands in its value cell was not measured
		result, err = t.report(row, line).Result(line, workload, unit)
	}
	if result == nil || err != nil {
		return err
	}
	if q := result.Unit.Quantity; q.Unit != unit.Quantity.Unit {
		return fmt.Errorf("%.80q of %.80q is in %s here and in %s in an earlier row", q.Name, name, unit.Quantity.Unit, q.Unit)
	}
	result.Detail = cmp.Or(result.Detail, detail)
	return t.agreeOnDirection(result, unit, row)
}

// observe returns nil for a value that is dropped.
func (t *table) observe(row []string, line int, w events.Workload, unit *units.Unit, written string) (*harness.Result, error) {
	value, err := t.numbers.read(written, unit)
	if errors.Is(err, units.ErrNotFinite) {
		t.file.Warnf(line, "dropped the value %.40q of %.80q, which is not finite", written, t.cell(row, nameColumn))
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("the value %.40q %w; write it like 1234.5", written, err)
	}
	result, err := t.report(row, line).Observe(line, w, unit, value.plain)
	if err == nil {
		t.numbers.keep(value, written, result, line)
	}
	return result, err
}

// parseStatus returns nil for a success. A table has no reasons, and no bounds for a censored value.
func parseStatus(cell string) (*harness.Detail, error) {
	switch word := strings.ToLower(cell); word {
	case "", "success", "ok", "pass", "passed":
		return nil, nil
	case "partial", "skipped":
		return &harness.Detail{Status: events.Status(word), Reason: word}, nil
	case "error", "fail", "failed", "censored", "timeout":
		return &harness.Detail{Status: events.StatusError, Reason: word}, nil
	}
	return nil, fmt.Errorf("the status %.40q is unknown; write success, partial, error or skipped, or rename the column", cell)
}

// parameters reads a JSON object. Other text is one parameter, so that it still keeps rows apart.
func (t *table) parameters(cell string) (object events.Object, err error) {
	object, known := t.objects[cell]
	if known || cell == "" {
		return object, nil
	}
	if strings.HasPrefix(cell, "{") {
		object, err = events.ParseObject([]byte(cell))
	} else {
		object, err = events.NewObject(map[string]string{"parameters": cell})
	}
	if err != nil {
		return object, fmt.Errorf("the parameters %.80q are not a JSON object: %w", cell, err)
	}
	object = object.Flat()
	t.objects[strings.Clone(cell)] = object
	return object, nil
}

// agreeOnDirection lets one row state the direction for all of a result's rows.
func (t *table) agreeOnDirection(result *harness.Result, unit *units.Unit, row []string) error {
	if t.cell(row, directionColumn) == "" {
		return nil
	}
	if t.directed[result] && result.Unit.Quantity.Direction != unit.Quantity.Direction {
		return fmt.Errorf("%.80q is %s here and %s in an earlier row", t.cell(row, nameColumn), unit.Quantity.Direction, result.Unit.Quantity.Direction)
	}
	t.directed[result], result.Unit = true, result.Unit.Directed(unit.Quantity.Direction)
	return nil
}

// report returns the report of a row, and notes the row's time.
func (t *table) report(row []string, line int) *harness.Report {
	revision, suite := t.cell(row, revisionColumn), t.cell(row, suiteColumn)
	report := t.reports[[2]string{revision, suite}]
	if report == nil {
		report = t.file.NewReport(line)
		report.Revision, report.Suite = strings.Clone(revision), strings.Clone(suite)
		t.reports[[2]string{report.Revision, report.Suite}] = report
	}
	t.times.add(report, t.cell(row, timeColumn), line)
	return report
}

// token gives one spelling to names that look the same in a spreadsheet.
func (t *table) token(name string) string {
	token, ok := t.names[name]
	if !ok {
		name = strings.Clone(name)
		token = events.Token(norm.NFC.String(strings.ReplaceAll(name, "\u00a0", " ")))
		t.names[name] = token
	}
	return token
}

var directions = map[string]events.Direction{
	"":      "",
	"lower": events.LowerIsBetter, "smaller": events.LowerIsBetter,
	"higher": events.HigherIsBetter, "bigger": events.HigherIsBetter,
}

var wordBreaks = strings.NewReplacer("-", "", "_", "", " ", "")

func (t *table) unit(written, direction, quantity string) (*units.Unit, error) {
	key := [3]string{written, direction, quantity}
	if u := t.units[key]; u != nil {
		return u, nil
	}
	d, ok := directions[strings.TrimSuffix(wordBreaks.Replace(strings.ToLower(direction)), "isbetter")]
	if !ok {
		return nil, fmt.Errorf("the direction %.40q is unknown; write %s or %s", direction, events.LowerIsBetter, events.HigherIsBetter)
	}
	if written != "1" && strings.Trim(written, "0123456789") == "" {
		return nil, fmt.Errorf("the unit %.40q is a number; put a value that has a decimal comma in quotes", written)
	}
	u := units.Lookup(norm.NFC.String(written)).Directed(d)
	u.Quantity.Name = cmp.Or(events.Token(quantity), u.Quantity.Name)
	t.units[key] = u
	return u, nil
}
