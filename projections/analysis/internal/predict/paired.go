package predict

import (
	"math"
	"slices"

	"github.com/benchledger/benchledger/projections/internal/stats"
)

// Pairs is a benchmark whose two sides were measured in rounds.
type Pairs struct {
	// Differences has one for each round, and at least two.
	Differences []float64

	// The answer: the mean difference, its standard error, the least mean that is
	// a change, and how many rounds were set aside as spikes.
	Mean, Noise, Threshold float64
	Spikes                 int
}

// Paired judges benchmarks that measure one quantity in one run. Each is tested by its
// own variance and, if the suite's variances are alike, by one that is drawn up
// towards theirs and has more degrees of freedom. The two tests share its chance.
func (t *Test) Paired(suite []*Pairs) {
	kept, variances := make([][]float64, len(suite)), make([]float64, len(suite))
	var logs, dfs []float64
	for i, p := range suite {
		kept[i] = t.withoutSpikes(p.Differences)
		variances[i] = square(stats.StdDev(kept[i]))
		if variances[i] > 0 {
			logs, dfs = append(logs, stats.Log(variances[i])), append(dfs, float64(len(kept[i])-1))
		}
	}
	prior, priorDF := sharedVariance(logs, dfs)
	if priorDF > 0 {
		t = NewTest(t.tail, 2)
	}
	for i, p := range suite {
		n, own := float64(len(kept[i])), variances[i]
		p.Mean, p.Noise, p.Spikes = stats.Mean(kept[i]), math.Sqrt(own/n), len(p.Differences)-len(kept[i])
		p.Threshold = p.Noise * t.Deviations(n-1)
		noise := math.Sqrt(max(own, (float64(own*(n-1))+float64(prior*priorDF))/(n-1+priorDF)) / n)
		if threshold := noise * t.Deviations(n-1+priorDF); threshold < p.Threshold {
			p.Noise, p.Threshold = noise, threshold
		}
	}
}

// withoutSpikes drops up to a fifth of the values, if each is farther from the
// rest than the test's own chance allows.
func (t *Test) withoutSpikes(values []float64) []float64 {
	kept, left := values, slices.Clone(values)
	for range len(values) / 5 {
		mean, farthest := stats.Mean(left), 0
		for i, v := range left {
			if math.Abs(v-mean) > math.Abs(left[farthest]-mean) {
				farthest = i
			}
		}
		n := float64(len(left))
		gain := square(left[farthest]-mean) * n / (n - 1)
		left = slices.Delete(left, farthest, farthest+1)
		if gain > 0 && beyondChance(gain, square(stats.StdDev(left))*(n-2), len(left)-1, t.tail/float64(len(values))) {
			kept = slices.Clone(left)
		}
	}
	return kept
}

// sharedVariance returns the variance typical of a suite, and the degrees of freedom
// that it is worth: the most that would scatter log variances as widely as they
// are scattered beyond their own sampling error.
func sharedVariance(logs, dfs []float64) (variance, df float64) {
	const fewestBenchmarks, mostDF = 5, 4
	if len(logs) < fewestBenchmarks {
		return 0, 0
	}
	own := stats.MedianOf(dfs)
	excess := square(stats.StdDev(logs)) - trigamma(own/2)
	for df < mostDF && trigamma((df+1)/2) >= excess {
		df++
	}
	root := 1 - 2/(9*own) // its cube is the median of χ²/df
	return stats.Exp(stats.MedianOf(logs)) / (square(root) * root), df
}

// trigamma(df/2) is the variance of the logarithm of a sample variance.
func trigamma(x float64) (sum float64) {
	for ; x < 6; x++ {
		sum += 1 / square(x)
	}
	return sum + 1/x + 0.5/square(x) + 1/(6*square(x)*x)
}
