package series_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/series"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestOneOfManyNamesakesIsFoundAtEveryMoment(t *testing.T) {
	s := NewStore(t)
	s.Add(SortSpec)
	var positions []uint64
	for i := range 12 {
		by := fmt.Sprint("e", i)
		positions = append(positions, s.Add(Declare(by), Judged{Key: by, By: by, Machine: fmt.Sprint("m", i%2), Points: Cases("1")}).Position)
	}
	all := s.MustHistory()
	assert.Len(t, all, 12)
	for _, last := range []int{9, 11, 8, 10, 11} { // an index that was kept for one moment must not answer for another
		then := s.At(positions[last])
		for i, one := range all {
			var want []series.Series
			if i <= last {
				want = all[i : i+1]
			}
			for _, f := range []ledger.SeriesFilter{
				{Selector: Named(one.Workload.Name), Fingerprint: one.Fingerprint[:12]},
				{Selector: Named("*"), Fingerprint: one.Fingerprint},
				{Selector: series.Selector{Pattern: one.Workload.Name, Suite: one.Suite}},
				{Selector: series.Selector{Pattern: one.Workload.Name, Suite: one.Suite, Machine: one.Machine}},
			} {
				assert.Equal(t, s.JSON(want), s.JSON(Answer(then, s.History, f)), f)
			}
			assert.Empty(t, Answer(then, s.History, ledger.SeriesFilter{Selector: series.Selector{Pattern: one.Workload.Name, Machine: "m9"}, Fingerprint: one.Fingerprint}))
		}
	}
}
