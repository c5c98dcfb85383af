// Package harnesstest runs a format on text, for tests.
package harnesstest

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// Read reads content as a file named "in".
func Read(format harness.Format, content string) (*harness.File, error) {
	f := &harness.File{
		Text:  bufio.NewReaderSize(text.Clean(strings.NewReader(content), "in"), harness.BufferBytes),
		Start: events.Origin{File: "in", Line: 1},
	}
	return f, format.Read(f)
}

// Results describes each result in one line, such as `a {"n":1} wall-time [1e-09] partial failed`.
func Results(f *harness.File) (lines []string) {
	for _, report := range f.Reports {
		for result := range report.Results() {
			m := result.Event().Measurement
			words := []string{result.Workload.Name, result.Workload.Parameters.String(), m.Quantity.Name}
			if len(result.Values) > 0 {
				words = append(words, fmt.Sprint(result.Values))
			}
			for _, s := range m.Summaries {
				if s.Estimator != nil {
					s.Name = s.Estimator.Name
				}
				if s.Value == nil {
					words = append(words, fmt.Sprintf("%s=%v..%v", cmp.Or(s.Statistic, "bounds"), *s.Lower, *s.Upper))
				} else {
					words = append(words, fmt.Sprintf("%s=%v", s.Name, *s.Value))
				}
			}
			if m.Status != events.StatusSuccess {
				words = append(words, string(m.Status), m.Reason)
			}
			lines = append(lines, strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " "))
		}
	}
	return lines
}

// Case is a file and what reading it must give: an error that holds Err, or
// else the Results and a warning that holds each of Warnings.
type Case struct {
	Text              string
	Results, Warnings []string
	Err               string
}

// Check runs each case as a subtest. The format must also detect every file that it reads.
func Check(t *testing.T, format harness.Format, cases map[string]Case) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			f, err := Read(format, c.Text)
			if c.Err != "" {
				require.ErrorContains(t, err, c.Err)
				require.ErrorAs(t, err, new(*events.InputError))
				return
			}
			require.NoError(t, err)
			assert.True(t, format.Detect([]byte(c.Text)), "detected")
			assert.Equal(t, c.Results, Results(f))
			require.Len(t, f.Warnings(), len(c.Warnings))
			for i, warning := range f.Warnings() {
				assert.Contains(t, warning, c.Warnings[i])
			}
		})
	}
}

// Seed makes property tests draw the same cases every time, unless -rapid.seed is given.
func Seed(t *testing.T) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		require.NoError(t, seed.Value.Set("1"))
	}
}
