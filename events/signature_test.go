package events

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var freeParameters = map[string][]Parameter{
	blurSignature:                  {{"W", "u32"}, {"H", "u32"}},
	`kernel k() -> %r: f32`:        nil,
	`kernel k<>(%a: i8,) -> %r:u8`: nil,
	`kernel k<type T, type U: Numeric, N: uint,>(%a: secret<tensor<N x T>>) -> %r: U`:     {{"N", "uint"}},
	`kernel k<L: u32 = (W + 31) / 32 - 1, W: i16>() -> %r: tensor<L x 4 x W x u64>`:       {{"W", "i16"}},
	`kernel k<N: u32, q: tensor<N x u32> (N,), c: u8 ()>() -> (%a: u8, %b: u8)`:           {{"N", "u32"}},
	`kernel k<type I = u16, N: I, x: f64>(%N: tensor<x x x x I>) -> %a: u8, %b: u8,`:      {{"N", "u16"}, {"x", "f64"}},
	"// head\nspec a-b 1.0.0-rc.1 \"a \\\"b\\\" // c\" { kernel k() -> %r: u8 } // tail ": nil,
}

func TestParseSignature(t *testing.T) {
	for text, free := range freeParameters {
		sig, err := ParseSignature(text)
		require.NoError(t, err, text)
		assert.Equal(t, free, sig.Free, text)
	}
	sig := must(ParseSignature(blurSignature))
	assert.Equal(t, []string{"box-blur", "2.1.0", "blur"}, []string{sig.Name, sig.Version, sig.Kernel})
}

func TestSignatureErrors(t *testing.T) {
	const tail = "() -> %r: u8"
	for text, want := range map[string]string{
		``:                                          `line 1, column 1: expected "spec" or "kernel", but the signature ends`,
		`spec s {`:                                  `line 1, column 8: expected the spec's version, not "{"`,
		`spec s 1 "open {`:                          `line 1, column 10: expected a description in double quotes, not "\""`,
		`spec s 1 "é" kernel`:                       `line 1, column 14: expected "{", not "kernel"`,
		`spec s 1 "" { kernel k` + tail:             `line 1, column 35: expected "}", but the signature ends`,
		`kernel 9k` + tail:                          `line 1, column 8: expected the kernel's name, not "9k"`,
		`kernel k` + tail + ` }`:                    `line 1, column 22: expected the end, not "}"`,
		`kernel k()`:                                `line 1, column 11: expected "->", but the signature ends`,
		`kernel k(a: u8)`:                           `line 1, column 10: expected "%", not "a"`,
		"kernel k<\n  N: u32\n  M: u32>":            `line 3, column 3: expected "," or ">", not "M"`,
		`kernel k<N: u8, N: u8>` + tail:             `line 1, column 17: N is declared twice`,
		`kernel k<type N, N: u8>` + tail:            `line 1, column 18: N is declared twice`,
		`kernel k(%r: u8) -> %r: u8`:                `line 1, column 22: %r is declared twice`,
		`kernel k<N: u8 = 2 * 4>` + tail:            `line 1, column 10: N is pinned to a number; leave it free, or derive it from other parameters`,
		`kernel k<type T, N: T>` + tail:             `line 1, column 18: the free parameter N must have a scalar type such as u32`,
		`kernel k<N: u8 = M + 1>` + tail:            `line 1, column 18: M is not a value parameter`,
		`kernel k<N: u8 = N + 1>` + tail:            `line 1, column 18: N depends on itself`,
		`kernel k<A: u8 (B), B: u8 = A>` + tail:     `line 1, column 17: B depends on itself`,
		`kernel k<type T = secret<T>>` + tail:       `line 1, column 26: T depends on itself`,
		`kernel k() -> %r: u128`:                    `line 1, column 19: u128 is not a known type`,
		`kernel k<type T>() -> %r: tensor<T x u8>`:  `line 1, column 34: T is not a value parameter`,
		`kernel k() -> %r: tensor<u8>`:              `line 1, column 28: expected "x", not ">"`,
		`kernel k<N: u8=` + strings.Repeat("(", 99): `line 1, column 48: nested more than 32 deep`,

		`kernel k()->%r:` + strings.Repeat("secret<", 99): `line 1, column 240: nested more than 32 deep`,
	} {
		_, err := ParseSignature(text)
		assert.EqualError(t, err, want, text)
	}
}

func TestSignatureEqualIgnoresLayout(t *testing.T) {
	sig := must(ParseSignature(`spec s 1 "d" { kernel k<N: u8>(%a: u8) -> %r: u8 }`))
	for text, equal := range map[string]bool{
		"spec s 1 \"d\"{kernel k<N:u8,>( // in\n%a:u8,)->%r:u8,}": true,
		`spec s 1 "d" { kernel k<N: i8>(%a: u8) -> %r: u8 }`:      false,
		`spec s 1 "e" { kernel k<N: u8>(%a: u8) -> %r: u8 }`:      false,
	} {
		assert.Equal(t, equal, sig.Equal(must(ParseSignature(text))), text)
	}
}

func FuzzParseSignature(f *testing.F) {
	for text := range freeParameters {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sig, err := ParseSignature(text)
		if err != nil {
			require.Regexp(t, `^line \d+, column \d+: `, err.Error())
			return
		}
		again, err := ParseSignature(sig.canonical)
		require.NoError(t, err)
		require.Equal(t, sig, again)
		point := Point{}
		for i, param := range sig.Free {
			point[param.Name] = Int(int64(i % 100))
		}
		parsed, err := sig.ParsePoint(sig.PointName(point))
		require.NoError(t, err)
		require.Equal(t, point, parsed)
	})
}
