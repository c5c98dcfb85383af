// Package mitata reads the JSON of mitata.
package mitata

import (
	"bytes"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Format is the format "mitata".
var Format = harness.Format{
	Name: "mitata", Detect: detect, Read: read, Hint: "await run({ format: 'json' })", Signs: []string{`"alias"`, `"ticks"`, `"noop"`},
	Markers: []string{`"benchmarks"`},
}

var (
	start     = regexp.MustCompile(`^\s*\{\s*"(?:layout|context|benchmarks|cpu|runtime)"\s*:`)
	signature = regexp.MustCompile(`"layout"\s*:\s*\[\s*\{\s*"name"[^{}]*"types"|"noop"\s*:\s*\{|"alias"\s*:[^{}]*"baseline"|"baseline"\s*:[^{}]*"stats"\s*:\s*\{`)
)

func detect(head []byte) bool { return start.Match(head) && signature.Match(head) }

// trial is one call of bench. Before version 1 it is its own only run, and has its group's name in place of an index.
type trial struct {
	run
	Group any   `json:"group"`
	Runs  []run `json:"runs"`

	line int
}

type run struct {
	Name  string                    `json:"name"`
	Args  map[string]jsontext.Value `json:"args"`
	Stats *stats                    `json:"stats"`
	Error any                       `json:"error"`
}

// stats has its times in nanoseconds.
type stats struct {
	spread
	Samples []jsonstream.Number `json:"samples"`
	P25     jsonstream.Number   `json:"p25"`
	P50     jsonstream.Number   `json:"p50"`
	P75     jsonstream.Number   `json:"p75"`
	P99     jsonstream.Number   `json:"p99"`
	P999    jsonstream.Number   `json:"p999"`
	Heap    spread              `json:"heap"`
	GC      spread              `json:"gc"`
}

type spread struct {
	Mean jsonstream.Number `json:"avg"`
	Min  jsonstream.Number `json:"min"`
	Max  jsonstream.Number `json:"max"`
}

// output is kept to the end, since the context comes last.
type output struct {
	trials []trial
	layout []struct {
		Name any `json:"name"`
	}
	cpu struct {
		Name string `json:"name"`
	}
	runtime, version, arch string
	now                    int64
}

func (o *output) member(f *harness.File, dec *jsonstream.Decoder, name string) error {
	switch name {
	case "benchmarks":
		return dec.Array(name, func() error {
			t, err := readTrial(f, dec)
			o.trials = append(o.trials, t)
			return err
		})
	case "context":
		return dec.Object(name, func(name string) error {
			return decode(dec, name, map[string]any{"now": &o.now, "arch": &o.arch, "runtime": &o.runtime, "version": &o.version, "cpu": &o.cpu})
		})
	}
	return decode(dec, name, map[string]any{"layout": &o.layout})
}

var sampleList = regexp.MustCompile(`"samples"\s*:\s*\[[^\]]*\]`)

// readTrial leaves out a list of samples that no result could hold, as that of code which was optimised away.
func readTrial(f *harness.File, dec *jsonstream.Decoder) (trial, error) {
	value, origin, err := dec.Value()
	t := trial{line: origin.Line}
	if err != nil {
		return t, err
	}
	if bytes.Count(value, []byte(",")) >= events.MaxSamples {
		value = sampleList.ReplaceAllFunc(value, func(list []byte) []byte {
			if bytes.Count(list, []byte(",")) < events.MaxSamples {
				return list
			}
			f.Warnf(origin.Line, "a benchmark has more than %d samples, too many to list; its statistics are kept", events.MaxSamples)
			return []byte(`"samples":null`)
		})
	}
	_, err = jsonstream.New(bytes.NewReader(value), origin).Decode("a benchmark", &t)
	return t, err
}

// decode passes over a member that has no field, such as the million samples of the empty benchmark.
func decode(dec *jsonstream.Decoder, name string, fields map[string]any) error {
	if fields[name] == nil {
		return dec.Skip()
	}
	_, err := dec.Decode(name, fields[name])
	return err
}

func read(f *harness.File) error {
	var o output
	dec := jsonstream.New(f.Text, f.Start)
	if err := dec.Object("mitata's output", func(name string) error { return o.member(f, dec, name) }); err != nil {
		return err
	}
	report := f.NewReport(f.Start.Line)
	report.Runner = &events.Runner{Name: "mitata"}
	platform := strings.NewReplacer("x64", "amd64", "win32", "windows").Replace(o.arch)
	report.Machine = row.Machine(platform, platform, o.cpu.Name)
	if o.now > 0 {
		report.Time = row.Time(f, f.Start.Line, time.UnixMilli(o.now).UTC().Format(time.RFC3339Nano))
	}
	for _, t := range o.trials {
		if t.Runs == nil {
			t.Runs = []run{t.run}
		}
		for _, one := range t.Runs {
			r := row.New(f, report, t.line, o.prefix(t.Group)+one.Name, o.parameters(one.Args))
			one.add(r, row.Clip(o.version))
			if err := r.Err(); err != nil {
				return err
			}
		}
	}
	return dec.Finish()
}

func (o *output) prefix(group any) string {
	if i, ok := group.(float64); ok && i >= 0 && i < float64(len(o.layout)) {
		group = o.layout[int(i)].Name
	}
	if name, _ := group.(string); name != "" && !strings.HasPrefix(name, "$mitata_group") {
		return name + "/"
	}
	return ""
}

// parameters has the runtime too, since one script is often run by several.
func (o *output) parameters(args map[string]jsontext.Value) map[string]any {
	p := map[string]any{}
	if o.runtime != "" {
		p["mitata.runtime"] = row.Clip(o.runtime)
	}
	for name, value := range args {
		p[name] = value
	}
	return p
}

type info struct {
	Version string `json:"runtime_version,omitzero"`
	Message string `json:"message,omitzero"`
}

var nanoseconds, heapBytes = units.Lookup("ns"), units.Lookup("B/op")

func (b *run) add(r *row.Row, version string) {
	u := nanoseconds
	r.Expect(u)
	if s := b.Stats; s != nil {
		r.Observe(u, s.Samples...)
		r.Estimate(u, "median", s.P50)
		s.add(r, u)
		r.Statistic(u, "p25", s.P25)
		r.Statistic(u, "p75", s.P75)
		r.Statistic(u, "p99", s.P99)
		r.Statistic(u, "p99.9", s.P999)
		s.Heap.add(r, heapBytes)
		s.GC.add(r, u.Named("gc-time"))
	}
	if b.Stats == nil || b.Error != nil {
		r.Fail("failed")
	}
	thrown, _ := b.Error.(map[string]any)
	message, _ := thrown["message"].(string)
	r.Describe(nil, info{version, row.Clip(message)})
}

func (s spread) add(r *row.Row, u *units.Unit) {
	if s.Mean == "" { // nothing was sampled, and the extremes are where they started
		return
	}
	r.Estimate(u, "mean", s.Mean)
	r.Estimate(u, "min", s.Min)
	r.Estimate(u, "max", s.Max)
}
