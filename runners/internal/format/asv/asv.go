// Package asv reads the result files of airspeed velocity, each of which is one commit in one
// environment, in versions 1 and 2 of their layout.
package asv

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
)

// Format is the format "asv".
var Format = harness.Format{
	Name: "asv", Detect: detect, Read: read,
	Hint:    "asv run --record-samples, then results/MACHINE/COMMIT-ENV.json",
	Signs:   []string{`"commit_hash"`, `"result_columns"`, "· Discovering benchmarks"},
	Markers: []string{`"commit_hash"`},
}

var (
	start   = regexp.MustCompile(`^\s*\{\s*"(?:commit_hash|results|params|date|env_name|benchmark_version|version|durations|ended_at)"\s*:`)
	commit  = regexp.MustCompile(`"commit_hash"\s*:\s*"`)
	results = regexp.MustCompile(`"result_columns"\s*:\s*\[|"results"\s*:\s*\{`)
	// companion is the start of machine.json or benchmarks.json, which lie among the results.
	companion = regexp.MustCompile(`^\s*\{\s*(?:"arch"\s*:[^{}]*"machine"\s*:[^{}]*"version"\s*:\s*1\s*\}|"[^"]+"\s*:\s*\{\s*"code"\s*:(?s:.*)"param_names"\s*:)`)
)

func detect(head []byte) bool {
	return start.Match(head) && commit.Match(head) && results.Match(head) || companion.Match(head)
}

// document is a whole file, whose members come in any order.
type document struct {
	commit string
	// date is the commit's, in milliseconds since 1970.
	date    float64
	machine struct{ OS, Arch, CPU string }
	python  string
	// A null stands for a package that is left out, or a variable that is unset.
	requirements, variables map[string]*string
	columns                 []string
	// Version 1 keeps these apart from the results, by benchmark.
	versions map[string]string
	started  map[string]float64

	benchmarks []stored
}

// stored is a benchmark whose layout is not yet known.
type stored struct {
	line  int
	name  string
	value jsontext.Value
}

func read(f *harness.File) error {
	head, _ := f.Text.Peek(f.Text.Size()) // an error comes again when it is read
	if companion.Match(head) {
		return f.At(0).Errorf("%w: it describes asv's machine or benchmarks; give MACHINE/COMMIT-ENV.json, or the whole folder", harness.ErrCompanion)
	}
	var d document
	dec := jsonstream.New(f.Text, f.Start)
	report := f.NewReport(dec.Origin().Line)
	if err := dec.Object("asv's results", func(name string) error { return d.readMember(dec, name) }); err != nil {
		return err
	}
	report.Runner = &events.Runner{Name: "asv"}
	report.Revision, report.RevisionTime = d.commit, instant(d.date)
	report.Machine = row.Machine(d.machine.OS, d.machine.Arch, d.machine.CPU)
	b := builder{file: f, report: report, environment: d.environment(), spare: maxImplied}
	for _, s := range d.benchmarks {
		bench, err := d.decode(f.At(s.line), s)
		if err != nil {
			return err
		}
		if t := instant(bench.StartedAt); !t.IsZero() && (report.Time.IsZero() || t.Compare(report.Time) < 0) {
			report.Time = t
		}
		if err := b.add(s.line, s.name, bench); err != nil {
			return err
		}
	}
	return dec.Finish()
}

func (d *document) readMember(dec *jsonstream.Decoder, name string) error {
	fields := map[string]any{
		"commit_hash": &d.commit, "date": &d.date, "params": &d.machine, "python": &d.python, "requirements": &d.requirements,
		"env_vars": &d.variables, "result_columns": &d.columns, "benchmark_version": &d.versions, "started_at": &d.started,
	}
	switch {
	case fields[name] != nil:
		_, err := dec.Decode(name, fields[name])
		return err
	case name == "version":
		var version float64
		origin, err := dec.Decode(name, &version)
		if err == nil && version != 1 && version != 2 {
			return origin.Errorf("version %v of asv's format is neither 1 nor 2", version)
		}
		return err
	case name == "results":
		return dec.Object(name, func(benchmark string) error {
			value, origin, err := dec.Value()
			d.benchmarks = append(d.benchmarks, stored{origin.Line, benchmark, value.Clone()})
			return err
		})
	}
	return dec.Skip()
}

// environment returns the parameters that keep apart the cells of asv's matrix.
func (d *document) environment() map[string]string {
	parameters := map[string]string{}
	// For an existing environment it is a path, which changes from one checkout to the next.
	if d.python != "" && !strings.ContainsAny(d.python, `/\`) {
		parameters["python"] = d.python
	}
	for prefix, values := range map[string]map[string]*string{"req:": d.requirements, "env:": d.variables} {
		for name, value := range values {
			if value != nil {
				parameters[prefix+name] = cmp.Or(*value, "*")
			}
		}
	}
	return parameters
}

// instant converts milliseconds since 1970. Anything outside the next two centuries is no time.
func instant(milliseconds float64) events.Time {
	if milliseconds <= 0 || milliseconds > 7e12 {
		return events.Time{}
	}
	return events.At(time.UnixMilli(int64(milliseconds)))
}
