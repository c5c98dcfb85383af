package text

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestEncodings(t *testing.T) {
	want := strings.Repeat("Décode 3 µs – €\n", 1000)
	for _, e := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, charmap.Windows1252,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	} {
		saved, err := e.NewEncoder().String(want)
		require.NoError(t, err)
		for _, r := range []io.Reader{strings.NewReader(saved), iotest.OneByteReader(strings.NewReader(saved))} {
			d, err := Decode(r)
			require.NoError(t, err)
			cleaned := Clean(d, "in")
			got, err := io.ReadAll(cleaned)
			require.NoError(t, err)
			assert.Equal(t, want, string(got), e)
			assert.Equal(t, e == charmap.Windows1252, cleaned.Guessed, e)
		}
	}
}

func TestWideTextWithoutAMarkIsRefused(t *testing.T) {
	for _, saved := range []string{"a\x00b\x00", "\x00a\x00b", "\x00\x00\x00a"} {
		_, err := Decode(strings.NewReader(saved))
		require.ErrorIs(t, err, ErrEncoding)
	}
}

func TestPrefixes(t *testing.T) {
	for _, prefix := range []string{
		"2025-03-14 10:00:00 ", "2025/03/14 10:00:00.123456 ", "[2025-03-14 10:00:00,123] ", "2025-03-14T10:00:00+01:00 ",
		"2025-03-14 10:00:00 +0000 ", "bench-1  | ", "app_bench_1 | ", "pkg:bench: ", "@scope/pkg:run-benchmarks:ci: ", "packages/a bench: ",
		"[pod/a-5d/main] ", "2026-01-05T10:00:00.1234567Z bench-1  | 2026-01-05T10:00:00.123456789Z pkg:bench: ",
	} {
		got, err := io.ReadAll(Clean(strings.NewReader(prefix+"a\n"+strings.TrimSpace(prefix)+"\n"+prefix+"   b | c"), "in"))
		require.NoError(t, err)
		assert.Equal(t, "a\n\n   b | c", string(got), prefix)
	}
	for _, line := range []string{
		"sort-1 | 5 | ms", "2025-03-14 10:00:00 UTC,a,5,ms", "2025-03-14 10:00:00 +0000,a", "2025-03-14 10:00:00,5,a", "2025-03-14 10:00:00 PM;a",
		"codec::bench: small", "a_test.go:12: x", "test a ... bench: 5", "json:parse: big x 5 ops/sec", "a \uFFFD",
	} {
		got, err := io.ReadAll(Clean(strings.NewReader(line), "in"))
		require.NoError(t, err)
		assert.Equal(t, line, string(got))
	}
}

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		"a\r\nb\rc\n\r\nd":                           "a\nb\nc\n\nd",
		"\x1b[1;32ma\x1b[0m\x1b[K\x1b]0;title\x07":   "a",
		"a\n\uFEFFb\n":                               "a\nb\n",
		"```json\n[]\n```\n":                         "\n[]\n\n",
		"2026-01-05T10:00:00.1234567Z     a":         "    a",
		"2026-01-05T10:00:00.123456Z 01O a":          "a",
		"10:00:01 a":                                 "a",
		"[10:00:01] a":                               "a",
		"#12 3.456 a":                                "a",
		"10:00:01 a\n10:00:02 , b":                   "a\n, b",
		"a\r\r\nb":                                   "a\nb",
		"[2026-01-05T10:00:00.123Z] a":               "a",
		"job\tstep\t2026-01-05T10:00:00.1234567Z a":  "a",
		"2026-01-05T10:00:00Z , a":                   "2026-01-05T10:00:00Z , a",
		"2026-01-05T10:00:00Z\ta":                    "2026-01-05T10:00:00Z\ta",
		strings.Repeat("x", 3*bufferBytes) + "\r\ny": strings.Repeat("x", 3*bufferBytes) + "\ny",
	} {
		got, err := io.ReadAll(Clean(iotest.OneByteReader(strings.NewReader(text)), "in"))
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte("x"), len(p))), nil
}

func TestLimits(t *testing.T) {
	got, err := io.ReadAll(Clean(io.MultiReader(strings.NewReader("a\n"), endless{}), "in"))
	require.EqualError(t, err, "in:2: the line is longer than 64 MiB")
	assert.Equal(t, "a\n", string(got))

	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = io.CopyN(w, endless{}, 2<<20)
	require.NoError(t, errors.Join(err, w.Close()))
	d, err := decode(&packed, 1<<20)
	require.NoError(t, err)
	_, err = io.ReadAll(d)
	require.ErrorContains(t, err, "unpacks to more than 1 MiB")
}

func TestAFileThatUnpacksTooFarIsFoundBeforeParsing(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.CopyN(w, endless{}, 2<<20)
	require.NoError(t, errors.Join(err, w.Close()))
	check := func(file []byte, limit int64) error {
		return checkUnpacked(bytes.NewReader(file), int64(len(file)), limit)
	}
	require.ErrorContains(t, check(packed.Bytes(), 1<<20), "unpacks to more than 1 MiB")
	require.NoError(t, check(packed.Bytes(), 2<<20))
	require.NoError(t, check(bytes.Repeat([]byte("plain\n"), 1000), 100))
}
