package main

import (
	"cmp"
	"fmt"
	"runtime"
	"time"

	"github.com/benchledger/benchledger/tools/bench/work"
)

// rounds holds one side's figures from each round.
type rounds[T any] []T

// takeTurns measures the sides one after the other in each round, so that a drift of the machine meets them alike.
func takeTurns[T any](count int, sides ...func() (T, error)) ([]rounds[T], error) {
	all := make([]rounds[T], len(sides))
	for range count {
		for i, measure := range sides {
			runtime.GC() // so that no side runs beside the sweeping up after another
			figure, err := measure()
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], figure)
		}
	}
	return all, nil
}

func medianOf[T any, F cmp.Ordered](r rounds[T], field func(T) F) F {
	var values []F
	for _, figure := range r {
		values = append(values, field(figure))
	}
	return work.Median(values)
}

func medianIngest(r rounds[work.Ingest]) work.Ingest {
	return work.Ingest{
		Took:   medianOf(r, func(c work.Ingest) time.Duration { return c.Took }),
		Making: medianOf(r, func(c work.Ingest) time.Duration { return c.Making }),
		Bytes:  medianOf(r, func(c work.Ingest) int64 { return c.Bytes }),
	}
}

func medianLatency[T any](r rounds[T], of func(T) work.Latency) work.Latency {
	return work.Latency{
		Median: medianOf(r, func(figure T) time.Duration { return of(figure).Median }),
		P99:    medianOf(r, func(figure T) time.Duration { return of(figure).P99 }),
	}
}

// ratio says how many times b goes into a.
func ratio[T ~int64 | ~float64](a, b T) string { return fmt.Sprintf("%.2f×", float64(a)/float64(b)) }

func rate(results int, took time.Duration) float64 { return float64(results) / took.Seconds() }

func span(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.3f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}
