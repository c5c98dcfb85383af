// Package series is the projection of measurement results as series of points.
//
// Results are kept without their samples, in tiles: a row holds what one context
// has of 64 neighbouring series, and rows sort by those series and then by
// revision. A series' history is one scan, a whole run a few seeks, and Pebble
// sorts and compacts a sixtieth of the keys that a row for each result would need.
//
// Stored series are those of the default identity policy. A project's own policy
// and its links are applied as rows are read, so they reach all results, old and
// new, and leave the past as it was.
package series

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis"
)

const (
	counter     projections.Table = "series/count"      // → versions of the highest series number
	settingKeys projections.Table = "series/setting-id" // digest → setting number
	settings    projections.Table = "series/setting"    // setting number → Setting
	origins     projections.Table = "series/origin"     // position → Origin
	contexts    projections.Table = "series/context"    // position → Context
	furthest    projections.Table = "series/furthest"   // setting number → versions of the highest order among its origins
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
	// fingerprints are those under the default policy, once they have been asked for.
	fingerprints *[analysis.EstimatorCount]atomic.Pointer[string]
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
	d := Definition{Setting: in.uint(), Since: in.uint(), fingerprints: new([analysis.EstimatorCount]atomic.Pointer[string])}
	d.Workload.Name, d.Quantity, d.Unit, d.Direction = in.text(), in.text(), in.text(), events.Direction(in.text())
	if text := in.bytes(); len(text) > 0 {
		d.Workload.Parameters = r.parameters.get(string(text), func() events.Object {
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
