package verdicts

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/runs"
)

// Results returns a finished run as measurement results, one for each point, so
// that judged runs have series and comparisons too. They are derived, never logged.
func Results(v *projections.View, run *runs.Run) (*events.Context, []*events.Result) {
	// A submission is frozen code, so it stands for a clean tree.
	tree := sha256.Sum256([]byte(run.Submission))
	protocol := map[string]string{}
	if run.Category != "" {
		protocol["category"] = string(run.Category)
	}
	if run.Timing != "" {
		protocol["timing"] = run.Timing
	}
	context := &events.Context{
		Producer: events.Producer{Name: "benchledger/judge", Version: "1", MappingVersion: "judge/v1"},
		Source:   events.Source{URI: "urn:benchledger:implementation:" + events.Token(run.Implementation)},
		Revision: events.Revision{Key: events.Token(run.Submission), NativeTime: run.StartedAt},
		Subject:  events.Subject{Name: events.Token(run.Implementation), Components: []events.Component{{Role: events.PrimaryRole}}},
		Protocol: object(v, protocol),
		Environment: events.Environment{
			SchemaVersion: "benchledger/machine/v1", Identity: object(v, map[string]string{"name": run.Machine}),
		},
		Provenance: events.Provenance{
			RunKey: run.Key, StartedAt: run.StartedAt, EndedAt: run.FinishedAt,
			Labels:       object(v, map[string]string{"bundle": run.Bundle.ID}),
			SubjectDirty: events.Clean, SubjectTree: hex.EncodeToString(tree[:]),
			BenchmarkDirty: events.Clean, BenchmarkTree: hex.EncodeToString(tree[:]),
		},
	}
	var results []*events.Result
	for _, p := range Judge(v, run).Points {
		key := run.Key + ":" + p.Name
		results = append(results, &events.Result{
			IngestKey: key, AttemptKey: key,
			Workload:    events.Workload{Name: run.Spec, Parameters: object(v, p.Point)},
			Measurement: measure(p, run.Category),
		})
	}
	return context, results
}

func object[V ~string](v *projections.View, members map[string]V) events.Object {
	o, err := events.NewObject(members)
	v.Fail(err)
	return o
}

// measure calls a point a success when its time could stand in a ranking.
func measure(p Point, category events.Category) events.Measurement {
	m := events.Measurement{Quantity: category.Quantity(), Status: events.StatusSuccess}
	values := passedSeconds(p.Cases)
	if category == events.Offline {
		values = []float64{p.Score.Throughput}
	}
	switch {
	case p.Verdict == events.Failed || p.Passed == 0:
		m.Status, m.Reason = events.StatusError, "failed"
		return m
	case p.Lost > 0:
		m.Status, m.Reason = events.StatusPartial, "lost-cases"
	case p.Unmeasurable:
		m.Status, m.Reason = events.StatusPartial, "unmeasurable-time"
	case p.Verdict == events.Undefined:
		m.Status, m.Reason = events.StatusPartial, "below-minimal-sample"
	}
	m.Observations.Values = values
	return m
}
