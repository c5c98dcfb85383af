package workflow

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/projections/analysis/bootstrap"
)

// order returns the first commits that are tried of a range. One that gives no value fails.
func order(commits, steps int, value func(commit int) float64) (tried []int) {
	all := make([]pastCommit, commits)
	for i := nextCommit(all); i >= 0 && len(tried) < steps; i = nextCommit(all) {
		tried = append(tried, i)
		if v := value(i); v == 0 {
			all[i].failed = true
		} else {
			all[i].run, all[i].levels = "run", levelsOf([]*bootstrap.Series{{Name: "moving", Samples: []float64{v}}, {Name: "zero", Samples: []float64{0}}})
		}
	}
	return tried
}

func stepAt(at int, by float64) func(int) float64 {
	return func(commit int) float64 {
		if commit >= at {
			return 100 + by
		}
		return 100
	}
}

func TestALevelRangeIsCoveredEvenly(t *testing.T) {
	assert.Equal(t, []int{16, 0, 8, 12, 4, 14, 10, 6, 2}, order(17, 9, stepAt(0, 0)))
	assert.Equal(t, []int{16, 0, 8, 12, 4, 14, 10, 6, 2}, order(17, 9, stepAt(2, 0.5)), "too small a move")
	for commits := 1; commits < 12; commits++ {
		assert.Len(t, order(commits, 100, stepAt(3, 50)), commits)
	}
}

func TestAStepIsFoundByHalving(t *testing.T) {
	for at := 1; at <= 256; at++ {
		assert.Subset(t, order(257, 5+6, stepAt(at, -20)), []int{at - 1, at})
	}
}

func TestAStepIsFoundAmidNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for at := 1; at <= 256; at++ {
		noisy := func(commit int) float64 { return stepAt(at, 50)(commit) * (1 + 0.02*random.NormFloat64()) }
		assert.Subset(t, order(257, 14, noisy), []int{at - 1, at})
	}
}

func TestCommitsBetweenTwoThatFailComeLast(t *testing.T) {
	tried := order(17, 17, func(commit int) float64 { return stepAt(9, -100)(16 - commit) })
	assert.ElementsMatch(t, []int{1, 2, 3, 5}, tried[13:])
}
