package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/dashboard"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/server"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/feed"
	"github.com/benchledger/benchledger/projections/series"
)

var benchmarks = []string{"a", "b", "c"}

// sampleRun is a run on commit number commit of main or, if it is proposed, of a pull request against that.
type sampleRun struct {
	key      string
	commit   int
	proposed bool
	// lostShard says that it is one of two shards, and the other never comes.
	lostShard bool
	values    map[string]float64
}

// sampleCorrection covers one benchmark of a run, or all for "".
type sampleCorrection struct {
	run, benchmark string
	kind           events.Type
	position       uint64
}

// project is a history that arrives in a ledger, beside a plain record of what has arrived.
type project struct {
	t     *rapid.T
	l     *ledger.Ledger
	url   string
	scope ledger.Scope
	// exact says that the benchmarks have no noise, so that any rise is a regression.
	exact       bool
	runs        []sampleRun
	corrections []sampleCorrection
}

func (p *project) batch(bodies ...events.Body) *events.Batch {
	b := events.NewBatch()
	for _, body := range bodies {
		require.NoError(p.t, b.Add(events.Event{Project: p.scope.Project, Body: body}))
	}
	return b
}

func (p *project) add(bodies ...events.Body) uint64 {
	receipt, err := p.l.Append(context.Background(), p.batch(bodies...))
	require.NoError(p.t, err)
	return receipt.Position
}

func (p *project) eventsOf(r sampleRun) []events.Body {
	object := func(text string) events.Object {
		o, err := events.ParseObject([]byte(text))
		require.NoError(p.t, err)
		return o
	}
	var chain events.Chain
	for n := r.commit; n >= 0; n-- {
		chain.Commits = append(chain.Commits, fmt.Sprint("c", n))
	}
	placement := events.Placement{Branch: "main", Trunk: true}
	if r.proposed {
		placement = events.Placement{Branch: "topic", Base: &events.Base{Revision: chain.Commits[0], Branch: "main", Trunk: true}}
		chain.Commits = slices.Insert(chain.Commits, 0, "of-"+r.key)
	}
	part, tree := &events.PartOpened{Run: r.key, Partial: len(r.values) < len(benchmarks)}, strings.Repeat("a", 40)
	if r.lostShard {
		part.Shard = events.Shard{Index: 1, Count: 2}
	}
	moment := events.At(time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)) // for all, so that only ancestry orders them
	all := []events.Body{&events.AncestryDeclared{Chains: []events.Chain{chain}}, part, &events.Context{
		Producer: events.Producer{Name: "harness", Version: "1", MappingVersion: "v1"}, Source: events.Source{URI: "https://example.org/demo.git"},
		Revision: events.Revision{Key: chain.Commits[0], NativeTime: moment}, Placement: placement, Protocol: object(`{}`),
		Subject:     events.Subject{Name: "core", Components: []events.Component{{Role: events.PrimaryRole}}},
		Environment: events.Environment{SchemaVersion: "test/v1", Identity: object(`{"name":"m"}`)},
		Provenance:  events.Provenance{StartedAt: moment, SubjectDirty: events.Clean, BenchmarkDirty: events.Clean, SubjectTree: tree, BenchmarkTree: tree},
	}}
	for _, name := range slices.Sorted(maps.Keys(r.values)) {
		all = append(all, &events.Result{Workload: events.Workload{Name: name}, Measurement: events.Measurement{
			Quantity: events.Quantity{Name: "wall-time", Unit: "s", Direction: events.LowerIsBetter, Deterministic: &p.exact},
			Status:   events.StatusSuccess, Observations: events.Observations{Values: []float64{r.values[name]}},
		}})
	}
	// A short window, so that a late run's reach ends before the history does.
	return append(all, &events.RunSealed{Run: r.key, Configuration: object(`{"min_points":3,"window":3}`)})
}

func (p *project) record(r sampleRun) {
	p.add(p.eventsOf(r)...)
	p.runs = append(p.runs, r)
}

func (p *project) correct(c sampleCorrection) {
	selection := events.Selection{Run: c.run, Reason: "r"}
	if c.benchmark != "" {
		found, err := p.l.SeriesInRun(context.Background(), p.scope, c.run, series.Selector{Pattern: c.benchmark})
		require.NoError(p.t, err)
		selection.Series = []events.SeriesRef{found[0].SeriesRef}
	}
	var body events.Body = &events.RunRetracted{Run: c.run, Reason: "r"}
	switch {
	case c.kind == events.TypeChangeAccepted:
		body = &events.ChangeAccepted{Selection: selection}
	case c.kind == events.TypeDistributionReset:
		body = &events.DistributionReset{Selection: selection}
	case c.benchmark != "":
		body = &events.ResultsRetracted{Selection: selection}
	}
	before, err := p.l.Position(context.Background(), ledger.AsOf{})
	require.NoError(p.t, err)
	c.position = p.add(body)
	if c.position > before { // or else it would have changed nothing
		p.corrections = append(p.corrections, c)
	}
}

// meddle makes or revokes a correction.
func (p *project) meddle() {
	t := p.t
	if len(p.corrections) > 0 && rapid.IntRange(0, 2).Draw(t, "revoke") == 0 {
		i := rapid.IntRange(0, len(p.corrections)-1).Draw(t, "correction")
		c, err := p.l.CorrectionAt(context.Background(), ledger.AsOf{}, p.corrections[i].position)
		require.NoError(t, err)
		p.add(&events.CorrectionRevoked{Correction: c.ID})
		p.corrections = slices.Delete(p.corrections, i, i+1)
		return
	}
	r := rapid.SampledFrom(p.runs).Draw(t, "run")
	p.correct(sampleCorrection{
		run: r.key, benchmark: rapid.SampledFrom(append(slices.Sorted(maps.Keys(r.values)), "")).Draw(t, "benchmark"),
		kind: rapid.SampledFrom([]events.Type{events.TypeChangeAccepted, events.TypeDistributionReset, events.TypeRunRetracted}).Draw(t, "kind"),
	})
}

func (p *project) inOrder() []sampleRun {
	return slices.SortedFunc(slices.Values(p.runs), func(a, b sampleRun) int { return strings.Compare(a.key, b.key) })
}

// model is the rule for benchmarks without noise: a rise opens a regression, which lasts until the old value is back or a boundary comes.
func (p *project) model() (open []string) {
	for _, name := range benchmarks {
		before, last := map[string]float64{}, math.Inf(1)
		for _, r := range p.inOrder() {
			value, measured := r.values[name]
			var retracted, boundary bool
			for _, c := range p.corrections {
				if c.run == r.key && (c.benchmark == "" || c.benchmark == name) {
					retracted, boundary = retracted || c.kind == events.TypeRunRetracted, boundary || c.kind != events.TypeRunRetracted
				}
			}
			if r.proposed || !measured {
				continue
			}
			if boundary {
				before, last = map[string]float64{}, math.Inf(1)
			}
			if retracted {
				continue
			}
			maps.DeleteFunc(before, func(_ string, old float64) bool { return value <= old })
			if value > last {
				before[r.key] = last
			}
			last = value
		}
		for run := range before {
			open = append(open, name+" "+run)
		}
	}
	slices.Sort(open)
	return open
}

func namesOf(all []analysis.Regression) (names []string) {
	for _, r := range all {
		names = append(names, r.Workload.Name+" "+r.Run)
	}
	slices.Sort(names)
	return names
}

func (p *project) get(path string) []byte {
	response, err := http.Get(p.url + path)
	require.NoError(p.t, err)
	defer func() { require.NoError(p.t, response.Body.Close()) }()
	body, err := io.ReadAll(response.Body)
	require.NoError(p.t, err)
	require.Equal(p.t, http.StatusOK, response.StatusCode, "%s", body)
	return body
}

// agreed returns what is open, once every way of asking has given the same answer.
func (p *project) agreed(from feed.Cursor, lastCommit int) []string {
	t, ctx := p.t, context.Background()
	var answer struct {
		Items []analysis.Regression `json:"items"`
		Open  []analysis.Regression `json:"open_regressions"`
	}
	require.NoError(t, json.Unmarshal(p.get("/api/v1/projects/"+p.scope.Project+"/regressions"), &answer))
	open := namesOf(answer.Items)

	require.NoError(t, json.Unmarshal(p.get("/overview.json?project="+p.scope.Project), &answer))
	require.Equal(t, open, namesOf(answer.Open), "the overview")
	if len(open) > 0 {
		require.Contains(t, string(p.get("/badge.svg?project="+p.scope.Project)), fmt.Sprintf(">%d<", len(open)), "the badge")
	}

	next := sampleRun{key: "next", commit: lastCommit, proposed: true, values: map[string]float64{"a": 1e6, "other": 1}}
	checked, _, err := p.l.CheckUnrecorded(ctx, p.scope.Project, p.batch(p.eventsOf(next)...), comparator.Options{})
	require.NoError(t, err)
	require.Equal(t, open, namesOf(checked.Open), "check")

	announced := map[string]bool{}
	require.NoError(t, p.l.Watch(ctx, ledger.WatchOptions{Filter: feed.Filter{Project: p.scope.Project}, From: &from, NoFollow: true}, func(e *feed.Event) error {
		switch c := e.Comparison; e.Type {
		case feed.Opened:
			require.NotContains(t, announced, c.Workload.Name+" "+e.Run, "opened twice")
			announced[c.Workload.Name+" "+e.Run] = true
		case feed.Resolved:
			require.Contains(t, announced, c.Workload.Name+" "+c.OpenedBy, "resolved, but not open")
			delete(announced, c.Workload.Name+" "+c.OpenedBy)
		}
		return nil
	}))
	require.Equal(t, open, slices.Sorted(maps.Keys(announced)), "the feed")
	return open
}

func drawHistory(t *rapid.T, exact bool) (runs []sampleRun) {
	levels, commit := map[string]float64{"a": 4, "b": 4, "c": 4}, 0
	for i := range rapid.IntRange(2, 20).Draw(t, "runs") {
		kind := rapid.IntRange(0, 9).Draw(t, "kind")
		commit += rapid.IntRange(0, 2).Draw(t, "commits")
		r := sampleRun{key: fmt.Sprintf("r%02d", i), commit: commit, proposed: kind == 9, lostShard: kind == 8 && exact, values: map[string]float64{}}
		for _, name := range benchmarks {
			if rapid.IntRange(0, 4).Draw(t, "moves") == 4 {
				levels[name] = rapid.SampledFrom([]float64{2, 4, 8, 16}).Draw(t, "level")
			}
			if len(r.values) == 0 && name == "c" || rapid.IntRange(0, 5).Draw(t, "skipped") < 5 {
				r.values[name] = levels[name]
			}
			if _, measured := r.values[name]; measured && !exact {
				r.values[name] *= 1 + float64(rapid.IntRange(0, 20).Draw(t, "noise"))/1000
			}
		}
		runs = append(runs, r)
	}
	return runs
}

// Without noise, the answer is a plain model's. With noise, it is that of the same runs recorded in order.
func TestEveryWayOfAskingAgreesOnWhatIsOpen(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	l, err := ledger.Open(ctx, t.TempDir(), ledger.Options{Create: true, Author: "tester"})
	require.NoError(t, err)
	defer func() { require.NoError(t, l.Close()) }()
	s, err := server.Listen(ctx, l, server.Options{Address: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler), Pages: dashboard.New(l)})
	require.NoError(t, err)
	serving, stop := context.WithCancel(ctx)
	ended := make(chan error)
	go func() { ended <- s.Serve(serving) }()
	defer func() {
		stop()
		require.NoError(t, <-ended)
	}()

	projects, everOpen := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		exact := rapid.Bool().Draw(t, "exact")
		newProject := func() *project {
			projects++
			return &project{t: t, l: l, url: s.URL(), scope: ledger.Scope{Project: fmt.Sprint("p", projects)}, exact: exact}
		}
		position, err := l.Position(ctx, ledger.AsOf{})
		require.NoError(t, err)
		p, runs := newProject(), drawHistory(t, exact)
		lastCommit := runs[len(runs)-1].commit
		for _, r := range rapid.Permutation(runs).Draw(t, "arrival") {
			p.record(r)
			if rapid.IntRange(0, 2).Draw(t, "meddle") == 2 {
				p.meddle()
			}
			if open := p.agreed(feed.After(position), lastCommit); exact {
				require.Equal(t, p.model(), open)
			}
		}
		orderly := newProject()
		for _, r := range p.inOrder() {
			orderly.record(r)
			for _, c := range p.corrections {
				if c.run == r.key {
					orderly.correct(c)
				}
			}
		}
		open := p.agreed(feed.After(position), lastCommit)
		require.Equal(t, orderly.agreed(feed.After(position), lastCommit), open)
		everOpen += len(open)
	})
	require.Positive(t, everOpen)
	verified, err := l.Verify(ctx, ledger.VerifyOptions{Projections: true})
	require.NoError(t, err)
	require.Empty(t, verified.Mismatch)
}
