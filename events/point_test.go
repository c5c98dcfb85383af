package events

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func signatureOf(parameters string) *Signature {
	return must(ParseSignature("kernel k<" + parameters + ">() -> %r: u8"))
}

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]Number{
		"1024.0": "1024", "1e3": "1000", "-0": "0", "-0.0": "0", "0.50": "0.5", "1e-999": "0", "1e30": "1e+30",
		"18446744073709551615": "18446744073709551615", "-9223372036854775808": "-9223372036854775808",
		"1e19": "10000000000000000000", "9007199254740993.0": "9007199254740993", "9007199254740993.5": "9007199254740994",
		"18446744073709551615.0": "18446744073709551615",
		"18446744073709551616":   "1.8446744073709552e+19", "-9223372036854775809": "-9.223372036854776e+18",
	} {
		assert.Equal(t, want, must(ParseNumber(text)), text)
		assert.Equal(t, want, must(ParseNumber(string(want))), text)
	}
	for _, text := range []string{"", "NaN", "inf", "1e999", "0x10", "0x1p4", "1_000", "1/2", ".5", " 1"} {
		_, err := ParseNumber(text)
		assert.ErrorContains(t, err, "is not a finite number", text)
	}
}

func TestEqualNumbersHaveOneSpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		digits, zeros := strconv.FormatInt(rapid.Int64().Draw(t, "n"), 10), rapid.IntRange(0, 20).Draw(t, "zeros")
		if digits == "0" {
			zeros = 0
		}
		want := must(ParseNumber(digits + strings.Repeat("0", zeros)))
		require.Equal(t, want, must(ParseNumber(digits+".0e"+strconv.Itoa(zeros))))
		require.Equal(t, want, must(ParseNumber(string(want))))
	})
}

func TestPointNames(t *testing.T) {
	for _, c := range []struct {
		parameters, name string
		point            Point
	}{
		{"W: u32, H: u32, A: u64 = W * H", "W640-H480", Point{"H": "480", "W": "640"}},
		{"a: i8, b: i8", "a-5-b-3", Point{"a": "-5", "b": "-3"}},
		{"x: f64, e: f32", "x1e-07-e0.5", Point{"x": "1e-07", "e": "0.5"}},
		{"N: u8, N1: u8, n: u8", "N12-N12-n3", Point{"N": "12", "N1": "2", "n": "3"}},
		{"S: u64", "S18446744073709551615", Point{"S": "18446744073709551615"}},
		{"", "default", Point{}},
	} {
		sig := signatureOf(c.parameters)
		assert.Equal(t, c.name, sig.PointName(c.point))
		for _, name := range []string{c.name, strings.ToLower(c.name), strings.ToUpper(c.name)} {
			assert.Equal(t, c.point, must(sig.ParsePoint(name)), name)
		}
	}
}

func TestParsePointErrors(t *testing.T) {
	sig := signatureOf("W: u8, H: u8")
	for _, name := range []string{"", "default", "W1", "H1-W1", "W1-H", "W1-H1-D1", "W1H1"} {
		_, err := sig.ParsePoint(name)
		require.EqualError(t, err, strconv.Quote(name)+" does not name a point of k; names look like W1-H1")
	}
	_, err := sig.ParsePoint("W1-H256")
	require.EqualError(t, err, "H = 256 does not fit its type, u8")
	_, err = signatureOf("").ParsePoint("N1")
	require.ErrorContains(t, err, "names look like default")
}

func TestPointGivesExactlyTheFreeParameters(t *testing.T) {
	sig := must(ParseSignature(blurSignature))
	require.EqualError(t, sig.CheckPoint(Point{"W": "1"}), "the point gives no value for H")
	for _, name := range []string{"Area", "P", "w"} {
		assert.EqualError(t, sig.CheckPoint(Point{"W": "1", "H": "1", name: "1"}), `"`+name+`" is not a free parameter of blur, which has [W, H]`)
	}
}

func TestPointValuesFitTheirTypes(t *testing.T) {
	for scalar, c := range map[string]struct{ fit, not []string }{
		"i8":  {[]string{"-128", "127"}, []string{"-129", "128", "1.5"}},
		"u16": {[]string{"0", "65535"}, []string{"-1", "65536"}},
		"u32": {[]string{"4294967295"}, []string{"4294967296"}},
		"i64": {[]string{"-9223372036854775808", "9e18"}, []string{"-9223372036854775809", "9223372036854775808"}},
		"u64": {[]string{"18446744073709551615", "1e19"}, []string{"18446744073709551616"}},
		"f32": {[]string{"3", "0.1", "3e38"}, []string{"4e38"}},
	} {
		for _, text := range slices.Concat(c.fit, c.not) {
			err := signatureOf("N: " + scalar).CheckPoint(Point{"N": must(ParseNumber(text))})
			assert.Equal(t, slices.Contains(c.fit, text), err == nil, "%s as %s", text, scalar)
		}
	}
}

func TestComparePoints(t *testing.T) {
	want := []Point{
		{"W": "9", "H": "7"}, {"W": "10", "H": "-1"}, {"W": "10", "H": "0.5"},
		{"W": "18446744073709551614", "H": "9"}, {"W": "18446744073709551615", "H": "1"},
	}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, signatureOf("W: u64, H: f64").ComparePoints)
	assert.Equal(t, want, got)
}
