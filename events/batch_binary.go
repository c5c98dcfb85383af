package events

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
)

// Batches travel between programs one after another, each as
//
//	byte     the layout's version, 1
//	byte     flags: 1 independent, 2 merged
//	field    the batch's id
//	uvarint  the number of files, and then each name as a field
//	uvarint  the number of events, and then for each its file's index
//	         and its line as uvarints, and its leaf as a field
//
// A field is a uvarint length and that many bytes.
const (
	binaryVersion   = 1
	flagIndependent = 1
	flagMerged      = 2
)

// AppendBinary closes the batch and appends it in the form that [ReadBinary] takes.
// The id travels too, so that a batch which is sent twice is still stored once.
func (b *Batch) AppendBinary(dst []byte) ([]byte, error) {
	if err := b.Close(); err != nil {
		return dst, err
	}
	var flags byte
	if b.Independent {
		flags |= flagIndependent
	}
	if b.merged {
		flags |= flagMerged
	}
	dst = append(slices.Grow(dst, b.bytes+6*len(b.drafts)), binaryVersion, flags)
	dst = binary.AppendUvarint(appendField(dst, b.id), uint64(len(b.files)))
	for _, file := range b.files {
		dst = appendField(dst, file)
	}
	dst = binary.AppendUvarint(dst, uint64(len(b.drafts)))
	for _, d := range b.drafts {
		dst = appendField(binary.AppendUvarint(binary.AppendUvarint(dst, uint64(d.file)), uint64(d.line)), d.leaf)
	}
	return dst, nil
}

func appendField[T string | []byte](dst []byte, field T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(field))), field...)
}

// ReadBinary reads batches from a program that need not be trusted: every event
// is validated again. Errors are of type [*InputError].
func ReadBinary(data []byte) (batches []*Batch, err error) {
	r := binaryReader{rest: data, sound: map[Object]bool{}}
	for len(r.rest) > 0 {
		b, err := r.batch()
		if err != nil {
			if !errors.As(err, new(*InputError)) {
				err = Origin{}.Errorf("batch %d: %w", len(batches)+1, err)
			}
			return nil, err
		}
		batches = append(batches, b)
	}
	return batches, nil
}

type binaryReader struct {
	rest    []byte
	cut     bool
	decoder Decoder
	// sound holds the objects that were found to be canonical JSON.
	sound map[Object]bool
}

var errCutBatch = errors.New("it is cut short or malformed")

func (r *binaryReader) number(most int) int {
	n, size := binary.Uvarint(r.rest)
	r.cut = r.cut || size <= 0 || n > uint64(most)
	if r.cut {
		return 0
	}
	r.rest = r.rest[size:]
	return int(n)
}

func (r *binaryReader) field() (field []byte) {
	n := r.number(MaxEventBytes)
	r.cut = r.cut || n > len(r.rest)
	if !r.cut {
		field, r.rest = r.rest[:n], r.rest[n:]
	}
	return field
}

func (r *binaryReader) batch() (*Batch, error) {
	if version := r.number(math.MaxInt8); version != binaryVersion {
		return nil, fmt.Errorf("it has layout %d, and this benchledger reads layout %d", version, binaryVersion)
	}
	b, flags := NewBatch(), r.number(flagIndependent|flagMerged)
	b.id, b.Independent, b.merged = string(r.field()), flags&flagIndependent != 0, flags&flagMerged != 0
	var files []string
	for n := r.number(MaxBatchEvents); n > 0 && !r.cut; n-- {
		files = append(files, string(r.field()))
	}
	count := r.number(MaxBatchEvents)
	if r.cut {
		return nil, errCutBatch
	}
	var id rules
	id.token("id", b.id)
	if id.err != nil {
		return nil, id.err
	}
	for range count {
		file, line, leaf := r.number(MaxBatchEvents), r.number(math.MaxInt32), r.field()
		if r.cut || file >= len(files) {
			return nil, errCutBatch
		}
		record, err := r.decode(leaf, Origin{files[file], line})
		if err != nil {
			return nil, err
		}
		if err := b.Add(record.Event); err != nil {
			return nil, err
		}
	}
	return b, b.Close()
}

// checkObjects does what [Decoder] spares itself, as it reads only what [ParseObject] once passed.
func (r *binaryReader) checkObjects(v reflect.Value) (err error) {
	switch v.Kind() {
	case reflect.Pointer:
		return r.checkObjects(v.Elem())
	case reflect.Slice:
		items := v.Type().Elem().Kind()
		for i := 0; items != reflect.Float64 && items != reflect.Uint8 && i < v.Len() && err == nil; i++ {
			err = r.checkObjects(v.Index(i))
		}
	case reflect.Struct:
		switch v.Type() {
		case reflect.TypeFor[Object]():
			return r.checkObject(Object{v.Field(0).String()})
		case reflect.TypeFor[Time]():
			return nil
		}
		for i := 0; i < v.NumField() && err == nil; i++ {
			err = r.checkObjects(v.Field(i))
		}
	}
	return err
}

func (r *binaryReader) checkObject(o Object) error {
	if o.IsZero() || r.sound[o] {
		return nil
	}
	if parsed, err := ParseObject([]byte(o.text)); err != nil || parsed != o {
		return fmt.Errorf("%.60q is not a JSON object in canonical form", o.text)
	}
	r.sound[o] = true
	return nil
}
