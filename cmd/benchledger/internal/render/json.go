package render

import (
	"fmt"
	"io"
	"unicode/utf8"
)

// SafeJSON returns a writer of JSON for a terminal. What JSON allows in a string
// and [Safe] does not is written as a \u escape, so the value stays the same.
func SafeJSON(out io.Writer) io.Writer { return &safeJSON{out: out} }

type safeJSON struct {
	out io.Writer
	// split is the start of a character that the last write cut in two.
	split []byte
}

func (w *safeJSON) Write(p []byte) (int, error) {
	w.split = append(w.split, p...)
	rest, safe := w.split, make([]byte, 0, len(w.split))
	for utf8.FullRune(rest) {
		c, size := utf8.DecodeRune(rest)
		if c >= ' ' && unsafe(c) {
			safe = fmt.Appendf(safe, `\u%04x`, c)
		} else {
			safe = append(safe, rest[:size]...)
		}
		rest = rest[size:]
	}
	w.split = append(w.split[:0], rest...)
	if _, err := w.out.Write(safe); err != nil {
		return 0, err
	}
	return len(p), nil
}
