package events

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestLayout(t *testing.T) {
	sig := must(ParseSignature(`kernel k<type Limb = u32, type Wide = tensor<L x Limb>, Twice: u8 = 2 * L, W: u32, L: u32 = (W + 31) / 32,
		rows: u16 (W), Cells: u32 = rows * W, q: tensor<L x Limb> (W)>(%a: secret<tensor<rows x Wide>>, %s: f64) -> %c: tensor<3 x Cells x i8>`))
	early, err := sig.Layout(Point{"W": "40"}, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"rows"}, early.Awaited)
	assert.Equal(t, map[string]Number{"L": "2", "Twice": "4"}, early.Derived)
	assert.Equal(t, []int64{3, -1}, early.Results[0].Shape)

	full, err := sig.Layout(Point{"W": "40"}, map[string]Number{"rows": "5"})
	require.NoError(t, err)
	assert.Equal(t, &Layout{
		Derived:   map[string]Number{"L": "2", "Twice": "4", "rows": "5", "Cells": "200"},
		Constants: []Tensor{{"q", "u32", []int64{2}}},
		Arguments: []Tensor{{"a", "u32", []int64{5, 2}}, {"s", "f64", []int64{}}},
		Results:   []Tensor{{"c", "i8", []int64{3, 200}}},
	}, full)
	assert.Equal(t, []int64{40, 8}, []int64{full.Arguments[0].Size(), full.Arguments[1].Size()})

	_, err = sig.Layout(Point{"W": "40"}, map[string]Number{"rows": "5", "L": "9"})
	assert.EqualError(t, err, `"L" is not a scalar that the bundle derives`)
}

func TestLayoutErrors(t *testing.T) {
	for text, want := range map[string]string{
		`kernel k<N: i32, L: u8 = N * 100>() -> %r: u8`:            "L = -300 does not fit its type, u8",
		`kernel k<N: i32, L: u8 = 1 / (N + 3)>() -> %r: u8`:        "the formula of L divides by zero",
		`kernel k<N: i32>() -> %r: tensor<N x u8>`:                 `the dimension N of r is "-3", which is not a length`,
		`kernel k<type T: Numeric, N: i32>() -> %r: T`:             "the type T of r is open; settle it, as in type T = i64",
		`kernel k<N: i32>() -> %r: tensor<9999999 x 9999999 x u8>`: "r would take more than 1 TiB",
	} {
		_, err := must(ParseSignature(text)).Layout(Point{"N": "-3"}, nil)
		assert.EqualError(t, err, want, text)
	}
}

func TestFormulasFollowPrecedenceAndFloor(t *testing.T) {
	sig := must(ParseSignature(`kernel k<A: i32, B: i32, C: i32, F: i64 = A - B - C * A / B + (A - C) * 2>() -> %r: u8`))
	rapid.Check(t, func(t *rapid.T) {
		small := rapid.Int64Range(-1000, 1000)
		a, b, c := small.Draw(t, "a"), small.Filter(func(n int64) bool { return n != 0 }).Draw(t, "b"), small.Draw(t, "c")
		l, err := sig.Layout(Point{"A": Int(a), "B": Int(b), "C": Int(c)}, nil)
		require.NoError(t, err)
		require.EqualValues(t, fmt.Sprint(a-b-int64(math.Floor(float64(c*a)/float64(b)))+(a-c)*2), l.Derived["F"])
	})
}
