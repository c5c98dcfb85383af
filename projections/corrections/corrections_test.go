package corrections_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/standings"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// steps records the runs r1, r2… with each name's value equal to the run's number.
func steps(s *Store, first, last int, machine string, names ...string) {
	for i := first; i <= last; i++ {
		s.Add(Measured{Key: fmt.Sprint("r", i), Order: i, Machine: machine}.With(
			Each(names, func(name string) *events.Result { return Timed(name, float64(i)) })...))
	}
}

func TestAcceptAndReset(t *testing.T) {
	s := NewStore(t)
	steps(s, 1, 6, "", "a", "b")
	before := s.Everything()
	end := s.MustVerify().Events

	accepted := s.Add(&events.ChangeAccepted{Selection: s.Choose("r4", "a")}).Position
	assert.Equal(t, []string{"a [4 5] change-point@r4", "b [1 2 3 4 5]"}, s.References("r6"))
	assert.Equal(t, []string{"a [] change-point@r4", "b [1 2 3]"}, s.References("r4"))
	assert.Equal(t, []string{"a [1 2]", "b [1 2]"}, s.References("r3"), "earlier runs are untouched")
	assert.Equal(t, "because of r4", s.Compare("r6").Document.Units[0].Boundaries[0].Detail)
	assert.Equal(t, events.TypeChangeAccepted, s.MustHistory()[0].Points[3].Boundary)

	s.Add(&events.DistributionReset{Selection: s.Choose("r2", "")})
	assert.Equal(t, []string{"a [4 5] change-point@r4", "b [2 3 4 5] distribution-reset@r2"}, s.References("r6"), "the latest applies")

	s.Add(Retract("r4"))
	assert.Equal(t, "a [5] change-point@r5", s.References("r6")[0], "a boundary outlives its run's results")
	s.Add(s.Revoke(accepted))
	assert.Equal(t, "a [2 3 5] distribution-reset@r2", s.References("r6")[0])

	s.MustVerify()
	s.MustRebuild()
	assert.Equal(t, before, s.At(end).Everything())
}

func TestRetractingSomeResults(t *testing.T) {
	s := NewStore(t)
	steps(s, 1, 3, "", "a", "b")
	position := s.Add(&events.ResultsRetracted{Selection: s.Choose("r2", "b")}).Position
	assert.Equal(t, []string{"a [1 2]", "b [1]"}, s.References("r3"))
	assert.Equal(t, []string{"retracted"}, Reasons(s.Compare("r3").Document))
	assert.Equal(t, "target-retracted", s.Compare("r2").Document.Units[1].Reason)
	assert.Nil(t, s.MustRun("r2").Retraction)
	assert.Len(t, s.MustRun("r2").Corrections, 1)
	s.Add(s.Revoke(position))
	assert.Equal(t, []string{"a [1 2]", "b [1 2]"}, s.References("r3"))
}

func TestCorrectionsAreSkippedOnlyWhenTheyChangeNothing(t *testing.T) {
	s := NewStore(t)
	steps(s, 1, 2, "", "a", "b")
	steps(s, 3, 3, "", "c")
	policy := &events.IdentityDeclared{Name: "p/v1", Reason: "x", Rules: []events.IdentityRule{{Pointer: "/source", Role: events.Match}}}
	for _, correction := range []events.Body{
		Retract("r1"), &events.ResultsRetracted{Selection: s.Choose("r2", "a")}, &events.ChangeAccepted{Selection: s.Choose("r2", "?")},
		&events.DistributionReset{Selection: s.Choose("r2", "")}, s.Link(Named("a"), Named("c")), policy,
	} {
		first := s.Add(correction)
		require.Equal(t, 1, first.Events, correction.Type())
		again := s.Add(correction)
		assert.Zero(t, again.Events, correction.Type())
		assert.Equal(t, first.Position, again.Position)
		assert.Equal(t, 1, s.Add(s.Revoke(first.Position)).Events)
		assert.Zero(t, s.Add(s.Revoke(first.Position)).Events)
		assert.Equal(t, 1, s.Add(correction).Events, "%s, revoke and again", correction.Type())
	}
	assert.Zero(t, s.Add(&events.ChangeAccepted{Selection: s.Choose("r2", "b")}).Events, "part of what is accepted")
	assert.Equal(t, 1, s.Add(&events.ResultsRetracted{Selection: s.Choose("r2", "?")}).Events, "more than is retracted")

	dry, err := s.Batch(Retract("r2"))
	require.NoError(t, err)
	end := s.MustVerify().Events
	receipt, err := s.DryRun(t.Context(), dry)
	require.NoError(t, err)
	assert.Equal(t, 1, receipt.Events)
	assert.Equal(t, end, s.MustVerify().Events)
	assert.Nil(t, s.MustRun("r2").Retraction)
}

func TestCorrectionsThatAreRefused(t *testing.T) {
	s := NewStore(t)
	steps(s, 1, 1, "", "a")
	s.Add(Measured{Key: "r2", Order: 2}.With(Edit(Timed("size", 1), func(r *events.Result) { r.Measurement.Quantity = events.Quantity{Name: "peak-rss", Unit: "By"} })))
	s.Add(SortSpec, Declare("quick"), Judged{Key: "j", Points: Cases("1")})
	elsewhere := s.Choose("r1", "a")
	elsewhere.Run = "r2"
	unknown := s.Link(Named("a"), Named("size"))
	unknown.Links[0].From.Series[0]++
	policy := func(pointer string) *events.IdentityDeclared {
		return &events.IdentityDeclared{Name: "p/v1", Reason: "x", Rules: []events.IdentityRule{{Pointer: pointer, Role: events.Match}}}
	}
	s.Add(policy("/source"))

	s.Refuses("unknown run", &events.ChangeAccepted{Selection: events.Selection{Run: "nope", Reason: "x"}})
	s.Refuses("run r2 has no result in series", &events.DistributionReset{Selection: elsewhere})
	s.Refuses("is a judged run", &events.ResultsRetracted{Selection: s.Choose("j", "sort")})
	s.Refuses(`is measured in "By"`, s.Link(Named("a"), Named("size")))
	s.Refuses("has no series", unknown)
	s.Refuses("judged no run", &events.BundleRetracted{Bundle: "b2", Reason: "x"})
	s.Refuses("is not the id of a correction", &events.CorrectionRevoked{Correction: s.Records()[0].ID})
	s.Refuses("with other rules", policy("/benchmark"))
}

func TestLinks(t *testing.T) {
	t.Run("a rename keeps its history until the link is revoked", func(t *testing.T) {
		s := NewStore(t)
		steps(s, 1, 3, "", "old", "other")
		steps(s, 4, 5, "", "new", "other")
		assert.Equal(t, []string{"new []", "other [1 2 3]", "missing old"}, s.References("r4"))
		assert.Contains(t, s.Compare("r4").Document.Units[0].Caveats[0], `/coordinates/workload/name ("new" here, "old" there)`)

		position := s.Add(s.Link(Named("old"), Named("new"))).Position
		assert.Equal(t, []string{"new [1 2 3] continuity@r4", "other [1 2 3]"}, s.References("r4"))
		assert.Equal(t, "new [1 2 3 4] continuity@r4", s.References("r5")[0])
		assert.Equal(t, []string{"old", "old", "old", "", ""}, Each(s.MustHistory()[0].Points, func(p series.Point) string { return p.LinkedFrom }))

		s.Add(s.Revoke(position))
		assert.Equal(t, "new [4]", s.References("r5")[0])
		assert.Len(t, s.MustHistory()[0].Points, 2)
	})
	t.Run("links chain, and a boundary still stops them", func(t *testing.T) {
		s := NewStore(t)
		steps(s, 1, 2, "", "a")
		steps(s, 3, 4, "", "b")
		steps(s, 5, 6, "", "c")
		s.Add(s.Link(Named("a"), Named("b")), s.Link(Named("b"), Named("c")), s.Link(Named("c"), Named("a")))
		assert.Equal(t, []string{"c [1 2 3 4 5] continuity@r3 continuity@r5"}, s.References("r6"))
		s.Add(&events.ChangeAccepted{Selection: s.Choose("r4", "")})
		assert.Equal(t, []string{"c [4 5] change-point@r4 continuity@r5"}, s.References("r6"))
	})
	t.Run("an old machine counts only until the new one took over", func(t *testing.T) {
		s := NewStore(t)
		steps(s, 1, 2, "old", "a", "b")
		steps(s, 3, 3, "new", "a", "b")
		steps(s, 4, 4, "old", "a", "b")
		steps(s, 5, 5, "new", "a", "b")
		assert.Contains(t, s.Compare("r3").Document.Units[0].Caveats[0], `/coordinates/environment/identity/name ("new" here, "old" there)`)
		s.Add(s.Link(series.Selector{Machine: "old"}, series.Selector{Machine: "new"}))
		assert.Equal(t, []string{"a [1 2 3] continuity@r3", "b [1 2 3] continuity@r3"}, s.References("r5"))
		assert.Equal(t, []string{"a [1 2]", "b [1 2]"}, s.References("r4"))
	})
}

func TestPairingSeries(t *testing.T) {
	s := NewStore(t)
	steps(s, 1, 1, "m1", "Parse", "Parse/big", "Parse/small")
	steps(s, 2, 2, "m2", "Parse", "Parse/big")
	steps(s, 3, 3, "m1", "Decode/big", "Decode/huge", "ParseV2")
	steps(s, 4, 4, "m3", "Decode/big")
	pairs := func(from, to series.Selector) string {
		found, err := s.PairSeries(t.Context(), s.Scope, from, to)
		if err != nil {
			return err.Error()
		}
		return strings.Join(Each(found, func(p series.Pair) string {
			return fmt.Sprint(p.From.Workload, "@", p.From.Machine, ">", p.To.Workload, "@", p.To.Machine)
		}), " ")
	}
	assert.Equal(t, "Parse/big@m1>Decode/big@m1", pairs(Named("Parse/*"), Named("Decode/*")), "by wildcard, on the same machine")
	assert.Equal(t, "Parse/big@m1>Decode/big@m1", pairs(Named("parse"), Named("decode")))
	assert.Equal(t, "Parse@m1>ParseV2@m1", pairs(Named("Parse"), Named("ParseV2")))
	assert.Equal(t, "Parse@m1>Parse@m2 Parse/big@m1>Parse/big@m2", pairs(series.Selector{Machine: "m1"}, series.Selector{Machine: "m2"}))
	assert.Contains(t, pairs(Named("Parse/big"), series.Selector{Pattern: "Decode/big", Machine: "m3"}), "could continue 2 series")
	assert.Contains(t, pairs(Named("Parse"), Named("Parse")), "the same series")
	assert.Contains(t, pairs(Named("nope"), Named("Parse")), "the old side")
}

func TestRetractionsMoveTheStandings(t *testing.T) {
	s := NewStore(t)
	s.Add(SortSpec, Declare("quick"), Declare("merge"),
		Judged{Key: "q1", Minute: 1, Points: Cases("3")}, Judged{Key: "m1", By: "merge", Minute: 1, Points: Cases("2")},
		Judged{Key: "q2", Minute: 2, Bundle: "faulty", Points: Cases("1")}, Judged{Key: "m2", By: "merge", Minute: 2, Bundle: "faulty", Points: Cases("F")})
	ranked := func() []string { return Each(s.Boards()[0].Ranked, func(r standings.Ranked) string { return r.Run }) }
	require.Equal(t, []string{"q2"}, ranked())

	bundle := s.Add(&events.BundleRetracted{Bundle: "faulty", Reason: "its oracle was wrong"}).Position
	assert.Equal(t, []string{"m1", "q1"}, ranked())
	s.Add(Judged{Key: "q3", Minute: 3, Bundle: "faulty", Points: Cases("0.5")})
	assert.Equal(t, []string{"m1", "q1"}, ranked(), "also a run that comes later")
	assert.Equal(t, bundle, s.MustRun("q3").Retraction.Position)

	own := s.Add(Retract("q3")).Position
	s.Add(s.Revoke(bundle))
	assert.Equal(t, []string{"q2"}, ranked(), "q3 is still retracted on its own")
	s.Add(s.Revoke(own))
	assert.Equal(t, []string{"q3"}, ranked())
	s.MustVerify()
}

func TestCorrectionsSurviveMerges(t *testing.T) {
	ours, theirs := NewStore(t), NewStore(t)
	steps(theirs, 9, 9, "elsewhere", "z") // so that positions and series' numbers differ
	steps(ours, 1, 3, "", "old", "b")
	steps(ours, 4, 6, "", "new", "b")
	ours.Add(ours.Link(Named("old"), Named("new")), &events.ChangeAccepted{Selection: ours.Choose("r2", "b")},
		&events.ResultsRetracted{Selection: ours.Choose("r5", "new")})
	retracted := ours.Add(Retract("r3")).Position
	theirs.Merge(ours)
	same := func() {
		t.Helper()
		assert.Equal(t, ours.JSON(ours.Compare("r6").Document), theirs.JSON(theirs.Compare("r6").Document))
	}
	same()
	assert.Equal(t, []string{"b [2 4 5] change-point@r2", "new [1 2 4] continuity@r4"}, theirs.References("r6"))

	theirs.Add(ours.Revoke(retracted))
	assert.Zero(t, theirs.Merge(ours).Events, "merging again does not retract again")
	ours.Merge(theirs)
	same()
	assert.Nil(t, ours.MustRun("r3").Retraction)
	assert.Zero(t, ours.Merge(theirs).Events+theirs.Merge(ours).Events)
	theirs.MustVerify()
}

func TestExplainingAVerdict(t *testing.T) {
	s := NewStore(t)
	steps(s, 1, 3, "", "a", "b")
	s.Add(Retract("r1"))
	report := s.CompareWith("r3", comparator.Options{Explain: true, Only: Named("b")})
	require.Len(t, report.Details, 1)
	assert.Equal(t, []comparator.Source{{Run: "r2", Revision: "rev-2-0", Workload: "b", Value: new(2.0)}}, report.Details[0].Used)
	assert.Equal(t, []comparator.Source{{Run: "r1", Revision: "rev-1-0", Workload: "b", Value: new(1.0), Reason: "retracted"}}, report.Details[0].LeftOut)
}
