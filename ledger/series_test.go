package ledger_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/series"
)

func TestSelectingSeries(t *testing.T) {
	s := newStore(t)
	on := func(procs string) *events.Result {
		return edit(timed("Sort", 1), func(r *events.Result) { r.Workload.Parameters = object(`{"gomaxprocs":` + procs + `}`) })
	}
	allocations := edit(timed("Sort/big", 1), func(r *events.Result) { r.Measurement.Quantity = events.Quantity{Name: "allocations", Unit: "1"} })
	s.add(measured{key: "r1"}.with(timed("Sort/big", 1), on("8"), on("2"), timed(events.Token("a b (1.5%)"), 1), allocations),
		measured{key: "r2", suite: "web", machine: "m2"}.with(timed("Route-8", 1)))
	all := s.history() // Route-8, Sort on 8, Sort on 2, Sort/big, its allocations, "a b (1.5%)"
	assert.Equal(t, []string{"Route-8", "Sort", "Sort", "Sort/big", "Sort/big", "a%20b%20(1.5%25)"}, each(all, func(s series.Series) string { return s.Workload.Name }))
	for selector, want := range map[series.Selector][]int{
		{Pattern: "Sort"}:                          {1, 2},
		{Pattern: "sort"}:                          {1, 2, 3, 4},
		{Pattern: "Sort-8"}:                        {1},
		{Pattern: "Route-8"}:                       {0},
		{Pattern: "S*g"}:                           {3, 4},
		{Pattern: "Sor?"}:                          {1, 2},
		{Pattern: "a b (1.5%)"}:                    {5},
		{Pattern: "a%20b%20(1.5%25)"}:              {5},
		{Pattern: "* (1.5*"}:                       {5},
		{Pattern: all[4].Fingerprint[:8]}:          {4},
		{Pattern: "S.rt"}:                          nil,
		{Pattern: "\xff*"}:                         nil,
		{Pattern: "Sort", Quantity: "allocations"}: {4},
		{Suite: "web"}:                             {0},
		{Machine: "m2"}:                            {0},
	} {
		assert.Equal(t, each(want, func(i int) series.Series { return all[i] }), answer(s, s.History, ledger.SeriesFilter{Selector: selector}), selector)
	}
	assert.Equal(t, all[:2], answer(s, s.History, ledger.SeriesFilter{Limit: 2}))
}

func TestHistoryIsInRevisionOrder(t *testing.T) {
	s := newStore(t)
	s.add(measured{key: "next", order: 2}.with(timed("w")),
		measured{key: "dirty", order: 1, tree: events.Dirty}.with(timed("w", 4)),
		measured{key: "again", order: 1, minute: 5}.with(timed("w", 3)),
		measured{key: "first", order: 1, minute: 1}.with(timed("w", 9, 1, 2)), retract("again"))
	describe := func(p series.Point) string {
		return fmt.Sprint(p.Run, " ", s.json([]any{p.Value, p.Min, p.Max, p.Samples}), p.Excluded)
	}
	want := []string{"first [2,1,9,3]", "again [3,3,3,1]retracted", "dirty [4,4,4,1]", "next [null,null,null,0]"}
	for last, earlier := range map[int]bool{2: true, 4: false} {
		got := answer(s, s.History, ledger.SeriesFilter{Last: last})[0]
		assert.Equal(t, want[4-last:], each(got.Points, describe))
		assert.Equal(t, earlier, got.Earlier)
	}
}
