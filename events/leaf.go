package events

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// A leaf, one event's stored bytes, is a msgpack array that stands on its own:
//
//	[type, version, batch, time, author, project, context, id, body]
//
// What neighbours share comes first, so that compression removes it in one
// piece. An id that derives from the batch's is stored as its index; context is
// nil except in a result. The body is a map with the event's JSON names, except
// in a result, whose layout is in result_codec.go.
const leafFields = 9

// ErrNewer is wrapped by the error for an event that only a later release can read.
var ErrNewer = errors.New("written by a newer benchledger")

// Encoder makes leaves. The zero Encoder is ready to use.
type Encoder struct {
	p    packer
	kind *kind // the last event's
	// arena lets many leaves share an allocation.
	arena []byte
}

// Encode sets r.Leaf. If r.Content is set it stands for r.Body, which is then not
// encoded again.
func (e *Encoder) Encode(r *Record) error {
	leaf, content, err := e.encode(r)
	if err != nil {
		return err
	}
	if len(leaf) > cap(e.arena)-len(e.arena) {
		e.arena = make([]byte, 0, max(len(leaf), min(4*cap(e.arena), 32<<10)))
	}
	e.arena = append(e.arena, leaf...)
	r.Leaf = slices.Clip(e.arena[len(e.arena)-len(leaf):])
	r.Content = r.Leaf[content:]
	return nil
}

// EncodeFleeting is [Encoder.Encode] for a record that is not kept: the next call of either overwrites its leaf.
func (e *Encoder) EncodeFleeting(r *Record) error {
	leaf, content, err := e.encode(r)
	if err == nil {
		r.Leaf, r.Content = leaf, leaf[content:]
	}
	return err
}

// encode returns a leaf that is valid until the next call, and where its body starts.
func (e *Encoder) encode(r *Record) (leaf []byte, content int, err error) {
	if r.Body == nil {
		return nil, 0, r.Origin.Errorf("the event has no body")
	}
	p, typ := &e.p, r.Body.Type()
	if e.kind == nil || e.kind.typ != typ {
		e.kind = kinds[typ]
	}
	p.reset()
	p.array(leafFields)
	p.str(string(typ))
	p.uint(e.kind.version)
	p.str(r.Batch)
	p.time(r.Time)
	p.str(r.Author)
	p.str(r.Project)
	p.id(r.Context, r.Batch)
	p.id(r.ID, r.Batch)
	content = len(p.buf)
	if r.Content != nil {
		p.buf = append(p.buf, r.Content...)
	} else {
		p.body(r.Body)
	}
	if len(p.buf) > MaxEventBytes {
		p.do(r.Origin.Errorf("%s takes %d bytes; the limit for an event is %d", typ, len(p.buf), MaxEventBytes))
	} else if len(p.buf) > MaxSamples { // long enough to hold a list that Decode would refuse
		if err := checkPacked(p.buf, 0); err != nil {
			p.do(r.Origin.Errorf("%s: %w", typ, err))
		}
	}
	return p.buf, content, p.err
}

func (p *packer) time(t Time) {
	if t.IsZero() {
		p.absent()
	} else {
		p.do(t.EncodeMsgpack(p.library()))
	}
}

func (p *packer) id(id ID, batch string) {
	if id == "" {
		p.absent()
	} else if index, ok := id.Index(batch); ok {
		p.uint(index)
	} else {
		p.str(string(id))
	}
}

func (p *packer) body(b Body) {
	if result, ok := b.(*Result); ok {
		p.result(result)
	} else {
		p.do(p.library().Encode(b))
	}
}

// Decoder reads leaves. The zero Decoder is ready to use.
type Decoder struct {
	u unpacker
	// The last event's strings are shared with the next, where they are equal.
	kind                   *kind
	batch, author, project string
	context                ID
	result                 Result
}

// Decode reads a leaf, and checks its lengths and depth. The record refers to leaf, and has no position.
func (d *Decoder) Decode(leaf []byte) (r Record, err error) {
	if err := d.decode(leaf, &r); err != nil {
		return Record{}, err
	}
	if r.Body == &d.result {
		r.Body = d.result.handOver()
	}
	return r, nil
}

// handOver returns a copy of a decoder's result, with samples that the decoder no longer overwrites.
func (e *Result) handOver() *Result {
	kept := *e
	e.Measurement.Observations.Values = nil
	return &kept
}

// decode leaves a result in the decoder, where the next overwrites it.
func (d *Decoder) decode(leaf []byte, r *Record) error {
	if len(leaf) > MaxEventBytes {
		return fmt.Errorf("not an event: it is %d bytes long; the limit is %d", len(leaf), MaxEventBytes)
	}
	u := &d.u
	u.rest, u.err = leaf, nil
	u.array(leafFields)
	typ, version := u.bytes(), u.uint()
	if version == 0 {
		u.do(errors.New("it has no version"))
	}
	if u.err != nil {
		return fmt.Errorf("not an event: %w", u.err)
	}
	if d.kind == nil || string(d.kind.typ) != string(typ) {
		d.kind = kinds[Type(typ)]
	}
	if d.kind == nil || version > d.kind.version {
		return fmt.Errorf("event %.40q version %d was %w", typ, version, ErrNewer)
	}
	d.batch, r.Time = u.str(d.batch), Time{}
	if !u.absent() {
		r.Time = AtUnixNano(int64(u.uint()))
	}
	d.author, d.project = u.str(d.author), u.str(d.project)
	d.context = u.id(d.batch, d.context)
	r.Leaf, r.Batch, r.Author, r.Project, r.Context, r.ID = leaf, d.batch, d.author, d.project, d.context, u.id(d.batch, "")
	r.Content = u.rest
	if d.kind.typ == TypeResultRecorded {
		r.Body = &d.result
		u.result(&d.result)
	} else {
		r.Body = d.kind.new()
		u.last(r.Body, 1)
	}
	if u.err != nil {
		return fmt.Errorf("malformed %s event: %w", d.kind.typ, u.err)
	}
	return nil
}

func (u *unpacker) id(batch string, like ID) ID {
	if code := u.peek(); code == msgpcode.Nil || msgpcode.IsString(code) {
		return ID(u.str(string(like)))
	}
	index := u.uint()
	if same, ok := like.Index(batch); ok && same == index {
		return like
	}
	return derivedID(batch, index)
}
