// Package jsonstream walks JSON of any size a value at a time, and gives every value
// and every error its line. It reads only the reader that it is given.
package jsonstream

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// maxDepth leaves room for a document around an open object of the greatest depth.
const maxDepth = 2 * events.MaxDepth

// Decoder reads a sequence of JSON values. Its errors are of type [*events.InputError].
type Decoder struct {
	json *jsontext.Decoder
	in   *lineCounter
}

// New reads r, whose first line is at start. A bare NaN or Infinity reads as a string.
func New(r io.Reader, start events.Origin, options ...jsontext.Options) *Decoder {
	return Strict(&quoter{in: bufio.NewReader(r)}, start, options...)
}

// Strict is like New, but refuses a bare NaN or Infinity.
func Strict(r io.Reader, start events.Origin, options ...jsontext.Options) *Decoder {
	in := &lineCounter{in: r, origin: start}
	return &Decoder{json: jsontext.NewDecoder(in, options...), in: in}
}

// Peek returns the next value's kind, or 0 at the end or before an error.
func (d *Decoder) Peek() jsontext.Kind { return d.json.PeekKind() }

// Origin returns the place of the next value.
func (d *Decoder) Origin() events.Origin {
	d.json.PeekKind()
	return d.in.at(d.nextOffset())
}

func (d *Decoder) nextOffset() int64 {
	unread := d.json.UnreadBuffer()
	return d.json.InputOffset() + int64(len(unread)-len(bytes.TrimLeft(unread, " \t\n,:")))
}

// End checks that nothing follows but white space and the characters in allowed.
func (d *Decoder) End(allowed string) error {
	origin := d.in.at(d.json.InputOffset())
	rest := text.NewLines(io.MultiReader(bytes.NewReader(d.json.UnreadBuffer()), d.in.in), origin)
	for rest.Next() {
		if extra := bytes.Trim(rest.Text, " \t"+allowed); len(extra) > 0 {
			return rest.Origin.Errorf("expected the end of the JSON, not %.40q", extra)
		}
	}
	return rest.Err()
}

var secondDocument = regexp.MustCompile(`^(\[\s*)?\{\s*("|$)|^\[\s*$`)

// Finish passes over the log text that may follow a harness's JSON. It refuses
// a second document, whose results would be lost.
func (d *Decoder) Finish() error {
	origin := d.in.at(d.json.InputOffset())
	rest := text.NewLines(io.MultiReader(bytes.NewReader(d.json.UnreadBuffer()), d.in.in), origin)
	for first := true; rest.Next(); first = false {
		if line := bytes.TrimSpace(rest.Text); secondDocument.Match(line) || (first && len(line) > 0 && bytes.ContainsAny(line[:1], `,:]}"`)) {
			return rest.Origin.Errorf("more JSON follows the results, at %.40q; give each report a file of its own", line)
		}
	}
	return rest.Err()
}

// Array calls item for each item of a list, which item must read. what names the list in errors.
func (d *Decoder) Array(what string, item func() error) error {
	return d.walk('[', ']', what+" must be a list", item)
}

// Object calls member for each member of an object, whose value member must read.
func (d *Decoder) Object(what string, member func(name string) error) error {
	return d.walk('{', '}', what+" must be an object", func() error {
		name, err := d.json.ReadToken()
		if err != nil {
			return d.explain(err)
		}
		return member(name.String())
	})
}

func (d *Decoder) walk(begin, end jsontext.Kind, complaint string, each func() error) error {
	origin := d.Origin()
	if token, err := d.json.ReadToken(); err != nil {
		return d.explain(err)
	} else if token.Kind() != begin {
		return origin.Errorf("%s", complaint)
	}
	for kind := d.Peek(); kind != end && kind != 0; kind = d.Peek() {
		if err := each(); err != nil {
			return err
		}
	}
	_, err := d.json.ReadToken()
	return d.explain(err)
}

// Value returns the next value, which the next call overwrites, and its place.
func (d *Decoder) Value() (jsontext.Value, events.Origin, error) {
	origin := d.Origin()
	value, err := d.json.ReadValue()
	if err != nil {
		return nil, origin, d.explain(err)
	}
	if tooDeep(value, maxDepth-d.json.StackDepth()) {
		return nil, origin, origin.Errorf("the JSON is nested more than %d deep", maxDepth)
	}
	return value, origin, nil
}

// Skip passes over the next value.
func (d *Decoder) Skip() error {
	_, _, err := d.Value()
	return err
}

// Decode unmarshals the next value, and returns its place. Names match in any
// letter case, and unknown ones are passed over.
func (d *Decoder) Decode(what string, out any) (events.Origin, error) {
	value, origin, err := d.Value()
	if err != nil {
		return origin, err
	}
	if err := events.CheckLists(value); err != nil {
		return origin, origin.Errorf("%s: %w", what, err)
	}
	err = json.Unmarshal(value, out, json.MatchCaseInsensitiveNames(true))
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.GoType != nil {
		if name := wrong.JSONPointer.LastToken(); name != "" {
			what = fmt.Sprintf("%.80q in %s", name, what)
		}
		origin.Line += bytes.Count(value[:min(int(wrong.ByteOffset), len(value))], []byte("\n"))
		return origin, origin.Errorf("%s must be %s", what, describe(wrong.GoType))
	} else if err != nil {
		return origin, origin.Errorf("%s: %w", what, err)
	}
	return origin, nil
}

func describe(t reflect.Type) string {
	if t == reflect.TypeFor[Number]() {
		return "a number"
	}
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice:
		return "a list"
	case reflect.Float64:
		return "a finite number"
	default:
		return "of type " + t.Kind().String()
	}
}

func tooDeep(value jsontext.Value, limit int) bool {
	if bytes.Count(value, []byte("{"))+bytes.Count(value, []byte("[")) <= limit {
		return false
	}
	for dec := jsontext.NewDecoder(bytes.NewBuffer(value)); dec.StackDepth() <= limit; {
		if _, err := dec.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

func (d *Decoder) explain(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return d.in.at(d.in.read - 1).Errorf("the JSON is cut short")
	case errors.Is(err, errLongValue):
		return text.Locate(d.in.origin, errLongValue)
	case !isSyntax:
		return text.Locate(d.in.origin, err)
	case errors.Is(err, jsontext.ErrDuplicateName):
		return d.in.at(syntax.ByteOffset).Errorf("%.80q is given twice", syntax.JSONPointer.LastToken())
	}
	// Inside a value, a fault at the very start of a line means that the line before was left open.
	offset := syntax.ByteOffset
	if offset > d.nextOffset() {
		offset--
	}
	return d.in.at(offset).Errorf("invalid JSON: %w", syntax.Err)
}

var errLongValue = fmt.Errorf("one JSON value is longer than %d MiB", events.MaxLineBytes>>20)

// lineCounter turns offsets into lines, by keeping the text that was read after
// the last offset asked for.
type lineCounter struct {
	in     io.Reader
	read   int64
	ahead  bytes.Buffer
	origin events.Origin // of the first byte ahead
}

func (c *lineCounter) Read(p []byte) (int, error) {
	if c.ahead.Len() > events.MaxLineBytes {
		return 0, errLongValue
	}
	n, err := c.in.Read(p)
	c.ahead.Write(p[:n])
	c.read += int64(n)
	return n, err
}

// at returns the place of an offset, or of the greatest one asked for so far.
func (c *lineCounter) at(offset int64) events.Origin {
	passed := c.ahead.Next(max(0, c.ahead.Len()-int(c.read-offset)))
	c.origin.Line += bytes.Count(passed, []byte("\n"))
	return c.origin
}
