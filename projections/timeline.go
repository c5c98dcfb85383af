package projections

import (
	"github.com/benchledger/benchledger/events"
)

// The timeline is the worker's own index of the log.
const (
	batchEnds    Table = "log/batch"  // position
	batchDigests Table = "log/digest" // digest → position
	marks        Table = "log/mark"   // position → Mark
	markTimes    Table = "log/time"   // time, position
)

// Mark is a place in the log at which events became visible.
type Mark struct {
	// Sequence counts log entries, and Position events.
	Sequence uint64 `json:"s"`
	Position uint64 `json:"p"`
	// Time is the time of appending, in nanoseconds since 1970.
	Time int64         `json:"t"`
	Hash events.Digest `json:"h"`
}

// EndBatch ends the batch being folded. digest, unless zero, identifies its request.
func (tx *Tx) EndBatch(digest events.Digest) {
	tx.Settle()
	tx.SetFact(batchEnds.Key().Uint(tx.asOf), nil)
	if _, seen := tx.FindBatch(digest); !seen && !digest.IsZero() {
		SetFact(tx, append(batchDigests.Key(), digest[:]...), tx.asOf)
	}
	tx.batchStart = 0
}

// Mark says which log entry made the batches folded since the last mark visible.
func (tx *Tx) Mark(m Mark) {
	SetFact(tx, marks.Key().Uint(m.Position), m)
	tx.SetFact(markTimes.Key().Int(m.Time).Uint(m.Position), nil)
	tx.checkpoint = m
}

// FindBatch returns the end of the first batch that a request with this digest made.
func (v *View) FindBatch(digest events.Digest) (uint64, bool) {
	return Fact[uint64](v, append(batchDigests.Key(), digest[:]...))
}

// BatchEnd returns the end of the batch that holds a position.
func (v *View) BatchEnd(position uint64) uint64 {
	for row := range v.FactsFrom(batchEnds.Key().Uint(position), batchEnds.Key().End()) {
		return row.Position
	}
	return v.asOf
}

// MarkAfter returns the first mark at or after a position, even beyond the view.
func (v *View) MarkAfter(position uint64) (m Mark, ok bool) {
	whole := View{reader: v.reader, asOf: ^uint64(0)}
	for row := range whole.FactsFrom(marks.Key().Uint(position), marks.Key().End()) {
		m, ok = Decode[Mark](v, row.Value), true
		break
	}
	v.Fail(whole.err)
	return m, ok
}

// MarkBefore returns the last mark that the view includes, or the start of the log.
func (v *View) MarkBefore() Mark {
	for row := range v.FactsBefore(marks.Key(), marks.Key().Uint(v.asOf+1)) {
		return Decode[Mark](v, row.Value)
	}
	return Mark{}
}

// RewindTo moves the view back to the end of the last batch at or before a position.
func (v *View) RewindTo(position uint64) {
	if position < v.asOf {
		v.rewind(batchEnds.Key(), batchEnds.Key().Uint(position+1))
	}
}

// RewindToTime moves the view back to what had been appended at a time, given in
// nanoseconds since 1970.
func (v *View) RewindToTime(ns int64) { v.rewind(markTimes.Key(), markTimes.Key().Int(ns).End()) }

func (v *View) rewind(lower, upper Key) {
	var position uint64
	for row := range v.FactsBefore(lower, upper) {
		position = row.Position
		break
	}
	v.asOf = position
}
