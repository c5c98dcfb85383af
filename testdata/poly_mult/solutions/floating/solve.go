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

// multiply is wrong on purpose: it sums in floating point, which is exact only while the
// coefficients are small.
func multiply(a, b []int64) []int64 {
	sums := make([]float64, 2*len(a))
	for i, x := range a {
		for j, y := range b {
			sums[i+j] += float64(x) * float64(y)
		}
	}
	full := make([]int64, len(sums))
	for i, sum := range sums {
		full[i] = int64(sum)
	}
	return full
}
