// Package text turns a file, however it was saved, into the UTF-8 lines that its
// program printed. [Decode] undoes compression and encodings; [Clean] undoes what
// terminals and CI services add. It reads only the reader that it is given.
package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

const (
	maxUnpackedBytes = 1 << 30
	bufferBytes      = 64 << 10
	sniffBytes       = 512
	byteOrderMark    = "\uFEFF"
)

// Decoder reads UTF-8 without a byte-order mark.
type Decoder struct {
	io.Reader
	repair repair
}

// Guessed reports whether any byte so far was not UTF-8, and was read as Windows-1252.
func (d *Decoder) Guessed() bool { return d.repair.used }

// Decode reads gzip, UTF-8, UTF-16, UTF-32 and Windows-1252.
func Decode(r io.Reader) (*Decoder, error) { return decode(r, maxUnpackedBytes) }

func decode(r io.Reader, maxUnpacked int64) (*Decoder, error) {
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
	d := &Decoder{}
	if wide := wideEncoding(head); wide != nil {
		d.Reader = transform.NewReader(in, wide.NewDecoder())
		return d, nil
	}
	if bytes.HasPrefix(head, []byte(byteOrderMark)) {
		_, err = in.Discard(len(byteOrderMark))
	}
	d.Reader = transform.NewReader(in, &d.repair)
	return d, err
}

func sniff(r io.Reader) (*bufio.Reader, []byte, error) {
	in := bufio.NewReaderSize(r, bufferBytes)
	head, err := in.Peek(sniffBytes)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return in, head, err
}

// wideEncoding knows UTF-16 without a mark by the zero half of each ASCII character.
func wideEncoding(head []byte) encoding.Encoding {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	mostlyZero := func(half int) bool { return zeros[half] > len(head)/4 && zeros[1-half] <= len(head)/16 }
	starts := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), starts("\xfe\xff"), mostlyZero(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case mostlyZero(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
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

// repair passes UTF-8 on and reads every other byte as Windows-1252. Deciding by
// the byte needs no look ahead, and suits a log that mixes the two.
type repair struct {
	transform.NopResetter
	used bool
}

func (r *repair) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if len(src) <= len(dst) && utf8.Valid(src) {
		return copy(dst, src), len(src), nil
	}
	for read < len(src) {
		c, size := utf8.DecodeRune(src[read:])
		if c == utf8.RuneError && size == 1 {
			if !atEOF && !utf8.FullRune(src[read:]) {
				return written, read, transform.ErrShortSrc
			}
			c, r.used = charmap.Windows1252.DecodeByte(src[read]), true
		}
		if written+utf8.RuneLen(c) > len(dst) {
			return written, read, transform.ErrShortDst
		}
		written += utf8.EncodeRune(dst[written:], c)
		read += size
	}
	return written, read, nil
}
