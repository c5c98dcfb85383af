package jmh

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// CSV is the format "jmh-csv", which JMH writes with -rf csv or scsv.
var CSV = harness.Format{
	Name: "jmh-csv", Detect: detectCSV, InLogs: true, Read: readCSV,
	Hint: "java -jar benchmarks.jar -rf csv -rff FILE", Markers: []string{"Score Error ("},
}

var (
	csvHeader = regexp.MustCompile(`(?m)^ *"?Benchmark"?([,;\t]) ?"?Mode.{1,4}Threads.{1,4}Samples.{1,4}(?:Score|Mean)`)
	// A row starts with a method's full name.
	csvRow = regexp.MustCompile(`^ *(?:"[^"]+\.[^"]+"|[^\s",;]+\.[^\s",;]+)([,;\t])`)
)

// The columns, which those of the parameters follow.
const (
	nameColumn = iota
	modeColumn
	threadsColumn
	_
	scoreColumn
	marginColumn
	unitColumn
)

func detectCSV(head []byte) bool {
	return bytes.Contains(head, []byte("Samples")) && csvHeader.Match(head)
}

// readCSV takes a line at a time, since a log may surround the rows.
func readCSV(f *harness.File) error {
	t := table{file: f}
	var header []string
	var separator byte
	lines := text.NewLines(f.Text, f.Start)
	for lines.Next() {
		titles := csvHeader.FindSubmatch(lines.Text)
		if titles != nil {
			separator = titles[1][0]
		} else if m := csvRow.FindSubmatch(lines.Text); m == nil || m[1][0] != separator {
			continue
		}
		row := csv.NewReader(bytes.NewReader(lines.Text))
		row.Comma, row.TrimLeadingSpace = rune(separator), separator != '\t'
		cells, err := row.Read()
		switch {
		case err != nil:
			return lines.Origin.Errorf("%w", cmp.Or(errors.Unwrap(err), err))
		case titles != nil && len(cells) <= unitColumn:
			return lines.Origin.Errorf("expected a column Unit after the score's error")
		case titles != nil:
			header = cells
		case len(cells) != len(header):
			return lines.Origin.Errorf("%w", csv.ErrFieldCount)
		default:
			if err := t.addCells(lines.Origin.Line, header, cells); err != nil {
				return err
			}
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return t.end("")
}

func (t *table) addCells(line int, header, cells []string) error {
	threads, err := strconv.Atoi(strings.TrimSpace(cells[threadsColumn]))
	if err != nil {
		return t.file.At(line).Errorf("%.40q is not a number of threads", cells[threadsColumn])
	}
	if mode := cells[modeColumn]; !slices.Contains([]string{"thrpt", "avgt", "sample", "ss"}, mode) {
		return t.file.At(line).Errorf("the mode %.40q is not thrpt, avgt, sample or ss", mode)
	}
	params := map[string]any{}
	for i, title := range header {
		if name, ok := strings.CutPrefix(title, "Param: "); ok && cells[i] != "" {
			params[name] = cells[i]
		}
	}
	return t.add(tableRow{line, cells[nameColumn], cells[modeColumn], threads, params, cells[scoreColumn], cells[marginColumn], cells[unitColumn]}, nil)
}
