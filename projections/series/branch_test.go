package series_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/series"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestHistoryShowsOneBranch(t *testing.T) {
	s := Forked(t, Proposed("m4"))
	s.Add(Lineage("m6", "p1"), CommitRun("p1", 200, events.Placement{Branch: "main", Base: Proposed("m6").Base}, 50)) // a fork's main
	runsOn := func(branch string) []string {
		found := Answer(s, s.History, ledger.SeriesFilter{Branch: branch})
		return slices.Sorted(slices.Values(Each(found[0].Points, func(p series.Point) string { return p.Run })))
	}
	assert.Equal(t, []string{"m1", "m2", "m3", "m4", "m5", "m6"}, runsOn(""))
	assert.Equal(t, runsOn(""), runsOn("main"))
	assert.Equal(t, []string{"m1", "m2", "m3", "m4", "t1", "t2"}, runsOn("topic"))
	assert.Len(t, runsOn(series.AllBranches), 9)
	_, err := s.History(Background, s.Scope, ledger.SeriesFilter{Branch: "tpoic"})
	assert.ErrorIs(t, err, ledger.ErrNotFound)
}
