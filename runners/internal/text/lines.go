package text

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/benchledger/benchledger/events"
)

// ErrLongLine refuses a line past the limit.
var ErrLongLine = fmt.Errorf("the line is longer than %d MiB", events.MaxLineBytes>>20)

// Lines splits text at "\n". Unlike a bufio.Scanner it takes linear time on a
// long line, and never gives the part of a line that an error cut off.
type Lines struct {
	// Text is the current line without its newline. Next overwrites it.
	Text []byte
	// Origin is the current line's place.
	Origin events.Origin
	// Whole is false for a last line that has no newline.
	Whole bool

	in   *bufio.Reader
	long []byte
	err  error
}

// NewLines reads r, whose first line is at start. If r is a large enough
// bufio.Reader, it is left just after the current line.
func NewLines(r io.Reader, start events.Origin) *Lines {
	start.Line--
	return &Lines{Origin: start, in: bufio.NewReaderSize(r, bufferBytes)}
}

// Next moves to the next line and reports whether there is one.
func (l *Lines) Next() bool {
	if l.err != nil {
		return false
	}
	l.Origin.Line++
	l.Text, l.err = l.in.ReadSlice('\n')
	if errors.Is(l.err, bufio.ErrBufferFull) {
		l.readLong()
	}
	l.Whole = l.err == nil
	if l.Whole {
		l.Text = l.Text[:len(l.Text)-1]
		return true
	}
	return errors.Is(l.err, io.EOF) && len(l.Text) > 0
}

func (l *Lines) readLong() {
	l.long = append(l.long[:0], l.Text...)
	for errors.Is(l.err, bufio.ErrBufferFull) {
		l.Text, l.err = l.in.ReadSlice('\n')
		if len(l.long)+len(l.Text) > events.MaxLineBytes {
			l.err = ErrLongLine
			return
		}
		l.long = append(l.long, l.Text...)
	}
	l.Text = l.long
}

// Err returns what stopped Next, or nil at the end of the text.
func (l *Lines) Err() error {
	if l.err == nil || errors.Is(l.err, io.EOF) {
		return nil
	}
	return Locate(l.Origin, l.err)
}

// Locate makes err an [events.InputError] at origin, unless it is one already or is nil.
func Locate(origin events.Origin, err error) error {
	if err == nil {
		return nil
	}
	if located, ok := errors.AsType[*events.InputError](err); ok {
		return located
	}
	return &events.InputError{Origin: origin, Err: err}
}
