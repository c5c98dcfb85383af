package ledgertest

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/benchledger/benchledger/events"
)

const (
	Project = "demo"
	Spec    = "sort@1.0.0"
)

// Today is where the clock of a store starts; minute counts from long before it.
var Today = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func Minute(n int) events.Time { return events.At(time.Date(2026, 1, 1, 0, n, 0, 0, time.UTC)) }

func Object(text string) events.Object {
	if text == "" {
		return events.Object{}
	}
	o, err := events.ParseObject([]byte(text))
	if err != nil {
		panic(err)
	}
	return o
}

type Builder interface{ Events() []events.Event }

func EventsOf(items ...any) (all []events.Event) {
	for _, item := range items {
		switch item := item.(type) {
		case events.Body:
			all = append(all, events.Event{Body: item})
		case events.Event:
			all = append(all, item)
		case []events.Event:
			all = append(all, item...)
		case Builder:
			all = append(all, item.Events()...)
		default:
			panic(fmt.Sprintf("%T makes no events", item))
		}
	}
	return all
}

var SortSpec = &events.SpecDeclared{
	Spec:      Spec,
	Signature: `spec sort 1.0.0 "rows of keys" { kernel sort<type T = i64, N: u32, L: u8>(%a: tensor<N x L x T>) -> %b: tensor<N x L x T> }`,
}

func Number(n int) events.Number { return events.Int(int64(n)) }

// point returns the point whose name is N<n>-L1.
func point(n int) events.Point { return events.Point{"N": Number(n), "L": "1"} }

// Declare claims the listed values of N, or every point if there are none.
func Declare(implementation string, sizes ...int) *events.ImplementationDeclared {
	d := &events.ImplementationDeclared{Spec: Spec, Implementation: implementation}
	if len(sizes) > 0 {
		set := events.Set(Each(sizes, Number))
		d.Coverage = &events.Coverage{{"N": {In: &set}}}
	}
	return d
}

func Retract(run string) *events.RunRetracted {
	return &events.RunRetracted{Run: run, Reason: "the fan was broken"}
}

func Bar(seeds, passed uint64) *events.Bar { return &events.Bar{Seeds: seeds, Passed: passed} }

// Judged describes a whole judged run.
type Judged struct {
	Key, By, Machine, Bundle string
	Minute                   int
	Bar                      *events.Bar
	Category                 events.Category
	Replay                   bool
	// Points has, for N = 1, 2 and so on, a word for each seed: the seconds of a
	// passed case (with xCOUNT for its inputs), F for failed, L for lost and ? for
	// never reported. A point with no words is not planned.
	Points []string
}

func Cases(points ...string) []string { return points }

func (j Judged) Start() *events.RunStarted {
	e := &events.RunStarted{
		Run: j.Key, Spec: Spec, Implementation: cmp.Or(j.By, "quick"), Submission: "code-" + j.Key,
		Machine: cmp.Or(j.Machine, "m1"), Category: j.Category, Replay: j.Replay, StartedAt: Minute(j.Minute),
		Bundle: events.Bundle{ID: cmp.Or(j.Bundle, "b1"), Accept: j.Bar},
	}
	for i, words := range j.Points {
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

func (j Judged) Cases() (all []events.Event) {
	for i, words := range j.Points {
		for seed, word := range strings.Fields(words) {
			if word != "?" {
				all = append(all, events.Event{Body: Outcome(j.Key, i+1, uint64(seed), word)})
			}
		}
	}
	return all
}

func Outcome(run string, n int, seed uint64, word string) *events.CaseFinished {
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

func (j Judged) Finish() *events.RunFinished {
	return &events.RunFinished{Run: j.Key, FinishedAt: Minute(j.Minute + 1)}
}

func (j Judged) Events() []events.Event { return EventsOf(j.Start(), j.Cases(), j.Finish()) }

// Measured describes one part of a measured run, with its seal.
type Measured struct {
	Key, Suite, Machine, System string
	// Revision defaults to one named after order and day.
	Revision string
	// Order is the revision's native order and day gives its native time; 0 is none.
	Order, Day int
	Minute     int
	Tree       events.TreeState
	Shard      events.Shard
	Partial    bool
	Keyed      bool
	Placement  events.Placement
	Results    []*events.Result
}

func (m Measured) Context() *events.Context {
	c := &events.Context{
		Producer: events.Producer{Name: "harness", Version: "1", MappingVersion: "v1"},
		Source:   events.Source{URI: "https://example.org/demo.git"},
		Revision: events.Revision{Key: cmp.Or(m.Revision, fmt.Sprintf("rev-%d-%d", m.Order, m.Day))},
		Subject:  events.Subject{Name: cmp.Or(m.Suite, "core"), Components: []events.Component{{Role: events.PrimaryRole}}},
		Protocol: Object(`{}`), Placement: m.Placement,
		Environment: events.Environment{
			SchemaVersion: "test/v1", Identity: Object(`{"name":"` + cmp.Or(m.Machine, "m1") + `"}`), System: Object(m.System),
		},
		Provenance: events.Provenance{StartedAt: Minute(m.Minute), SubjectDirty: cmp.Or(m.Tree, events.Clean)},
	}
	if m.Order != 0 {
		c.Revision.NativeOrder = new(int64(m.Order))
	}
	if m.Day != 0 {
		c.Revision.NativeTime = Minute((m.Day - 1000) * 24 * 60)
	}
	p := &c.Provenance
	if p.SubjectDirty != events.UnknownState {
		p.SubjectTree = strings.Repeat("a", 40)
	}
	if m.Keyed {
		p.RunKey = m.Key
	}
	p.BenchmarkDirty, p.BenchmarkTree = p.SubjectDirty, p.SubjectTree
	return c
}

func (m Measured) Part() []events.Event {
	all := EventsOf(&events.PartOpened{Run: m.Key, Shard: m.Shard, Partial: m.Partial, Keyed: m.Keyed}, m.Context())
	for _, r := range m.Results {
		all = append(all, events.Event{Body: r})
	}
	return all
}

func (m Measured) Events() []events.Event { return EventsOf(m.Part(), &events.RunSealed{Run: m.Key}) }

func (m Measured) With(results ...*events.Result) Measured {
	m.Results = results
	return m
}

func Shard(index, count int) events.Shard { return events.Shard{Index: index, Count: count} }

// Timed returns a workload's wall time, or an error if there are no values.
func Timed(workload string, values ...float64) *events.Result {
	r := &events.Result{Workload: events.Workload{Name: workload}, Measurement: events.Measurement{
		Quantity: events.Quantity{Name: "wall-time", Unit: "s", Direction: events.LowerIsBetter},
		Status:   events.StatusSuccess, Observations: events.Observations{Values: values},
	}}
	if len(values) == 0 {
		r.Measurement.Status, r.Measurement.Reason = events.StatusError, "crashed"
	}
	return r
}

// Keyed names a result, which is an attempt of its own.
func Keyed(key string, r *events.Result) *events.Result {
	r.IngestKey, r.AttemptKey = key, "attempt-"+key
	return r
}

// Edit returns v after a change.
func Edit[T any](v *T, change func(*T)) *T {
	change(v)
	return v
}
