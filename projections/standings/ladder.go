package standings

import (
	"maps"
	"slices"
)

// ladder is a board in a form in which one implementation's rows can be replaced without a look at the others.
type ladder struct {
	head Board
	// position is that of the view which it shows.
	position uint64
	// listings has, for each implementation, the board with it alone.
	listings map[string]*Board
	ranked   []*Ranked
	unranked []*Unranked
	bundles  map[string]int
}

func newLadder(head Board) *ladder {
	return &ladder{head: head, listings: map[string]*Board{}, bundles: map[string]int{}}
}

// set replaces an implementation's rows. A nil listing has none.
func (l *ladder) set(name string, listing *Board) {
	if old := l.listings[name]; old != nil {
		l.ranked, l.unranked = removeRows(l.ranked, old.Ranked, l.head.compareRanked), removeRows(l.unranked, old.Unranked, compareUnranked)
		l.countBundles(old, -1)
		delete(l.listings, name)
	}
	if listing != nil {
		l.ranked, l.unranked = insertRows(l.ranked, listing.Ranked, l.head.compareRanked), insertRows(l.unranked, listing.Unranked, compareUnranked)
		l.countBundles(listing, 1)
		l.listings[name] = listing
	}
}

func (l *ladder) countBundles(listing *Board, by int) {
	for _, bundle := range listing.Bundles {
		l.bundles[bundle] += by
		if l.bundles[bundle] == 0 {
			delete(l.bundles, bundle)
		}
	}
}

func removeRows[Row any](sorted []*Row, rows []Row, compare func(x, y *Row) int) []*Row {
	for i := range rows {
		at, _ := slices.BinarySearchFunc(sorted, &rows[i], compare)
		sorted = slices.Delete(sorted, at, at+1)
	}
	return sorted
}

func insertRows[Row any](sorted []*Row, rows []Row, compare func(x, y *Row) int) []*Row {
	for i := range slices.Backward(rows) { // so that equal ones keep their order
		at, _ := slices.BinarySearchFunc(sorted, &rows[i], compare)
		sorted = slices.Insert(sorted, at, &rows[i])
	}
	return sorted
}

// excerpt returns the board with only the first rows of each list, and those of some implementations.
func (l *ladder) excerpt(names []string) Board {
	var ranked []Ranked
	var unranked []Unranked
	for _, name := range names {
		if listing := l.listings[name]; listing != nil {
			ranked, unranked = append(ranked, listing.Ranked...), append(unranked, listing.Unranked...)
		}
	}
	b := l.head
	for _, i := range leadingAnd(l.ranked, ranked, b.compareRanked) {
		b.Ranked = append(b.Ranked, b.place(l.ranked, i))
	}
	for _, i := range leadingAnd(l.unranked, unranked, compareUnranked) {
		b.Unranked = append(b.Unranked, *l.unranked[i])
	}
	b.Bundles = slices.Collect(maps.Keys(l.bundles))
	b.orderBundles()
	return b
}

// leadingAnd returns the indexes of a list's first rows and of some others, in order.
func leadingAnd[Row any](sorted []*Row, others []Row, compare func(x, y *Row) int) (indexes []int) {
	const leading = 10
	for i := range min(len(sorted), leading) {
		indexes = append(indexes, i)
	}
	for i := range others {
		for at, _ := slices.BinarySearchFunc(sorted, &others[i], compare); at < len(sorted) && compare(sorted[at], &others[i]) == 0; at++ {
			indexes = append(indexes, at)
		}
	}
	slices.Sort(indexes)
	return slices.Compact(indexes)
}
