package ledger_test

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/benchledger/benchledger/events"
)

const (
	project = "demo"
	spec    = "sort@1.0.0"
)

// today is where the clock of a store starts; minute counts from long before it.
var today = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func minute(n int) events.Time { return events.At(time.Date(2026, 1, 1, 0, n, 0, 0, time.UTC)) }

func object(text string) events.Object {
	if text == "" {
		return events.Object{}
	}
	o, err := events.ParseObject([]byte(text))
	if err != nil {
		panic(err)
	}
	return o
}

type builder interface{ events() []events.Event }

func eventsOf(items ...any) (all []events.Event) {
	for _, item := range items {
		switch item := item.(type) {
		case events.Body:
			all = append(all, events.Event{Body: item})
		case events.Event:
			all = append(all, item)
		case []events.Event:
			all = append(all, item...)
		case builder:
			all = append(all, item.events()...)
		default:
			panic(fmt.Sprintf("%T makes no events", item))
		}
	}
	return all
}

var sortSpec = &events.SpecDeclared{
	Spec:      spec,
	Signature: `spec sort 1.0.0 "rows of keys" { kernel sort<type T = i64, N: u32, L: u8>(%a: tensor<N x L x T>) -> %b: tensor<N x L x T> }`,
}

func number(n int) events.Number { return events.Int(int64(n)) }

// point returns the point whose name is N<n>-L1.
func point(n int) events.Point { return events.Point{"N": number(n), "L": "1"} }

// declare claims the listed values of N, or every point if there are none.
func declare(implementation string, sizes ...int) *events.ImplementationDeclared {
	d := &events.ImplementationDeclared{Spec: spec, Implementation: implementation}
	if len(sizes) > 0 {
		set := events.Set(each(sizes, number))
		d.Coverage = &events.Coverage{{"N": {In: &set}}}
	}
	return d
}

func retract(run string) *events.RunRetracted {
	return &events.RunRetracted{Run: run, Reason: "the fan was broken"}
}

func bar(seeds, passed uint64) *events.Bar { return &events.Bar{Seeds: seeds, Passed: passed} }

// judged describes a whole judged run.
type judged struct {
	key, by, machine, bundle string
	minute                   int
	bar                      *events.Bar
	category                 events.Category
	replay                   bool
	// points has, for N = 1, 2 and so on, a word for each seed: the seconds of a
	// passed case (with xCOUNT for its inputs), F for failed, L for lost and ? for
	// never reported. A point with no words is not planned.
	points []string
}

func cases(points ...string) []string { return points }

func (j judged) start() *events.RunStarted {
	e := &events.RunStarted{
		Run: j.key, Spec: spec, Implementation: cmp.Or(j.by, "quick"), Submission: "code-" + j.key,
		Machine: cmp.Or(j.machine, "m1"), Category: j.category, Replay: j.replay, StartedAt: minute(j.minute),
		Bundle: events.Bundle{ID: cmp.Or(j.bundle, "b1"), Accept: j.bar},
	}
	for i, words := range j.points {
		sample := events.Sample{Point: point(i + 1)}
		for seed := range strings.Fields(words) {
			sample.Seeds = append(sample.Seeds, uint64(seed))
		}
		if sample.Seeds != nil {
			e.Plan = append(e.Plan, sample)
		}
	}
	return e
}

func (j judged) cases() (all []events.Event) {
	for i, words := range j.points {
		for seed, word := range strings.Fields(words) {
			if word != "?" {
				all = append(all, events.Event{Body: outcome(j.key, i+1, uint64(seed), word)})
			}
		}
	}
	return all
}

func outcome(run string, n int, seed uint64, word string) *events.CaseFinished {
	c := &events.CaseFinished{Run: run, Point: point(n), Seed: seed}
	switch word {
	case "F":
		c.Verdict = events.Failed
	case "L":
		c.Verdict = events.Lost
	default:
		c.Verdict, c.Seconds = events.Passed, new(float64)
		seconds, inputs, _ := strings.Cut(word, "x")
		*c.Seconds, _ = strconv.ParseFloat(seconds, 64) // a typo is refused as zero seconds
		c.Samples, _ = strconv.ParseUint(inputs, 10, 64)
	}
	return c
}

func (j judged) finish() *events.RunFinished {
	return &events.RunFinished{Run: j.key, FinishedAt: minute(j.minute + 1)}
}

func (j judged) events() []events.Event { return eventsOf(j.start(), j.cases(), j.finish()) }

// measured describes one part of a measured run, with its seal.
type measured struct {
	key, suite, machine, system string
	// revision defaults to one named after order and day.
	revision string
	// order is the revision's native order and day gives its native time; 0 is none.
	order, day int
	minute     int
	tree       events.TreeState
	shard      events.Shard
	partial    bool
	keyed      bool
	placement  events.Placement
	results    []*events.Result
}

func (m measured) context() *events.Context {
	c := &events.Context{
		Producer: events.Producer{Name: "harness", Version: "1", MappingVersion: "v1"},
		Source:   events.Source{URI: "https://example.org/demo.git"},
		Revision: events.Revision{Key: cmp.Or(m.revision, fmt.Sprintf("rev-%d-%d", m.order, m.day))},
		Subject:  events.Subject{Name: cmp.Or(m.suite, "core"), Components: []events.Component{{Role: events.PrimaryRole}}},
		Protocol: object(`{}`), Placement: m.placement,
		Environment: events.Environment{
			SchemaVersion: "test/v1", Identity: object(`{"name":"` + cmp.Or(m.machine, "m1") + `"}`), System: object(m.system),
		},
		Provenance: events.Provenance{StartedAt: minute(m.minute), SubjectDirty: cmp.Or(m.tree, events.Clean)},
	}
	if m.order != 0 {
		c.Revision.NativeOrder = new(int64(m.order))
	}
	if m.day != 0 {
		c.Revision.NativeTime = minute((m.day - 1000) * 24 * 60)
	}
	p := &c.Provenance
	if p.SubjectDirty != events.UnknownState {
		p.SubjectTree = strings.Repeat("a", 40)
	}
	if m.keyed {
		p.RunKey = m.key
	}
	p.BenchmarkDirty, p.BenchmarkTree = p.SubjectDirty, p.SubjectTree
	return c
}

func (m measured) part() []events.Event {
	all := eventsOf(&events.PartOpened{Run: m.key, Shard: m.shard, Partial: m.partial, Keyed: m.keyed}, m.context())
	for _, r := range m.results {
		all = append(all, events.Event{Body: r})
	}
	return all
}

func (m measured) events() []events.Event { return eventsOf(m.part(), &events.RunSealed{Run: m.key}) }

func (m measured) with(results ...*events.Result) measured {
	m.results = results
	return m
}

func shard(index, count int) events.Shard { return events.Shard{Index: index, Count: count} }

// timed returns a workload's wall time, or an error if there are no values.
func timed(workload string, values ...float64) *events.Result {
	r := &events.Result{Workload: events.Workload{Name: workload}, Measurement: events.Measurement{
		Quantity: events.Quantity{Name: "wall-time", Unit: "s", Direction: events.LowerIsBetter},
		Status:   events.StatusSuccess, Observations: events.Observations{Values: values},
	}}
	if len(values) == 0 {
		r.Measurement.Status, r.Measurement.Reason = events.StatusError, "crashed"
	}
	return r
}

// keyed names a result, which is an attempt of its own.
func keyed(key string, r *events.Result) *events.Result {
	r.IngestKey, r.AttemptKey = key, "attempt-"+key
	return r
}

// edit returns v after a change.
func edit[T any](v *T, change func(*T)) *T {
	change(v)
	return v
}
