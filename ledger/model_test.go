package ledger_test

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// model is what a ledger has accepted, as plain lists. Every answer is worked
// out from them afresh. It is a value: a copy is a snapshot.
type model struct {
	position  uint64
	claims    []claim
	runs      []string // in order of arrival
	started   []Judged
	outcomes  []reported
	finished  []string
	parts     []Measured
	sealed    []string
	retracted []string
	requests  [][]step
}

// A step is an event, or a part with its results.
type step interface {
	Builder
	// apply stores the step or passes over it, and reports false to refuse it.
	apply(m *model, now events.Time) bool
}

func grown[T any](list []T, item T) []T { return append(slices.Clip(list), item) }

func where[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

// admit returns the model after a request.
func (m model) admit(request []step, now events.Time) (_ model, accepted bool) {
	sentBefore := slices.ContainsFunc(m.requests, func(earlier []step) bool { return reflect.DeepEqual(earlier, request) })
	if sentBefore && slices.ContainsFunc(request, happensOnce) {
		return m, true
	}
	next := m
	for _, s := range request {
		if !s.apply(&next, now) {
			return m, false
		}
	}
	for _, part := range next.parts {
		next.seal(part.Key)
	}
	unchanged := len(next.retracted) == len(m.retracted) &&
		!slices.ContainsFunc(implementations, func(name string) bool { return !slices.Equal(m.claimOf(name).sizes, next.claimOf(name).sizes) })
	if next.position == m.position || (sentBefore && unchanged) {
		return m, true
	}
	next.requests = grown(next.requests, request)
	return next, true
}

// happensOnce is false for what may be undone and then said again.
func happensOnce(s step) bool {
	switch s := s.(type) {
	case claim:
		return !s.time.IsZero()
	case retraction:
		return false
	}
	return true
}

type claim struct {
	implementation string
	sizes          []int // nil claims every point
	time           events.Time
}

func (c claim) Events() []events.Event {
	return []events.Event{{Time: c.time, Body: Declare(c.implementation, c.sizes...)}}
}

func (c claim) covers(n int) bool { return c.sizes == nil || slices.Contains(c.sizes, n) }

func (c claim) apply(m *model, now events.Time) bool {
	if old := m.claimOf(c.implementation); old.implementation != "" && slices.Equal(old.sizes, c.sizes) && c.time.Compare(old.time) <= 0 {
		return true
	}
	c.time = cmp.Or(c.time, now)
	m.claims = grown(m.claims, c)
	m.position++
	return true
}

func (m *model) claimOf(implementation string) (newest claim) {
	for _, c := range m.claims {
		if c.implementation == implementation && c.time.Compare(newest.time) >= 0 {
			newest = c
		}
	}
	return newest
}

type start struct{ Judged }

func (s start) Events() []events.Event { return EventsOf(s.Start()) }

func (s start) apply(m *model, _ events.Time) bool {
	if earlier, ok := m.judgedRun(s.Key); ok {
		return reflect.DeepEqual(earlier.Start(), s.Start())
	}
	c := m.claimOf(s.By)
	for i, words := range s.Points {
		if words != "" && !c.covers(i+1) {
			return false
		}
	}
	m.runs, m.started = grown(m.runs, s.Key), grown(m.started, s.Judged)
	m.position++
	return c.implementation != ""
}

func (m *model) judgedRun(key string) (Judged, bool) {
	for _, run := range m.started {
		if run.Key == key {
			return run, true
		}
	}
	return Judged{}, false
}

type reported struct {
	run     string
	n, seed int
	word    string
}

func (r reported) Events() []events.Event {
	return EventsOf(Outcome(r.run, r.n, uint64(r.seed), r.word))
}

func (r reported) apply(m *model, _ events.Time) bool {
	if earlier := m.outcomeOf(r.run, r.n, r.seed); earlier != "" {
		return earlier == r.word
	}
	run, _ := m.judgedRun(r.run)
	m.outcomes = grown(m.outcomes, r)
	m.position++
	return r.n <= len(run.Points) && r.seed < len(strings.Fields(run.Points[r.n-1])) && !slices.Contains(m.finished, r.run)
}

func (m *model) outcomeOf(run string, n, seed int) string {
	for _, r := range m.outcomes {
		if r.run == run && r.n == n && r.seed == seed {
			return r.word
		}
	}
	return ""
}

type finish string

func (f finish) Events() []events.Event { return EventsOf(Judged{Key: string(f)}.Finish()) }

func (f finish) apply(m *model, _ events.Time) bool {
	m.once(&m.finished, string(f))
	_, known := m.judgedRun(string(f))
	return known
}

type retraction string

func (r retraction) Events() []events.Event { return EventsOf(Retract(string(r))) }

func (r retraction) apply(m *model, _ events.Time) bool {
	m.once(&m.retracted, string(r))
	return slices.Contains(m.runs, string(r))
}

func (m *model) once(list *[]string, run string) {
	if !slices.Contains(*list, run) {
		*list = grown(*list, run)
		m.position++
	}
}

type delivery struct {
	Measured
	sealed bool
}

func (d delivery) Events() []events.Event {
	if d.sealed {
		return d.Measured.Events()
	}
	return d.Part()
}

func (d delivery) apply(m *model, _ events.Time) bool {
	earlier := m.partsOf(d.Key)
	if len(earlier) > 0 && earlier[0].Shard.Count != d.Shard.Count {
		return false
	}
	if !slices.ContainsFunc(earlier, func(p Measured) bool { return reflect.DeepEqual(p, d.Measured) }) {
		if len(earlier) == 0 {
			m.runs = grown(m.runs, d.Key)
		} else if d.Shard.Count == 0 {
			return false
		}
		m.parts, m.sealed = grown(m.parts, d.Measured), where(m.sealed, func(key string) bool { return key != d.Key })
		m.position += 2 + uint64(len(d.Results))
	}
	if d.sealed {
		m.seal(d.Key)
	}
	return true
}

func (m *model) partsOf(run string) []Measured {
	return where(m.parts, func(p Measured) bool { return p.Key == run })
}

func (m *model) seal(run string) {
	arrived := map[int]bool{}
	for _, p := range m.partsOf(run) {
		arrived[p.Shard.Index] = true
	}
	if len(arrived) >= m.partsOf(run)[0].Shard.Count {
		m.once(&m.sealed, run)
	}
}

// line is one fact of an answer, in a form that the model and a store share.
func line(words ...any) string { return strings.TrimSuffix(fmt.Sprintln(words...), "\n") }
