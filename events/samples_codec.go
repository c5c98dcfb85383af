package events

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

// Samples are a byte string, empty when there are none. Harnesses print few
// decimal digits, so most samples need two or three bytes and not eight:
//
//	scale (0–22), then for each sample a signed varint: its mantissa minus the
//	one before. The sample is mantissa / 10^scale in float64 arithmetic.
//
// The smallest scale that gives back every bit of every sample is used. If none does:
//
//	0xff, then each sample as a little-endian IEEE 754 double.
const (
	rawSamples  = 0xff
	maxScale    = 22 // the largest power of ten that a float64 holds exactly
	maxMantissa = 1 << 49
)

var errBadSamples = errors.New("malformed samples")

// mantissa returns the integer that stands for v at a scale, if there is one.
func mantissa(v float64, scale int) (int64, bool) {
	power := math.Pow10(scale)
	rounded := math.Round(float64(v * power)) // the conversion forbids fusing
	if math.Abs(rounded) > maxMantissa {
		return 0, false
	}
	m := int64(rounded)
	return m, math.Float64bits(float64(m)/power) == math.Float64bits(v)
}

// fitsAnyScale tries only the largest in reach: what a smaller one gives back, so does that.
func fitsAnyScale(v float64) bool {
	scale := maxScale
	for scale > 0 && math.Round(math.Abs(float64(v*math.Pow10(scale)))) > maxMantissa {
		scale--
	}
	_, ok := mantissa(v, scale)
	return ok
}

func appendSamples(dst []byte, values []float64) []byte {
	if len(values) == 0 {
		return dst
	}
	if !fitsAnyScale(values[0]) {
		return appendRawSamples(dst, values)
	}
	scale := 0
	for _, v := range values {
		for _, ok := mantissa(v, scale); !ok; _, ok = mantissa(v, scale) {
			scale++
			if scale > maxScale {
				return appendRawSamples(dst, values)
			}
		}
	}
	start, previous := len(dst), int64(0)
	dst = append(dst, byte(scale))
	for _, v := range values {
		m, ok := mantissa(v, scale)
		if !ok { // a later sample raised the scale beyond this one's reach
			return appendRawSamples(dst[:start], values)
		}
		dst, previous = binary.AppendVarint(dst, m-previous), m
	}
	return dst
}

func appendRawSamples(dst []byte, values []float64) []byte {
	dst = append(dst, rawSamples)
	for _, v := range values {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
	}
	return dst
}

// parseSamples overwrites room, if that is large enough.
func parseSamples(room []float64, b []byte) ([]float64, error) {
	if len(b) == 0 {
		return nil, nil
	}
	scale, b := int(b[0]), b[1:]
	if scale == rawSamples {
		if len(b)%8 != 0 || len(b)/8 > MaxSamples {
			return nil, errBadSamples
		}
		values := slices.Grow(room[:0], len(b)/8)[:len(b)/8]
		for i := range values {
			values[i] = math.Float64frombits(binary.LittleEndian.Uint64(b[8*i:]))
		}
		return values, nil
	}
	count := 0
	for _, c := range b {
		count += int(^c >> 7) // a varint ends in a byte without the high bit
	}
	if scale > maxScale || count > MaxSamples {
		return nil, errBadSamples
	}
	values, power, m := slices.Grow(room[:0], count), math.Pow10(scale), int64(0)
	for len(b) > 0 {
		delta, n := binary.Varint(b)
		if n <= 0 {
			return nil, errBadSamples
		}
		m, b = m+delta, b[n:]
		values = append(values, float64(m)/power)
	}
	return values, nil
}
