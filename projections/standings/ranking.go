package standings

import (
	"cmp"
	"slices"
	"sort"

	"github.com/benchledger/benchledger/events"
)

// compareScores is below zero if x ranks above y, and zero if they tie.
func (b *Board) compareScores(x, y *Ranked) int {
	if b.Category == events.Offline {
		return cmp.Or(wholeFirst(x.Partial, y.Partial), cmp.Compare(y.Value(), x.Value()))
	}
	return cmp.Or(wholeFirst(x.Partial, y.Partial), cmp.Compare(x.Value(), y.Value()))
}

// wholeFirst compares two scores by whether they are partial.
func wholeFirst(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return 1
	}
	return -1
}

func (b *Board) compareRanked(x, y *Ranked) int {
	return cmp.Or(b.compareScores(x, y), cmp.Compare(x.Implementation, y.Implementation))
}

var worstFirst = []State{StateDisqualified, StateFailed, StateLostCases, StateMeasured, StateNotRun, StateNotClaimed}

func compareUnranked(x, y *Unranked) int {
	return cmp.Or(cmp.Compare(slices.Index(worstFirst, x.State), slices.Index(worstFirst, y.State)), cmp.Compare(x.Implementation, y.Implementation))
}

// place returns one of a board's sorted rows, with its rank and what its neighbours say of it.
func (b *Board) place(sorted []*Ranked, i int) Ranked {
	this := *sorted[i]
	this.Rank = 1 + sort.Search(i, func(above int) bool { return b.compareScores(sorted[above], &this) == 0 })
	for _, j := range []int{i - 1, i + 1} {
		if j < 0 || j == len(sorted) {
			continue
		}
		if other := sorted[j]; b.compareScores(other, &this) == 0 || (this.Partial == other.Partial && this.Low <= other.High && other.Low <= this.High) {
			this.Indistinguishable = append(this.Indistinguishable, other.Implementation)
		}
	}
	return this
}

// order finishes a board to which all have been added.
func (b *Board) order() {
	added, sorted := slices.Clone(b.Ranked), make([]*Ranked, len(b.Ranked))
	for i := range added {
		sorted[i] = &added[i]
	}
	slices.SortFunc(sorted, b.compareRanked)
	for i := range sorted {
		b.Ranked[i] = b.place(sorted, i)
	}
	slices.SortStableFunc(b.Unranked, func(x, y Unranked) int { return compareUnranked(&x, &y) })
	b.orderBundles()
}

func (b *Board) orderBundles() {
	slices.Sort(b.Bundles)
	b.Bundles = slices.Compact(b.Bundles)
	b.MixedBundles = len(b.Bundles) > 1
}
