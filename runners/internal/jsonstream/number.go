package jsonstream

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Number is a figure as it was written, so that it can be converted exactly: a
// JSON number, or a string such as "NaN" or "12.5". It is empty for null.
type Number string

// UnmarshalJSONFrom reads a number, a string or null.
func (n *Number) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	switch token.Kind() {
	case 'n':
		*n = ""
	case '0', '"':
		*n = Number(strings.TrimSpace(token.String()))
	default:
		return errors.New("expected a number")
	}
	return nil
}

// nonFinite lists what C, C++ and Python print where JSON has no token, longest first.
var nonFinite = []struct{ bare, quoted string }{
	{"-Infinity", `"-Infinity"`}, {"Infinity", `"Infinity"`}, {"-NaN", `"NaN"`}, {"NaN", `"NaN"`},
	{"-inf", `"-Infinity"`}, {"inf", `"Infinity"`}, {"-nan", `"NaN"`}, {"nan", `"NaN"`},
}

// quoter puts those words in quotes, so that one such value does not lose a whole file.
type quoter struct {
	in                *bufio.Reader
	inString, escaped bool
	pending           string
}

func (q *quoter) Read(p []byte) (int, error) {
	if q.pending == "" {
		if _, err := q.in.Peek(1); err != nil {
			return 0, err
		}
		ready, _ := q.in.Peek(min(len(p), q.in.Buffered()))
		if n := q.plain(ready); n > 0 || len(p) == 0 {
			return io.ReadFull(q.in, p[:n])
		}
		word, _ := q.in.Peek(len(nonFinite[0].bare)) // an error comes back with the next read
		q.pending = string(word[:1])
		size := 1
		for _, token := range nonFinite {
			if bytes.HasPrefix(word, []byte(token.bare)) {
				q.pending, size = token.quoted, len(token.bare)
				break
			}
		}
		if _, err := q.in.Discard(size); err != nil {
			return 0, err
		}
	}
	n := copy(p, q.pending)
	q.pending = q.pending[n:]
	return n, nil
}

// plain returns how many bytes come before the first that may start such a word.
func (q *quoter) plain(b []byte) int {
	for i, c := range b {
		switch {
		case q.escaped:
			q.escaped = false
		case q.inString:
			q.escaped, q.inString = c == '\\', c != '"' && c != '\n'
		case c == '"':
			q.inString = true
		case c == 'N' || c == 'I' || c == 'i':
			return i
		case c == 'n' && (i+1 == len(b) || b[i+1] == 'a'), c == '-' && (i+1 == len(b) || b[i+1] > '9'):
			return i
		}
	}
	return len(b)
}
