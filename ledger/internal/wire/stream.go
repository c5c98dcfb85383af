package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/projections/feed"
)

// A stream that fails after its status has been sent ends in the problem, and then
// the connection is broken, so that no client takes half an answer for the whole.
//
// In JSON Lines that is a last line {"problem":{…}}. In [Records], each event is
// three uvarints (position, batch size, length) and its leaf, and the problem's
// line stands in for a leaf at position 0. In [Entries] it stands in for an entry.

type lastLine struct {
	Problem *Problem `json:"problem"`
}

// AppendProblem appends the end of a stream of the given media type.
func AppendProblem(dst []byte, media string, p *Problem) []byte {
	line, _ := Marshal(lastLine{p}) // it has only text and integers
	if media == Records {
		return AppendRecord(dst, &events.Record{Leaf: line})
	}
	return append(dst, line...)
}

// AppendRecord appends an event of the log.
func AppendRecord(dst []byte, r *events.Record) []byte {
	for _, n := range []uint64{r.Position, uint64(r.BatchSize), uint64(len(r.Leaf))} {
		dst = binary.AppendUvarint(dst, n)
	}
	return append(dst, r.Leaf...)
}

func readProblem(line []byte) error {
	last, err := Unmarshal[lastLine](line)
	if err != nil || last.Problem == nil {
		return fmt.Errorf("the answer ends in %.80q", line)
	}
	return last.Problem
}

// ReadRecords visits a stream of [Records].
func ReadRecords(r io.Reader, visit func(*events.Record) error) error {
	in := bufio.NewReaderSize(r, 64<<10)
	var decoder events.Decoder
	for {
		if _, err := in.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		position, size, leaf, err := readFrame(in)
		if err != nil {
			return fmt.Errorf("the answer breaks off: %w", err)
		}
		if position == 0 {
			return readProblem(leaf)
		}
		record, err := decoder.Decode(leaf)
		if err != nil {
			return fmt.Errorf("position %d: %w", position, err)
		}
		record.Position, record.BatchSize = position, size
		if err := visit(&record); err != nil {
			return err
		}
	}
}

func readFrame(in *bufio.Reader) (position uint64, batchSize int, leaf []byte, err error) {
	var head [3]uint64
	for i := range head {
		if head[i], err = binary.ReadUvarint(in); err != nil {
			return 0, 0, nil, err
		}
	}
	if head[2] > events.MaxEventBytes {
		return 0, 0, nil, fmt.Errorf("an event is said to have %d bytes", head[2])
	}
	leaf = make([]byte, head[2])
	_, err = io.ReadFull(in, leaf)
	return head[0], int(head[1]), leaf, err
}

// ReadEntries visits a stream of [Entries], unchecked.
func ReadEntries(r io.Reader, visit func([]byte) error) error {
	for in := bufio.NewReaderSize(r, 64<<10); ; {
		start, err := in.Peek(1)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if string(start) == "{" {
			line, _ := in.ReadSlice('\n') // what is cut short is no problem's line either
			return readProblem(line)
		}
		entry, err := journal.ReadEntry(in)
		if err != nil {
			return fmt.Errorf("the answer breaks off: %w", err)
		}
		if err := visit(entry); err != nil {
			return err
		}
	}
}

// ReadLines visits a stream of [JSONLines].
func ReadLines[T any](r io.Reader, visit func(*T) error) error {
	in := bufio.NewReaderSize(r, 64<<10)
	for {
		line, err := in.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF) && len(line) == 0:
			return nil
		case err != nil:
			return fmt.Errorf("the answer breaks off: %w", err)
		case bytes.HasPrefix(line, []byte(`{"problem":`)):
			return readProblem(line)
		}
		item, err := Unmarshal[T](line)
		if err == nil {
			err = visit(&item)
		}
		if err != nil {
			return err
		}
	}
}

// EventStream is the media type of server-sent events. Each verdict event is a
// message with its cursor as the id and its JSON as the data. A message with only
// an id says how far the stream has got, and is sent first and then each Heartbeat.
const (
	EventStream = "text/event-stream"
	Heartbeat   = 15 * time.Second
)

// AppendMessage appends a server-sent event. data is one line with its end, or empty.
func AppendMessage(dst []byte, id feed.Cursor, data []byte) []byte {
	dst = fmt.Appendf(dst, "id: %s\n", id)
	if len(data) > 0 {
		dst = append(append(append(dst, "data: "...), bytes.TrimSuffix(data, []byte("\n"))...), '\n')
	}
	return append(dst, '\n')
}

// ReadMessages visits each whole message that has an id. It returns io.EOF at a clean end.
func ReadMessages(r io.Reader, visit func(id feed.Cursor, data []byte) error) error {
	in := bufio.NewReader(r)
	var id *feed.Cursor
	var data []byte
	for {
		line, err := in.ReadBytes('\n')
		if err != nil {
			return err
		}
		switch field, value, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte(": ")); {
		case string(field) == "id":
			id, err = feed.ParseCursor(string(value))
		case string(field) == "data":
			data = value
		case len(field)+len(value) == 0 && id != nil:
			err, id, data = visit(*id, data), nil, nil
		}
		if err != nil {
			return err
		}
	}
}
