package rowtest

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/benchledger/benchledger/events"
)

// Variants checks that text gives the same results as Windows, editors and CI services save it.
func Variants(t *testing.T, text string) {
	t.Helper()
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	require.NoError(t, err)
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err = zipper.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, zipper.Close())
	const stamp = "2026-01-05T10:00:00.1234567Z "
	trimmed := strings.TrimSuffix(text, "\n")
	want := results(t, text)
	for name, variant := range map[string]string{
		"BOM": "\ufeff" + text, "CRLF": crlf, "UTF-16": utf16, "gzip": zipped.String(),
		"no last newline": trimmed, "empty lines": "\n" + text + "\n\n", "fenced": "```\n" + text + "```\n",
		"colours":    strings.ReplaceAll(text, "\n", "\x1b[0m\n"),
		"timestamps": stamp + strings.ReplaceAll(trimmed, "\n", "\n"+stamp) + "\n",
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, want, results(t, variant)) })
	}
}

func results(t *testing.T, text string) (list []events.Measurement) {
	t.Helper()
	for _, d := range Documents(t, text) {
		m := d.Measurement
		m.Quantity.Name = d.Coordinates.Workload.Name + " " + m.Quantity.Name
		list = append(list, m)
	}
	return list
}

// Scale reads a file of a usual size and one of ten times that, whose MB/s should be the same.
// The file repeats item between head and tail, with its number in place of "#".
func Scale(b *testing.B, head, item, tail string) {
	b.Helper()
	b.Setenv("PATH", "") // starting git would take most of the time
	for _, n := range []int{1_000, 10_000} {
		var items strings.Builder
		for i := range n {
			items.WriteString(strings.ReplaceAll(item, "#", strconv.Itoa(i)))
		}
		text := head + items.String() + tail
		b.Run(fmt.Sprint("benchmarks=", n), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				recording, err := record(b, "", text)
				require.NoError(b, err)
				require.GreaterOrEqual(b, recording.Runs[0].Results, n)
			}
		})
	}
}
