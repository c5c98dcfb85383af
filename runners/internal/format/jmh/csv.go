package jmh

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// CSV is the format "jmh-csv", which JMH writes with -rf csv or scsv.
var CSV = harness.Format{Name: "jmh-csv", Detect: csvHeader.Match, Read: readCSV, WholeFile: true, Hint: "java -jar benchmarks.jar -rf csv -rff FILE"}

var csvHeader = regexp.MustCompile(`^\s*"?Benchmark"?([,;\t])"?Mode"?.{1,3}Threads.{1,3}Samples.{1,3}(?:Score|Mean)`)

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

func readCSV(f *harness.File) error {
	head, _ := f.Text.Peek(f.Text.Size()) // an error comes again when it is read
	m := csvHeader.FindSubmatch(head)
	if m == nil {
		return f.Start.Errorf("expected the columns Benchmark, Mode, Threads, Samples and Score")
	}
	rows := csv.NewReader(f.Text)
	rows.Comma = rune(m[1][0])
	t := table{file: f}
	var header []string
	for {
		cells, err := rows.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return f.At(f.Start.Line+bad.Line-1).Errorf("%w", bad.Err)
		} else if errors.Is(err, io.EOF) {
			return t.end("")
		} else if err != nil {
			return text.Locate(f.Start, err)
		}
		line, _ := rows.FieldPos(0)
		switch {
		case len(cells) <= unitColumn:
			return f.Start.Errorf("expected a column Unit after the score's error")
		case header == nil:
			header = cells
		case strings.Join(cells, "") != "":
			if err := t.addCells(f.Start.Line+line-1, header, cells); err != nil {
				return err
			}
		}
	}
}

func (t *table) addCells(line int, header, cells []string) error {
	threads, err := strconv.Atoi(strings.TrimSpace(cells[threadsColumn]))
	if err != nil {
		return t.file.At(line).Errorf("%.40q is not a number of threads", cells[threadsColumn])
	}
	params := map[string]any{}
	for i, title := range header {
		if name, ok := strings.CutPrefix(title, "Param: "); ok && cells[i] != "" {
			params[name] = cells[i]
		}
	}
	return t.add(tableRow{line, cells[nameColumn], cells[modeColumn], threads, params, cells[scoreColumn], cells[marginColumn], cells[unitColumn]}, nil)
}
