// Package series is the projection of measurement results as series of points.
//
// Results are kept without their samples, in tiles: a row holds what one context
// has of 32 neighbouring series, and rows sort by those series and then by
// revision. A series' history is one scan, a whole run a few seeks, and Pebble
// sorts and compacts a thirtieth of the keys that a row for each result would need.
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
	contexts    projections.Table = "series/context"    // position → Context
	runOrigins  projections.Table = "series/run"        // run number, position
	tileLists   projections.Table = "series/tiles"      // origin position → the bands that it has tiles in
	names       projections.Table = "sn"                // project, workload name, digest of the rest → series number
	definitions projections.Table = "sd"                // series number → Definition
	tiles       projections.Table = "st"                // band, order of the origin, its position → Entry…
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

func (r *Reader) parseDefinition(b []byte) Definition {
	in := reader{rest: b}
	d := Definition{Setting: in.uint(), Since: in.uint()}
	d.Workload.Name, d.Quantity, d.Unit, d.Direction = in.text(), in.text(), in.text(), events.Direction(in.text())
	if text := in.bytes(); len(text) > 0 {
		d.Workload.Parameters = remember(r.parameters, string(text), func() events.Object {
			parameters, err := events.ParseObject(text)
			r.Fail(err)
			return parameters
		})
	}
	if len(in.rest) > 0 {
		d.Workload.Dataset = projections.Decode[*events.Dataset](r.View, in.rest)
	}
	r.Fail(in.err)
	return d
}

// Reader reads series for one query, and remembers the rows that they share.
type Reader struct {
	*projections.View
	settings    map[uint64]*Setting
	origins     map[uint64]*Origin
	contexts    map[uint64]*events.Context
	definitions map[uint64]*Definition
	withdrawn   map[uint64]string
	machines    map[uint64]string
	identities  map[uint64][2]string
	parameters  map[string]events.Object
}

// NewReader returns a reader of a view.
func NewReader(v *projections.View) *Reader {
	return &Reader{
		View: v, settings: map[uint64]*Setting{}, origins: map[uint64]*Origin{}, contexts: map[uint64]*events.Context{},
		definitions: map[uint64]*Definition{}, withdrawn: map[uint64]string{}, machines: map[uint64]string{},
		identities: map[uint64][2]string{}, parameters: map[string]events.Object{},
	}
}

func remember[K comparable, T any](cache map[K]T, key K, load func() T) T {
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
		o, ok := FindOrigin(r.View, position)
		if !ok {
			r.Fail(errors.New("an origin is missing"))
		}
		return &o
	})
}

// Context returns all of an origin's context.
func (r *Reader) Context(o *Origin) *events.Context {
	return remember(r.contexts, o.Position, func() *events.Context {
		c := projections.Need[events.Context](r.View, contexts.Key().Uint(o.Position))
		return &c
	})
}

// Definition returns a series by number.
func (r *Reader) Definition(number uint64) *Definition {
	return remember(r.definitions, number, func() *Definition {
		// Neighbours are mostly wanted together, and cost little once the seek is paid for.
		first := number / bandSize * bandSize
		table := len(definitions.Key())
		for row := range r.FactsFrom(definitions.Key().Uint(first), definitions.Key().Uint(first+bandSize)) {
			n, _ := row.Key[table:].CutUint()
			d := r.parseDefinition(row.Value)
			r.definitions[n] = &d
		}
		if r.definitions[number] == nil {
			r.Fail(errors.New("a series' definition is missing"))
			return &Definition{}
		}
		return r.definitions[number]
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
