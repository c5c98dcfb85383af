package admission

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

// Projection indexes what only admission asks: which ids and keys are taken, and by what.
var Projection = projections.Projection{Name: "admission", Version: 2, New: func() projections.Folder { return &folder{} }}

const (
	idSpans     projections.Table = "admission/ids"       // id stem, first index → last index
	statements  projections.Table = "admission/statement" // id of a repeatable event → statement
	starts      projections.Table = "admission/start"     // run number → digest of its start
	owners      projections.Table = "admission/owner"     // project, spec, implementation → who first declared it
	resultKeys  projections.Table = "ar"                  // project, producer, ingest key → digest, position, run
	attemptKeys projections.Table = "aa"                  // project, producer, attempt key → digest
)

// span is a run of ids that differ only in consecutive indexes, so that a batch
// of any size takes one row. An id with no index is a span of index 0.
type span struct {
	stem        string
	first, last uint64
}

func spanOf(id events.ID) span {
	if dot := strings.LastIndexByte(string(id), '.'); dot >= 0 {
		if index, ok := id.Index(string(id[:dot])); ok {
			return span{string(id[:dot]), index, index}
		}
	}
	return span{stem: string(id)}
}

type folder struct {
	ids     span
	batch   uint64 // where the batch of ids began
	unsaved bool
	part    *events.PartOpened
	keys    keyer
}

func (f *folder) Fold(tx *projections.Tx, r *events.Record) {
	if next := spanOf(r.ID); next.stem == f.ids.stem && next.first == f.ids.last+1 && f.batch == tx.BatchStart() {
		f.ids.last = next.last
	} else {
		f.Settle(tx)
		f.ids, f.batch = next, tx.BatchStart()
	}
	f.unsaved = true
	switch e := r.Body.(type) {
	case *events.Result:
		if f.part.Keyed {
			value := binary.AppendUvarint([]byte(shorten(hashAll(f.keys.content, r.Content))), r.Position)
			tx.SetFact(f.keys.resultKey(e.IngestKey), append(value, f.part.Run...))
			if _, known := tx.Fact(f.keys.attemptKey(e)); !known {
				tx.SetFact(f.keys.attemptKey(e), []byte(shorten(f.keys.attemptDigest(&tx.View, e))))
			}
		}
	case *events.Context:
		f.keys = keyer{project: r.Project, context: e, content: r.Content}
	case *events.PartOpened:
		f.part = e
	case *events.RunStarted:
		projections.SetFact(tx, starts.Key().Uint(r.Position), events.Digest(sha256.Sum256(r.Content)))
	default:
		if e, ok := e.(*events.ImplementationDeclared); ok {
			key := ownerKey(r.Project, e.Spec, e.Implementation)
			if _, owned := tx.Fact(key); !owned {
				tx.SetFact(key, []byte(r.Author))
			}
		}
		if repeatable(e) {
			projections.SetFact(tx, statements.Key().Text(string(r.ID)), statement{r.Position, statementDigest(r)})
		}
	}
}

func (f *folder) Settle(tx *projections.Tx) {
	if f.unsaved {
		tx.SetFactAt(idSpans.Key().Text(f.ids.stem).Uint(f.ids.first), binary.AppendUvarint(nil, f.ids.last), f.batch)
		f.unsaved = false
	}
}

// idCheck keeps ids that producers chose unique, within a batch and in the log.
type idCheck struct {
	claimed map[events.ID]bool
	// fresh is a stem of which the log had no id when the batch began.
	fresh string
}

// claim reports whether an id is free, and takes it.
func (c *idCheck) claim(v *projections.View, id events.ID) bool {
	if c.claimed[id] {
		return false
	}
	if c.claimed == nil {
		c.claimed = map[events.ID]bool{}
	}
	c.claimed[id] = true
	want := spanOf(id)
	if want.stem == c.fresh {
		return true
	}
	stem := idSpans.Key().Text(want.stem)
	for row := range v.FactsBefore(stem, slices.Clone(stem).Uint(want.first).End()) {
		last, _ := binary.Uvarint(row.Value)
		return last < want.first
	}
	if !stemTaken(v, want.stem) {
		c.fresh = want.stem
	}
	return true
}

func stemTaken(v *projections.View, stem string) bool {
	for range v.Facts(idSpans.Key().Text(stem)) {
		return true
	}
	return false
}

// statement is what is kept of a repeatable event, to know it in a merge.
type statement struct {
	Position uint64
	Digest   events.Digest
}

func statementDigest(r *events.Record) events.Digest {
	return hashAll([]byte(string(r.Body.Type())+" "+r.Project+" "), r.Content)
}

func findStatement(v *projections.View, id events.ID) (statement, bool) {
	return projections.Fact[statement](v, statements.Key().Text(string(id)))
}

func startDigest(v *projections.View, run uint64) events.Digest {
	digest, _ := projections.Fact[events.Digest](v, starts.Key().Uint(run))
	return digest
}

// shortSize keeps rows small. These digests are compared under one key only.
const shortSize = 16

func shorten(d events.Digest) string { return string(d[:shortSize]) }

type keyedResult struct {
	digest   string
	position uint64
	run      string
}

func findResult(v *projections.View, key projections.Key) (keyedResult, bool) {
	value, ok := v.Fact(key)
	if !ok {
		return keyedResult{}, false
	}
	position, n := binary.Uvarint(value[min(shortSize, len(value)):])
	if n <= 0 {
		v.Fail(errors.New("a result's key has a malformed row"))
		return keyedResult{}, false
	}
	return keyedResult{string(value[:shortSize]), position, string(value[shortSize+n:])}, true
}
