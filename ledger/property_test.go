package ledger_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/verdicts"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestMain(m *testing.M) { Main(m) }

var implementations = []string{"a", "b", "c"}

// player sends generated requests to a store and to the model.
type player struct {
	*Store
	model model
	draw  *rapid.T
	// side is 0 or 1. Two sides never share a run key or a start.
	side int
	// pending holds the steps of runs under way, which may arrive in any order.
	pending []step
	sent    [][]step
	// deliveries numbers run keys, so that the parts of a run share their facts.
	deliveries int
}

func newPlayer(t *rapid.T, side int) *player {
	p := &player{Store: NewStore(t), draw: t, side: side, model: model{position: 1}}
	p.Clock.Add(int64(side) * int64(time.Millisecond))
	p.Add(SortSpec)
	p.send(claim{implementation: "a"}, claim{implementation: "b"})
	return p
}

func pick[T any](p *player, options ...T) T { return rapid.SampledFrom(options).Draw(p.draw, "") }

func (p *player) upTo(n int) int { return rapid.IntRange(1, n).Draw(p.draw, "") }

// sometimes is true about once in n times. The draw is scrambled, since rapid favours small ones.
func (p *player) sometimes(n int) bool {
	return rapid.Uint64().Draw(p.draw, "")*2654435761>>7%uint64(n) == 1
}

func (p *player) key(kind string, n int) string { return fmt.Sprint(kind, p.side, "-", n) }

func (p *player) minute() int { return 2*p.upTo(5) + p.side }

func (p *player) judgedSteps() []step {
	run := Judged{
		Key: p.key("j", len(p.model.started)+pick(p, 1, 1, 1, 2, 0)), By: pick(p, implementations...), Minute: p.minute(),
		Machine: pick(p, "m1", "m1", "m1", "m2"), Bundle: pick(p, "b1", "b2"), Replay: p.sometimes(8),
		Bar: pick(p, nil, Bar(2, 1), Bar(3, 2)), Category: pick(p, "", "", "", events.Offline, events.Latency),
	}
	var steps []step
	for n := 1; n <= pick(p, 1, 2); n++ {
		var words []string
		for seed := range pick(p, 3, 2, 1, 4, 0) {
			word := pick(p, "1", "2", "3x2", "2x5", "4", "F", "L", "?")
			words = append(words, word)
			if word != "?" {
				steps = append(steps, reported{run.Key, n, seed, word})
			}
		}
		run.Points = append(run.Points, strings.Join(words, " "))
	}
	return slices.Concat([]step{start{run}}, steps, []step{finish(run.Key)})
}

func (p *player) delivery() delivery {
	p.deliveries++
	part := Measured{Key: p.key("m", p.deliveries), Minute: p.minute(), Partial: p.sometimes(8), Shard: pick(p, Shard(0, 0), Shard(0, 0), Shard(1, 2))}
	part.Suite, part.Order = "numbered", p.upTo(5)
	if p.sometimes(4) {
		part.Suite, part.Order, part.Day = "dated", 0, part.Order
	}
	if p.sometimes(8) {
		part.Tree = events.Dirty
	}
	if len(p.model.parts) > 0 && p.sometimes(3) {
		part = pick(p, p.model.parts...)
		part.Results = nil
		if part.Shard.Count > 0 || p.sometimes(2) {
			part.Shard = Shard(pick(p, 2, 1), 2)
		}
	}
	for range p.upTo(3) {
		part.Results = append(part.Results, Timed(pick(p, "x", "y", "z"), pick(p, []float64{10}, []float64{9, 30, 11}, []float64{40}, []float64{1, 2}, nil)...))
	}
	return delivery{part, !p.sometimes(3)}
}

func (p *player) steps() []step {
	switch pick(p, "judged", "measured", "judged", "measured", "slow", "pending", "pending", "claim", "retract", "stray", "again") {
	case "measured":
		return []step{p.delivery()}
	case "slow":
		steps := p.judgedSteps()
		p.pending = append(p.pending, steps[1:]...)
		return steps[:1]
	case "pending":
		n := min(len(p.pending), p.upTo(6))
		steps := slices.Clone(p.pending[:n])
		p.pending = p.pending[n:]
		if p.sometimes(4) {
			slices.Reverse(steps)
		}
		return steps
	case "claim":
		return []step{claim{pick(p, "c", "a", "b"), pick(p, nil, []int{1}, []int{2}, []int{1, 2}), pick(p, events.Time{}, events.Time{}, Minute(p.minute()))}}
	case "retract":
		return []step{retraction(pick(p, grown(p.model.runs, "unknown")...))}
	case "stray":
		return []step{reported{p.key("j", p.upTo(4)), p.upTo(2), p.upTo(3) - 1, pick(p, "1", "F")}}
	case "again":
		return []step{pick(p, pick(p, p.sent...)...)}
	}
	return p.judgedSteps()
}

// play sends one request: a new one, or an old one again.
func (p *player) play() {
	var request []step
	if p.sometimes(8) {
		request = pick(p, p.sent...)
	}
	for len(request) == 0 || p.sometimes(4) {
		request = slices.Concat(request, p.steps())
	}
	p.send(request...)
}

func (p *player) send(request ...step) {
	receipt, err := p.Try(Each(request, func(s step) any { return s })...)
	next, accepted := p.model.admit(request, events.At(p.Now()))
	if accepted {
		require.NoError(p.T, err, "%+v", request)
	} else {
		require.ErrorIs(p.T, err, ledger.ErrRefused, "%+v", request)
	}
	require.EqualValues(p.T, next.position-p.model.position, receipt.Events, "%+v", request)
	p.model, p.sent = next, append(p.sent, request)
}

func runLines(s *Store) []string {
	return Each(s.MustRuns(), func(r ledger.RunSummary) string {
		return line("run", r.Key, r.Complete, r.Retraction != nil, r.Verdict,
			Each(s.MustRun(r.Key).Points, func(p verdicts.Point) string { return line(p.Name, p.Verdict, p.Passed, p.Failed, p.Lost) }))
	})
}

func standingLines(s *Store) (lines []string) {
	for _, b := range s.Boards() {
		at := line(b.Point, b.Machine, b.Category)
		lines = append(lines, line("board", at, "mixed", b.MixedBundles))
		for _, r := range b.Ranked {
			score := map[bool]float64{false: r.Seconds, true: r.Throughput}[b.Category == events.Offline]
			lines = append(lines, line("board", at, r.Implementation, r.Rank, r.Run, score))
		}
		for _, u := range b.Unranked {
			lines = append(lines, line("board", at, u.Implementation, u.State, u.Run))
		}
	}
	for _, c := range s.MustVerdicts() {
		lines = append(lines, line("verdict", c.Point, c.Machine, c.Category, c.Implementation, c.Verdict, c.Run))
	}
	for _, c := range s.MustCoverage() {
		for _, p := range c.Points {
			lines = append(lines, line("coverage", c.Implementation, p.Name, p.Claimed, p.Confirmed))
		}
	}
	return lines
}

func historyLines(s *Store) (lines []string) {
	for _, suite := range []string{"dated", "numbered"} {
		filter := ledger.SeriesFilter{}
		filter.Suite = suite
		for _, series := range Answer(s, s.History, filter) {
			for _, p := range series.Points {
				var value any
				if p.Value != nil {
					value = *p.Value
				}
				lines = append(lines, line("point", suite, series.Workload.Name, p.Run, value, p.Excluded))
			}
		}
	}
	return lines
}

func comparisonLines(s *Store, run string) (lines []string) {
	report := s.CompareWith(run, comparator.Options{Method: Dispersion.Method, Set: map[string]string{"min_points": fmt.Sprint(modelMinPoints), "window": fmt.Sprint(modelWindow)}})
	for i, u := range report.Document.Units {
		lines = append(lines, line("unit", run, report.Details[i].Suite, u.Workload.Name, report.Details[i].Points, u.Verdict))
	}
	for _, m := range report.Document.Missing {
		lines = append(lines, line("missing", run, m.Workload.Name))
	}
	return lines
}

// agrees holds a store to a model. Comparisons cost the most, so only those of
// the last few measured runs are checked.
func agrees(s *Store, m model, comparisons int) {
	s.T.Helper()
	require.Equal(s.T, m.runLines(), runLines(s))
	require.ElementsMatch(s.T, m.standingLines(), standingLines(s))
	require.Equal(s.T, m.historyLines(), historyLines(s))
	keys := where(m.runs, func(key string) bool { return len(m.partsOf(key)) > 0 })
	for _, run := range keys[max(0, len(keys)-comparisons):] {
		require.ElementsMatch(s.T, m.comparisonLines(run), comparisonLines(s, run))
	}
}

const requestsPerHistory = 40

func TestProjectionsAgreeWithTheModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, follower := newPlayer(t, 0), NewStore(t)
		past := map[uint64]model{}
		for range requestsPerHistory {
			p.play()
			if _, known := past[p.model.position]; !known {
				past[p.model.position] = p.model
				agrees(p.Store, p.model, 0)
			}
			if p.sometimes(20) {
				p.Reopen()
			}
			if p.sometimes(20) {
				follower.Merge(p.Store)
			}
		}
		agrees(p.Store, p.model, requestsPerHistory)
		require.Equal(t, p.model.position, p.MustVerify().Events)

		p.MustRebuild()
		ends := slices.Sorted(maps.Keys(past))
		for i, end := range ends {
			agrees(p.At(end), past[end], 1)
			if i > 0 && end-1 > ends[i-1] {
				agrees(p.At(end-1), past[ends[i-1]], 0)
			}
		}

		follower.Merge(p.Store)
		agrees(follower, p.model, 1)
		require.Equal(t, p.MustLog(), follower.MustLog(), "ids, authors, times and batches survive a merge")
		require.Zero(t, follower.Merge(p.Store).Events)
		require.Zero(t, p.Merge(follower).Events)
	})
}

func TestMergedLedgersAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := newPlayer(t, 0), newPlayer(t, 1)
		for range requestsPerHistory / 2 {
			a.play()
			b.play()
		}
		a.Merge(b.Store)
		b.Merge(a.Store)
		for range 2 {
			require.Zero(t, a.Merge(b.Store).Events)
			require.Zero(t, b.Merge(a.Store).Events)
		}
		require.Equal(t, a.MustVerify().Events, b.MustVerify().Events)
		require.ElementsMatch(t, runLines(a.Store), runLines(b.Store))
		require.Equal(t, a.JSON([]any{a.Boards(), a.MustVerdicts(), a.MustCoverage()}), b.JSON([]any{b.Boards(), b.MustVerdicts(), b.MustCoverage()}))
		require.Equal(t, historyLines(a.Store), historyLines(b.Store))
		for _, run := range a.MustRuns() {
			if run.Complete && a.sometimes(6) {
				require.Equal(t, a.Compare(run.Key).Document, b.Compare(run.Key).Document)
			}
		}
	})
}
