package events

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/vmihailenco/msgpack/v5"
)

// Object is an open JSON object, or absent when zero. It is kept in the
// canonical form of RFC 8785, so equal objects compare equal with ==. Integers
// beyond 2^53, which that form would round, keep all their digits.
type Object struct{ text string }

// NewObject marshals v, a map or struct, into an Object.
func NewObject(v any) (Object, error) {
	text, err := json.Marshal(v)
	if err != nil {
		return Object{}, err
	}
	return ParseObject(text)
}

// ParseObject reads the text of a JSON object.
func ParseObject(text []byte) (Object, error) {
	if len(text) > MaxTextBytes {
		return Object{}, fmt.Errorf("the object is %d bytes long; the limit is %d", len(text), MaxTextBytes)
	}
	value := jsontext.Value(bytes.Clone(text))
	if value.Kind() != '{' {
		return Object{}, errors.New("expected an object")
	}
	if err := checkOpenJSON(value); err != nil {
		return Object{}, err
	}
	if err := value.Canonicalize(jsontext.CanonicalizeRawInts(false)); err != nil {
		return Object{}, err
	}
	if len(value) > MaxTextBytes { // 1e20 grows, and what is stored must be readable again
		return Object{}, fmt.Errorf("the object is %d bytes long in canonical form; the limit is %d", len(value), MaxTextBytes)
	}
	return Object{string(value)}, nil
}

// checkOpenJSON refuses deep nesting, and numbers that canonical form would clamp.
func checkOpenJSON(text []byte) error {
	dec := jsontext.NewDecoder(bytes.NewBuffer(text))
	for {
		tok, err := dec.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case dec.StackDepth() > MaxDepth:
			return fmt.Errorf("the object is nested more than %d deep", MaxDepth)
		case tok.Kind() == '0':
			if _, err := strconv.ParseFloat(tok.String(), 64); err != nil {
				return fmt.Errorf("the number %.40s is not finite", tok.String())
			}
		}
	}
}

// IsZero reports whether the object is absent. "{}" is present.
func (o Object) IsZero() bool { return o.text == "" }

// String returns the canonical text, or "" when the object is absent.
func (o Object) String() string { return o.text }

// Member is a name in an object and its value as canonical JSON.
type Member struct{ Name, JSON string }

// Text returns a string value unquoted, and any other value as JSON.
func (m Member) Text() string {
	if text, err := jsontext.AppendUnquote(nil, m.JSON); err == nil {
		return string(text)
	}
	return m.JSON
}

// Members returns the object's members in canonical order.
func (o Object) Members() []Member {
	var members []Member
	dec := jsontext.NewDecoder(strings.NewReader(o.text))
	if _, err := dec.ReadToken(); err != nil {
		return nil
	}
	for dec.PeekKind() == '"' {
		tok, err := dec.ReadToken()
		if err != nil {
			break
		}
		name := tok.String()
		value, err := dec.ReadValue()
		if err != nil {
			break
		}
		members = append(members, Member{name, string(value)})
	}
	return members
}

// Flat returns the object as workload parameters need it: each value that is not
// a primitive or a list of primitives is replaced by its canonical JSON text.
func (o Object) Flat() Object {
	if o.text == "" || (strings.IndexByte(o.text[1:], '{') < 0 && strings.IndexByte(o.text, '[') < 0) {
		return o
	}
	out := []byte{'{'}
	for i, m := range o.Members() {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendQuoted(out, m.Name), ':')
		if isNested(m.JSON) {
			out = appendQuoted(out, m.JSON)
		} else {
			out = append(out, m.JSON...)
		}
	}
	return Object{string(append(out, '}'))}
}

func appendQuoted(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // fails only on invalid UTF-8, which an Object never holds
	return dst
}

func isNested(value string) bool {
	dec := jsontext.NewDecoder(strings.NewReader(value))
	for {
		tok, err := dec.ReadToken()
		if err != nil {
			return false
		}
		if tok.Kind() == '{' || dec.StackDepth() > 1 {
			return true
		}
	}
}

// MarshalJSONTo writes the object, or {} when it is absent.
func (o Object) MarshalJSONTo(enc *jsontext.Encoder) error {
	if o.IsZero() {
		return enc.WriteValue(jsontext.Value("{}"))
	}
	return enc.WriteValue(jsontext.Value(o.text))
}

// UnmarshalJSONFrom reads an object; null reads as absent.
func (o *Object) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	if err != nil || value.Kind() == 'n' {
		*o = Object{}
		return err
	}
	*o, err = ParseObject(value)
	return err
}

// EncodeMsgpack writes the canonical text as a string.
func (o Object) EncodeMsgpack(enc *msgpack.Encoder) error { return enc.EncodeString(o.text) }

// DecodeMsgpack reads what EncodeMsgpack wrote.
func (o *Object) DecodeMsgpack(dec *msgpack.Decoder) (err error) {
	o.text, err = dec.DecodeString()
	return err
}
