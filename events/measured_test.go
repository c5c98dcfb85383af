package events

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseShard(t *testing.T) {
	assert.Equal(t, Shard{2, 4}, must(ParseShard("2/4")))
	for _, text := range []string{"", "2", "0/4", "5/4", "1/1025", "1/2/3"} {
		_, err := ParseShard(text)
		assert.ErrorContains(t, err, "is not a shard", text)
	}
}

func TestPartRules(t *testing.T) {
	type P = PartOpened
	checkRules(t, func() *P { return &P{Run: "r", Keyed: true} }, map[string]func(*P){
		"run is required":              func(e *P) { e.Run = "" },
		"shard 3/2 must have":          func(e *P) { e.Shard = Shard{3, 2} },
		"digest is for harness output": func(e *P) { e.Digest = Digest{1} },
	})
	checkRules(t, func() *RunSealed { return &RunSealed{Run: "r"} }, map[string]func(*RunSealed){
		`method "a b" holds white space`: func(e *RunSealed) { e.Method = "a b" },
	})
}

func TestContextRules(t *testing.T) {
	type C = Context
	checkRules(t, fullContext, map[string]func(*C){
		`producer.name "a\u00a0b" holds white space`:  func(c *C) { c.Producer.Name = "a\u00a0b" },
		"producer.version is required":                func(c *C) { c.Producer.Version = "" },
		"producer.mapping_version is required":        func(c *C) { c.Producer.MappingVersion = "" },
		"source.uri is required":                      func(c *C) { c.Source.URI = "" },
		"revision.key is required":                    func(c *C) { c.Revision.Key = "" },
		"benchmark.source.uri is required":            func(c *C) { c.Benchmark.Source.URI = "" },
		"benchmark.revision.key is required":          func(c *C) { c.Benchmark.Revision.Key = "" },
		"subject.name is required":                    func(c *C) { c.Subject.Name = "" },
		"subject.components has 0 components":         func(c *C) { c.Subject.Components = c.Subject.Components[:1] },
		"subject.components has 2 components":         func(c *C) { c.Subject.Components[0].Role = PrimaryRole },
		"subject.components[0].role is required":      func(c *C) { c.Subject.Components[0].Role = "" },
		"subject.components[0].source is required":    func(c *C) { c.Subject.Components[0].Source = "" },
		"subject.components[0].revision is required":  func(c *C) { c.Subject.Components[0].Revision = "" },
		"protocol is required":                        func(c *C) { c.Protocol = Object{} },
		"environment.schema_version is required":      func(c *C) { c.Environment.SchemaVersion = "" },
		"environment.identity is required":            func(c *C) { c.Environment.Identity = Object{} },
		`provenance.run_key "a b" holds white space`:  func(c *C) { c.Provenance.RunKey = "a b" },
		"provenance.started_at is required":           func(c *C) { c.Provenance.StartedAt = Time{} },
		"provenance.subject_dirty is required":        func(c *C) { c.Provenance.SubjectDirty = "" },
		`provenance.benchmark_dirty is "yes"`:         func(c *C) { c.Provenance.BenchmarkDirty = "yes" },
		"provenance.subject_tree is required unless":  func(c *C) { c.Provenance.SubjectTree = "" },
		`provenance.subject_tree "7E7E`:               func(c *C) { c.Provenance.SubjectTree = strings.ToUpper(someTree) },
		`provenance.benchmark_tree "abc" is not 40`:   func(c *C) { c.Provenance.BenchmarkTree = "abc" },
		"provenance.runner.name is required":          func(c *C) { c.Provenance.Runner.Name = "" },
		`provenance.source_payload_sha256 "a" is not`: func(c *C) { c.Provenance.SourcePayloadSHA256 = "a" },
		"warnings is required":                        func(c *C) { c.Warnings[0] = "" },
	})
}

func TestResultRules(t *testing.T) {
	type R = Result
	quotes := object(`{"a":{"b":"` + strings.Repeat(`\"`, MaxTextBytes/3) + `"}}`)
	checkRules(t, fullResult, map[string]func(*R){
		`ingest_key "a b" holds white space`:           func(r *R) { r.IngestKey = "a b" },
		`attempt_key "a b" holds white space`:          func(r *R) { r.AttemptKey = "a b" },
		"workload.name is required":                    func(r *R) { r.Workload.Name = "" },
		"workload.parameters holds a nested value":     func(r *R) { r.Workload.Parameters = object(`{"a":[[]]}`) },
		"workload.parameters is 1398120 bytes long":    func(r *R) { r.Workload.Parameters = quotes.Flat() },
		"workload.dataset.name is required":            func(r *R) { r.Workload.Dataset.Name = "" },
		`workload.dataset.sha256 "a" is not`:           func(r *R) { r.Workload.Dataset.SHA256 = "a" },
		"provenance.references[0].role is required":    func(r *R) { r.Trace.References[0].Role = "" },
		"provenance.references[0].result.producer is":  func(r *R) { r.Trace.References[0].Result.Producer = "" },
		"provenance.references[0].result.ingest_key i": func(r *R) { r.Trace.References[0].Result.IngestKey = "" },
		"provenance.artifacts[0].kind is required":     func(r *R) { r.Trace.Artifacts[0].Kind = "" },
		"provenance.artifacts[0].media_type is":        func(r *R) { r.Trace.Artifacts[0].MediaType = "" },
		"provenance.artifacts[0].uri is required":      func(r *R) { r.Trace.Artifacts[0].URI = "" },
		"provenance.artifacts[0].sha256 is required":   func(r *R) { r.Trace.Artifacts[0].SHA256 = "" },
		"quality.warnings is required":                 func(r *R) { r.Quality.Warnings[0] = "" },
	})
}

func TestMeasurementRules(t *testing.T) {
	type M = Measurement
	breaks := map[string]func(*Result){}
	for want, spoil := range map[string]func(*M){
		"quantity.name is required":              func(m *M) { m.Quantity.Name = "" },
		"quantity.unit is required":              func(m *M) { m.Quantity.Unit = "" },
		`quantity.direction is "up"`:             func(m *M) { m.Quantity.Direction = "up" },
		`kind is "guess"`:                        func(m *M) { m.Kind = "guess" },
		"status is required":                     func(m *M) { m.Status = "" },
		`status "partial" needs a reason`:        func(m *M) { m.Reason = "" },
		`reason "Slow" must be in lower case`:    func(m *M) { m.Reason = "Slow" },
		`reason "too slow" holds white space`:    func(m *M) { m.Reason = "too slow" },
		`status "partial" needs observations or`: func(m *M) { m.Observations, m.Summaries[0].Type = Observations{}, SummaryStatistic },
		`status "success" needs observations or`: func(m *M) { m.Status, m.Observations, m.Summaries = StatusSuccess, Observations{}, nil },
		`status "censored" needs a constraint`:   func(m *M) { m.Status, m.Constraint = StatusCensored, nil },
		`status "error" cannot have`:             func(m *M) { m.Status, m.Constraint = StatusError, nil },
		`status "skipped" cannot have`:           func(m *M) { m.Status, m.Observations, m.Summaries = StatusSkipped, Observations{}, nil },
		"observations[1] is NaN":                 func(m *M) { m.Observations.Values[1] = math.NaN() },
		"observations has 1 values but 2":        func(m *M) { m.Observations.Values = []float64{1} },
		"observations has 1000001 samples":       func(m *M) { m.Observations = Observations{Values: make([]float64, MaxSamples+1)} },
		`observations[0].group "\xff" is not`:    func(m *M) { m.Observations.Details[0].Group = "\xff" },
		`summaries[0].type is "mode"`:            func(m *M) { m.Summaries[0].Type = "mode" },
		`summaries[0].source is "store"`:         func(m *M) { m.Summaries[0].Source = "store" },
		"summaries[0].value is required":         func(m *M) { m.Summaries[0].Value = nil },
		"summaries[0].value is -Inf":             func(m *M) { *m.Summaries[0].Value = math.Inf(-1) },
		"summaries[0].level is NaN":              func(m *M) { *m.Summaries[0].Level = math.NaN() },
		"summaries[0].coverage_factor is NaN":    func(m *M) { *m.Summaries[0].CoverageFactor = math.NaN() },
		"summaries[0].upper is +Inf":             func(m *M) { *m.Summaries[0].Upper = math.Inf(1) },
		"summaries[0].lower 1 is above upper":    func(m *M) { *m.Summaries[0].Lower = 1 },
		"summaries[0].estimator.name is":         func(m *M) { m.Summaries[0].Estimator.Name = "" },
		"summaries[0].estimator.inputs holds":    func(m *M) { m.Summaries[0].Estimator.Inputs[0] = Object{} },
		"derivation.method_version is required":  func(m *M) { m.Derivation = &Estimator{Name: "n"} },
		"derivation.input_level is required":     func(m *M) { m.Derivation = &Estimator{Name: "n", MethodVersion: "v"} },
		`constraint.kind is "near"`:              func(m *M) { m.Constraint.Kind = "near" },
		"constraint.cause is required":           func(m *M) { m.Constraint.Cause = "" },
		"constraint.lower is required":           func(m *M) { m.Constraint.Lower = nil },
		"constraint.upper is required":           func(m *M) { m.Constraint.Kind, m.Constraint.Upper = "upper_bound", nil },
		"constraint.lower 2 is above upper 1":    func(m *M) { *m.Constraint.Lower = 2 },
	} {
		breaks["measurement."+want] = func(r *Result) { spoil(&r.Measurement) }
	}
	checkRules(t, fullResult, breaks)
}

func TestAnEstimateStandsForObservations(t *testing.T) {
	r := fullResult()
	r.Measurement.Observations = Observations{}
	assert.NoError(t, new(event(r)).Validate())
}

func TestAppendIncluded(t *testing.T) {
	o := Observations{Values: []float64{1, 2, 3, 4}}
	assert.Equal(t, []float64{0, 1, 2, 3, 4}, o.AppendIncluded([]float64{0}))
	o.Details = []*ObservationDetail{nil, {}, {Included: new(false)}, {Included: new(true)}}
	assert.Equal(t, []float64{1, 2, 4}, o.AppendIncluded(nil))
}
