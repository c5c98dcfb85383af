package runners_test

import (
	"io"
	"math"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
	"github.com/benchledger/benchledger/runners/internal/format/flaggems"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// FuzzText is for what comes before or beside a harness's reader: encodings, cleaning, amounts with units, and a case list.
func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"\xff\xfea\x00\r\x00\n\x00", "\x00\x00\xfe\xff\x00\x00\x00a", "5 \xb5s", "1.5e3 KiB/s", "```go\r\n10:00:00 \x1b[1ma\x1b[0m\rb\n```",
		"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x4b\x04\x00\x43\xbe\xb7\xe8\x01\x00\x00\x00",
		`{"schema_version":"flaggems.benchmark-case-list/v2","benchmarks":[{"op_name":"a","cases":[{"case_id":"t::0","dtype":"f","shape":{"x":[1]},"params":{"n":1}}]}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		if whole, err := cleaned(strings.NewReader(input)); err == nil {
			require.True(t, utf8.ValidString(whole))
			require.NotContains(t, whole, "\r")
			piecemeal, err := cleaned(iotest.OneByteReader(strings.NewReader(input)))
			require.NoError(t, err)
			require.Equal(t, whole, piecemeal)
		}
		if value, _, err := runners.ParseAmount(input); err == nil {
			require.False(t, math.IsNaN(value) || math.IsInf(value, 0))
			again, _, err := runners.ParseAmount(strconv.FormatFloat(value, 'e', -1, 64))
			require.NoError(t, err)
			require.InDelta(t, value, again, 0)
		}
		if _, err := flaggems.ReadPlan(strings.NewReader(input), "in"); err != nil {
			require.ErrorAs(t, err, new(*events.InputError))
		}
	})
}

func cleaned(r io.Reader) (string, error) {
	decoded, err := text.Decode(r)
	if err != nil {
		return "", err
	}
	all, err := io.ReadAll(text.Clean(decoded, "in"))
	return string(all), err
}
