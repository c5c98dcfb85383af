package ledger_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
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
)

// TestMain fixes rapid's seed. Pass -rapid.seed=0 and -rapid.checks=N to explore.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true", "rapid.checks": "15"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var implementations = []string{"a", "b", "c"}

// player sends generated requests to a store and to the model.
type player struct {
	*store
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
	p := &player{store: newStore(t), draw: t, side: side, model: model{position: 1}}
	p.clock.Add(int64(side) * int64(time.Millisecond))
	p.add(sortSpec)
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
	run := judged{
		key: p.key("j", len(p.model.started)+pick(p, 1, 1, 1, 2, 0)), by: pick(p, implementations...), minute: p.minute(),
		machine: pick(p, "m1", "m1", "m1", "m2"), bundle: pick(p, "b1", "b2"), replay: p.sometimes(8),
		bar: pick(p, nil, bar(2, 1), bar(3, 2)), category: pick(p, "", "", "", events.Offline, events.Latency),
	}
	var steps []step
	for n := 1; n <= pick(p, 1, 2); n++ {
		var words []string
		for seed := range pick(p, 3, 2, 1, 4, 0) {
			word := pick(p, "1", "2", "3x2", "2x5", "4", "F", "L", "?")
			words = append(words, word)
			if word != "?" {
				steps = append(steps, reported{run.key, n, seed, word})
			}
		}
		run.points = append(run.points, strings.Join(words, " "))
	}
	return slices.Concat([]step{start{run}}, steps, []step{finish(run.key)})
}

func (p *player) delivery() delivery {
	p.deliveries++
	part := measured{key: p.key("m", p.deliveries), minute: p.minute(), partial: p.sometimes(8), shard: pick(p, shard(0, 0), shard(0, 0), shard(1, 2))}
	part.suite, part.order = "numbered", p.upTo(5)
	if p.sometimes(4) {
		part.suite, part.order, part.day = "dated", 0, part.order
	}
	if p.sometimes(8) {
		part.tree = events.Dirty
	}
	if len(p.model.parts) > 0 && p.sometimes(3) {
		part = pick(p, p.model.parts...)
		part.results = nil
		if part.shard.Count > 0 || p.sometimes(2) {
			part.shard = shard(pick(p, 2, 1), 2)
		}
	}
	for range p.upTo(3) {
		part.results = append(part.results, timed(pick(p, "x", "y", "z"), pick(p, []float64{10}, []float64{9, 30, 11}, []float64{40}, []float64{1, 2}, nil)...))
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
		return []step{claim{pick(p, "c", "a", "b"), pick(p, nil, []int{1}, []int{2}, []int{1, 2}), pick(p, events.Time{}, events.Time{}, minute(p.minute()))}}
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
	receipt, err := p.try(each(request, func(s step) any { return s })...)
	next, accepted := p.model.admit(request, events.At(p.now()))
	if accepted {
		require.NoError(p.t, err, "%+v", request)
	} else {
		require.ErrorIs(p.t, err, ledger.ErrRefused, "%+v", request)
	}
	require.EqualValues(p.t, next.position-p.model.position, receipt.Events, "%+v", request)
	p.model, p.sent = next, append(p.sent, request)
}

func (s *store) runLines() []string {
	return each(s.runs(), func(r ledger.RunSummary) string {
		return line("run", r.Key, r.Complete, r.Retraction != nil, r.Verdict,
			each(s.run(r.Key).Points, func(p verdicts.Point) string { return line(p.Name, p.Verdict, p.Passed, p.Failed, p.Lost) }))
	})
}

func (s *store) standingLines() (lines []string) {
	for _, b := range s.boards() {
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
	for _, c := range s.verdicts() {
		lines = append(lines, line("verdict", c.Point, c.Machine, c.Category, c.Implementation, c.Verdict, c.Run))
	}
	for _, c := range s.coverage() {
		for _, p := range c.Points {
			lines = append(lines, line("coverage", c.Implementation, p.Name, p.Claimed, p.Confirmed))
		}
	}
	return lines
}

func (s *store) historyLines() (lines []string) {
	for _, suite := range []string{"dated", "numbered"} {
		filter := ledger.SeriesFilter{}
		filter.Suite = suite
		for _, series := range answer(s, s.History, filter) {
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

func (s *store) comparisonLines(run string) (lines []string) {
	report := s.compareWith(run, comparator.Options{Method: dispersion.Method, Set: map[string]string{"min_points": fmt.Sprint(modelMinPoints), "window": fmt.Sprint(modelWindow)}})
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
func (s *store) agrees(m model, comparisons int) {
	s.t.Helper()
	require.Equal(s.t, m.runLines(), s.runLines())
	require.ElementsMatch(s.t, m.standingLines(), s.standingLines())
	require.Equal(s.t, m.historyLines(), s.historyLines())
	keys := where(m.runs, func(key string) bool { return len(m.partsOf(key)) > 0 })
	for _, run := range keys[max(0, len(keys)-comparisons):] {
		require.ElementsMatch(s.t, m.comparisonLines(run), s.comparisonLines(run))
	}
}

const requestsPerHistory = 40

func TestProjectionsAgreeWithTheModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, follower := newPlayer(t, 0), newStore(t)
		past := map[uint64]model{}
		for range requestsPerHistory {
			p.play()
			if _, known := past[p.model.position]; !known {
				past[p.model.position] = p.model
				p.agrees(p.model, 0)
			}
			if p.sometimes(20) {
				p.reopen()
			}
			if p.sometimes(20) {
				follower.merge(p.store)
			}
		}
		p.agrees(p.model, requestsPerHistory)
		require.Equal(t, p.model.position, p.verify().Events)

		p.rebuild()
		ends := slices.Sorted(maps.Keys(past))
		for i, end := range ends {
			p.at(end).agrees(past[end], 1)
			if i > 0 && end-1 > ends[i-1] {
				p.at(end-1).agrees(past[ends[i-1]], 0)
			}
		}

		follower.merge(p.store)
		follower.agrees(p.model, 1)
		require.Equal(t, p.log(), follower.log(), "ids, authors, times and batches survive a merge")
		require.Zero(t, follower.merge(p.store).Events)
		require.Zero(t, p.merge(follower).Events)
	})
}

func TestMergedLedgersAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := newPlayer(t, 0), newPlayer(t, 1)
		for range requestsPerHistory / 2 {
			a.play()
			b.play()
		}
		a.merge(b.store)
		b.merge(a.store)
		for range 2 {
			require.Zero(t, a.merge(b.store).Events)
			require.Zero(t, b.merge(a.store).Events)
		}
		require.Equal(t, a.verify().Events, b.verify().Events)
		require.ElementsMatch(t, a.runLines(), b.runLines())
		require.Equal(t, a.json([]any{a.boards(), a.verdicts(), a.coverage()}), b.json([]any{b.boards(), b.verdicts(), b.coverage()}))
		require.Equal(t, a.historyLines(), b.historyLines())
		for _, run := range a.runs() {
			if run.Complete && a.sometimes(6) {
				require.Equal(t, a.compare(run.Key).Document, b.compare(run.Key).Document)
			}
		}
	})
}
