package events

import (
	"errors"
	"slices"
	"strconv"
)

// DocumentVersion is the schema_version of a [Document].
const DocumentVersion = "benchx/measurement-result/0.1.0"

// Document is a BenchX measurement result: a [Result] joined with its [Context].
type Document struct {
	SchemaVersion string             `json:"schema_version"`
	Producer      Producer           `json:"producer"`
	IngestKey     string             `json:"ingest_key"`
	AttemptKey    string             `json:"attempt_key"`
	Project       string             `json:"project,omitzero"`
	Source        Source             `json:"source"`
	Revision      Revision           `json:"revision"`
	Benchmark     *Benchmark         `json:"benchmark,omitzero"`
	Coordinates   Coordinates        `json:"coordinates"`
	Measurement   Measurement        `json:"measurement"`
	Procedure     Object             `json:"procedure,omitzero"`
	Provenance    DocumentProvenance `json:"provenance"`
	Quality       *Quality           `json:"quality,omitzero"`
}

// Coordinates say what was measured, how and where.
type Coordinates struct {
	Workload          Workload    `json:"workload"`
	Subject           Subject     `json:"subject"`
	Protocol          Object      `json:"protocol"`
	Environment       Environment `json:"environment"`
	ResourceSelection Object      `json:"resource_selection,omitzero"`
}

// DocumentProvenance is a context's provenance together with a result's.
type DocumentProvenance struct {
	Provenance
	Trace
}

// ParseDocument reads and validates one document. Unknown and repeated members are errors.
func ParseDocument(text []byte) (*Document, error) {
	var d Document
	if err := CheckLists(text); err != nil {
		return nil, err
	}
	if err := unmarshalStrict(text, &d); err != nil {
		return nil, err
	}
	d.Coordinates.Workload.Parameters = d.Coordinates.Workload.Parameters.Flat()
	var r rules
	oneOf(&r, "schema_version", d.SchemaVersion, DocumentVersion)
	r.require("ingest_key", d.IngestKey != "")
	r.require("attempt_key", d.AttemptKey != "")
	r.optionalToken("project", d.Project)
	context, result := d.Split()
	context.check(&r)
	result.check(&r)
	if r.err != nil {
		return nil, r.err
	}
	return &d, nil
}

// Split returns the document as the events of a keyed part.
func (d *Document) Split() (*Context, *Result) {
	c := &d.Coordinates
	return &Context{
			Producer: d.Producer, Source: d.Source, Revision: d.Revision, Benchmark: d.Benchmark,
			Subject: c.Subject, Protocol: c.Protocol, Environment: c.Environment,
			ResourceSelection: c.ResourceSelection, Provenance: d.Provenance.Provenance,
		}, &Result{
			IngestKey: d.IngestKey, AttemptKey: d.AttemptKey, Workload: c.Workload,
			Measurement: d.Measurement, Procedure: d.Procedure, Trace: d.Provenance.Trace, Quality: d.Quality,
		}
}

// Joiner is a [Sink] that turns the events of measured runs into documents and
// passes over all others. Parts of harness output must carry their digests.
type Joiner struct {
	// Emit receives each document.
	Emit func(*Document) error

	part    *PartOpened
	prefix  string
	context *Context
	count   int
	// The current attempt: its first result, and that result's number.
	attempt   Workload
	attemptAt int
	// lastIn holds, for each quantity of the part, the last attempt that had it.
	lastIn map[string]int
}

// Add takes the next event.
func (j *Joiner) Add(e Event) error {
	switch body := e.Body.(type) {
	case *PartOpened:
		j.part, j.prefix, j.context, j.count = body, body.KeyPrefix(), nil, 0
		j.lastIn = map[string]int{}
	case *Context:
		j.context, j.attempt = body, Workload{}
	case *Result:
		if j.part == nil || j.context == nil {
			return errors.New("a result came before its part and context")
		}
		j.count++
		d := join(e.Project, j.context, body)
		if !j.part.Keyed {
			d.IngestKey = DerivedKey(j.prefix, j.count)
			d.AttemptKey = j.prefix + "a" + strconv.Itoa(j.attemptOf(body))
			d.Provenance.RunKey = j.part.Run
		}
		return j.Emit(d)
	}
	return nil
}

// DerivedKey returns the ingest key of the nth result, from 1, of a part of
// harness output with the given [PartOpened.KeyPrefix].
func DerivedKey(prefix string, n int) string { return prefix + strconv.Itoa(n) }

// attemptOf groups neighbouring results of one workload until a quantity repeats.
func (j *Joiner) attemptOf(r *Result) int {
	quantity := r.Measurement.Quantity.Name
	if !j.attempt.Equal(r.Workload) || j.lastIn[quantity] == j.attemptAt {
		j.attempt, j.attemptAt = r.Workload, j.count
	}
	j.lastIn[quantity] = j.attemptAt
	return j.attemptAt
}

func join(project string, c *Context, r *Result) *Document {
	d := &Document{
		SchemaVersion: DocumentVersion, Producer: c.Producer, IngestKey: r.IngestKey, AttemptKey: r.AttemptKey,
		Project: project, Source: c.Source, Revision: c.Revision, Benchmark: c.Benchmark,
		Coordinates: Coordinates{r.Workload, c.Subject, c.Protocol, c.Environment, c.ResourceSelection},
		Measurement: r.Measurement, Procedure: r.Procedure,
		Provenance: DocumentProvenance{c.Provenance, r.Trace}, Quality: r.Quality,
	}
	if len(c.Warnings) > 0 {
		d.Quality = &Quality{Warnings: c.Warnings}
		if r.Quality != nil {
			d.Quality = &Quality{slices.Concat(c.Warnings, r.Quality.Warnings), r.Quality.Validation}
		}
	}
	return d
}
