package events

// TypeContextDeclared is the type of [Context].
const TypeContextDeclared Type = "context.declared"

func init() { register[Context](1) }

// Context holds the facts that a run's results share, so that they are stored
// once. Its fields are those of a BenchX measurement result; see [Document].
type Context struct {
	Producer          Producer    `json:"producer"`
	Source            Source      `json:"source"`
	Revision          Revision    `json:"revision"`
	Benchmark         *Benchmark  `json:"benchmark,omitzero"`
	Subject           Subject     `json:"subject"`
	Protocol          Object      `json:"protocol"`
	Environment       Environment `json:"environment"`
	ResourceSelection Object      `json:"resource_selection,omitzero"`
	Provenance        Provenance  `json:"provenance"`
	// Placement orders results. BenchX has no field for it, so documents leave it out.
	Placement Placement `json:"placement,omitzero"`
	// Warnings go into the quality of each of the context's results.
	Warnings []string `json:"warnings,omitempty"`
	// Commit describes the revision to people. Documents leave it out too.
	Commit *Commit `json:"commit,omitzero"`
}

// Commit is the first line of a commit's message, and its author's name without an address.
type Commit struct {
	Subject string `json:"subject,omitzero"`
	Author  string `json:"author,omitzero"`
}

// MaxCommitTextBytes bounds each field of a [Commit].
const MaxCommitTextBytes = 256

// Producer is the program that turned a measurement into a result.
type Producer struct {
	Name           string `json:"name"`
	Version        string `json:"version"`
	MappingVersion string `json:"mapping_version"`
}

// Source is where code is kept.
type Source struct {
	URI  string `json:"uri"`
	Type string `json:"type,omitzero"`
}

// Revision is one state of a source, with whatever places it among the others.
type Revision struct {
	Key         string `json:"key"`
	NativeOrder *int64 `json:"native_order,omitzero"`
	NativeTime  Time   `json:"native_time,omitzero"`
}

// Benchmark locates benchmark code that is kept apart from its subject.
type Benchmark struct {
	Source   Source    `json:"source"`
	Revision *Revision `json:"revision,omitzero"`
}

// Subject is the thing measured. Its name is the suite.
type Subject struct {
	Name          string      `json:"name"`
	Components    []Component `json:"components"`
	Configuration Object      `json:"configuration,omitzero"`
}

// Component is a part of a subject. Exactly one has the role [PrimaryRole].
type Component struct {
	Role     string `json:"role"`
	Source   string `json:"source,omitzero"`
	Revision string `json:"revision,omitzero"`
}

// PrimaryRole marks the component that the result's own source and revision describe.
const PrimaryRole = "primary"

// Environment is the machine. Identity separates series; System is only shown.
type Environment struct {
	SchemaVersion string `json:"schema_version"`
	Identity      Object `json:"identity"`
	System        Object `json:"system,omitzero"`
}

// TreeState says whether a checkout matched its revision.
type TreeState string

// The tree states.
const (
	Clean        TreeState = "clean"
	Dirty        TreeState = "dirty"
	UnknownState TreeState = "unknown"
)

// Provenance says how results came about.
type Provenance struct {
	// RunKey is the producer's own, in a keyed part. Harness output takes its part's.
	RunKey              string    `json:"run_key,omitzero"`
	Labels              Object    `json:"labels,omitzero"`
	StartedAt           Time      `json:"started_at"`
	EndedAt             Time      `json:"ended_at,omitzero"`
	SubjectDirty        TreeState `json:"subject_dirty"`
	SubjectTree         string    `json:"subject_tree,omitzero"`
	BenchmarkDirty      TreeState `json:"benchmark_dirty"`
	BenchmarkTree       string    `json:"benchmark_tree,omitzero"`
	Runner              *Runner   `json:"runner,omitzero"`
	SourcePayloadURI    string    `json:"source_payload_uri,omitzero"`
	SourcePayloadSHA256 string    `json:"source_payload_sha256,omitzero"`
	CIURI               string    `json:"ci_uri,omitzero"`
}

// Runner is the harness that measured.
type Runner struct {
	Name    string `json:"name"`
	Version string `json:"version,omitzero"`
}

// Type returns [TypeContextDeclared].
func (*Context) Type() Type { return TypeContextDeclared }

func (c *Context) check(r *rules) {
	r.token("producer.name", c.Producer.Name)
	r.name("producer.version", c.Producer.Version)
	r.name("producer.mapping_version", c.Producer.MappingVersion)
	c.Source.check(r, "source")
	c.Revision.check(r, "revision")
	if b := c.Benchmark; b != nil {
		b.Source.check(r, "benchmark.source")
		if b.Revision != nil {
			b.Revision.check(r, "benchmark.revision")
		}
	}
	c.Subject.check(r)
	r.require("protocol", !c.Protocol.IsZero())
	r.token("environment.schema_version", c.Environment.SchemaVersion)
	r.require("environment.identity", !c.Environment.Identity.IsZero())
	c.Provenance.check(r)
	c.Placement.check(r)
	if c.Commit != nil {
		r.bounded("commit.subject", c.Commit.Subject, MaxCommitTextBytes)
		r.bounded("commit.author", c.Commit.Author, MaxCommitTextBytes)
	}
	for _, warning := range c.Warnings {
		r.text("warnings", warning)
	}
}

func (s Source) check(r *rules, field string) {
	r.name(field+".uri", s.URI)
	r.optionalToken(field+".type", s.Type)
}

func (v Revision) check(r *rules, field string) {
	r.token(field+".key", v.Key)
	r.optionalTime(field+".native_time", v.NativeTime)
}

func (s Subject) check(r *rules) {
	r.token("subject.name", s.Name)
	primaries := 0
	for i, c := range s.Components {
		r.within("subject.components", i, func() {
			r.token("role", c.Role)
			r.optionalName("source", c.Source)
			r.optionalName("revision", c.Revision)
			if c.Role == PrimaryRole {
				primaries++
				return
			}
			r.require("source", c.Source != "")
			r.require("revision", c.Revision != "")
		})
	}
	if primaries != 1 {
		r.failf("subject.components", "has %d components with the role %q; it needs exactly one", primaries, PrimaryRole)
	}
}

func (p *Provenance) check(r *rules) {
	r.optionalToken("provenance.run_key", p.RunKey)
	r.time("provenance.started_at", p.StartedAt)
	r.optionalTime("provenance.ended_at", p.EndedAt)
	checkTree(r, "provenance.subject", p.SubjectDirty, p.SubjectTree)
	checkTree(r, "provenance.benchmark", p.BenchmarkDirty, p.BenchmarkTree)
	if p.Runner != nil {
		r.name("provenance.runner.name", p.Runner.Name)
		r.optionalName("provenance.runner.version", p.Runner.Version)
	}
	r.optionalText("provenance.source_payload_uri", p.SourcePayloadURI)
	r.optionalSHA256("provenance.source_payload_sha256", p.SourcePayloadSHA256)
	r.optionalText("provenance.ci_uri", p.CIURI)
}

func checkTree(r *rules, field string, state TreeState, tree string) {
	oneOf(r, field+"_dirty", state, Clean, Dirty, UnknownState)
	switch {
	case tree == "" && state != UnknownState:
		r.failf(field+"_tree", "is required unless the state is %q", UnknownState)
	case tree != "" && (!isLowerHex(tree) || (len(tree) != 40 && len(tree) != 64)):
		r.failf(field+"_tree", "%.80q is not 40 or 64 lower-case hex digits", tree)
	}
}
