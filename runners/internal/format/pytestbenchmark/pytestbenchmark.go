// Package pytestbenchmark reads what pytest-benchmark writes with --benchmark-json, --benchmark-save
// or --benchmark-autosave.
package pytestbenchmark

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/machine"
	"github.com/benchledger/benchledger/runners/internal/row"
)

// Format is the format "pytest-benchmark".
var Format = harness.Format{
	Name: "pytest-benchmark", Detect: detect, Read: read,
	Hint:    "pytest --benchmark-json FILE",
	Signs:   []string{`"machine_info"`, `"ld15iqr"`, "Name (time in "},
	Markers: []string{`"machine_info"`},
}

var (
	start = regexp.MustCompile(`^\s*\{\s*"(?:machine_info|commit_info|benchmarks|datetime|version)"\s*:`)
	// Where the members come in another order, the machine may be far from the start.
	signature = regexp.MustCompile(`"machine_info"\s*:\s*\{|"(?:ld15iqr|iqr_outliers|min_rounds)"\s*:`)
	commitID  = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
)

func detect(head []byte) bool { return start.Match(head) && signature.Match(head) }

type machineInfo struct {
	System         string `json:"system"`
	Machine        string `json:"machine"`
	Implementation string `json:"python_implementation"`
	Python         string `json:"python_version"`
	CPU            struct {
		Brand    string `json:"brand"`
		BrandRaw string `json:"brand_raw"`
	} `json:"cpu"`
}

func (m *machineInfo) facts() machine.Facts {
	cpu := cmp.Or(m.CPU.BrandRaw, m.CPU.Brand)
	if cpu == "unknown" {
		cpu = ""
	}
	return row.Machine(m.System, m.Machine, cpu)
}

type commitInfo struct {
	// ID is "unversioned" or "unknown" outside a checkout.
	ID    string `json:"id"`
	Time  string `json:"time"`
	Dirty bool   `json:"dirty"`
}

func read(f *harness.File) error {
	dec := jsonstream.New(f.Text, f.Start)
	report := f.NewReport(dec.Origin().Line)
	report.Runner = &events.Runner{Name: "pytest-benchmark"}
	err := dec.Object("pytest-benchmark's output", func(name string) error { return readMember(f, report, dec, name) })
	if err != nil {
		return err
	}
	return dec.Finish()
}

func readMember(f *harness.File, report *harness.Report, dec *jsonstream.Decoder, name string) error {
	switch name {
	case "machine_info":
		var m machineInfo
		_, err := dec.Decode(name, &m)
		report.Machine = m.facts()
		if m.Python != "" {
			report.System = map[string]any{"python": row.Clip(strings.TrimSpace(m.Implementation + " " + m.Python))}
		}
		return err
	case "commit_info":
		var c commitInfo
		origin, err := dec.Decode(name, &c)
		if commitID.MatchString(c.ID) {
			report.Revision, report.RevisionTime = c.ID, row.Time(f, origin.Line, c.Time)
			report.Dirty = c.Dirty
		}
		return err
	case "datetime":
		var written string
		origin, err := dec.Decode(name, &written)
		report.Time = row.Time(f, origin.Line, written)
		return err
	case "version":
		_, err := dec.Decode(name, &report.Runner.Version)
		return err
	case "benchmarks":
		return dec.Array(name, func() error {
			var b benchmark
			origin, err := dec.Decode("a benchmark", &b)
			if err != nil {
				return err
			}
			return b.add(f, report, origin.Line)
		})
	}
	return dec.Skip()
}
