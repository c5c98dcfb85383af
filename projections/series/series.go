// Package series is the projection of measurement results as series of points.
//
// Each result is kept twice, without its samples: under its context, which is
// how the comparator reads whole runs, and under its series, which is how
// history is read.
package series

import (
	"encoding/binary"
	"errors"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/runs"
)

const (
	counter     projections.Table = "series/count"      // → versions of the highest series number
	settingKeys projections.Table = "series/setting-id" // digest → setting number
	settings    projections.Table = "series/setting"    // setting number → Setting
	origins     projections.Table = "series/origin"     // position → Origin
	runOrigins  projections.Table = "series/run"        // run number, position
	names       projections.Table = "sn"                // project, workload name, digest of the rest → series number
	definitions projections.Table = "sd"                // series number → Definition
	entries     projections.Table = "se"                // origin position, chunk → Entry…
	points      projections.Table = "sp"                // series number, order of the origin, index → point
)

// Setting is the part of a series' identity that comes from a context: all of it
// but the source, the revisions, the provenance and the system.
type Setting struct {
	Project           string             `json:"project"`
	Subject           events.Subject     `json:"subject"`
	Protocol          events.Object      `json:"protocol"`
	Environment       events.Environment `json:"environment"`
	ResourceSelection events.Object      `json:"resource_selection"`
}

func settingOf(project string, c *events.Context) Setting {
	s := Setting{project, c.Subject, c.Protocol, c.Environment, c.ResourceSelection}
	s.Environment.System = events.Object{}
	return s
}

// Definition is the rest of a series' identity.
type Definition struct {
	Setting  uint64
	Workload events.Workload
	Quantity string
	// Unit and Direction are those of the series' first result.
	Unit      string
	Direction events.Direction
	// Since is the position of the origin of that result.
	Since uint64
}

func (d *Definition) append(v *projections.View, b []byte) []byte {
	b = binary.AppendUvarint(binary.AppendUvarint(b, d.Setting), d.Since)
	for _, s := range []string{d.Workload.Name, d.Quantity, d.Unit, string(d.Direction), d.Workload.Parameters.String()} {
		b = appendText(b, s)
	}
	if d.Workload.Dataset != nil {
		b = append(b, projections.Encode(v, d.Workload.Dataset)...)
	}
	return b
}

func parseDefinition(v *projections.View, b []byte) Definition {
	in := reader{rest: b}
	d := Definition{Setting: in.uint(), Since: in.uint()}
	d.Workload.Name, d.Quantity, d.Unit, d.Direction = in.text(), in.text(), in.text(), events.Direction(in.text())
	if parameters := in.bytes(); len(parameters) > 0 {
		var err error
		d.Workload.Parameters, err = events.ParseObject(parameters)
		v.Fail(err)
	}
	if len(in.rest) > 0 {
		d.Workload.Dataset = projections.Decode[*events.Dataset](v, in.rest)
	}
	v.Fail(in.err)
	return d
}

// Origin is a context, with what is needed to name and place its results. That
// of a judged run is derived, and has the position of the run's finish.
type Origin struct {
	Position uint64         `json:"position"`
	Context  events.Context `json:"context"`
	Setting  uint64         `json:"setting"`
	Run      uint64         `json:"run"`
	RunKey   string         `json:"run_key"`
	Replay   bool           `json:"replay"`
	// Shard is the position of the origin's part, if that can be superseded.
	Shard uint64 `json:"shard"`
	// KeyPrefix and Before, the number of results earlier in the part, derive
	// the ingest keys of harness output.
	KeyPrefix string `json:"key_prefix"`
	Before    int    `json:"before"`
}

// Dirty reports whether the results are known to come from uncommitted code.
func (o *Origin) Dirty() bool {
	p := &o.Context.Provenance
	return p.SubjectDirty == events.Dirty || p.BenchmarkDirty == events.Dirty
}

// Clean reports whether the results are known to come from committed code.
func (o *Origin) Clean() bool {
	p := &o.Context.Provenance
	return p.SubjectDirty == events.Clean && p.BenchmarkDirty == events.Clean
}

// Ref names one of the origin's results.
func (o *Origin) Ref(e *Entry) events.ResultRef {
	key := e.IngestKey
	if key == "" {
		key = events.DerivedKey(o.KeyPrefix, o.Before+e.Index+1)
	}
	return events.ResultRef{Producer: o.Context.Producer.Name, IngestKey: key}
}

// Reader reads series for one query, and remembers the rows that they share.
type Reader struct {
	*projections.View
	settings    map[uint64]*Setting
	origins     map[uint64]*Origin
	definitions map[uint64]*Definition
	withdrawn   map[uint64]string
	machines    map[uint64]string
}

// NewReader returns a reader of a view.
func NewReader(v *projections.View) *Reader {
	return &Reader{v, map[uint64]*Setting{}, map[uint64]*Origin{}, map[uint64]*Definition{}, map[uint64]string{}, map[uint64]string{}}
}

func remember[T any](cache map[uint64]T, key uint64, load func() T) T {
	value, ok := cache[key]
	if !ok {
		value = load()
		cache[key] = value
	}
	return value
}

// Setting returns a setting by number.
func (r *Reader) Setting(number uint64) *Setting {
	return remember(r.settings, number, func() *Setting {
		s := projections.Need[Setting](r.View, settings.Key().Uint(number))
		return &s
	})
}

// Machine returns the name of a setting's machine.
func (r *Reader) Machine(setting uint64) string {
	return remember(r.machines, setting, func() string { return runs.MachineName(r.Setting(setting).Environment) })
}

// Origin returns the origin at a position.
func (r *Reader) Origin(position uint64) *Origin {
	return remember(r.origins, position, func() *Origin {
		o := projections.Need[Origin](r.View, origins.Key().Uint(position))
		return &o
	})
}

// Definition returns a series by number.
func (r *Reader) Definition(number uint64) *Definition {
	return remember(r.definitions, number, func() *Definition {
		data, ok := r.Fact(definitions.Key().Uint(number))
		if !ok {
			r.Fail(errors.New("a series' definition is missing"))
		}
		d := parseDefinition(r.View, data)
		return &d
	})
}

// OriginsOf returns a run's origins, in order of arrival.
func (r *Reader) OriginsOf(run uint64) (found []*Origin) {
	for row := range r.Facts(runOrigins.Key().Uint(run)) {
		found = append(found, r.Origin(row.Position))
	}
	return found
}

// Reasons why an origin's results do not count.
const (
	Retracted  = "retracted"
	Superseded = "superseded"
	Replay     = "replay"
)

// Withdrawn returns why none of an origin's results count, or "".
func (r *Reader) Withdrawn(o *Origin) string {
	return remember(r.withdrawn, o.Position, func() string {
		switch {
		case o.Shard != 0 && runs.PartAt(r.View, o.Run, o.Shard).Superseded:
			return Superseded
		case runs.Retracted(r.View, o.Run) != nil:
			return Retracted
		case o.Replay:
			return Replay
		}
		return ""
	})
}

// FindOrigin returns the origin at a position, if there is one.
func FindOrigin(v *projections.View, position uint64) (Origin, bool) {
	return projections.Fact[Origin](v, origins.Key().Uint(position))
}
