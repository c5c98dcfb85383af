// Package hyperfine reads what hyperfine writes with --export-json.
package hyperfine

import (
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
	Hint:  "hyperfine --export-json FILE",
	Signs: []string{`"exit_codes"`, "Time (mean ± σ)", "command,mean,stddev"},
}

var signature = regexp.MustCompile(`(?s)^\s*\{\s*"results"\s*:\s*\[\s*\{(?:.*"command"\s*:.*"(?:mean|exit_codes|max)"|.*"(?:mean|exit_codes|max)".*"command"\s*:)`)

var (
	wallTime   = units.Lookup("s")
	cpuTime    = wallTime.Named("cpu-time")
	userTime   = wallTime.Named("user-time")
	systemTime = wallTime.Named("system-time")
	peakRSS    = units.Lookup("B").Named("peak-rss")
)

// command is one benchmarked command. Its times are in seconds.
type command struct {
	Command    string            `json:"command"`
	Parameters map[string]string `json:"parameters"`
	// Parameter is from the versions that allowed only one.
	Parameter string `json:"parameter"`

	Mean, Median, Min, Max, Stddev jsonstream.Number
	// User and System are means.
	User, System jsonstream.Number

	Times  []jsonstream.Number `json:"times"`
	Memory []jsonstream.Number `json:"memory_usage_byte"`
	// ExitCodes has null for a run that a signal ended.
	ExitCodes []*int64 `json:"exit_codes"`
}

type info struct {
	ExitCodes []*int64 `json:"exit_codes,omitempty"`
}

func read(f *harness.File) error {
	dec := jsonstream.New(f.Text, f.Start)
	report := f.NewReport(dec.Origin().Line)
	report.Runner = &events.Runner{Name: "hyperfine"}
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
			return c.add(f, report, origin.Line)
		})
	})
	if err != nil {
		return err
	}
	return dec.Finish()
}

func (c *command) add(f *harness.File, report *harness.Report, line int) error {
	if c.Parameter != "" && len(c.Parameters) == 0 {
		c.Parameters = map[string]string{"parameter": c.Parameter}
	}
	r := row.New(f, report, line, c.Command, c.Parameters)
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
		r.Observe(peakRSS, c.Memory...)
	}
	// A command that fails is often fast, which must not pass for an improvement.
	var rest info
	if slices.ContainsFunc(c.ExitCodes, func(code *int64) bool { return code == nil || *code != 0 }) {
		rest.ExitCodes = c.ExitCodes
		r.Fail("exit-code")
	}
	r.Describe(row.Procedure{Attempted: int64(len(c.Times))}, rest)
	return r.Err()
}
