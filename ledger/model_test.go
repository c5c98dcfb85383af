package ledger_test

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// model is what a ledger has accepted, as plain lists. Every answer is worked
// out from them afresh. It is a value: a copy is a snapshot.
type model struct {
	position  uint64
	claims    []claim
	runs      []string // in order of arrival
	started   []judged
	outcomes  []reported
	finished  []string
	parts     []measured
	sealed    []string
	retracted []string
	requests  [][]step
}

// A step is an event, or a part with its results.
type step interface {
	builder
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
		next.seal(part.key)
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

func (c claim) events() []events.Event {
	return []events.Event{{Time: c.time, Body: declare(c.implementation, c.sizes...)}}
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

type start struct{ judged }

func (s start) events() []events.Event { return eventsOf(s.start()) }

func (s start) apply(m *model, _ events.Time) bool {
	if earlier, ok := m.judgedRun(s.key); ok {
		return reflect.DeepEqual(earlier.start(), s.start())
	}
	c := m.claimOf(s.by)
	for i, words := range s.points {
		if words != "" && !c.covers(i+1) {
			return false
		}
	}
	m.runs, m.started = grown(m.runs, s.key), grown(m.started, s.judged)
	m.position++
	return c.implementation != ""
}

func (m *model) judgedRun(key string) (judged, bool) {
	for _, run := range m.started {
		if run.key == key {
			return run, true
		}
	}
	return judged{}, false
}

type reported struct {
	run     string
	n, seed int
	word    string
}

func (r reported) events() []events.Event {
	return eventsOf(outcome(r.run, r.n, uint64(r.seed), r.word))
}

func (r reported) apply(m *model, _ events.Time) bool {
	if earlier := m.outcomeOf(r.run, r.n, r.seed); earlier != "" {
		return earlier == r.word
	}
	run, _ := m.judgedRun(r.run)
	m.outcomes = grown(m.outcomes, r)
	m.position++
	return r.n <= len(run.points) && r.seed < len(strings.Fields(run.points[r.n-1])) && !slices.Contains(m.finished, r.run)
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

func (f finish) events() []events.Event { return eventsOf(judged{key: string(f)}.finish()) }

func (f finish) apply(m *model, _ events.Time) bool {
	m.once(&m.finished, string(f))
	_, known := m.judgedRun(string(f))
	return known
}

type retraction string

func (r retraction) events() []events.Event { return eventsOf(retract(string(r))) }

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
	measured
	sealed bool
}

func (d delivery) events() []events.Event {
	if d.sealed {
		return d.measured.events()
	}
	return d.part()
}

func (d delivery) apply(m *model, _ events.Time) bool {
	earlier := m.partsOf(d.key)
	if len(earlier) > 0 && earlier[0].shard.Count != d.shard.Count {
		return false
	}
	if !slices.ContainsFunc(earlier, func(p measured) bool { return reflect.DeepEqual(p, d.measured) }) {
		if len(earlier) == 0 {
			m.runs = grown(m.runs, d.key)
		} else if d.shard.Count == 0 {
			return false
		}
		m.parts, m.sealed = grown(m.parts, d.measured), where(m.sealed, func(key string) bool { return key != d.key })
		m.position += 2 + uint64(len(d.results))
	}
	if d.sealed {
		m.seal(d.key)
	}
	return true
}

func (m *model) partsOf(run string) []measured {
	return where(m.parts, func(p measured) bool { return p.key == run })
}

func (m *model) seal(run string) {
	arrived := map[int]bool{}
	for _, p := range m.partsOf(run) {
		arrived[p.shard.Index] = true
	}
	if len(arrived) >= m.partsOf(run)[0].shard.Count {
		m.once(&m.sealed, run)
	}
}

// line is one fact of an answer, in a form that the model and a store share.
func line(words ...any) string { return strings.TrimSuffix(fmt.Sprintln(words...), "\n") }
