package history

import (
	"encoding/binary"
	"iter"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// Projection registers the read model.
var Projection = projections.Projection{Name: "history", Version: 2, New: func() projections.Folder { return folder{} }}

const (
	// timelines holds every origin that could be a reference, once for each ordering that it has: project,
	// ordering, place of its revision, its position, position of the event that said so → placing. Under
	// ancestry the place is the revision's key, and the graph gives the order.
	timelines projections.Table = "comparator/timeline"
	// arrivals has the same by position: project, event's, origin's → placing, and the revision's key.
	arrivals projections.Table = "comparator/arrival"
)

// placing is what a timeline says of an origin.
type placing struct {
	position, setting uint64
	// void says that a comparison can only list it among its exclusions: its run is retracted, and starts no new level.
	void bool
}

func (p placing) encode() []byte {
	b := binary.AppendUvarint(binary.AppendUvarint(nil, p.position), p.setting)
	if p.void {
		return append(b, 1)
	}
	return append(b, 0)
}

func cutPlacing(value []byte) (p placing, rest []byte) {
	var n, m int
	p.position, n = binary.Uvarint(value)
	p.setting, m = binary.Uvarint(value[n:])
	p.void = value[n+m] == 1
	return p, value[n+m+1:]
}

// placingsIn returns the last word on each origin among some rows.
func placingsIn(rows iter.Seq[projections.Row]) (all []placing) {
	for row := range rows {
		p, _ := cutPlacing(row.Value)
		if n := len(all); n > 0 && all[n-1].position == p.position {
			all = all[:n-1]
		}
		all = append(all, p)
	}
	return all
}

type folder struct{}

func (folder) Fold(tx *projections.Tx, r *events.Record) {
	switch e := r.Body.(type) {
	case *events.Result: // by far the most, and spared the search for an interface
	case *events.Context, *events.RunFinished:
		if o, ok := series.FindOrigin(&tx.View, r.Position); ok {
			place(tx, r, &o, false)
		}
	case *events.RunSealed:
		noteLines(tx, r.Project, e.Run, e.Policy)
	case *events.RunConfigured:
		noteLines(tx, r.Project, e.Run, e.Policy)
	case events.Correction:
		placeAgain(tx, r, corrections.Of(r, e).Run)
	case *events.CorrectionRevoked:
		c, _ := corrections.Find(&tx.View, e.Correction)
		placeAgain(tx, r, c.Run)
	}
}

func place(tx *projections.Tx, r *events.Record, o *series.Origin, void bool) {
	if o.Dirty() {
		return
	}
	value := placing{o.Position, o.Setting, void}.encode()
	for _, ordering := range append(nativeOrderings(o.Revision), comparator.Ancestry) {
		tx.SetFact(placeKey(r.Project, ordering, o.Revision).Uint(o.Position).Uint(r.Position), value)
	}
	tx.SetFact(arrivalKey(r.Project, r.Position).Uint(o.Position), append(value, o.Revision.Key...))
}

// placeAgain notes which origins a correction has made void, or no longer void. named is its run, if it has one.
func placeAgain(tx *projections.Tx, r *events.Record, named string) {
	numbers := runs.Touched(&tx.View, r)
	if numbers == nil && named != "" {
		numbers = []uint64{runs.Number(&tx.View, r.Project, named)}
	}
	if numbers == nil {
		return
	}
	reader := series.NewReader(&tx.View, r.Project)
	for _, number := range numbers {
		retracted := runs.Retracted(&tx.View, number) != nil
		for _, o := range reader.OriginsOf(number) {
			void := retracted && o.Tree == events.Clean && !reader.InLine(o)
			was := placingsIn(tx.Facts(placeKey(r.Project, comparator.Ancestry, o.Revision).Uint(o.Position)))
			if len(was) > 0 && was[0].void != void {
				place(tx, r, o, void)
			}
		}
	}
}

// nativeOrderings lists the orderings that a revision has of itself, best first.
func nativeOrderings(r events.Revision) (orderings []comparator.Ordering) {
	if r.NativeOrder != nil {
		orderings = append(orderings, comparator.NativeOrder)
	}
	if !r.NativeTime.IsZero() {
		orderings = append(orderings, comparator.NativeTime)
	}
	return orderings
}

func timelineKey(project string, ordering comparator.Ordering) projections.Key {
	return timelines.Key().Text(project).Text(string(ordering))
}

func placeKey(project string, ordering comparator.Ordering, r events.Revision) projections.Key {
	switch k := timelineKey(project, ordering); ordering {
	case comparator.NativeOrder:
		return k.Int(*r.NativeOrder)
	case comparator.NativeTime:
		return k.Int(r.NativeTime.UnixNano())
	default:
		return k.Text(r.Key)
	}
}

func arrivalKey(project string, position uint64) projections.Key {
	return arrivals.Key().Text(project).Uint(position)
}
