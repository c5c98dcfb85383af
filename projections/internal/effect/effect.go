// Package effect sizes and names a move from one level to another. It touches no file,
// clock or network.
package effect

import (
	"cmp"
	"math"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

// Between returns a move relative to the size of where it began. Away from zero it is ±1.
func Between(before, after float64) float64 {
	if before == 0 {
		return float64(cmp.Compare(after, 0))
	}
	return stats.Finite(stats.Finite(after-before) / math.Abs(before))
}

// Verdict names an effect that has been found to be real.
func Verdict(effect float64, direction events.Direction) comparator.Verdict {
	switch {
	case direction == "":
		return comparator.Changed
	case (effect > 0) == (direction == events.HigherIsBetter):
		return comparator.Improved
	}
	return comparator.Regressed
}
