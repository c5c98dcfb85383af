package criterion

import (
	"encoding/csv"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// Folder is the format "criterion-folder". Its file is a benchmark's sample.json, which the files beside it complete.
var Folder = harness.Format{
	Name: "criterion-folder", Read: readSample, WholeFile: true, Hint: "cargo bench, then the folder target/criterion",
	Detect: func(head []byte) bool { return sampleStart.Match(head) || companionStart.Match(head) },
}

const sampleFile, identityFile = "sample.json", "benchmark.json"

var (
	sampleStart    = regexp.MustCompile(`^\s*\{\s*"(?:sampling_mode"\s*:|iters"\s*:\s*\[)`)
	companionStart = regexp.MustCompile(`^\s*\{\s*"(?:group_id"\s*:[^{]*"function_id|[Mm]ean"\s*:\s*\{\s*"confidence_interval)"|^group,function,value,throughput_num,`)
)

// ByProduct reports whether a file below the folder root is Criterion's, but not the samples of its latest run.
func ByProduct(root, path string) bool {
	dir := filepath.Dir(path)
	isRun := func(dir string) bool { return exists(dir, identityFile) && exists(dir, "estimates.json") }
	switch name := filepath.Base(dir); {
	case isRun(dir):
		return filepath.Base(path) != sampleFile || name != "new" && dir != filepath.Clean(root)
	case name == "change":
		return isRun(filepath.Join(dir, "..", "new"))
	default:
		return (name == "report" || name == "both") && slices.Contains([]string{".svg", ".html"}, filepath.Ext(path))
	}
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

type identity struct {
	ID string `json:"full_id"`
	// Throughput has a number for a kind such as "Bytes", or an object of them for "ElementsAndBytes".
	Throughput map[string]any `json:"throughput"`
}

type saved struct {
	Value    jsonstream.Number `json:"point_estimate"`
	Interval struct {
		Level float64           `json:"confidence_level"`
		Lower jsonstream.Number `json:"lower_bound"`
		Upper jsonstream.Number `json:"upper_bound"`
	} `json:"confidence_interval"`
}

type estimates struct {
	Mean   saved `json:"mean"`
	Median saved `json:"median"`
	Slope  saved `json:"slope"`
	MAD    saved `json:"median_abs_dev"`
	StdDev saved `json:"std_dev"`
}

func readSample(f *harness.File) error {
	if head, _ := f.Text.Peek(f.Text.Size()); companionStart.Match(head) {
		return f.At(0).Errorf("%w: Criterion keeps it beside %s; give the folder target/criterion", harness.ErrCompanion, sampleFile)
	}
	var sample struct {
		Iterations []float64           `json:"iters"`
		Times      []jsonstream.Number `json:"times"`
	}
	dec := jsonstream.New(f.Text, f.Start)
	origin, err := dec.Decode("Criterion's samples", &sample)
	if err != nil {
		return err
	}
	dir := filepath.Dir(f.Path)
	if f.Path == "" || !exists(dir, identityFile) {
		return f.At(0).Errorf("Criterion's samples have their name in %s, which is not beside them; give the folder target/criterion", identityFile)
	}
	var id identity
	var e estimates
	m := message{Unit: "ns", Iterations: sample.Iterations, Measured: sample.Times}
	for _, beside := range []struct {
		name string
		read func(io.Reader, events.Origin) error
	}{{identityFile, decodeInto(&id)}, {"estimates.json", decodeInto(&e)}, {"raw.csv", m.readUnit}} {
		if err := readBeside(filepath.Join(dir, beside.name), beside.read); err != nil {
			return err
		}
	}
	m.setThroughput(id.Throughput)
	r := row.New(f, f.NewReport(origin.Line), origin.Line, id.ID, nil)
	if times := m.add(r); times != nil {
		e.add(r, times)
	}
	if err := r.Err(); err != nil {
		return err
	}
	return dec.End("")
}

// readBeside does nothing if there is no such file.
func readBeside(path string, read func(io.Reader, events.Origin) error) error {
	start := events.Origin{File: path, Line: 1}
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return text.Locate(start, err)
	}
	defer func() { _ = file.Close() }() // only read
	decoded, err := text.Decode(file)
	if err != nil {
		return text.Locate(start, err)
	}
	return text.Locate(start, read(decoded, start))
}

func decodeInto(out any) func(io.Reader, events.Origin) error {
	return func(r io.Reader, start events.Origin) error {
		_, err := jsonstream.New(r, start).Decode("the file", out)
		return err
	}
}

// readUnit takes the unit of a custom measurement from raw.csv, which alone has it.
func (m *message) readUnit(r io.Reader, _ events.Origin) error {
	rows := csv.NewReader(r)
	header, err := rows.Read()
	if err != nil {
		return err
	}
	first, err := rows.Read()
	if at := slices.Index(header, "unit"); err == nil && at >= 0 {
		m.Unit = first[at]
	}
	return err
}

func (m *message) setThroughput(kinds map[string]any) {
	if both, ok := kinds["ElementsAndBytes"].(map[string]any); ok {
		kinds = both
	}
	for _, kind := range []string{"Bytes", "BytesDecimal", "Elements", "Bits", "bytes", "elements"} {
		if n, ok := kinds[kind].(float64); ok {
			m.Throughput = append(m.Throughput, throughput{n, strings.ToLower(strings.TrimSuffix(kind, "Decimal"))})
		}
	}
}

func (e *estimates) add(r *row.Row, times *harness.Result) {
	for _, s := range []struct {
		name string
		saved
	}{{"mean", e.Mean}, {"median", e.Median}, {"slope", e.Slope}, {"mad", e.MAD}, {"stddev", e.StdDev}} {
		if s.name == "mean" || s.name == "median" {
			r.Estimate(times.Unit, s.name, s.Value)
		} else {
			r.Statistic(times.Unit, s.name, s.Value)
		}
		r.Interval(times.Unit, s.name, s.Interval.Level, s.Interval.Lower, s.Interval.Upper)
	}
}
