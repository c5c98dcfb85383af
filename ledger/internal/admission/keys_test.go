package admission_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestResendsGetTheFirstAnswerForEver(t *testing.T) {
	s := NewStore(t)
	open := Judged{Key: "open", Points: Cases("1")}
	strict := &events.RunSealed{Run: "split", Configuration: Object(`{"window":5}`)}
	requests := [][]any{
		{SortSpec},
		{Declare("quick"), Judged{Key: "whole", Points: Cases("1 F", "?")}},
		{open.Start()},
		{open.Cases()},
		{Declare("quick", 1), open.Finish()},
		{Declare("quick")},
		{Measured{Key: "plain"}.With(Timed("a", 1), Timed("b"))},
		{Measured{Key: "named", Keyed: true}.With(Keyed("k1", Timed("a", 1)))},
		{Measured{Key: "named", Keyed: true}.With(Keyed("k2", Timed("a", 2)))},
		{Measured{Key: "split", Shard: Shard(1, 2)}.With(Timed("a", 1)).Part(), strict},
		{Measured{Key: "split", Shard: Shard(2, 2)}.With(Timed("b", 1))},
		{Measured{Key: "split", Shard: Shard(2, 2)}.With(Timed("b", 2))},
		{Declare("heap", 1), Declare("heap", 2)},
		{Declare("merge", 1), Declare("merge", 2), Retract("whole")},
		{events.Event{Time: Minute(0), Body: Declare("heap", 3)}},
		{Retract("plain")},
	}
	first := Each(requests, func(request []any) ledger.Receipt { return s.Add(request...) })
	log := s.MustLog()
	for _, between := range []func(){func() {}, s.Reopen, s.MustRebuild} {
		between()
		s.Clock.Add(int64(1000 * time.Hour))
		for i, request := range requests {
			again, err := s.Try(request...)
			require.NoError(t, err, "request %d", i)
			assert.Positive(t, first[i].Events, "request %d", i)
			assert.Zero(t, again.Events, "request %d", i)
			assert.Equal(t, first[i].Position, again.Position, "request %d", i)
			assert.Equal(t, first[i].Runs, again.Runs, "request %d", i)
			assert.Equal(t, first[i].Results, again.DuplicateResults, "request %d", i)
		}
		require.Equal(t, log, s.MustLog())
	}
}

func TestDeclarations(t *testing.T) {
	rule := Projects(t, SortSpec, Declare("quick", 1))
	rule("one can be made, replaced and made again", func(t *testing.T, s *Store) {
		for _, size := range []int{2, 3, 2} {
			stored := s.Add(Declare("quick", size))
			assert.Equal(t, 1, stored.Events)
			assert.Equal(t, ledger.Receipt{DuplicateEvents: 1, Position: stored.Position}, s.Add(Declare("quick", size)))
		}
		assert.Equal(t, Declare("quick", 2).Coverage, s.MustCoverage()[0].Claim)
	})
	rule("the very same batch is not made again", func(t *testing.T, s *Store) {
		b, err := s.Batch(Declare("quick", 2))
		require.NoError(t, err)
		for _, want := range []int{1, 0} {
			receipt, err := s.Append(t.Context(), b)
			require.NoError(t, err)
			assert.Equal(t, want, receipt.Events)
			s.Add(Declare("quick", 3))
		}
	})
	rule("a fresh one outranks one from a faster clock", func(t *testing.T, s *Store) {
		s.Add(events.Event{Time: events.At(s.Now().Add(4 * time.Minute)), Body: Declare("quick", 2)})
		s.Add(Declare("quick", 3))
		assert.Equal(t, Declare("quick", 3).Coverage, s.MustCoverage()[0].Claim)
		s.Refuses("in the future", events.Event{Time: events.At(s.Now().Add(time.Hour)), Body: Declare("quick", 4)})
	})
	rule("a signature never changes, but its spacing may", func(t *testing.T, s *Store) {
		with := func(old, replacement string) *events.SpecDeclared {
			return &events.SpecDeclared{Spec: Spec, Signature: strings.ReplaceAll(SortSpec.Signature, old, replacement)}
		}
		s.Refuses("another signature", with("u32", "u64"))
		assert.Zero(t, s.Add(with(", ", ",\n")).Events)
	})
}

func TestKeysAndIDsNameOneThing(t *testing.T) {
	plain := Measured{Key: "plain"}.With(Timed("a", 1))
	rule := Projects(t, SortSpec, Declare("quick"), Judged{Key: "judged"}, plain)
	rule("a run key", func(_ *testing.T, s *Store) {
		s.Refuses("with other content", Judged{Key: "judged", Minute: 1})
		s.Refuses("with other content", Judged{Key: "plain"})
		s.Refuses("with other results", plain.With(Timed("a", 2)))
		s.Refuses("belongs to a judged run", Measured{Key: "judged"}.With(Timed("a", 1)))
		s.Refuses("already finished", Judged{Key: "judged", Minute: 1}.Finish())
		s.Refuses("is a measured run", Judged{Key: "plain"}.Finish())
		s.Refuses("is a judged run", &events.RunSealed{Run: "judged"})
		s.Refuses("unknown run", Retract("pla"))
	})
	rule("what a recorder adds does not make other content", func(t *testing.T, s *Store) {
		later := plain
		later.Minute = 30
		receipt := s.Add(later)
		assert.Equal(t, ledger.Receipt{Runs: []string{"plain"}, DuplicateEvents: 4, DuplicateResults: 1, Position: s.MustRun("plain").LastPosition}, receipt)
	})
	rule("an event id", func(t *testing.T, s *Store) {
		named := func(id events.ID, size int) events.Event { return events.Event{ID: id, Body: Declare("quick", size)} }
		s.Add(named("x", 1), named("y.2", 2), named("y.3", 3), named("y.5", 5))
		for _, id := range []events.ID{"x", "y.2", "y.3", "y.5", s.Records()[2].ID} {
			s.Refuses("already names another event", named(id, 9))
		}
		s.Refuses("already names another event", named("z", 1), named("z", 2))
		assert.Zero(t, s.Add(named("y.2", 2)).Events)
		assert.Equal(t, 5, s.Add(named("y", 1), named("y.1", 1), named("y.4", 1), named("y.6", 1), named("x.1", 1)).Events)
	})
	rule("a quantity's unit, within its project", func(t *testing.T, s *Store) {
		in := func(quantity, unit string) *events.Result {
			return Edit(Timed("b", 1), func(r *events.Result) { r.Measurement.Quantity = events.Quantity{Name: quantity, Unit: unit} })
		}
		s.Refuses(`has the unit "s"`, Measured{Key: "r"}.With(in("wall-time", "ms")))
		s.Refuses(`has the unit "By"`, Measured{Key: "r"}.With(in("size", "By"), in("size", "bit")))
		s.Add(Measured{Key: "r"}.With(in("size", "bit"))) // the refused batch fixed nothing
		s.In(t, "elsewhere").Add(Measured{Key: "r"}.With(in("wall-time", "ms")))
	})
}

func TestTalliesCoverARunsOtherEvents(t *testing.T) {
	s := NewStore(t)
	a, b := Judged{Key: "a", Points: Cases("1 F")}, Judged{Key: "b", Points: Cases("1")}
	forged := Edit(a.Finish(), func(e *events.RunFinished) { e.Tally = events.Tally{Events: 1, Digest: events.Digest{1}} })
	s.Add(SortSpec, Declare("quick"), a.Start(), b.Start(), a.Cases(), Retract("a"))
	s.Add(b.Cases(), Measured{Key: "m"}.With(Timed("x", 1)), forged)
	records := s.Records()
	tally := func(positions ...int) (tally events.Tally) {
		for _, position := range positions {
			tally.Add(records[position-1].Leaf)
		}
		return tally
	}
	assert.Equal(t, tally(9, 10, 11), records[11].Body.(*events.RunSealed).Tally)
	assert.Equal(t, tally(3, 5, 6), records[12].Body.(*events.RunFinished).Tally)
	s.MustVerify()
}
