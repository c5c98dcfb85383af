package main

import "encoding/binary"

type Point struct{ N, L int }

func solve(p Point, in Tensors) Tensors {
	a, b, c := make([]int64, p.N), make([]int64, p.N), make([]byte, 0, 8*p.L*p.N)
	for row := range p.L {
		for i := range p.N {
			a[i] = int64(binary.LittleEndian.Uint64(in["a"][8*(row*p.N+i):]))
			b[i] = int64(binary.LittleEndian.Uint64(in["b"][8*(row*p.N+i):]))
		}
		full := multiply(a, b)
		for i := range p.N { // x^N is −1
			c = binary.LittleEndian.AppendUint64(c, uint64(full[i]-full[p.N+i]))
		}
	}
	return Tensors{"c": c}
}

// multiply takes every pair of coefficients.
func multiply(a, b []int64) []int64 {
	full := make([]int64, 2*len(a))
	for i, x := range a {
		for j, y := range b {
			full[i+j] += x * y
		}
	}
	return full
}
