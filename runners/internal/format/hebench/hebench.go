// Package hebench reads the report.csv that HEBench writes for each benchmark.
package hebench

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// Format is the format "hebench".
var Format = harness.Format{
	Name: "hebench", Detect: detect, Read: read,
	Hint:  "test_harness --report_root_path FOLDER",
	Signs: []string{"Events recorded", "Main event", "#0100", "#8E00"},
}

var (
	version = regexp.MustCompile(`(?im)^[ ,;\t|"]*#v"?([,;\t|])[ "]*\d`)
	// compiled matches what the report compiler derives from reports, and its list of them.
	compiled = regexp.MustCompile(`(?i)\A\s*"?Specifications"?[,;\t]|(?m:^"?Workload"?.{1,3}End State.{1,3}Filename)|\A\s*(?:[^\s,]*wp_[^\s,]*report\.csv\s*)+\z`)
)

func detect(head []byte) bool {
	if bytes.HasPrefix(head, []byte("{")) { // spares each line of a JSON log the patterns
		return false
	}
	start := head[:min(len(head), 4<<10)]
	firstLine, _, _ := bytes.Cut(start, []byte("\n"))
	return version.Match(start) || compiled.Match(start) || compiled.Match(firstLine)
}

// rows reads a report, which is not strict CSV: rows are ragged, and little is quoted.
type rows struct {
	*text.Lines
	separator rune
	// cells are those of the current row, without the empty ones at either end.
	cells []string
}

// next moves to the next row that has a cell.
func (r *rows) next() bool {
	for r.Next() {
		r.cells = r.split(string(r.Text))
		if first := slices.IndexFunc(r.cells, func(c string) bool { return c != "" }); first >= 0 {
			for r.cells = r.cells[first:]; r.cells[len(r.cells)-1] == ""; {
				r.cells = r.cells[:len(r.cells)-1]
			}
			return true
		}
	}
	return false
}

func (r *rows) split(line string) []string {
	cells := strings.Split(line, string(r.separator))
	if strings.Contains(line, `"`) { // saved again by a spreadsheet
		quoted := csv.NewReader(strings.NewReader(line))
		quoted.Comma = r.separator
		if record, err := quoted.Read(); err == nil {
			cells = record
		}
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

func (r *rows) is(label string) bool { return strings.EqualFold(r.cells[0], label) }

// until calls each for the rows before one of the tags, which becomes the current row.
func (r *rows) until(each func() error, tags ...string) error {
	for r.next() {
		if slices.ContainsFunc(tags, r.is) {
			return nil
		}
		if err := each(); err != nil {
			return err
		}
	}
	if err := r.Err(); err != nil {
		return err
	}
	return r.Origin.Errorf("the report ends before its line %s; it may be cut off", tags[0])
}

// count reads a row such as "Events recorded,26".
func (r *rows) count(label string) (int, error) {
	if r.next() && r.is(label) && len(r.cells) == 2 {
		if n, err := strconv.Atoi(r.cells[1]); err == nil && n >= 0 {
			return n, nil
		}
	}
	return 0, r.Origin.Errorf("expected %q and a number", label)
}

func (r *rows) readVersion(f *harness.File) error {
	for r.Next() {
		if m := version.FindSubmatch(r.Text); m != nil {
			r.separator = rune(m[1][0])
			found := strings.Trim(strings.Join(r.split(string(r.Text)), ","), ",")
			if !strings.EqualFold(found, "#v,0,1,1") {
				return r.Origin.Errorf("the report's version is %.40q, and only #v,0,1,1 is known", found)
			}
			return nil
		}
		if compiled.Match(r.Text) {
			return f.At(0).Errorf("%w: HEBench derives this file from its reports; give report.csv, or the folder", harness.ErrCompanion)
		}
	}
	if err := r.Err(); err != nil {
		return err
	}
	return f.Start.Errorf("a report starts with the line #v,0,1,1")
}

func read(f *harness.File) error {
	r := &rows{Lines: text.NewLines(f.Text, f.Start)}
	if err := r.readVersion(f); err != nil {
		return err
	}
	report := f.NewReport(r.Origin.Line)
	report.Runner = &events.Runner{Name: "hebench"}
	recorded, err := r.count("Events recorded")
	if err != nil {
		return err
	}
	t := table{file: f, report: report}
	if t.main, err = r.count("Main event"); err != nil {
		return err
	}
	if err := r.until(func() error { t.header.add(r.cells); return nil }, "#0200", "#XXXX"); err != nil {
		return err
	}
	if t.header.name == "" {
		return r.Origin.Errorf("the header has no row Workload")
	}
	failed, line := r.is("#XXXX"), r.Origin.Line
	if err := r.until(func() error { return t.add(r, failed) }, "#8E00"); err != nil {
		return err
	}
	if t.rows != recorded {
		return r.Origin.Errorf("the report says that %d events were recorded, and has %d", recorded, t.rows)
	}
	if t.footer, err = r.readFooter(); err != nil {
		return err
	}
	if failed {
		return text.Locate(f.At(line), t.fail(line))
	}
	return t.finish(line)
}

// maxFooterRows leaves out most of the data that a failed validation dumps.
const maxFooterRows = 20

func (r *rows) readFooter() (footer []string, err error) {
	for r.next() {
		switch {
		case r.is("#v"):
			return nil, r.Origin.Errorf("a second report starts here; give each in a file of its own")
		case !r.is("#8FFF") && len(footer) < maxFooterRows:
			footer = append(footer, clip(r.cells))
		}
	}
	return footer, r.Err()
}

func clip(cells []string) string {
	row := strings.Join(cells, ", ")
	return strings.ToValidUTF8(row[:min(len(row), 500)], "")
}
