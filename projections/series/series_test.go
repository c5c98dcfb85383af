package series_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/series"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestSelectingSeries(t *testing.T) {
	s := NewStore(t)
	on := func(procs string) *events.Result {
		return Edit(Timed("Sort", 1), func(r *events.Result) { r.Workload.Parameters = Object(`{"gomaxprocs":` + procs + `}`) })
	}
	allocations := Edit(Timed("Sort/big", 1), func(r *events.Result) { r.Measurement.Quantity = events.Quantity{Name: "allocations", Unit: "1"} })
	s.Add(Measured{Key: "r1"}.With(Timed("Sort/big", 1), on("8"), on("2"), Timed(events.Token("a b (1.5%)"), 1), allocations),
		Measured{Key: "r2", Suite: "web", Machine: "m2"}.With(Timed("Route-8", 1)))
	all := s.MustHistory() // Route-8, Sort on 8, Sort on 2, Sort/big, its allocations, "a b (1.5%)"
	assert.Equal(t, []string{"Route-8", "Sort", "Sort", "Sort/big", "Sort/big", "a%20b%20(1.5%25)"}, Each(all, func(s series.Series) string { return s.Workload.Name }))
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
		assert.Equal(t, Each(want, func(i int) series.Series { return all[i] }), Answer(s, s.History, ledger.SeriesFilter{Selector: selector}), selector)
	}
	assert.Equal(t, all[:2], Answer(s, s.History, ledger.SeriesFilter{Limit: 2}))
}

func TestHistoryIsInRevisionOrder(t *testing.T) {
	s := NewStore(t)
	s.Add(Measured{Key: "next", Order: 2}.With(Timed("w")),
		Measured{Key: "dirty", Order: 1, Tree: events.Dirty}.With(Timed("w", 4)),
		Measured{Key: "again", Order: 1, Minute: 5}.With(Timed("w", 3)),
		Measured{Key: "first", Order: 1, Minute: 1}.With(Timed("w", 9, 1, 2)), Retract("again"))
	describe := func(p series.Point) string {
		return fmt.Sprint(p.Run, " ", s.JSON([]any{p.Value, p.Min, p.Max, p.Samples}), p.Excluded)
	}
	want := []string{"first [2,1,9,3]", "again [3,3,3,1]retracted", "dirty [4,4,4,1]", "next [null,null,null,0]"}
	for last, earlier := range map[int]bool{2: true, 4: false} {
		got := Answer(s, s.History, ledger.SeriesFilter{Last: last})[0]
		assert.Equal(t, want[4-last:], Each(got.Points, describe))
		assert.Equal(t, earlier, got.Earlier)
	}
}
