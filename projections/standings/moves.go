package standings

import (
	"maps"
	"math"
	"slices"
	"sync/atomic"

	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/internal/memo"
)

// Move is a change of a board. Each list has only its first ten rows, and those whose run or state changed.
type Move struct {
	Board Board
	// Previous is the ranks before, and RankedInAll counts those of the whole board now.
	Previous    []Ranked
	RankedInAll int
}

// Moves returns how the boards that some filters pick changed from one view to a later one.
//
// It keeps each board that it has seen, and brings that up to date by reading only the implementations that
// were touched since. So following the log costs about the same for each run, however long the boards are.
func Moves(before, after *projections.View, project string, spec catalog.Spec, filters []Filter) (moves []Move) {
	was, is := newRoster(before, project, spec), newRoster(after, project, spec)
	for _, f := range filters {
		for _, h := range is.headings(f) {
			if move, moved := is.moveSince(was, &h); moved {
				moves = append(moves, move)
			}
		}
	}
	return moves
}

func (r *roster) moveSince(was *roster, h *heading) (move Move, moved bool) {
	names, all := touched(r.View, r.project, &h.Board, was.Position(), math.MaxInt)
	if all {
		names = r.names(h) // nobody ever leaves a contest
	}
	if len(names) == 0 {
		return move, false
	}
	l, listings := was.takeLadder(h), map[string]*Board{}
	var movers []string
	for name := range names {
		listings[name] = r.listing(h, name)
		if !maps.Equal(places(l.listings[name]), places(listings[name])) {
			movers = append(movers, name)
		}
	}
	move.Previous = l.excerpt(movers).Ranked
	for name, listing := range listings {
		l.set(name, listing)
	}
	move.Board, move.RankedInAll = l.excerpt(movers), len(l.ranked)
	if was.Err() == nil {
		r.keepLadder(l)
	}
	return move, movers != nil
}

// place is what of an implementation's row makes a change; its rank follows from all of these. Never having run there is none.
type place struct {
	run   string
	state State
}

func places(listing *Board) map[place]bool {
	if listing == nil {
		return nil
	}
	all := map[place]bool{}
	for i := range listing.Ranked {
		all[place{listing.Ranked[i].Run, StateRanked}] = true
	}
	for _, u := range listing.Unranked {
		if u.State != StateNotRun && u.State != StateNotClaimed {
			all[place{u.Run, u.State}] = true
		}
	}
	return all
}

// Ladders change, so whoever uses one takes it out of its holder first.
var keptLadders memo.Memo[string, *atomic.Pointer[ladder]]

func (r *roster) ladderKey(b *Board) string { return string(b.key("", r.project).Text(b.Contest)) }

// takeLadder returns a board as it is in the roster's view.
func (r *roster) takeLadder(h *heading) (l *ladder) {
	if holder, ok := keptLadders.Find(r.View, r.ladderKey(&h.Board)); ok {
		l = holder.Swap(nil)
	}
	names, all := map[string]bool{}, true
	if l != nil {
		// An event is read much faster than a listing.
		names, all = touched(r.View, r.project, &h.Board, l.position, 16*len(l.listings))
	}
	if all {
		l, names = newLadder(h.Board), r.names(h)
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		l.set(name, r.listing(h, name))
	}
	return l
}

func (r *roster) keepLadder(l *ladder) {
	const listingSize = 640
	holder := new(atomic.Pointer[ladder])
	l.position = r.Position()
	holder.Store(l)
	keptLadders.Keep(r.View, r.ladderKey(&l.head), l.position, holder, listingSize*(1+len(l.listings)))
}
