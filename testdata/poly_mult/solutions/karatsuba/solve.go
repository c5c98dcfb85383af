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

// multiply makes three products of half the length do the work of four. It halves all the
// way down, so the length must be a power of two.
func multiply(a, b []int64) []int64 {
	full := make([]int64, 2*len(a))
	karatsuba(full, a, b, make([]int64, 4*len(a)))
	return full
}

func karatsuba(full, a, b, scratch []int64) {
	n, h := len(a), len(a)/2
	if n <= 32 {
		clear(full)
		for i, x := range a {
			for j, y := range b {
				full[i+j] += x * y
			}
		}
		return
	}
	sumA, sumB, middle, rest := scratch[:h], scratch[h:n], scratch[n:2*n], scratch[2*n:]
	for i := range h {
		sumA[i], sumB[i] = a[i]+a[h+i], b[i]+b[h+i]
	}
	karatsuba(middle, sumA, sumB, rest)
	karatsuba(full[:n], a[:h], b[:h], rest)
	karatsuba(full[n:], a[h:], b[h:], rest)
	for i := range middle {
		middle[i] -= full[i] + full[n+i]
	}
	for i, m := range middle {
		full[h+i] += m
	}
}
