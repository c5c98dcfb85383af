package events

import (
	"bytes"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func requireSameBits(t require.TestingT, values []float64) {
	got, err := parseSamples(nil, appendSamples(nil, values))
	require.NoError(t, err)
	require.Len(t, got, len(values))
	for i, v := range values {
		require.Equal(t, math.Float64bits(v), math.Float64bits(got[i]), "%v in %v", v, values)
	}
}

func TestSamplesKeepEveryBit(t *testing.T) {
	edges := []float64{
		0, math.Copysign(0, -1), 1, -0.1, 1e-22, 1e-23, math.SmallestNonzeroFloat64, 2.2250738585072009e-308,
		math.MaxFloat64, -math.MaxFloat64, maxMantissa, -maxMantissa, maxMantissa + 1, 1 << 63, math.Pi, math.Inf(1), math.NaN(),
	}
	for _, a := range edges {
		for _, b := range edges {
			requireSameBits(t, []float64{a, b})
		}
	}
	rapid.Check(t, func(t *rapid.T) { requireSameBits(t, some(gen{t}, 0, gen{t}.float)) })
}

func TestSamplesLayout(t *testing.T) {
	for want, values := range map[string][]float64{
		"":                                   nil,
		"000003":                             {0, -2},
		"02ac020203":                         {1.5, 1.51, 1.49},
		"1602":                               {1e-22},
		"ff0000000000000080":                 {math.Copysign(0, -1)},
		"ff0000000000000043000000000000e03f": {maxMantissa, 0.5},
	} {
		assert.Equal(t, want, hex.EncodeToString(appendSamples(nil, values)), values)
	}
}

func TestMalformedSamples(t *testing.T) {
	for _, b := range [][]byte{
		{maxScale + 1, 0}, {rawSamples, 1, 2}, {0, 0x80},
		append([]byte{0}, bytes.Repeat([]byte{0xff}, 11)...), make([]byte, MaxSamples+2),
	} {
		_, err := parseSamples(nil, b)
		assert.ErrorIs(t, err, errBadSamples)
	}
}

// Digests hash these bytes, so the short cut must choose as trying every scale does.
func TestOneScaleTellsWhetherAnyFits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		v := float64(rng.Int64N(1<<(1+rng.IntN(52)))) / math.Pow10(rng.IntN(maxScale+3))
		if rng.IntN(4) == 0 {
			v = -math.Nextafter(v, 0)
		}
		fits := false
		for scale := range maxScale + 1 {
			_, ok := mantissa(v, scale)
			fits = fits || ok
		}
		if fits != fitsAnyScale(v) {
			t.Fatalf("some scale fits %v: %t", v, fits)
		}
	}
}
