package events

import (
	"crypto/rand"
	"errors"
	"iter"
	"strings"
)

// Batch collects the events of one request: all become visible, or none. It is
// a [Sink] that validates each event and keeps it encoded, so a large import
// takes little memory. Appending the same Batch twice stores it once.
//
// One goroutine at a time may add to it. Once it is closed, many may read or append it.
type Batch struct {
	// Independent gives each result of a keyed part its own outcome: one that
	// conflicts with the ledger is reported, and the others are stored.
	Independent bool

	id     string
	merged bool
	drafts []draft
	arena  []byte
	bytes  int
	files  []string
	hash   sideHash
	enc    Encoder
	part   *openPart
	// digests holds the digest of each part of harness output, by draft index.
	digests map[int]Digest
	heads   []ID
}

type draft struct {
	leaf       []byte
	file, line int32
	named      bool
}

type openPart struct {
	PartOpened
	index   int
	origin  Origin
	project string
	hash    PartHash
	context ID
	results int // since the last context
}

// Draft is an event of a batch that is not logged yet: it has no position or
// leaf, and may lack an author and a time.
type Draft struct {
	Record
	// Named reports that the producer chose the id, as in a merge.
	Named bool
}

var errZeroBatch = errors.New("a batch must be made by NewBatch")

// NewBatch returns an empty batch with a fresh id.
func NewBatch() *Batch {
	return &Batch{id: strings.ToLower(rand.Text()[:20]), digests: map[int]Digest{}}
}

// ID returns the id from which the events' ids derive.
func (b *Batch) ID() string { return b.id }

// Merged reports whether another ledger logged this batch first.
func (b *Batch) Merged() bool { return b.merged }

// Len returns the number of events added.
func (b *Batch) Len() int { return len(b.drafts) }

// Size returns the bytes that the events take before compression.
func (b *Batch) Size() int { return b.bytes }

// Digest hashes the events as they were added. Two batches built from the same
// input have the same digest, whatever their ids.
func (b *Batch) Digest() Digest { return b.hash.sum() }

// Heads returns the ids of the events other than contexts and results, which only follow a part.
func (b *Batch) Heads() []ID { return b.heads }

// Add validates an event and adds it. After an error the batch must be dropped.
func (b *Batch) Add(e Event) error {
	if b.digests == nil {
		return errZeroBatch
	}
	if err := e.Validate(); err != nil {
		return err
	}
	if len(b.drafts) == MaxBatchEvents {
		return e.Origin.Errorf("more than %d events in one batch; send them in several", MaxBatchEvents)
	}
	// A draft's leaf has no batch, context or derived id, so that it hashes the same every time.
	leaf, content, err := b.enc.encode(&Record{Event: e})
	if err != nil {
		return err
	}
	b.bytes += len(leaf)
	if int64(b.bytes) > MaxBatchBytes {
		return e.Origin.Errorf("more than %d MiB in one batch; send it in several", MaxBatchBytes>>20)
	}
	if err := b.place(e, leaf[content:]); err != nil {
		return err
	}
	b.hash.write(leaf)
	if len(b.files) == 0 || b.files[len(b.files)-1] != e.Origin.File {
		b.files = append(b.files, e.Origin.File)
	}
	b.drafts = append(b.drafts, draft{b.keep(leaf), int32(len(b.files) - 1), int32(e.Origin.Line), e.ID != ""})
	return nil
}

// keep copies a leaf into blocks that grow to 16 KiB and are never moved.
func (b *Batch) keep(leaf []byte) []byte {
	if len(leaf) > cap(b.arena)-len(b.arena) {
		b.arena = make([]byte, 0, max(len(leaf), min(4*cap(b.arena), 16<<10)))
	}
	b.arena = append(b.arena, leaf...)
	return b.arena[len(b.arena)-len(leaf):]
}

// place holds events to the order that [PartOpened] describes.
func (b *Batch) place(e Event, content []byte) error {
	part := b.part
	switch body := e.Body.(type) {
	case *Context:
		if part == nil || part.project != e.Project {
			return e.Origin.Errorf("a context must follow the %s event of its part, in the same batch and project", TypePartOpened)
		}
		if part.context != "" && part.results == 0 {
			return e.Origin.Errorf("the context before this one has no results")
		}
		if key := body.Provenance.RunKey; key != "" && key != part.Run {
			return e.Origin.Errorf("provenance.run_key is %q, but the part belongs to run %q", key, part.Run)
		}
		part.context, part.results = b.idOf(e.ID, len(b.drafts)), 0
		part.hash.AddContext(body)
		return nil
	case *Result:
		if part == nil || part.context == "" || part.project != e.Project {
			return e.Origin.Errorf("a result must follow its %s event, in the same batch and project", TypeContextDeclared)
		}
		if (body.IngestKey != "") != part.Keyed || (body.AttemptKey != "") != part.Keyed {
			return e.Origin.Errorf("a result has an ingest_key and an attempt_key if, and only if, its part is keyed")
		}
		part.results++
		part.hash.write(content)
		return nil
	}
	if err := b.closePart(); err != nil {
		return err
	}
	b.heads = append(b.heads, b.idOf(e.ID, len(b.drafts)))
	if body, ok := e.Body.(*PartOpened); ok {
		b.part = &openPart{PartOpened: *body, index: len(b.drafts), origin: e.Origin, project: e.Project}
	}
	return nil
}

func (b *Batch) idOf(given ID, index int) ID {
	if given != "" {
		return given
	}
	return derivedID(b.id, uint64(index)+1)
}

func (b *Batch) closePart() error {
	part := b.part
	if part == nil {
		return nil
	}
	if part.results == 0 {
		return part.origin.Errorf("the part of run %q ends without results", part.Run)
	}
	if !part.Keyed {
		digest := part.hash.Sum()
		if !part.Digest.IsZero() && part.Digest != digest {
			return part.origin.Errorf("the results of run %q do not match the part's digest: lines were changed or lost", part.Run)
		}
		b.digests[part.index] = digest
	}
	b.part = nil
	return nil
}

// Close checks that the last part is whole. The ledger calls it before appending.
func (b *Batch) Close() error {
	if b.digests == nil {
		return errZeroBatch
	}
	return b.closePart()
}

// Drafts yields the events of a closed batch in order, with their ids.
func (b *Batch) Drafts() iter.Seq2[*Draft, error] {
	return func(yield func(*Draft, error) bool) {
		for d, err := range b.FleetingDrafts() {
			if err == nil && d.Body.Type() == TypeResultRecorded {
				result, _ := d.Body.(*Result)
				d = new(*d)
				d.Body = result.handOver()
			}
			if !yield(d, err) {
				return
			}
		}
	}
}

// FleetingDrafts is [Batch.Drafts] for a loop that keeps no result: the next event overwrites its [Draft], its [Result] and its samples.
func (b *Batch) FleetingDrafts() iter.Seq2[*Draft, error] {
	return func(yield func(*Draft, error) bool) {
		var dec Decoder
		var context ID
		var d *Draft
		for i, stored := range b.drafts {
			if d == nil || d.Body != &dec.result {
				d = new(Draft)
			}
			if err := dec.decode(stored.leaf, &d.Record); err != nil {
				yield(nil, err)
				return
			}
			d.ID, d.Batch, d.Position, d.Leaf, d.Named = b.idOf(d.ID, i), b.id, 0, nil, stored.named
			d.Origin = Origin{b.files[stored.file], int(stored.line)}
			switch body := d.Body.(type) {
			case *PartOpened:
				body.Digest, d.Content = b.digests[i], nil
			case *Context:
				context = d.ID
			case *Result:
				d.Context = context
			}
			if !yield(d, nil) {
				return
			}
		}
	}
}
