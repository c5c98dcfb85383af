package feed_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/feed"
	"github.com/benchledger/benchledger/projections/standings"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// league makes random batches that bear on boards. The ledger refuses some.
type league struct {
	*Store
	*rand.Rand
	secret events.Digest
	opened *events.ContestOpened
	round  uint64
	closed bool
	runs   []string
	// corrections has the positions of those that can be revoked.
	corrections []uint64
	// submitted and reported count each entrant's submissions. late is the end of a run or a job, for a later batch.
	submitted, reported map[string]uint64
	late                []any
}

var cup = events.OfContest{Contest: "cup"}

func newLeague(s *Store, seed uint64) *league {
	l := &league{Store: s, Rand: rand.New(rand.NewPCG(seed, 0)), secret: events.Digest{1}, round: 1, submitted: map[string]uint64{}, reported: map[string]uint64{}}
	l.opened = &events.ContestOpened{
		OfContest: cup, Spec: Spec, Category: events.Latency, Machines: []string{"judge"}, PerHour: 999, Commitment: sha256.Sum256(l.secret[:]),
		Judging: events.Judging{Bundle: events.Bundle{ID: "cup"}, Archive: events.Digest{2}, Plan: Judged{Points: Cases("1", "1")}.Start().Plan},
	}
	s.Add(SortSpec, l.opened)
	return l
}

func pick[T any](l *league, among ...T) T { return among[l.IntN(len(among))] }

func (l *league) someone() string { return fmt.Sprint("e", l.IntN(18)) }

func (l *league) key() string {
	l.runs = append(l.runs, fmt.Sprint("r", len(l.runs)))
	return l.runs[len(l.runs)-1]
}

func (l *league) declare(who string) any {
	return Edit(Declare(who, pick(l, nil, nil, nil, nil, []int{1}, []int{2})...), func(e *events.ImplementationDeclared) { e.Provisional = l.IntN(3) == 0 })
}

// endNowOrLater holds some ends back.
func (l *league) endNowOrLater(end any, start ...any) []any {
	if l.IntN(6) == 0 {
		l.late = append(l.late, end)
		return start
	}
	return append(start, end)
}

func (l *league) run(who string) []any {
	cases := func() string {
		return pick(l, "1 1", "1 1", "1 2", "2 3", "2 3", "3 3", "4 9", "5 5", "6 7", "F 1", "F F", "1 L", "1", "1e-12 1e-12")
	}
	run := Judged{
		Key: l.key(), By: who, Minute: len(l.runs)/8 + l.IntN(3), Machine: pick(l, "m1", "m1", "m1", "m1", "m2"), Bundle: pick(l, "b1", "b1", "b1", "b2"), Bar: Bar(2, 1),
		Category: pick(l, "", "", "", "", events.Offline), Replay: l.IntN(20) == 0, Points: pick(l, Cases(cases(), cases()), Cases(cases()), Cases("", cases())),
	}
	if l.IntN(15) == 0 {
		run.Points = nil
		return []any{Edit(run.Start(), func(e *events.RunStarted) { e.Unbuilt = true }), run.Finish()}
	}
	return l.endNowOrLater(run.Finish(), run.Start(), run.Cases())
}

func (l *league) job(who string) (items []any) {
	if !l.closed && (l.submitted[who] == l.reported[who] || l.IntN(4) == 0) {
		items = append(items, &events.SubmissionReceived{OfContest: cup, Entrant: who, Key: fmt.Sprint(l.Uint64()), Archive: events.Digest{3}})
	}
	report := &events.JobReported{OfContest: cup, Job: events.Job{Entrant: who, Submission: l.reported[who] + 1, Machine: "judge", Round: l.round}}
	if l.IntN(6) == 0 {
		report.State = pick(l, events.JobUnbuilt, events.JobAbandoned)
		return append(items, report)
	}
	run := Judged{Key: l.key(), By: who, Machine: "judge", Bundle: "cup", Category: events.Latency, Points: Cases(pick(l, "1", "2", "3", "4", "F"), pick(l, "", "1", "2"))}
	report.JobResult = events.JobResult{State: events.JobJudged, Run: run.Key}
	return l.endNowOrLater(report, append(items, Edit(run.Start(), func(e *events.RunStarted) { e.Contest = cup.Contest }), run.Cases(), run.Finish())...)
}

func (l *league) something() []any {
	who := l.someone()
	switch n := l.IntN(100); {
	case n < 8:
		return []any{l.declare(who)}
	case n < 22 || len(l.runs) == 0:
		return append([]any{l.declare(who)}, l.run(who)...)
	case n < 55:
		return l.run(who)
	case n < 78:
		return l.job(who)
	case n < 86 && len(l.late) > 0:
		end := l.late[0]
		l.late = l.late[1:]
		return []any{end}
	case n < 92:
		return []any{Retract(pick(l, l.runs...))}
	case n < 94:
		return []any{&events.EntrantDisqualified{OfContest: cup, Entrant: who, Reason: "copied"}}
	case n < 95:
		return []any{&events.BundleRetracted{Bundle: "b2", Reason: "wrong"}}
	case len(l.corrections) > 0:
		return []any{l.Revoke(pick(l, l.corrections...))}
	}
	return l.run(who)
}

// next appends a batch, and reports whether the ledger took it.
func (l *league) next(step int) bool {
	items := l.something()
	switch {
	case step == 130 || step == 170:
		judging := l.opened.Judging
		judging.Plan = judging.Plan[:1+step/170]
		items = []any{&events.ContestRejudged{OfContest: cup, Round: l.round + 1, Judging: judging}}
		l.round, l.reported = l.round+1, map[string]uint64{}
	case step == 280:
		items, l.closed = []any{&events.ContestClosed{OfContest: cup, Secret: l.secret}}, true
	case l.IntN(8) == 0:
		items = append(items, l.something()...)
	}
	receipt, err := l.Try(items...)
	if err != nil {
		return false
	}
	for i, item := range items {
		switch e := item.(type) {
		case *events.SubmissionReceived:
			l.submitted[e.Entrant]++
		case *events.JobReported:
			l.reported[e.Entrant] = e.Submission
		case *events.RunRetracted, *events.BundleRetracted, *events.EntrantDisqualified:
			if _, err := l.CorrectionAt(Background, l.Scope.AsOf, receipt.Position); err == nil && i == len(items)-1 {
				l.corrections = append(l.corrections, receipt.Position)
			}
		}
	}
	return true
}

// movesOf works out from whole boards what the events must say.
func movesOf(before, after []standings.Board) (moves []standings.Move) {
	for _, b := range after {
		var was standings.Board
		for _, o := range before {
			if o.Point == b.Point && o.Machine == b.Machine && o.Category == b.Category && o.Contest == b.Contest {
				was = o
			}
		}
		moved := func(name string) bool { return !slices.Equal(placesOf(was, name), placesOf(b, name)) }
		rankMoved := func(r standings.Ranked) bool { return moved(r.Implementation) }
		stateMoved := func(u standings.Unranked) bool { return moved(u.Implementation) }
		if slices.ContainsFunc(slices.Concat(was.Ranked, b.Ranked), rankMoved) || slices.ContainsFunc(slices.Concat(was.Unranked, b.Unranked), stateMoved) {
			part := b
			part.Ranked, part.Unranked = firstTenAnd(b.Ranked, rankMoved), firstTenAnd(b.Unranked, stateMoved)
			moves = append(moves, standings.Move{Board: part, Previous: firstTenAnd(was.Ranked, rankMoved), RankedInAll: len(b.Ranked)})
		}
	}
	return moves
}

func placesOf(b standings.Board, name string) (places []string) {
	for _, r := range b.Ranked {
		if r.Implementation == name {
			places = append(places, r.Run)
		}
	}
	for _, u := range b.Unranked {
		if u.Implementation == name && u.State != standings.StateNotRun && u.State != standings.StateNotClaimed {
			places = append(places, u.Run+" "+string(u.State))
		}
	}
	return places
}

func firstTenAnd[Row any](all []Row, moved func(Row) bool) (kept []Row) {
	for i, row := range all {
		if i < 10 || moved(row) {
			kept = append(kept, row)
		}
	}
	return kept
}

func TestEventsAgreeWithWholeBoards(t *testing.T) {
	var longest, inContests int
	for seed := range uint64(3) {
		l := newLeague(NewStore(t), seed)
		var cursor feed.Cursor
		var stepwise []*feed.Event
		before := l.Boards()
		for step := range 300 {
			if step == 200 { // which forgets the boards that were kept
				l.Reopen()
			}
			if !l.next(step) {
				continue
			}
			var got []standings.Move
			for _, e := range l.Feed(cursor, feed.Filter{Types: []feed.Type{feed.StandingsChanged}}) {
				cursor, stepwise, longest = e.Cursor, append(stepwise, e), max(longest, e.RankedInAll)
				got, inContests = append(got, standings.Move{Board: *e.Board, Previous: e.Previous, RankedInAll: e.RankedInAll}), inContests+min(len(e.Contest), 1)
			}
			after := l.Boards()
			require.Equal(t, l.JSON(movesOf(before, after)), l.JSON(got), "seed %d, step %d", seed, step)
			before = after
		}
		l.MustRebuild()
		assert.Equal(t, l.JSON(stepwise), l.JSON(l.Feed(feed.Cursor{}, feed.Filter{Types: []feed.Type{feed.StandingsChanged}})))
	}
	assert.Greater(t, longest, 10)
	assert.Greater(t, inContests, 50)
}
