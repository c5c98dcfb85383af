// Package jmh reads the JSON results of the Java Microbenchmark Harness.
package jmh

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Format is the format "jmh".
var Format = harness.Format{
	Name: "jmh", Detect: telltale.Match, Read: read, Hint: "java -jar benchmarks.jar -rf json -rff FILE",
	Signs:   []string{"# JMH version", "# Benchmark mode:", `"jmhVersion"`, `"primaryMetric"`, "Score Error (99.9%)", " Mode  Cnt "},
	Markers: []string{`"primaryMetric"`},
}

var telltale = regexp.MustCompile(`(?s)^\s*\[\s*\{(?:\s*"jmhVersion"\s*:|.*"primaryMetric"\s*:\s*\{)`)

type benchmark struct {
	Version    string             `json:"jmhVersion"`
	Name       string             `json:"benchmark"`
	Mode       string             `json:"mode"`
	Threads    int                `json:"threads"`
	Params     map[string]any     `json:"params"`
	Forks      int                `json:"forks"`
	Warmups    int                `json:"warmupIterations"`
	WarmupTime string             `json:"warmupTime"`
	Iterations int                `json:"measurementIterations"`
	Time       string             `json:"measurementTime"`
	BatchSize  int                `json:"measurementBatchSize"`
	JDK        string             `json:"jdkVersion"`
	VM         string             `json:"vmName"`
	VMVersion  string             `json:"vmVersion"`
	JVMArgs    []string           `json:"jvmArgs"`
	Primary    *metric            `json:"primaryMetric"`
	Secondary  map[string]*metric `json:"secondaryMetrics"`
}

type procedure struct {
	Forks      int    `json:"forks,omitzero"`
	Warmups    int    `json:"warmup_iterations,omitzero"`
	WarmupTime string `json:"warmup_time,omitzero"`
	Iterations int    `json:"measurement_iterations,omitzero"`
	Time       string `json:"measurement_time,omitzero"`
}

type info struct {
	JDK       string `json:"jdk,omitzero"`
	VM        string `json:"vm,omitzero"`
	VMVersion string `json:"vm_version,omitzero"`
	JVMArgs   string `json:"jvm_args,omitzero"`
}

func read(f *harness.File) error {
	dec := jsonstream.New(f.Text, f.Start)
	report := f.NewReport(f.Start.Line)
	err := dec.Array("JMH's results", func() error {
		var b benchmark
		origin, err := dec.Decode("a benchmark", &b)
		if err != nil {
			return err
		}
		if report.Runner == nil {
			report.Runner = &events.Runner{Name: "jmh", Version: b.Version}
		}
		r := row.New(f, report, origin.Line, b.Name, b.parameters())
		b.add(r)
		return r.Err()
	})
	if err != nil {
		return err
	}
	return dec.Finish()
}

// parameters gives JMH's own settings a dot, which no @Param field can have in its name.
func (b *benchmark) parameters() map[string]any {
	p := map[string]any{"jmh.mode": b.Mode, "jmh.threads": max(b.Threads, 1)}
	if b.BatchSize > 1 { // an operation is then a whole batch
		p["jmh.batch"] = b.BatchSize
	}
	maps.Copy(p, b.Params)
	return p
}

// percentileName matches the secondary metrics that repeat another metric's percentiles.
var percentileName = regexp.MustCompile(`(?:^|[·:])p[01]\.\d+$`)

func (b *benchmark) add(r *row.Row) {
	if b.Primary == nil || b.Primary.Unit == "" {
		r.Refuse(`has no "primaryMetric" with a "scoreUnit"`)
		return
	}
	direction := events.LowerIsBetter // the mode settles it for an unknown unit too
	if b.Mode == "thrpt" {
		direction = events.HigherIsBetter
	}
	u := lookup(b.Primary.Unit)
	primary := r.Expect(u.Directed(cmp.Or(u.Quantity.Direction, direction)))
	b.Primary.add(r, primary, true)
	r.Describe(procedure{b.Forks, b.Warmups, b.WarmupTime, b.Iterations, b.Time}, info{b.JDK, b.VM, b.VMVersion, strings.Join(b.JVMArgs, " ")})
	for _, name := range slices.Sorted(maps.Keys(b.Secondary)) {
		m := b.Secondary[name]
		switch {
		case m == nil || m.Unit == "---": // a profiler whose result is text
		case b.Mode == "sample" && percentileName.MatchString(name):
		case m.Score == notANumber:
			r.Warnf("has no finite score for %.80q, which is dropped", name)
		default:
			result := r.Expect(secondaryUnit(name, m.Unit))
			m.add(r, result, false)
			if isTotal(name) {
				result.Details().Kind = events.Condition
			}
		}
	}
}

var profilers = regexp.MustCompile(`^·?(?:gc|compiler|safepoints|pauses|class)\.`)

// isTotal knows the figures of JMH's profilers that are for a whole iteration. An iteration lasts
// a fixed time, so they grow when code gets faster. Some, such as gc.time and gc.churn, also come and go.
func isTotal(name string) bool {
	return profilers.MatchString(name) && (!strings.HasSuffix(name, ".norm") || strings.Contains(name, "gc.churn."))
}

// secondaryUnit names a quantity for both the unit and the metric, so that none conflicts with another.
func secondaryUnit(name, written string) *units.Unit {
	name = strings.TrimPrefix(name, "·") // newer versions do not write it
	u := lookup(written)
	switch {
	case name == "gc.alloc.rate.norm":
		return u
	case strings.HasPrefix(name, "gc.") && written == "MB/sec":
		// The profiler's MB is 2^20 bytes. Faster code allocates faster, so neither way is better.
		u = units.Lookup("MiB/s").Named("rate:" + name)
		u.Original, u.Quantity.Direction = written, ""
		return u
	}
	u.Quantity.Name += ":" + events.Token(name)
	return u
}
