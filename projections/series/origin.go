package series

import (
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

// Origin is what it takes to name and place a context's results; [Reader.Context]
// has the rest. That of a judged run is derived, and has the position of its finish.
type Origin struct {
	Position uint64
	Setting  uint64
	Run      uint64
	RunKey   string
	Replay   bool
	// Shard is the position of the origin's part, if that can be superseded.
	Shard uint64

	Producer  string
	Revision  events.Revision
	Placement events.Placement
	StartedAt events.Time
	// Tree is the worse of the subject's and the benchmark's states.
	Tree events.TreeState
	// Processor is the model, if the machine's identity leaves it open, as a hosted runner's does.
	Processor string
	// KeyPrefix and Before, the number of results earlier in the part, derive
	// the ingest keys of harness output.
	KeyPrefix string
	Before    int
}

func (o *Origin) describe(c *events.Context) {
	p := &c.Provenance
	o.Producer, o.Revision, o.StartedAt, o.Tree = c.Producer.Name, c.Revision, p.StartedAt, p.SubjectDirty
	o.Placement, o.Processor = c.Placement, c.Environment.Processor()
	if o.Tree == events.Clean || p.BenchmarkDirty == events.Dirty {
		o.Tree = p.BenchmarkDirty
	}
}

// FindOrigin returns the origin at a position, if there is one.
func FindOrigin(v *projections.View, position uint64) (Origin, bool) {
	return projections.Fact[Origin](v, origins.Key().Uint(position))
}

// Dirty reports whether the results are known to come from uncommitted code.
func (o *Origin) Dirty() bool { return o.Tree == events.Dirty }

// Ref names one of the origin's results.
func (o *Origin) Ref(e *Entry) events.ResultRef {
	key := e.IngestKey
	if key == "" {
		key = events.DerivedKey(o.KeyPrefix, o.Before+e.Index+1)
	}
	return events.ResultRef{Producer: o.Producer, IngestKey: key}
}

func (o *Origin) tileKey(band uint64) projections.Key { return o.AppendOrder(tiles.Key().Uint(band)) }

// AppendOrder places the origin in a history by the best order that it has. A dirty
// result comes just after its revision, and the run key settles what is left.
func (o *Origin) AppendOrder(k projections.Key) projections.Key {
	started := o.StartedAt.UnixNano()
	switch {
	case o.Revision.NativeOrder != nil:
		k = append(k, 2).Int(*o.Revision.NativeOrder)
	case !o.Revision.NativeTime.IsZero():
		k = append(k, 1).Int(o.Revision.NativeTime.UnixNano())
	default:
		k = append(k, 0).Int(started)
	}
	k = append(k, 0)
	if o.Dirty() {
		k[len(k)-1] = 1
	}
	return k.Int(started).Text(o.RunKey).Uint(o.Position)
}
