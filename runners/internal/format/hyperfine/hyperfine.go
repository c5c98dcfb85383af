// Package hyperfine reads what hyperfine writes with --export-json.
package hyperfine

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Format is the format "hyperfine".
var Format = harness.Format{
	Name: "hyperfine", Detect: signature.Match, Read: read,
	Hint:    "hyperfine --export-json FILE",
	Signs:   []string{`"exit_codes"`, "Time (mean ± σ)", "command,mean,stddev"},
	Markers: []string{`"exit_code`},
}

var signature = regexp.MustCompile(`(?s)^\s*\{\s*(?:"(?:schema_version|metadata|primary_metric)".*)?"results"\s*:\s*\[\s*\{(?:.*"command"\s*:.*"(?:mean|exit_codes|max|time_wall_clock)"|.*"(?:mean|exit_codes|max)".*"command"\s*:)`)

var (
	wallTime   = units.Lookup("s")
	cpuTime    = wallTime.Named("cpu-time")
	userTime   = wallTime.Named("user-time")
	systemTime = wallTime.Named("system-time")
	peakRSS    = units.Lookup("B").Named("peak-rss")
)

// command is one benchmarked command. Its times are in seconds.
type command struct {
	Command    string               `json:"command"`
	Parameters map[string]parameter `json:"parameters"`
	// Parameter is from the versions that allowed only one.
	Parameter string `json:"parameter"`

	Mean, Median, Min, Max, Stddev jsonstream.Number
	// User and System are means.
	User, System jsonstream.Number

	Times  []jsonstream.Number `json:"times"`
	Memory []jsonstream.Number `json:"memory_usage_byte"`
	// ExitCodes has null for a run that a signal ended.
	ExitCodes []*float64 `json:"exit_codes"`

	// Version 2 has these in place of the figures above, and no longer puts a name in Command.
	Name         string               `json:"name"`
	Measurements []map[string]reading `json:"measurements"`
	Summary      map[string]summary   `json:"summary"`
}

type info struct {
	ExitCodes []*float64 `json:"exit_codes,omitempty"`
}

func read(f *harness.File) error {
	dec := jsonstream.New(f.Text, f.Start)
	report := f.NewReport(dec.Origin().Line)
	report.Runner = &events.Runner{Name: "hyperfine"}
	var peak jsonstream.Number
	err := dec.Object("hyperfine's output", func(name string) error {
		if name != "results" {
			return dec.Skip()
		}
		return dec.Array(name, func() error {
			var c command
			origin, err := dec.Decode("a result", &c)
			if err != nil {
				return err
			}
			err = c.add(f, report, origin.Line, peak)
			if len(c.Memory) > 0 {
				peak = c.Memory[len(c.Memory)-1]
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	return dec.Finish()
}

// add takes the last peak of memory before the command.
func (c *command) add(f *harness.File, report *harness.Report, line int, peak jsonstream.Number) error {
	if c.Parameter != "" && len(c.Parameters) == 0 {
		c.Parameters = map[string]parameter{"parameter": parameter(c.Parameter)}
	}
	r := row.New(f, report, line, cmp.Or(c.Name, c.Command), c.Parameters)
	if len(c.Measurements)+len(c.Summary) > 0 {
		c.addVersion2(r)
	} else {
		c.addVersion1(r, peak)
	}
	// A command that fails is often fast, which must not pass for an improvement.
	var rest info
	if slices.ContainsFunc(c.ExitCodes, func(code *float64) bool { return code == nil || *code != 0 }) {
		rest.ExitCodes = c.ExitCodes
		r.Fail("exit-code")
	}
	r.Describe(row.Procedure{Attempted: int64(len(c.Times) + len(c.Measurements))}, rest)
	return r.Err()
}

func (c *command) addVersion1(r *row.Row, peak jsonstream.Number) {
	if len(c.Times) == 0 && c.Mean == "" && c.Median == "" {
		r.Errorf(`%.80q has neither "times" nor a "mean"`, c.Command)
	}
	r.Expect(wallTime)
	r.Observe(wallTime, c.Times...)
	r.Estimate(wallTime, "mean", c.Mean)
	r.Estimate(wallTime, "median", c.Median)
	r.Estimate(wallTime, "min", c.Min)
	r.Estimate(wallTime, "max", c.Max)
	r.Statistic(wallTime, "stddev", c.Stddev)
	user, hasUser := r.Number(userTime, "mean", c.User)
	system, hasSystem := r.Number(systemTime, "mean", c.System)
	if hasUser && hasSystem {
		r.Expect(cpuTime).Add(harness.Estimate("mean", user+system))
	}
	if hasUser {
		r.Expect(userTime).Add(harness.Estimate("mean", user))
	}
	if hasSystem {
		r.Expect(systemTime).Add(harness.Estimate("mean", system))
	}
	// Where hyperfine cannot measure memory, as on Windows, it writes zeros.
	if slices.ContainsFunc(c.Memory, func(n jsonstream.Number) bool { return n != "0" }) {
		result := r.Expect(peakRSS)
		r.Observe(peakRSS, c.Memory...)
		// Version 1.20 gives the highest peak of all commands so far. Until this one passes it, it is another's.
		if c.Memory[0] == peak {
			result.Details().Kind = events.Condition
		}
	}
}
