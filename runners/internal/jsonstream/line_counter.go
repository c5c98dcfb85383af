package jsonstream

import (
	"bytes"
	"fmt"
	"io"

	"github.com/benchledger/benchledger/events"
)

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
