package units_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/units"
)

func describe(t *testing.T, u *units.Unit) string {
	t.Helper()
	two, err := u.Value("2")
	require.NoError(t, err)
	return strings.TrimSpace(fmt.Sprintln(u.Quantity.Name, two, u.Quantity.Unit, u.Quantity.Direction))
}

func TestLookup(t *testing.T) {
	for text, want := range map[string]string{
		"ns/iter": "wall-time 2e-09 s lower-is-better", "µs": "wall-time 2e-06 s lower-is-better",
		"Seconds": "wall-time 2 s lower-is-better", "min.": "wall-time 120 s lower-is-better",
		"MiB": "size 2.097152e+06 By lower-is-better", "kB/op": "allocated-bytes 2000 By lower-is-better",
		"GB/s": "throughput-bytes 2e+09 By/s higher-is-better", "ops/ms": "throughput-items 2000 1/s higher-is-better",
		"allocs/op": "allocations 2 1 lower-is-better", "1": "value 2 1",
		"Mb/s": "value:Mb/s 2 Mb/s", "MS/s": "value:MS/s 2 MS/s", "ops/min": "value:ops/min 2 ops/min", "run (ns)": "value:run%20(ns) 2 run (ns)",
	} {
		assert.Equal(t, want, describe(t, units.Lookup(text)))
	}
}

func TestGoMetricsNeverShareAQuantity(t *testing.T) {
	for text, want := range map[string]string{
		"ns/op":             "wall-time 2e-09 s lower-is-better",
		"ms/op":             "time:ms/op 0.002 s lower-is-better",
		"build-real-ns/op":  "time:build-real-ns/op 2e-09 s lower-is-better",
		"peak-RSS-bytes":    "size:peak-RSS-bytes 2 By lower-is-better",
		"read-MB/s":         "rate:read-MB/s 2e+06 By/s higher-is-better",
		"ops_per_sec":       "rate:ops_per_sec 2 1/s higher-is-better",
		"read_MB_per_s":     "rate:read_MB_per_s 2e+06 By/s higher-is-better",
		"MB_s":              "rate:MB_s 2e+06 By/s higher-is-better",
		"tokens-per-second": "value:tokens-per-second 2 tokens-per-second higher-is-better",
		"errors_per_sec":    "value:errors_per_sec 2 errors_per_sec lower-is-better",
		"per-op-ns":         "time:per-op-ns 2e-09 s lower-is-better",
		"ns_per_op":         "value:ns_per_op 2 ns_per_op",
		"latency-min":       "value:latency-min 2 latency-min",
		"wall-time":         "value:wall-time 2 wall-time",
	} {
		assert.Equal(t, want, describe(t, units.GoMetric(text)))
	}
}

func TestATimeIsNeverANewQuantity(t *testing.T) {
	for _, text := range []string{"µs", "┬╡s", "Âµs", "┬Ás", "æs", "??s", "\uFFFDs", "碌s", "Âµs/iter"} {
		u, ok := units.Time(text)
		assert.True(t, ok, text)
		assert.Equal(t, "wall-time 2e-06 s lower-is-better", describe(t, u), text)
	}
	for text, want := range map[string]bool{"cycles": true, "cycles/iter": true, "J": true, "cpb": true, "Aus": false, "&micro;s": false, `\u00b5s`: false, "µ": false} {
		_, ok := units.Time(text)
		assert.Equal(t, want, ok, text)
	}
}

func TestValueIsRoundedOnce(t *testing.T) {
	harnesstest.Seed(t)
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.OneOf(
			rapid.StringMatching(`-?[1-9][0-9]{0,20}(\.[0-9]{1,20})?([eE][-+]?[0-9]{1,2})?`),
			rapid.StringMatching(`[0-9]{1,16}(\.[0-9]{1,15})?`), // around the limits of the short cut
		).Draw(t, "number")
		exact, _ := new(big.Rat).SetString(number)
		want, _ := exact.Mul(exact, big.NewRat(1, 1e9)).Float64()
		got, err := units.Lookup("ns").Value(number)
		require.NoError(t, err)
		require.Zero(t, got-want)
	})
}

func TestWhatIsNoValue(t *testing.T) {
	for _, text := range []string{"", ".", "-", "e5", "1e", "1_0", "0x1", "1.2.3", "1e5x"} {
		_, err := units.Lookup("s").Value(text)
		require.EqualError(t, err, "is not a number", text)
	}
	for _, text := range []string{"NaN", "+Inf", "-Infinity"} {
		_, err := units.Lookup("s").Value(text)
		require.ErrorIs(t, err, units.ErrNotFinite)
	}
	_, err := units.Lookup("TiB").Value("1e300")
	require.EqualError(t, err, "is out of range")
}
