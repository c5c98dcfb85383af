package events

import (
	"encoding/binary"
	"errors"
	"reflect"
)

// AppendLeaf appends a record's leaf in the form that [ReadLeaves] takes: a uvarint
// of twice its length, plus 1 if it is the last of its batch, and then its bytes.
func AppendLeaf(dst, leaf []byte, endsBatch bool) []byte {
	head := uint64(len(leaf)) << 1
	if endsBatch {
		head |= 1
	}
	return append(binary.AppendUvarint(dst, head), leaf...)
}

// ReadLeaves reads the batches of another ledger's log, which need not be trusted: every event is validated
// again. They keep their ids, authors and times. Errors are of type [*InputError], with an event's number for a line.
func ReadLeaves(data []byte, file string) (batches []*Batch, err error) {
	r := binaryReader{rest: data, sound: map[Object]bool{}}
	var open *Batch
	at := Origin{File: file}
	for len(r.rest) > 0 {
		at.Line++
		head := r.number(2*MaxEventBytes + 1)
		if r.cut || head/2 > len(r.rest) {
			return nil, &InputError{at, errCutBatch}
		}
		record, err := r.decode(r.rest[:head/2], at)
		if err != nil {
			return nil, err
		}
		r.rest = r.rest[head/2:]
		if open == nil {
			open = &Batch{id: record.Batch, merged: true, digests: map[int]Digest{}}
			batches = append(batches, open)
			var id rules
			id.token("batch", open.id)
			if id.err != nil {
				return nil, &InputError{at, id.err}
			}
		}
		if record.ID == "" {
			return nil, at.Errorf("the event has no id")
		}
		if err := open.Add(record.Event); err != nil {
			return nil, err
		}
		if head%2 == 1 {
			if err := open.Close(); err != nil {
				return nil, err
			}
			open = nil
		}
	}
	if open != nil {
		return nil, &InputError{at, errors.New("its batch does not end")}
	}
	return batches, nil
}

// decode reads a leaf that another program made.
func (r *binaryReader) decode(leaf []byte, at Origin) (Record, error) {
	record, err := r.decoder.Decode(leaf)
	if err == nil {
		err = r.checkObjects(reflect.ValueOf(record.Body))
	}
	if err != nil {
		return record, &InputError{at, err}
	}
	record.Origin = at
	return record, nil
}
