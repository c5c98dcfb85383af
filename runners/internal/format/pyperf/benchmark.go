package pyperf

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

var (
	peakRSS = units.Lookup("B").Named("peak-rss")
	// The file does not say whether bytes are from --track-memory or --tracemalloc.
	knownUnits = map[string]*units.Unit{
		"": units.Lookup("second"), "second": units.Lookup("second"),
		"byte": units.Lookup("byte").Named("peak-memory"), "integer": units.Lookup("1"),
	}
)

type benchmark struct {
	Metadata metadata `json:"metadata"`
	Runs     []run    `json:"runs"`

	line int
}

// run is one worker process. One that only calibrates has no values.
type run struct {
	Metadata metadata            `json:"metadata"`
	Values   []jsonstream.Number `json:"values"`
	// Samples is version 5's name for them.
	Samples []jsonstream.Number `json:"samples"`
}

func (b *benchmark) add(f *harness.File, report *harness.Report, shared metadata) error {
	if len(b.Runs) == 0 {
		return f.At(b.line).Errorf(`%.80q has no "runs"`, shared.Name)
	}
	first := b.Runs[0].Metadata.over(shared)
	unit := knownUnits[first.Unit]
	if unit == nil {
		unit = units.Lookup(row.Clip(first.Unit))
	}
	r := row.New(f, report, b.line, first.Name, nil)
	result := r.Expect(unit)
	var procedure row.Procedure
	for _, run := range b.Runs {
		m, values := run.Metadata.over(shared), slices.Concat(run.Values, run.Samples)
		if m.Name != first.Name || m.Unit != first.Unit {
			r.Errorf("the runs of %.80q differ in name or unit", first.Name)
		}
		if len(values) == 0 {
			continue
		}
		r.Observe(unit, values...)
		if rss := cmp.Or(m.CommandMaxRSS, m.MaxRSS); rss != "" {
			r.Observe(peakRSS, rss)
		}
		procedure.Repetitions += int64(len(values))
		procedure.Iterations = m.Loops * max(m.InnerLoops, 1)
	}
	if procedure.Repetitions == 0 {
		result.Skip("calibration-only")
	}
	r.Describe(procedure, first.clipped())
	return r.Err()
}
