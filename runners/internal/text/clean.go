package text

import (
	"bytes"
	"cmp"
	"io"
	"regexp"

	"github.com/benchledger/benchledger/events"
)

// Clean ends every line of r in "\n" alone, and removes colour codes, CI timestamps
// and the Markdown fences around pasted text.
// Its errors are of type [*events.InputError], in the named file.
func Clean(r io.Reader, file string) io.Reader {
	return &cleaner{lines: NewLines(&newlines{in: r}, events.Origin{File: file, Line: 1})}
}

type cleaner struct {
	lines *Lines
	out   bytes.Buffer
	// stamped says that the last line had a timestamp.
	stamped bool
}

func (c *cleaner) Read(p []byte) (int, error) {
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

const (
	instant = `\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`
	// maxStampBytes leaves room for a job's and a step's name before the time.
	maxStampBytes = 300
)

var (
	escapes = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()][0-~])`)
	fence   = regexp.MustCompile("^```+\\w*\\s*$")
	stamp   = regexp.MustCompile(`^(?:` +
		instant + `\.\d{6}Z [0-9a-f]{2}[OE][ +]` + // GitLab
		`|` + instant + `(?:\.\d+)?Z ` + // GitHub, Azure, Docker, Kubernetes
		`|\[` + instant + `(?:\.\d+)?Z\] ` + // Jenkins
		`|\d\d:\d\d:\d\d(?: |$)|\[\d\d:\d\d:\d\d\](?: |$)` + // Jenkins' console, TeamCity, gulp
		`|#\d+ \d+\.\d+(?: |$)` + // docker build
		`|[^\t]*\t[^\t]*\t\x{FEFF}?` + instant + `\.\d{7}Z )`) // gh run view --log
)

func (c *cleaner) cleanLine(line []byte) []byte {
	line = bytes.TrimPrefix(line, []byte(byteOrderMark)) // left by joining files
	if bytes.IndexByte(line, 0x1b) >= 0 {
		line = escapes.ReplaceAllLiteral(line, nil)
	}
	if bytes.HasPrefix(line, []byte("```")) && fence.Match(line) {
		return nil
	}
	head := line[:min(len(line), maxStampBytes)]
	afterStamp := c.stamped
	c.stamped = false
	if !mayBeStamped(head) {
		return line
	}
	rest := line[len(stamp.Find(head)):]
	if cell := bytes.TrimLeft(rest, " "); !afterStamp && len(cell) > 0 && bytes.IndexByte([]byte(",;|"), cell[0]) >= 0 {
		return line // the time is the first cell of a table's row
	}
	c.stamped = len(rest) < len(line)
	return rest
}

// mayBeStamped spares most lines the pattern.
func mayBeStamped(head []byte) bool {
	return len(head) > 5 && (head[0] == '#' || head[2] == ':' || head[3] == ':') ||
		bytes.Contains(head, []byte("Z ")) || bytes.Contains(head, []byte("Z] "))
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
