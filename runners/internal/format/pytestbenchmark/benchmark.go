package pytestbenchmark

import (
	"cmp"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

var wallTime = units.Lookup("s")

type benchmark struct {
	Name     string `json:"name"`
	FullName string `json:"fullname"`
	Stats    *stats `json:"stats"`
	info
}

// info holds the parameters too. The full name already tells them apart, and alone
// it is the workload that an imported github-action-benchmark history has.
type info struct {
	Group    jsontext.Value `json:"group,omitempty"`
	Params   jsontext.Value `json:"params,omitempty"`
	Extra    jsontext.Value `json:"extra_info,omitempty"`
	Options  jsontext.Value `json:"options,omitempty"`
	Outliers string         `json:"outliers,omitzero"`
}

// stats are in seconds for one iteration.
type stats struct {
	Mean, Median, Min, Max, Stddev       jsonstream.Number
	IQR, Q1, Q3, LD15IQR, HD15IQR, Total jsonstream.Number

	Rounds, Iterations int64
	Outliers           string
	// Data is absent from saved runs, unless --benchmark-save-data was given.
	Data []jsonstream.Number
}

func (b *benchmark) add(f *harness.File, report *harness.Report, line int) error {
	name, s := cmp.Or(b.FullName, b.Name), b.Stats
	if s == nil {
		return f.At(line).Errorf(`%.80q has no "stats"`, name)
	}
	r := row.New(f, report, line, name, nil)
	r.Expect(wallTime)
	if flaw := s.dataFlaw(); flaw != "" {
		f.Warnf(line, "kept only the statistics of %.80q, since its data %s", name, flaw)
	} else {
		r.Observe(wallTime, s.Data...)
	}
	r.Estimate(wallTime, "mean", s.Mean)
	r.Estimate(wallTime, "median", s.Median)
	r.Estimate(wallTime, "min", s.Min)
	r.Estimate(wallTime, "max", s.Max)
	r.Statistic(wallTime, "stddev", s.Stddev)
	r.Statistic(wallTime, "q1", s.Q1)
	r.Statistic(wallTime, "q3", s.Q3)
	r.Statistic(wallTime, "iqr", s.IQR)
	r.Statistic(wallTime, "ld15iqr", s.LD15IQR)
	r.Statistic(wallTime, "hd15iqr", s.HD15IQR)
	r.Statistic(wallTime, "total", s.Total)
	b.Outliers = s.Outliers
	r.Describe(row.Procedure{Iterations: s.Iterations, Repetitions: s.Rounds}, b.info)
	return r.Err()
}

// dataFlaw says why the samples cannot stand for the run. People cut them, since they are most of the file.
func (s *stats) dataFlaw() string {
	switch {
	case len(s.Data) > events.MaxSamples:
		return "has more samples than a result can hold"
	case len(s.Data) > 0 && s.Rounds > 0 && int64(len(s.Data)) != s.Rounds:
		return "does not have one sample for each round"
	case slices.ContainsFunc(s.Data, malformed):
		return "holds something other than numbers"
	}
	return ""
}

func malformed(n jsonstream.Number) bool {
	_, err := wallTime.Value(string(n))
	return err != nil && !errors.Is(err, units.ErrNotFinite)
}
