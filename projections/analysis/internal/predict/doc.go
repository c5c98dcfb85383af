// Package predict says what to expect of a benchmark, given its past and that of
// its suite. It is the arithmetic of our own comparison methods, as docs/methods.md
// explains them. A change to a constant or a formula here is a new version of a method.
//
// Values are on a scale where up is worse and differences are effects: mostly,
// logarithms. The rules of package stats on portable arithmetic hold here too.
package predict

import (
	"math"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/benchledger/benchledger/projections/internal/stats"
)

// Test is the standard of evidence for every series of one run.
type Test struct {
	tail      float64
	mu        sync.Mutex
	quantiles map[int]float64
}

// NewTest shares a run's chance of a false alarm equally among its comparisons.
func NewTest(falseAlarms float64, comparisons int) *Test {
	return &Test{tail: falseAlarms / float64(max(1, comparisons)), quantiles: map[int]float64{}}
}

// Deviations returns how many estimated standard deviations make a change.
func (t *Test) Deviations(df float64) float64 {
	whole := max(1, int(df))
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, ok := t.quantiles[whole]; !ok {
		t.quantiles[whole] = quantile(t.tail, float64(whole))
	}
	return t.quantiles[whole]
}

// knownQuantiles has those of earlier runs, which mostly had as many series. Each is a long search.
var knownQuantiles, _ = lru.New[[2]float64, float64](4096) // it fails only for a size below one

func quantile(tail, df float64) float64 {
	q, ok := knownQuantiles.Get([2]float64{tail, df})
	if !ok {
		q = stats.StudentQuantile(tail, df)
		knownQuantiles.Add([2]float64{tail, df}, q)
	}
	return q
}

// beyondChance reports whether one more parameter, which lowers a sum of squares
// by gain and leaves rest, does so with less than the given chance under noise alone.
func beyondChance(gain, rest float64, df int, chance float64) bool {
	if rest <= 0 {
		return true
	}
	// Student's tail is above the normal one, which is quicker. The margin keeps the processor's last bits out of the answer.
	t := math.Sqrt(gain / rest * float64(df))
	return (t > 3 || chance > 0.001) && math.Erfc(t/math.Sqrt2)/2 < 1.01*chance && stats.StudentTail(t, float64(df)) < chance
}

func square(x float64) float64 { return float64(x * x) }
