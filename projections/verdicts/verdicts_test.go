package verdicts_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/comparator"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestPointVerdicts(t *testing.T) {
	rule := Projects(t, SortSpec, Declare("quick"))
	for _, c := range []struct {
		name  string
		bar   *events.Bar
		cases string
		want  string // with passed/failed/lost
	}{
		{"without a bar one case is enough", nil, "1", "passed 1/0/0"},
		{"without a bar every case must pass", nil, "1 1 F", "failed 2/1/0"},
		{"a lost case is not a passed one", nil, "1 L", "failed 1/0/1"},
		{"a planned case with no outcome is lost", nil, "1 ?", "failed 1/0/1"},
		{"below the minimal sample there is no verdict", Bar(3, 1), "1 1", " 2/0/0"},
		{"not even if every case failed", Bar(3, 1), "F F", " 0/2/0"},
		{"exactly at the bar", Bar(3, 2), "1 F 1", "passed 2/1/0"},
		{"just under the bar", Bar(3, 2), "1 F F", "failed 1/2/0"},
		{"a larger sample must keep the share", Bar(3, 2), "1 1 1 F F", "failed 3/2/0"},
		{"a larger sample that keeps it", Bar(3, 2), "1 1 1 1 F F", "passed 4/2/0"},
		{"the sample is what was planned, not what was reported", Bar(3, 1), "1 ? ?", "passed 1/0/2"},
		{"the largest bar does not overflow", Bar(math.MaxUint64, math.MaxUint64), "1", " 1/0/0"},
	} {
		rule(c.name, func(t *testing.T, s *Store) {
			s.Add(Judged{Key: "r", Bar: c.bar, Points: Cases(c.cases)})
			assert.Equal(t, []string{"N1-L1 " + c.want}, Each(s.MustRun("r").Points, TallyOf))
		})
	}
	rule("a later bundle never judges an old run again", func(t *testing.T, s *Store) {
		s.Add(Judged{Key: "old", Bar: Bar(2, 1), Points: Cases("1 F")})
		s.Add(Judged{Key: "new", Minute: 1, Bar: Bar(2, 2), Points: Cases("1 F")})
		assert.Equal(t, events.Passed, s.MustRun("old").Verdict)
		assert.Equal(t, events.Failed, s.MustRun("new").Verdict)
	})
}

func TestRunVerdicts(t *testing.T) {
	rule := Projects(t, SortSpec, Declare("quick"))
	for _, c := range []struct {
		name   string
		points []string
		want   events.Verdict
	}{
		{"passed when every point is", Cases("1 1", "1 1"), events.Passed},
		{"failed when any point is", Cases("1 1", "1 F"), events.Failed},
		{"a failure outweighs a point without a verdict", Cases("1", "F F"), events.Failed},
		{"none when a point has none", Cases("1 1", "1"), events.Undefined},
		{"none without points", nil, events.Undefined},
	} {
		rule(c.name, func(t *testing.T, s *Store) {
			s.Add(Judged{Key: "r", Bar: Bar(2, 2), Points: c.points})
			assert.Equal(t, c.want, s.MustRun("r").Verdict)
			assert.Equal(t, c.want, s.MustRuns()[0].Verdict)
			assert.True(t, s.MustRun("r").Complete)
		})
	}
	rule("an unfinished run has none and changes nothing", func(t *testing.T, s *Store) {
		s.Add(Judged{Key: "done", Points: Cases("1")})
		before := s.JSON([]any{s.Boards(), s.MustVerdicts(), s.MustCoverage(), s.MustHistory()})
		open := Judged{Key: "open", Minute: 5, Points: Cases("F ?", "1")}
		s.Add(open.Start(), open.Cases())
		assert.False(t, s.MustRun("open").Complete)
		assert.Equal(t, events.Undefined, s.MustRun("open").Verdict)
		assert.Equal(t, []string{"N1-L1  0/1/0", "N2-L1  1/0/0"}, Each(s.MustRun("open").Points, TallyOf))
		assert.Equal(t, before, s.JSON([]any{s.Boards(), s.MustVerdicts(), s.MustCoverage(), s.MustHistory()}))

		assert.ErrorContains(t, s.Results(t.Context(), s.Scope, "open", nil), "unfinished")
		_, err := s.CompareHistory(t.Context(), s.Scope, "open", comparator.Options{})
		assert.ErrorContains(t, err, "unfinished")
	})
}

func TestPlans(t *testing.T) {
	rule := Projects(t, SortSpec, Declare("quick"))
	start := func(change func(*events.RunStarted)) *events.RunStarted {
		return Edit(Judged{Key: "r", Points: Cases("1")}.Start(), change)
	}
	at := func(p events.Point) func(*events.RunStarted) {
		return func(e *events.RunStarted) { e.Plan[0].Point = p }
	}
	seeds := func(seeds ...uint64) func(*events.RunStarted) {
		return func(e *events.RunStarted) { e.Plan[0].Seeds = seeds }
	}
	for _, c := range []struct {
		name, reason string
		change       func(*events.RunStarted)
	}{
		{"a point gives every parameter", "no value for L", at(events.Point{"N": "1"})},
		{"a type parameter is no part of a point", `"T" is not a free parameter`, at(events.Point{"N": "1", "L": "1", "T": "1"})},
		{"a value fits its type", "L = 256 does not fit", at(events.Point{"N": "1", "L": "256"})},
		{"an unsigned value is not negative", "N = -1 does not fit", at(events.Point{"N": "-1", "L": "1"})},
		{"a seed is listed once", "seed 4 twice", seeds(4, 5, 4)},
		{"a point has seeds", "seeds is empty", seeds()},
		{"a bar asks for a pass", "a bar needs", func(e *events.RunStarted) { e.Bundle.Accept = Bar(2, 0) }},
		{"a bar asks for no more passes than seeds", "a bar needs", func(e *events.RunStarted) { e.Bundle.Accept = Bar(2, 3) }},
		{"the spec is declared", "unknown spec", func(e *events.RunStarted) { e.Spec = "sort@2.0.0" }},
		{"the implementation is declared", "unknown implementation", func(e *events.RunStarted) { e.Implementation = "bogo" }},
	} {
		rule(c.name, func(_ *testing.T, s *Store) { s.Refuses(c.reason, start(c.change)) })
	}
	rule("a start is at most five minutes ahead", func(_ *testing.T, s *Store) {
		ahead := func(d time.Duration) *events.RunStarted { // of the clock at the next append
			return start(func(e *events.RunStarted) { e.StartedAt = events.At(s.Now().Add(time.Second + d)) })
		}
		s.Refuses("five minutes in the future", ahead(5*time.Minute+1))
		s.Add(ahead(5 * time.Minute))
	})
	rule("a point is named in signature order, and found in any letter case", func(t *testing.T, s *Store) {
		s.Add(start(at(events.Point{"L": "2", "N": "1024"})), Judged{Key: "r"}.Finish())
		boards := Answer(s, s.Standings, ledger.SpecFilter{Point: "n1024-l2"})
		require.Len(t, boards, 1)
		assert.Equal(t, "N1024-L2", boards[0].Point)
		assert.Equal(t, "r", boards[0].Unranked[0].Run)
	})
	rule("seeds keep all 64 bits", func(t *testing.T, s *Store) {
		s.Add(start(seeds(math.MaxUint64, math.MaxUint64-1)))
		s.AddJSON(`{"type":"case.finished","run":"r","point":{"N":1,"L":1},"seed":18446744073709551614,"verdict":"failed"}`)
		assert.Contains(t, s.JSON(s.MustRun("r").Points[0].Cases), `[{"seed":18446744073709551615,"verdict":null},{"seed":18446744073709551614,"verdict":"failed"`)
	})
	rule("a machine's name stands for one hardware", func(_ *testing.T, s *Store) {
		on := func(key, machine string, cores int) *events.RunStarted {
			return Edit(Judged{Key: key, Machine: machine}.Start(), func(e *events.RunStarted) { e.Hardware = &events.Hardware{CPU: "Z80", Cores: cores} })
		}
		s.Add(on("r1", "m1", 1), on("r2", "m1", 1), on("r3", "m2", 2))
		s.Refuses(`"m1" is known as "Z80, 1 cores"`, on("r4", "m1", 2))
	})
}

func TestCases(t *testing.T) {
	run := Judged{Key: "r", Points: Cases("1 ?")}
	rule := Projects(t, SortSpec, Declare("quick"), run.Start(), run.Cases())
	rule("a case is a planned point and seed", func(_ *testing.T, s *Store) {
		s.Refuses("case N1-L1 seed 2 of run r is not in the plan", Outcome("r", 1, 2, "1"))
		s.Refuses("case N2-L1 seed 0 of run r is not in the plan", Outcome("r", 2, 0, "1"))
		s.Refuses("no value for L", Edit(Outcome("r", 1, 0, "1"), func(c *events.CaseFinished) { delete(c.Point, "L") }))
		s.Refuses("unknown run", Outcome("other", 1, 0, "1"))
	})
	rule("it has one outcome", func(t *testing.T, s *Store) {
		s.Refuses("case N1-L1 seed 0 of run r was already reported", Outcome("r", 1, 0, "F"))
		s.Refuses("already reported", Outcome("r", 1, 0, "2"))
		s.Refuses("already reported", Outcome("r", 1, 1, "1"), Outcome("r", 1, 1, "L"))
		assert.Zero(t, s.Add(Outcome("r", 1, 0, "1")).Events)
	})
	rule("it comes before the finish", func(t *testing.T, s *Store) {
		s.Refuses("after the run finished", run.Finish(), Outcome("r", 1, 1, "1"))
		s.Add(run.Finish())
		s.Refuses("case N1-L1 seed 1 of run r comes after the run finished", Outcome("r", 1, 1, "1"))
		assert.Zero(t, s.Add(Outcome("r", 1, 0, "1")).Events, "a resend is still welcome")
	})
	rule("if it passed, it has a finite time above zero", func(_ *testing.T, s *Store) {
		for _, seconds := range []string{"0", "-1", "Inf", "NaN"} {
			s.Refuses("seconds", Outcome("r", 1, 1, seconds))
		}
	})
}

func TestJudgedRunsYieldResults(t *testing.T) {
	rule := Projects(t, SortSpec, Declare("quick"))
	rule("one for each point", func(t *testing.T, s *Store) {
		s.Add(Judged{Key: "r", Minute: 7, Bar: Bar(2, 1), Points: Cases("3 F 1", "1 L", "F F", "1")})
		results := s.MustResults("r")
		assert.Equal(t, []string{
			`{"L":1,"N":1} success  [3 1]`, `{"L":1,"N":2} partial lost-cases [1]`,
			`{"L":1,"N":3} error failed []`, `{"L":1,"N":4} partial below-minimal-sample [1]`,
		}, Each(results, func(d *events.Document) string {
			m := d.Measurement
			return fmt.Sprint(d.Coordinates.Workload.Parameters, " ", m.Status, " ", m.Reason, " ", m.Observations.Values)
		}))
		for _, d := range results {
			assert.Equal(t, Spec, d.Coordinates.Workload.Name)
			assert.Equal(t, "quick", d.Coordinates.Subject.Name)
			assert.Equal(t, events.Revision{Key: "code-r", NativeTime: Minute(7)}, d.Revision)
			_, err := events.ParseDocument([]byte(s.JSON(d)))
			assert.NoError(t, err)
		}
	})
	rule("offline runs yield throughput", func(t *testing.T, s *Store) {
		s.Add(Judged{Key: "r", Category: events.Offline, Points: Cases("1x10 3x10")})
		m := s.MustResults("r")[0].Measurement
		assert.Equal(t, events.Quantity{Name: "throughput-items", Unit: "1/s", Direction: events.HigherIsBetter}, m.Quantity)
		assert.Equal(t, []float64{5}, m.Observations.Values)
	})
	rule("they have history and comparisons, in which replays do not count", func(t *testing.T, s *Store) {
		for i, seconds := range []string{"10", "11", "9", "10", "99", "20"} {
			s.Add(Judged{Key: fmt.Sprint("r", i), Minute: i, Replay: i == 4, Points: Cases(seconds)})
		}
		require.Len(t, s.MustHistory(), 1)
		assert.Equal(t, "replay", s.MustHistory()[0].Points[4].Excluded)
		report := s.Compare("r5")
		assert.Equal(t, analysis.Regressed, report.Document.Units[0].Verdict)
		assert.Equal(t, []float64{10, 11, 9, 10}, report.Details[0].Points)
	})
	rule("a point is missed only by a run of the same spec and category", func(t *testing.T, s *Store) {
		const next = "sort@2.0.0"
		s.Add(&events.SpecDeclared{Spec: next, Signature: `spec sort 2.0.0 "keys" { kernel sort<N: u32, L: u8>(%a: tensor<N x L x i8>) -> %b: tensor<N x L x i8> }`},
			&events.ImplementationDeclared{Spec: next, Implementation: "quick"})
		other := Judged{Key: "other", Minute: 2, Points: Cases("1", "1", "1")}
		s.Add(Judged{Key: "full", Points: Cases("1", "1")},
			Judged{Key: "offline", Minute: 1, Category: events.Offline, Points: Cases("1", "1", "1")},
			Edit(other.Start(), func(e *events.RunStarted) { e.Spec = next }), other.Cases(), other.Finish(),
			Judged{Key: "short", Minute: 3, Points: Cases("1")})
		assert.Equal(t, []analysis.Workload{{Name: Spec, Parameters: Object(`{"N":2,"L":1}`)}},
			Each(s.Compare("short").Document.Missing, func(m comparator.Missing) analysis.Workload { return m.Workload }))
	})
}
