package server

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/benchledger/benchledger/ledger/internal/wire"
)

const (
	// queueFactor times as many requests may wait as may be in progress, each for queueWait.
	queueFactor = 16
	queueWait   = 10 * time.Second
	// Only maxLarge requests at a time may have a body above largeBody, which bounds their memory.
	largeBody = 2 << 20
	maxLarge  = 2
	// stall is how long a client may keep a turn without sending or taking a byte.
	stall = 30 * time.Second
)

type limits struct {
	turns, large chan struct{}
	waiting      atomic.Int64
}

func newLimits(concurrent int) *limits {
	return &limits{turns: make(chan struct{}, concurrent), large: make(chan struct{}, maxLarge)}
}

// take waits for a place among the turns or the large bodies, and keeps it until the call's work is done.
func (c *call) take(places chan struct{}) error {
	select {
	case places <- struct{}{}:
		c.held = append(c.held, places)
		return nil
	default:
	}
	defer c.limits.waiting.Add(-1)
	if c.limits.waiting.Add(1) > int64(queueFactor*cap(c.limits.turns)) {
		return wire.Problemf(wire.Busy, "the server has too many requests waiting")
	}
	select {
	case places <- struct{}{}:
		c.held = append(c.held, places)
		return nil
	case <-time.After(queueWait):
		return wire.Problemf(wire.Busy, "the server was too busy to start on the request within %s", queueWait)
	case <-c.ctx.Done():
		return context.Cause(c.ctx)
	}
}

func (c *call) release() {
	release := func() {
		for _, places := range c.held {
			<-places
		}
	}
	if c.abandoned == nil {
		release()
		return
	}
	go func() {
		<-c.abandoned
		release()
	}()
}

// await does a call's work, and stops waiting for it when the time is up: a query
// or a lock cannot always be interrupted. The work keeps its turn until it ends.
func await[T any](c *call, work func() (T, error)) (T, error) {
	var answer T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer c.survive(&err)
		answer, err = work()
	}()
	select {
	case <-done:
		return answer, err
	case <-c.ctx.Done():
		c.abandoned = done
		return *new(T), context.Cause(c.ctx)
	}
}

// readBody reads and unpacks the whole body, so that no work waits for the network.
func (c *call) readBody() error {
	limit := c.options.MaxBody
	if c.caller.owner {
		limit = math.MaxInt64 - 1
	}
	tooLarge := wire.Problemf(wire.TooLarge, "the request, unpacked, is above the server's limit of %s; send it in parts, or raise the limit", size(limit))
	switch encoding := strings.ToLower(c.request.Header.Get("Content-Encoding")); {
	case encoding != "" && encoding != "gzip" && encoding != "identity":
		return wire.Problemf(wire.Unsupported, "the encoding %.40q is not supported; use gzip or none", encoding)
	case c.media() == "multipart/form-data":
		return wire.Problemf(wire.Unsupported, "send the file itself as the body, as curl --data-binary @FILE does, and not as a multipart form")
	case c.request.ContentLength > limit:
		return tooLarge
	}
	in, err := unpack(http.MaxBytesReader(nil, io.NopCloser(stallReader{c}), limit))
	var body bytes.Buffer
	body.Grow(int(min(max(c.request.ContentLength, 0), largeBody)) + bytes.MinRead)
	if err == nil {
		_, err = body.ReadFrom(io.LimitReader(in, min(limit, largeBody)+1))
	}
	if n := int64(body.Len()); err == nil && n > largeBody && n <= limit {
		if err := c.take(c.limits.large); err != nil {
			return err
		}
		_, err = body.ReadFrom(io.LimitReader(in, limit-n+1))
	}
	switch {
	case int64(body.Len()) > limit || errors.As(err, new(*http.MaxBytesError)):
		return tooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return wire.Problemf(wire.Timeout, "the request's body did not arrive in time")
	case err != nil:
		return wire.Problemf(wire.BadInput, "the request's body is cut short or malformed: %v", err)
	}
	c.body = body.Bytes()
	return c.control.SetReadDeadline(time.Time{}) // or its passing would cancel the request
}

// unpack goes by content, since a file may be compressed whatever the request
// says, and again in transit. A harness reader would undo a further layer without our limit.
func unpack(in io.Reader) (io.Reader, error) {
	for range 3 {
		buffered := bufio.NewReader(in)
		start, err := buffered.Peek(2)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if string(start) != "\x1f\x8b" {
			return buffered, nil
		}
		if in, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("it is compressed more than twice")
}

func size(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprint(bytes>>20, " MiB")
	}
	return fmt.Sprint(bytes, " bytes")
}

type stallReader struct{ *call }

func (r stallReader) Read(p []byte) (int, error) {
	deadline := time.Now().Add(stall)
	if end, ok := r.ctx.Deadline(); ok && end.Before(deadline) {
		deadline = end
	}
	if err := r.control.SetReadDeadline(deadline); err != nil {
		return 0, err
	}
	return r.request.Body.Read(p)
}

// response notes the status, and gives up on a client that takes nothing.
type response struct {
	http.ResponseWriter
	control *http.ResponseController
	status  int
}

func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *response) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *response) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		if err = w.control.SetWriteDeadline(time.Now().Add(stall)); err == nil {
			n, err = w.ResponseWriter.Write(p[written:min(len(p), written+64<<10)])
		}
		written += n
	}
	return written, err
}
