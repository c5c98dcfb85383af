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
	p packer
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

// encode returns a leaf that is valid until the next call, and where its body starts.
func (e *Encoder) encode(r *Record) (leaf []byte, content int, err error) {
	if r.Body == nil {
		return nil, 0, r.Origin.Errorf("the event has no body")
	}
	p := &e.p
	p.reset()
	p.do(p.enc.EncodeArrayLen(leafFields))
	p.str(string(r.Body.Type()))
	p.do(p.enc.EncodeUint(kinds[r.Body.Type()].version))
	p.str(r.Batch)
	p.do(r.Time.EncodeMsgpack(p.enc))
	p.str(r.Author)
	p.str(r.Project)
	p.id(r.Context, r.Batch)
	p.id(r.ID, r.Batch)
	content = p.buf.Len()
	if r.Content != nil {
		p.buf.Write(r.Content)
	} else {
		p.body(r.Body)
	}
	if p.buf.Len() > MaxEventBytes {
		p.do(r.Origin.Errorf("%s takes %d bytes; the limit for an event is %d", r.Body.Type(), p.buf.Len(), MaxEventBytes))
	} else if p.buf.Len() > MaxSamples { // long enough to hold a list that Decode would refuse
		if err := checkPacked(p.buf.Bytes()); err != nil {
			p.do(r.Origin.Errorf("%s: %w", r.Body.Type(), err))
		}
	}
	return p.buf.Bytes(), content, p.err
}

func (p *packer) id(id ID, batch string) {
	if id == "" {
		p.do(p.enc.EncodeNil())
	} else if index, ok := id.Index(batch); ok {
		p.do(p.enc.EncodeUint(index))
	} else {
		p.str(string(id))
	}
}

func (p *packer) body(b Body) {
	if result, ok := b.(*Result); ok {
		p.result(result)
	} else {
		p.do(p.enc.Encode(b))
	}
}

// Decoder reads leaves. The zero Decoder is ready to use.
type Decoder struct {
	u          unpacker
	last       Record
	lastType   string
	lastResult Result
}

// Decode reads a leaf, after checking its lengths and depth. The record refers
// to leaf, and has no position.
func (d *Decoder) Decode(leaf []byte) (Record, error) {
	u := &d.u
	u.reset(leaf)
	u.array(leafFields)
	d.lastType = u.str(d.lastType)
	version := u.uint()
	if version == 0 {
		u.do(errors.New("it has no version"))
	}
	if u.err != nil {
		return Record{}, fmt.Errorf("not an event: %w", u.err)
	}
	k := kinds[Type(d.lastType)]
	if k == nil || version > k.version {
		return Record{}, fmt.Errorf("event %.40q version %d was %w", d.lastType, version, ErrNewer)
	}
	r := Record{Leaf: leaf, Batch: u.str(d.last.Batch)}
	u.do(r.Time.DecodeMsgpack(u.dec))
	r.Author = u.str(d.last.Author)
	r.Project = u.str(d.last.Project)
	r.Context = u.id(r.Batch, d.last.Context)
	r.ID = u.id(r.Batch, "")
	r.Content = u.rest()
	r.Body = k.new()
	if result, ok := r.Body.(*Result); ok {
		u.result(result, &d.lastResult)
		d.lastResult = *result
	} else {
		u.do(u.dec.Decode(r.Body))
	}
	if u.err != nil {
		return Record{}, fmt.Errorf("malformed %s event: %w", k.typ, u.err)
	}
	d.last = r
	return r, nil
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
