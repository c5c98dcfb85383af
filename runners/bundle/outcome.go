package bundle

import (
	"fmt"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// Metrics is what a run records of each case besides its verdict and time.
type Metrics struct {
	CaseID string `json:"case_id"`
	// Input and Output are SHA-256 digests of the arguments and of the solution's results.
	Input  string `json:"input_sha256,omitzero"`
	Output string `json:"output_sha256,omitzero"`
	// Reported holds the further numbers in a solution's own results.json.
	Reported map[string]float64 `json:"reported,omitempty"`
	// Verify holds the metrics of the bundle's verdict.
	Verify events.Object `json:"verify,omitzero"`

	// The rest are for the Latency and Offline categories. Calls is the number of timed
	// calls of operate, and Operate the sum of their seconds.
	Calls     int     `json:"calls,omitzero"`
	Operate   float64 `json:"operate_total_seconds,omitzero"`
	First     float64 `json:"first_seconds,omitzero"`
	Fastest   float64 `json:"fastest_seconds,omitzero"`
	Slowest   float64 `json:"slowest_seconds,omitzero"`
	Warmup    int     `json:"warmup_calls,omitzero"`
	MinTime   float64 `json:"min_test_seconds,omitzero"`
	DataCount []int   `json:"data_count,omitempty"`
	Load      float64 `json:"load_seconds,omitzero"`
	// Store is the mean seconds of Stores calls of store.
	Stores int     `json:"stores,omitzero"`
	Store  float64 `json:"store_seconds,omitzero"`
}

// outcome is how a case went. It has no verdict while it awaits an answer, or its answer a ruling.
type outcome struct {
	seed    uint64
	verdict events.Verdict
	seconds *float64
	samples uint64
	note    string
	metrics Metrics
}

// reject settles a case that did not pass. Its time is dropped, since it is not that of the work.
func (o *outcome) reject(verdict events.Verdict, format string, args ...any) {
	o.verdict, o.seconds, o.samples, o.note = verdict, nil, 0, fmt.Sprintf(format, args...)
}

func (o *outcome) rule(r ruling) {
	o.verdict, o.note, o.metrics.Verify = events.Passed, r.Note, r.Metrics
	if !*r.Passed {
		o.reject(events.Failed, "%s", r.Note)
	}
}

func (o *outcome) event(run string, point events.Point) (*events.CaseFinished, error) {
	metrics, err := events.NewObject(o.metrics)
	return &events.CaseFinished{
		Run: run, Point: point, Seed: o.seed, Verdict: o.verdict, Seconds: o.seconds, Samples: o.samples, Note: o.note, Metrics: metrics,
	}, err
}

// lastWords picks the line of a program's output that most likely says why it ended.
func lastWords(output []string) string {
	if len(output) == 0 {
		return ""
	}
	for _, line := range output {
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") { // Go's stack follows its message
			return ": " + line
		}
	}
	return ": " + output[len(output)-1]
}
