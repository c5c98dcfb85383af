// Package text turns a file, however it was saved, into the UTF-8 lines that its
// program printed. [Decode] undoes compression and wide encodings; [Clean] undoes what
// terminals and CI services add. It reads only the reader that it is given.
package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

const (
	maxUnpackedBytes = 1 << 30
	bufferBytes      = 64 << 10
	sniffBytes       = 4
	byteOrderMark    = "\uFEFF"
)

// ErrEncoding refuses a file that [Decode] cannot read.
var ErrEncoding = errors.New("the file starts with a zero byte, so it is binary, or UTF-16 or UTF-32 without a byte-order mark; save it as UTF-8")

// Decode unpacks gzip, and turns text with a byte-order mark into UTF-8 without one. Other bytes pass unchanged.
func Decode(r io.Reader) (io.Reader, error) { return decode(r, maxUnpackedBytes) }

func decode(r io.Reader, maxUnpacked int64) (io.Reader, error) {
	in, head, err := sniff(r)
	if err == nil && bytes.HasPrefix(head, []byte{0x1f, 0x8b}) {
		var packed *gzip.Reader
		if packed, err = gzip.NewReader(in); err != nil {
			return nil, gzipError(err)
		}
		in, head, err = sniff(&unpacker{packed: packed, limit: maxUnpacked})
	}
	if err != nil {
		return nil, err
	}
	switch mark := string(head); {
	case mark == "\xff\xfe\x00\x00", mark == "\x00\x00\xfe\xff": // BOMOverride does not know these
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder().Reader(in), nil
	case bytes.IndexByte(head[:min(len(head), 2)], 0) >= 0:
		return nil, ErrEncoding
	}
	return transform.NewReader(in, unicode.BOMOverride(transform.Nop)), nil
}

func sniff(r io.Reader) (*bufio.Reader, []byte, error) {
	in := bufio.NewReaderSize(r, bufferBytes)
	head, err := in.Peek(sniffBytes)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return in, head, err
}

var errUnpacksBeyond = errors.New("the file unpacks to more than")

// CheckUnpacked fails if a file is gzip that unpacks beyond the limit. That is found
// much sooner, and in less memory, than by parsing up to there.
func CheckUnpacked(file io.ReaderAt, size int64) error {
	return checkUnpacked(file, size, maxUnpackedBytes)
}

func checkUnpacked(file io.ReaderAt, size, limit int64) error {
	const bestRatio = 1032 // of deflate
	if size < limit/bestRatio {
		return nil
	}
	if packed, err := gzip.NewReader(io.NewSectionReader(file, 0, size)); err == nil {
		if _, err := io.Copy(io.Discard, &unpacker{packed: packed, limit: limit}); errors.Is(err, errUnpacksBeyond) {
			return err
		}
	}
	return nil // other faults are reported at their line
}

type unpacker struct {
	packed      io.Reader
	read, limit int64
}

func (u *unpacker) Read(p []byte) (int, error) {
	n, err := u.packed.Read(p)
	u.read += int64(n)
	if u.read > u.limit {
		return 0, fmt.Errorf("%w %d MiB; split it", errUnpacksBeyond, u.limit>>20)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = gzipError(err)
	}
	return n, err
}

func gzipError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the gzip data is cut short")
	}
	return fmt.Errorf("unpacking gzip data: %w", err)
}
