package events

// TypeResultRecorded is the type of [Result].
const TypeResultRecorded Type = "result.recorded"

func init() { register[Result](1) }

// Result is one attempt at one quantity of one workload. With its [Context] it
// makes a BenchX measurement result; see [Document].
type Result struct {
	// IngestKey and AttemptKey are set in keyed parts only.
	IngestKey   string      `json:"ingest_key,omitzero"`
	AttemptKey  string      `json:"attempt_key,omitzero"`
	Workload    Workload    `json:"workload"`
	Measurement Measurement `json:"measurement"`
	Procedure   Object      `json:"procedure,omitzero"`
	Trace       Trace       `json:"provenance,omitzero"`
	Quality     *Quality    `json:"quality,omitzero"`
}

// Workload is a named operation and one assignment of its parameters.
type Workload struct {
	// Name is a token; see [Token].
	Name string `json:"name"`
	// Parameters must be flat; see [Object.Flat].
	Parameters Object   `json:"parameters,omitzero"`
	Dataset    *Dataset `json:"dataset,omitzero"`
}

// Dataset is a workload's input.
type Dataset struct {
	Name       string `json:"name"`
	Version    string `json:"version,omitzero"`
	SHA256     string `json:"sha256,omitzero"`
	Parameters Object `json:"parameters,omitzero"`
}

// Equal reports whether two workloads are the same variant.
func (w Workload) Equal(other Workload) bool {
	if w.Dataset == nil || other.Dataset == nil {
		return w == other
	}
	return w.Name == other.Name && w.Parameters == other.Parameters && *w.Dataset == *other.Dataset
}

// Trace is the provenance that belongs to one result and not to its context.
type Trace struct {
	NativeID     string      `json:"native_id,omitzero"`
	OriginalUnit string      `json:"original_unit,omitzero"`
	References   []Reference `json:"references,omitempty"`
	Artifacts    []Artifact  `json:"artifacts,omitempty"`
	Info         Object      `json:"info,omitzero"`
}

// ResultRef names a stored result.
type ResultRef struct {
	Producer  string `json:"producer"`
	IngestKey string `json:"ingest_key"`
}

// Reference ties a result to another, such as its anchor.
type Reference struct {
	Role   string    `json:"role"`
	Result ResultRef `json:"result"`
}

// Artifact is a file that came with a result, such as a profile.
type Artifact struct {
	Kind      string `json:"kind"`
	MediaType string `json:"media_type"`
	Schema    string `json:"schema,omitzero"`
	URI       string `json:"uri"`
	SHA256    string `json:"sha256"`
}

// Quality holds doubts about a result.
type Quality struct {
	Warnings   []string `json:"warnings,omitempty"`
	Validation Object   `json:"validation,omitzero"`
}

// Type returns [TypeResultRecorded].
func (*Result) Type() Type { return TypeResultRecorded }

func (e *Result) check(r *rules) {
	r.optionalToken("ingest_key", e.IngestKey)
	r.optionalToken("attempt_key", e.AttemptKey)
	r.token("workload.name", e.Workload.Name)
	if p := e.Workload.Parameters; p.Flat() != p {
		r.failf("workload.parameters", "holds a nested value")
	} else if len(p.text) > MaxTextBytes { // flattening escapes quotes, so it can pass the limit
		r.failf("workload.parameters", "is %d bytes long; the limit is %d", len(p.text), MaxTextBytes)
	}
	if d := e.Workload.Dataset; d != nil {
		r.name("workload.dataset.name", d.Name)
		r.optionalName("workload.dataset.version", d.Version)
		r.optionalSHA256("workload.dataset.sha256", d.SHA256)
	}
	e.Measurement.check(r)
	e.Trace.check(r)
	if e.Quality != nil {
		for _, warning := range e.Quality.Warnings {
			r.text("quality.warnings", warning)
		}
	}
}

func (t *Trace) check(r *rules) {
	r.optionalText("provenance.native_id", t.NativeID)
	r.optionalText("provenance.original_unit", t.OriginalUnit)
	for i, ref := range t.References {
		r.within("provenance.references", i, func() {
			r.token("role", ref.Role)
			r.token("result.producer", ref.Result.Producer)
			r.token("result.ingest_key", ref.Result.IngestKey)
		})
	}
	for i, a := range t.Artifacts {
		r.within("provenance.artifacts", i, func() {
			r.token("kind", a.Kind)
			r.name("media_type", a.MediaType)
			r.optionalName("schema", a.Schema)
			r.text("uri", a.URI)
			r.require("sha256", a.SHA256 != "")
			r.optionalSHA256("sha256", a.SHA256)
		})
	}
}
