package ledger_test

import (
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// trial is how a run fared at one point.
type trial struct {
	Judged
	n                    int
	verdict              events.Verdict
	passed, failed, lost int
	seconds              []float64
	inputs               float64
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// score is the median seconds or, offline, the throughput.
func (t trial) score() float64 {
	if t.Category == events.Offline {
		return t.inputs / sum(t.seconds)
	}
	return median(t.seconds)
}

func (t trial) beats(u trial) bool {
	return t.score() != u.score() && (t.score() > u.score()) == (t.Category == events.Offline)
}

func (m *model) trials(run Judged) (all []trial) {
	finished := slices.Contains(m.finished, run.Key)
	for i, words := range run.Points {
		t, sample := trial{Judged: run, n: i + 1}, len(strings.Fields(words))
		for seed := range sample {
			switch word := m.outcomeOf(run.Key, t.n, seed); {
			case word == "" && !finished:
			case word == "" || word == "L":
				t.lost++
			case word == "F":
				t.failed++
			default:
				c := Outcome(run.Key, t.n, 0, word)
				t.passed, t.seconds, t.inputs = t.passed+1, append(t.seconds, *c.Seconds), t.inputs+float64(max(1, c.Samples))
			}
		}
		switch bar := run.Bar; {
		case !finished || (bar != nil && sample < int(bar.Seeds)):
		case t.passed == sample || (bar != nil && t.passed*int(bar.Seeds) >= int(bar.Passed)*sample):
			t.verdict = events.Passed
		default:
			t.verdict = events.Failed
		}
		if sample > 0 {
			all = append(all, t)
		}
	}
	return all
}

func (m *model) runLines() (lines []string) {
	for _, key := range slices.Backward(m.runs) {
		run, _ := m.judgedRun(key)
		trials, verdict := m.trials(run), events.Undefined
		if verdicts := Each(trials, func(t trial) events.Verdict { return t.verdict }); slices.Contains(verdicts, events.Failed) {
			verdict = events.Failed
		} else if len(verdicts) > 0 && !slices.Contains(verdicts, events.Undefined) {
			verdict = events.Passed
		}
		complete := slices.Contains(m.finished, key) || slices.Contains(m.sealed, key)
		lines = append(lines, line("run", key, complete, slices.Contains(m.retracted, key), verdict,
			Each(trials, func(t trial) string { return line(pointName(t.n), t.verdict, t.passed, t.failed, t.lost) })))
	}
	return lines
}

func pointName(n int) string { return "N" + string(Number(n)) + "-L1" }

// venue is what a board is for.
type venue struct {
	n        int
	machine  string
	category events.Category
}

func (t trial) venue() venue { return venue{t.n, t.Machine, t.Category} }

// contested returns the trials of finished runs but replays, newest first.
func (m *model) contested() (all []trial) {
	for _, run := range slices.Backward(m.started) {
		if slices.Contains(m.finished, run.Key) && !run.Replay {
			all = append(all, m.trials(run)...)
		}
	}
	slices.SortStableFunc(all, func(a, b trial) int { return b.Minute - a.Minute })
	return all
}

// standingLines returns boards, current verdicts and coverage, in no order.
func (m *model) standingLines() (lines []string) {
	contested := m.contested()
	counting := where(contested, func(t trial) bool { return !slices.Contains(m.retracted, t.Key) })
	declared := where(implementations, func(name string) bool { return m.claimOf(name).implementation != "" })
	venues, sizes := map[venue]bool{}, map[int]bool{}
	for _, t := range contested {
		venues[t.venue()], sizes[t.n] = true, true
	}
	for v := range venues {
		lines = append(lines, m.boardLines(v, declared, where(counting, func(t trial) bool { return t.venue() == v }))...)
	}
	for n := range sizes {
		for _, name := range declared {
			claimed := m.claimOf(name).covers(n)
			passed := slices.ContainsFunc(counting, func(t trial) bool { return t.By == name && t.n == n && t.verdict == events.Passed })
			lines = append(lines, line("coverage", name, pointName(n), claimed, claimed && passed))
		}
	}
	return lines
}

func (m *model) boardLines(v venue, declared []string, trials []trial) (lines []string) {
	at := line(pointName(v.n), v.machine, v.category)
	var ranked []trial
	bundles := map[string]bool{}
	for _, name := range declared {
		own := where(trials, func(t trial) bool { return t.By == name })
		withVerdict := where(own, func(t trial) bool { return t.verdict != events.Undefined })
		if shown := slices.Concat(withVerdict, own); len(shown) > 0 {
			lines = append(lines, line("verdict", at, name, shown[0].verdict, shown[0].Key))
		}
		apart := func(state, run string) { lines = append(lines, line("board", at, name, state, run)) }
		switch {
		case !m.claimOf(name).covers(v.n):
			apart("not-claimed", "")
			continue
		case len(own) == 0:
			apart("not-run", "")
		case own[0].verdict == events.Undefined:
			apart("measured", own[0].Key)
		}
		if len(withVerdict) == 0 {
			continue
		}
		current := withVerdict[0]
		bundles[current.Bundle] = true
		switch {
		case current.verdict == events.Failed:
			apart("failed", current.Key)
		case current.lost > 0:
			apart("lost-cases", current.Key)
		default:
			ranked = append(ranked, current)
		}
	}
	for _, t := range ranked {
		ahead := where(ranked, func(other trial) bool { return other.beats(t) })
		lines = append(lines, line("board", at, t.By, len(ahead)+1, t.Key, t.score()))
	}
	return append(lines, line("board", at, "mixed", len(bundles) > 1))
}
