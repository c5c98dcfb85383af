package ledger_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/standings"
)

func (s *store) choose(run, pattern string) events.Selection {
	s.t.Helper()
	chosen := events.Selection{Run: run, Reason: "because of " + run}
	if pattern == "" {
		return chosen
	}
	found, err := s.SeriesInRun(background, s.scope, run, series.Selector{Pattern: pattern})
	require.NoError(s.t, err)
	chosen.Series = each(found, func(one series.Stored) events.SeriesRef { return one.SeriesRef })
	return chosen
}

func (s *store) link(from, to series.Selector) *events.SeriesLinked {
	s.t.Helper()
	pairs, err := s.PairSeries(background, s.scope, from, to)
	require.NoError(s.t, err)
	return &events.SeriesLinked{Reason: "the same work", Links: each(pairs, func(p series.Pair) events.Link {
		return events.Link{From: p.From.SeriesRef, To: p.To.SeriesRef}
	})}
}

func named(pattern string) series.Selector { return series.Selector{Pattern: pattern} }

func (s *store) revoke(position uint64) *events.CorrectionRevoked {
	s.t.Helper()
	c, err := s.CorrectionAt(background, ledger.AsOf{}, position)
	require.NoError(s.t, err)
	return &events.CorrectionRevoked{Correction: c.ID}
}

// steps records the runs r1, r2… with each name's value equal to the run's number.
func (s *store) steps(first, last int, machine string, names ...string) {
	for i := first; i <= last; i++ {
		s.add(measured{key: fmt.Sprint("r", i), order: i, machine: machine}.with(
			each(names, func(name string) *events.Result { return timed(name, float64(i)) })...))
	}
}

// references sums up a comparison: for each unit its points and its boundaries with their runs.
func (s *store) references(run string) []string {
	s.t.Helper()
	report := s.compare(run)
	var lines []string
	for i, u := range report.Document.Units {
		words := []string{u.Workload.Name, fmt.Sprint(report.Details[i].Points)}
		for _, b := range u.Boundaries {
			at, _, _ := strings.Cut(b.At.IngestKey, ":")
			words = append(words, string(b.Kind)+"@"+at)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	for _, m := range report.Document.Missing {
		lines = append(lines, "missing "+m.Workload.Name)
	}
	return lines
}

func TestAcceptAndReset(t *testing.T) {
	s := newStore(t)
	s.steps(1, 6, "", "a", "b")
	before := s.everything()
	end := s.verify().Events

	accepted := s.add(&events.ChangeAccepted{Selection: s.choose("r4", "a")}).Position
	assert.Equal(t, []string{"a [4 5] change-point@r4", "b [1 2 3 4 5]"}, s.references("r6"))
	assert.Equal(t, []string{"a [] change-point@r4", "b [1 2 3]"}, s.references("r4"))
	assert.Equal(t, []string{"a [1 2]", "b [1 2]"}, s.references("r3"), "earlier runs are untouched")
	assert.Equal(t, "because of r4", s.compare("r6").Document.Units[0].Boundaries[0].Detail)
	assert.Equal(t, events.TypeChangeAccepted, s.history()[0].Points[3].Boundary)

	s.add(&events.DistributionReset{Selection: s.choose("r2", "")})
	assert.Equal(t, []string{"a [4 5] change-point@r4", "b [2 3 4 5] distribution-reset@r2"}, s.references("r6"), "the latest applies")

	s.add(retract("r4"))
	assert.Equal(t, "a [5] change-point@r5", s.references("r6")[0], "a boundary outlives its run's results")
	s.add(s.revoke(accepted))
	assert.Equal(t, "a [2 3 5] distribution-reset@r2", s.references("r6")[0])

	s.verify()
	s.rebuild()
	assert.Equal(t, before, s.at(end).everything())
}

func TestRetractingSomeResults(t *testing.T) {
	s := newStore(t)
	s.steps(1, 3, "", "a", "b")
	position := s.add(&events.ResultsRetracted{Selection: s.choose("r2", "b")}).Position
	assert.Equal(t, []string{"a [1 2]", "b [1]"}, s.references("r3"))
	assert.Equal(t, []string{"retracted"}, reasons(s.compare("r3").Document))
	assert.Equal(t, "target-retracted", s.compare("r2").Document.Units[1].Reason)
	assert.Nil(t, s.run("r2").Retraction)
	assert.Len(t, s.run("r2").Corrections, 1)
	s.add(s.revoke(position))
	assert.Equal(t, []string{"a [1 2]", "b [1 2]"}, s.references("r3"))
}

func TestCorrectionsAreSkippedOnlyWhenTheyChangeNothing(t *testing.T) {
	s := newStore(t)
	s.steps(1, 2, "", "a", "b")
	s.steps(3, 3, "", "c")
	policy := &events.IdentityDeclared{Name: "p/v1", Reason: "x", Rules: []events.IdentityRule{{Pointer: "/source", Role: events.Match}}}
	for _, correction := range []events.Body{
		retract("r1"), &events.ResultsRetracted{Selection: s.choose("r2", "a")}, &events.ChangeAccepted{Selection: s.choose("r2", "?")},
		&events.DistributionReset{Selection: s.choose("r2", "")}, s.link(named("a"), named("c")), policy,
	} {
		first := s.add(correction)
		require.Equal(t, 1, first.Events, correction.Type())
		again := s.add(correction)
		assert.Zero(t, again.Events, correction.Type())
		assert.Equal(t, first.Position, again.Position)
		assert.Equal(t, 1, s.add(s.revoke(first.Position)).Events)
		assert.Zero(t, s.add(s.revoke(first.Position)).Events)
		assert.Equal(t, 1, s.add(correction).Events, "%s, revoke and again", correction.Type())
	}
	assert.Zero(t, s.add(&events.ChangeAccepted{Selection: s.choose("r2", "b")}).Events, "part of what is accepted")
	assert.Equal(t, 1, s.add(&events.ResultsRetracted{Selection: s.choose("r2", "?")}).Events, "more than is retracted")

	dry, err := s.batch(retract("r2"))
	require.NoError(t, err)
	end := s.verify().Events
	receipt, err := s.DryRun(t.Context(), dry)
	require.NoError(t, err)
	assert.Equal(t, 1, receipt.Events)
	assert.Equal(t, end, s.verify().Events)
	assert.Nil(t, s.run("r2").Retraction)
}

func TestCorrectionsThatAreRefused(t *testing.T) {
	s := newStore(t)
	s.steps(1, 1, "", "a")
	s.add(measured{key: "r2", order: 2}.with(edit(timed("size", 1), func(r *events.Result) { r.Measurement.Quantity = events.Quantity{Name: "peak-rss", Unit: "By"} })))
	s.add(sortSpec, declare("quick"), judged{key: "j", points: cases("1")})
	elsewhere := s.choose("r1", "a")
	elsewhere.Run = "r2"
	unknown := s.link(named("a"), named("size"))
	unknown.Links[0].From.Series[0]++
	policy := func(pointer string) *events.IdentityDeclared {
		return &events.IdentityDeclared{Name: "p/v1", Reason: "x", Rules: []events.IdentityRule{{Pointer: pointer, Role: events.Match}}}
	}
	s.add(policy("/source"))

	s.refuses("unknown run", &events.ChangeAccepted{Selection: events.Selection{Run: "nope", Reason: "x"}})
	s.refuses("run r2 has no result in series", &events.DistributionReset{Selection: elsewhere})
	s.refuses("is a judged run", &events.ResultsRetracted{Selection: s.choose("j", "sort")})
	s.refuses(`is measured in "By"`, s.link(named("a"), named("size")))
	s.refuses("has no series", unknown)
	s.refuses("judged no run", &events.BundleRetracted{Bundle: "b2", Reason: "x"})
	s.refuses("is not the id of a correction", &events.CorrectionRevoked{Correction: s.records()[0].ID})
	s.refuses("with other rules", policy("/benchmark"))
}

func TestLinks(t *testing.T) {
	t.Run("a rename keeps its history until the link is revoked", func(t *testing.T) {
		s := newStore(t)
		s.steps(1, 3, "", "old", "other")
		s.steps(4, 5, "", "new", "other")
		assert.Equal(t, []string{"new []", "other [1 2 3]", "missing old"}, s.references("r4"))
		assert.Contains(t, s.compare("r4").Document.Units[0].Caveats[0], `/coordinates/workload/name ("new" here, "old" there)`)

		position := s.add(s.link(named("old"), named("new"))).Position
		assert.Equal(t, []string{"new [1 2 3] continuity@r4", "other [1 2 3]"}, s.references("r4"))
		assert.Equal(t, "new [1 2 3 4] continuity@r4", s.references("r5")[0])
		assert.Equal(t, []string{"old", "old", "old", "", ""}, each(s.history()[0].Points, func(p series.Point) string { return p.LinkedFrom }))

		s.add(s.revoke(position))
		assert.Equal(t, "new [4]", s.references("r5")[0])
		assert.Len(t, s.history()[0].Points, 2)
	})
	t.Run("links chain, and a boundary still stops them", func(t *testing.T) {
		s := newStore(t)
		s.steps(1, 2, "", "a")
		s.steps(3, 4, "", "b")
		s.steps(5, 6, "", "c")
		s.add(s.link(named("a"), named("b")), s.link(named("b"), named("c")), s.link(named("c"), named("a")))
		assert.Equal(t, []string{"c [1 2 3 4 5] continuity@r3 continuity@r5"}, s.references("r6"))
		s.add(&events.ChangeAccepted{Selection: s.choose("r4", "")})
		assert.Equal(t, []string{"c [4 5] change-point@r4 continuity@r5"}, s.references("r6"))
	})
	t.Run("an old machine counts only until the new one took over", func(t *testing.T) {
		s := newStore(t)
		s.steps(1, 2, "old", "a", "b")
		s.steps(3, 3, "new", "a", "b")
		s.steps(4, 4, "old", "a", "b")
		s.steps(5, 5, "new", "a", "b")
		assert.Contains(t, s.compare("r3").Document.Units[0].Caveats[0], `/coordinates/environment/identity/name ("new" here, "old" there)`)
		s.add(s.link(series.Selector{Machine: "old"}, series.Selector{Machine: "new"}))
		assert.Equal(t, []string{"a [1 2 3] continuity@r3", "b [1 2 3] continuity@r3"}, s.references("r5"))
		assert.Equal(t, []string{"a [1 2]", "b [1 2]"}, s.references("r4"))
	})
}

func TestPairingSeries(t *testing.T) {
	s := newStore(t)
	s.steps(1, 1, "m1", "Parse", "Parse/big", "Parse/small")
	s.steps(2, 2, "m2", "Parse", "Parse/big")
	s.steps(3, 3, "m1", "Decode/big", "Decode/huge", "ParseV2")
	s.steps(4, 4, "m3", "Decode/big")
	pairs := func(from, to series.Selector) string {
		found, err := s.PairSeries(t.Context(), s.scope, from, to)
		if err != nil {
			return err.Error()
		}
		return strings.Join(each(found, func(p series.Pair) string {
			return fmt.Sprint(p.From.Workload, "@", p.From.Machine, ">", p.To.Workload, "@", p.To.Machine)
		}), " ")
	}
	assert.Equal(t, "Parse/big@m1>Decode/big@m1", pairs(named("Parse/*"), named("Decode/*")), "by wildcard, on the same machine")
	assert.Equal(t, "Parse/big@m1>Decode/big@m1", pairs(named("parse"), named("decode")))
	assert.Equal(t, "Parse@m1>ParseV2@m1", pairs(named("Parse"), named("ParseV2")))
	assert.Equal(t, "Parse@m1>Parse@m2 Parse/big@m1>Parse/big@m2", pairs(series.Selector{Machine: "m1"}, series.Selector{Machine: "m2"}))
	assert.Contains(t, pairs(named("Parse/big"), series.Selector{Pattern: "Decode/big", Machine: "m3"}), "could continue 2 series")
	assert.Contains(t, pairs(named("Parse"), named("Parse")), "the same series")
	assert.Contains(t, pairs(named("nope"), named("Parse")), "the old side")
}

func TestRetractionsMoveTheStandings(t *testing.T) {
	s := newStore(t)
	s.add(sortSpec, declare("quick"), declare("merge"),
		judged{key: "q1", minute: 1, points: cases("3")}, judged{key: "m1", by: "merge", minute: 1, points: cases("2")},
		judged{key: "q2", minute: 2, bundle: "faulty", points: cases("1")}, judged{key: "m2", by: "merge", minute: 2, bundle: "faulty", points: cases("F")})
	ranked := func() []string { return each(s.boards()[0].Ranked, func(r standings.Ranked) string { return r.Run }) }
	require.Equal(t, []string{"q2"}, ranked())

	bundle := s.add(&events.BundleRetracted{Bundle: "faulty", Reason: "its oracle was wrong"}).Position
	assert.Equal(t, []string{"m1", "q1"}, ranked())
	s.add(judged{key: "q3", minute: 3, bundle: "faulty", points: cases("0.5")})
	assert.Equal(t, []string{"m1", "q1"}, ranked(), "also a run that comes later")
	assert.Equal(t, bundle, s.run("q3").Retraction.Position)

	own := s.add(retract("q3")).Position
	s.add(s.revoke(bundle))
	assert.Equal(t, []string{"q2"}, ranked(), "q3 is still retracted on its own")
	s.add(s.revoke(own))
	assert.Equal(t, []string{"q3"}, ranked())
	s.verify()
}

func TestCorrectionsSurviveMerges(t *testing.T) {
	ours, theirs := newStore(t), newStore(t)
	theirs.steps(9, 9, "elsewhere", "z") // so that positions and series' numbers differ
	ours.steps(1, 3, "", "old", "b")
	ours.steps(4, 6, "", "new", "b")
	ours.add(ours.link(named("old"), named("new")), &events.ChangeAccepted{Selection: ours.choose("r2", "b")},
		&events.ResultsRetracted{Selection: ours.choose("r5", "new")})
	retracted := ours.add(retract("r3")).Position
	theirs.merge(ours)
	same := func() {
		t.Helper()
		assert.Equal(t, ours.json(ours.compare("r6").Document), theirs.json(theirs.compare("r6").Document))
	}
	same()
	assert.Equal(t, []string{"b [2 4 5] change-point@r2", "new [1 2 4] continuity@r4"}, theirs.references("r6"))

	theirs.add(ours.revoke(retracted))
	assert.Zero(t, theirs.merge(ours).Events, "merging again does not retract again")
	ours.merge(theirs)
	same()
	assert.Nil(t, ours.run("r3").Retraction)
	assert.Zero(t, ours.merge(theirs).Events+theirs.merge(ours).Events)
	theirs.verify()
}

func TestExplainingAVerdict(t *testing.T) {
	s := newStore(t)
	s.steps(1, 3, "", "a", "b")
	s.add(retract("r1"))
	report := s.compareWith("r3", comparator.Options{Explain: true, Only: named("b")})
	require.Len(t, report.Details, 1)
	assert.Equal(t, []comparator.Source{{Run: "r2", Revision: "rev-2-0", Workload: "b", Value: new(2.0)}}, report.Details[0].Used)
	assert.Equal(t, []comparator.Source{{Run: "r1", Revision: "rev-1-0", Workload: "b", Value: new(1.0), Reason: "retracted"}}, report.Details[0].LeftOut)
}
