package diff

import (
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

// Geomean is the geometric mean of a quantity's medians, over the same benchmarks on both sides.
type Geomean struct {
	Quantity string  `json:"quantity"`
	Unit     string  `json:"unit"`
	Old      float64 `json:"old"`
	New      float64 `json:"new"`
	Effect   float64 `json:"effect"`
	// Benchmarks counts those in the mean. LeftOut counts those that failed, lack a
	// side, or have a median of zero or less.
	Benchmarks int `json:"benchmarks"`
	LeftOut    int `json:"left_out"`
}

// geomeans are in the order of their quantities' first appearance.
func geomeans(benchmarks []Benchmark) (means []Geomean) {
	var sums []Geomean // of logarithms
	index := map[[2]string]int{}
	for i := range benchmarks {
		b := &benchmarks[i]
		key := [2]string{b.Quantity, b.Unit}
		if _, ok := index[key]; !ok {
			index[key], sums = len(sums), append(sums, Geomean{Quantity: b.Quantity, Unit: b.Unit})
		}
		if g := &sums[index[key]]; b.Effect != nil && *b.Old.Median > 0 && *b.New.Median > 0 {
			g.Old, g.New, g.Benchmarks = g.Old+stats.Log(*b.Old.Median), g.New+stats.Log(*b.New.Median), g.Benchmarks+1
		} else {
			g.LeftOut++
		}
	}
	for _, g := range sums {
		if n := float64(g.Benchmarks); n > 0 {
			g.Old, g.New = stats.Finite(stats.Exp(g.Old/n)), stats.Finite(stats.Exp(g.New/n))
			g.Effect = analysis.Effect(g.Old, g.New)
			means = append(means, g)
		}
	}
	return means
}
