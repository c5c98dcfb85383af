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
		"ns/op":            "wall-time 2e-09 s lower-is-better",
		"ms/op":            "time:ms/op 0.002 s lower-is-better",
		"build-real-ns/op": "time:build-real-ns/op 2e-09 s lower-is-better",
		"peak-RSS-bytes":   "size:peak-RSS-bytes 2 By lower-is-better",
		"read-MB/s":        "rate:read-MB/s 2e+06 By/s higher-is-better",
		"latency-min":      "value:latency-min 2 latency-min",
		"wall-time":        "value:wall-time 2 wall-time",
	} {
		assert.Equal(t, want, describe(t, units.GoMetric(text)))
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
