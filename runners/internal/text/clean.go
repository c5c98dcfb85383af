package text

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/benchledger/benchledger/events"
)

// Clean ends every line of r in "\n" alone, and removes colour codes, the times and labels
// that logs put before lines, and the Markdown fences around pasted text. A line that is not
// UTF-8 is read as Windows-1252. Its errors are of type [*events.InputError], in the named file.
func Clean(r io.Reader, file string) *Cleaner {
	return &Cleaner{lines: NewLines(&newlines{in: r}, events.Origin{File: file, Line: 1})}
}

// Cleaner is the reader that [Clean] returns.
type Cleaner struct {
	// Guessed says that some line so far was read as Windows-1252.
	Guessed bool

	lines *Lines
	out   bytes.Buffer
	// prefixed says that the last line had a prefix.
	prefixed bool
}

func (c *Cleaner) Read(p []byte) (int, error) {
	for c.out.Len() < len(p) && c.lines.Next() {
		c.out.Write(c.cleanLine(c.lines.Text))
		if c.lines.Whole {
			c.out.WriteByte('\n')
		}
	}
	if c.out.Len() == 0 && len(p) > 0 {
		return 0, cmp.Or(c.lines.Err(), io.EOF)
	}
	return c.out.Read(p)
}

var (
	escapes = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()][0-~])`)
	fence   = regexp.MustCompile("^```+\\w*\\s*$")
)

func (c *Cleaner) cleanLine(line []byte) []byte {
	line = bytes.TrimPrefix(line, []byte(byteOrderMark)) // left by joining files
	if !utf8.Valid(line) {
		line, _ = charmap.Windows1252.NewDecoder().Bytes(line) // it takes any byte
		c.Guessed = true
	}
	if bytes.IndexByte(line, 0x1b) >= 0 {
		line = escapes.ReplaceAllLiteral(line, nil)
	}
	if bytes.HasPrefix(line, []byte("```")) && fence.Match(line) {
		return nil
	}
	rest := withoutPrefixes(line, c.prefixed)
	c.prefixed = len(rest) < len(line)
	return rest
}

// newlines turns CRLF and a lone CR into LF. A run of CRs, as left by converting twice, counts as one.
type newlines struct {
	in      io.Reader
	afterCR bool
}

func (r *newlines) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	if !r.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := 0
	for _, b := range p[:n] {
		repeated := r.afterCR && (b == '\n' || b == '\r')
		r.afterCR = b == '\r'
		if r.afterCR {
			b = '\n'
		}
		if !repeated {
			p[kept] = b
			kept++
		}
	}
	return kept, err
}
