package dashboard

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/standings"
)

func boardAddress(spec, machine string, category events.Category, timing, point string) address {
	return to("standings", "spec", spec, "machine", machine, "category", string(category), "timing", timing, "point", point)
}

// addressOf names a board in full.
func addressOf(b *standings.Board) address {
	return boardAddress(b.Spec, b.Machine, b.Category, b.Timing, b.Point).with("contest", b.Contest)
}

type boardsKey struct {
	searchKey
	ledger.SpecFilter
}

// boards are shared, and never changed. A page has a badge for each entry, and each needs its board.
func (v *visit) boards(f ledger.SpecFilter) ([]standings.Board, error) {
	key := boardsKey{searchKey{v.scope.Project, v.position}, f}
	if all, ok := v.standings.Get(key); ok {
		return all, nil
	}
	all, err := v.ledger.Standings(v.ctx, v.scope, f)
	if err == nil {
		v.standings.Add(key, all)
	}
	return all, err
}

// findBoard returns the one that the visit asks for, or nil. spec, point and machine mean what they do in a command.
// Of several that fit, it takes the one that the address names in full, and otherwise the last that ranks the most.
func (v *visit) findBoard() (*standings.Board, error) {
	fitting, err := v.boards(ledger.SpecFilter{Spec: v.param("spec"), Point: v.param("point"), Machine: v.param("machine")})
	var found *standings.Board
	var best []int
	for i := range fitting {
		b, fits, named := &fitting[i], true, 0
		for parameter, value := range map[string]string{"category": string(b.Category), "timing": b.Timing, "contest": b.Contest} {
			fits = fits && cmp.Or(v.param(parameter), value) == value
			if v.param(parameter) == value && v.param("machine") != "" {
				named++
			}
		}
		wanted := v.param("implementation")
		ranks := slices.ContainsFunc(b.Ranked, func(r standings.Ranked) bool { return r.Implementation == wanted })
		if merit := []int{named, count(ranks), len(b.Ranked)}; fits && slices.Compare(merit, best) >= 0 {
			found, best = b, merit
		}
	}
	return found, err
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// sameTable reports whether two boards differ in their point at most.
func sameTable(a, b *standings.Board) bool {
	return a.Spec == b.Spec && a.Machine == b.Machine && a.Category == b.Category && a.Timing == b.Timing && a.Contest == b.Contest
}
