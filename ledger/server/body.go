package server

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/benchledger/benchledger/ledger/internal/wire"
)

// packedBody is a request's body as it came, in pieces, so that it never takes much more room than has arrived.
type packedBody [][]byte

func (c *call) bodyLimit() int64 {
	if c.caller.owner {
		return math.MaxInt64 - 1
	}
	return cmp.Or(c.route.maxBody, c.options.MaxBody)
}

func (c *call) takesBody() bool {
	return c.route.takes != nil || (c.route.form && c.request.Method == http.MethodPost)
}

// receive reads the whole body before the call takes a turn, so that no turn waits for the network.
func (c *call) receive() (body packedBody, err error) {
	switch encoding := strings.ToLower(c.request.Header.Get("Content-Encoding")); {
	case !c.takesBody():
		return nil, nil
	case encoding != "" && encoding != "gzip" && encoding != "identity":
		return nil, wire.Problemf(wire.Unsupported, "the encoding %.40q is not supported; use gzip or none", encoding)
	case c.media() == "multipart/form-data":
		return nil, wire.Problemf(wire.Unsupported, "send the file itself as the body, as curl --data-binary @FILE does, and not as a multipart form")
	case c.request.ContentLength > c.bodyLimit():
		return nil, c.bodyProblem(new(http.MaxBytesError))
	}
	const firstPiece, largestPiece = 4 << 10, 256 << 10
	in := http.MaxBytesReader(nil, io.NopCloser(stallReader{c}), c.bodyLimit())
	for room := firstPiece; err == nil; room = min(2*room, largestPiece) {
		if err := c.holdReceived(int64(room)); err != nil {
			return nil, err
		}
		piece := make([]byte, 0, room)
		for len(piece) < room && err == nil { // io.ReadFull would hide that a body is cut short
			var n int
			n, err = in.Read(piece[len(piece):room])
			piece = piece[:len(piece)+n]
		}
		body = append(body, piece)
	}
	if !errors.Is(err, io.EOF) {
		return nil, c.bodyProblem(err)
	}
	return body, c.control.SetReadDeadline(time.Time{}) // or its passing would cancel the request
}

// unpack goes through the body twice: to learn what memory it needs, and once that is there, to keep it.
func (c *call) unpack(body packedBody) error {
	copyTo := body.copyTo
	if c.route.verbatim {
		copyTo = func(out io.Writer, limit int64) error {
			return body.copyFile(out, limit, strings.EqualFold(c.request.Header.Get("Content-Encoding"), "gzip"))
		}
	}
	var found sizeEstimate
	if err := copyTo(&found, c.bodyLimit()); err != nil {
		return c.bodyProblem(err)
	}
	if err := c.reserve(&found); err != nil {
		return err
	}
	unpacked := bytes.NewBuffer(make([]byte, 0, found.bytes+bytes.MinRead))
	err := copyTo(unpacked, c.bodyLimit())
	c.body = unpacked.Bytes()
	return err
}

// copyTo unpacks by content, since a file may be compressed whatever the request says,
// and again in transit. A harness reader would undo a further layer without our limit.
func (b packedBody) copyTo(out io.Writer, limit int64) error {
	if len(b) == 0 {
		return nil
	}
	in := b.reader()
	for range 3 {
		buffered := bufio.NewReader(http.MaxBytesReader(nil, io.NopCloser(in), limit))
		start, err := buffered.Peek(2)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if string(start) != "\x1f\x8b" {
			_, err = io.Copy(out, buffered)
			return err
		}
		if in, err = gzip.NewReader(buffered); err != nil {
			return err
		}
	}
	return errors.New("it is compressed more than twice")
}

// copyFile undoes only the compression in transit.
func (b packedBody) copyFile(out io.Writer, limit int64, compressed bool) (err error) {
	in := b.reader()
	if compressed {
		in, err = gzip.NewReader(in)
	}
	if err == nil {
		_, err = io.Copy(out, http.MaxBytesReader(nil, io.NopCloser(in), limit))
	}
	return err
}

func (b packedBody) reader() io.Reader {
	pieces := make([]io.Reader, len(b))
	for i, piece := range b {
		pieces[i] = bytes.NewReader(piece)
	}
	return io.MultiReader(pieces...)
}

func (c *call) bodyProblem(err error) error {
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return wire.Problemf(wire.TooLarge, "the request, unpacked, is above the server's limit of %s; send it in parts, or raise the limit", size(c.bodyLimit()))
	case errors.Is(err, os.ErrDeadlineExceeded):
		return wire.Problemf(wire.Timeout, "the request's body did not arrive in time")
	}
	return wire.Problemf(wire.BadInput, "the request's body is cut short or malformed: %v", err)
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
