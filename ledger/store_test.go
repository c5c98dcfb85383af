package ledger_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/standings"
)

// tester is what *testing.T and *rapid.T share.
type tester interface {
	require.TestingT
	Helper()
	Cleanup(func())
}

// background outlives a test's own context, which ends before its clean-up.
var background = context.Background()

// store is a ledger in a scratch folder, whose methods fail the test on an error.
type store struct {
	*ledger.Ledger
	t     tester
	dir   string
	scope ledger.Scope
	// clock is the time in nanoseconds. Each append moves it on a second.
	clock   *atomic.Int64
	notices *notices
}

type notices struct {
	sync.Mutex
	text string
}

func (n *notices) add(message string) {
	n.Lock()
	defer n.Unlock()
	n.text += message + "\n"
}

func scratch(t tester) string {
	dir, err := os.MkdirTemp("", "ledger-test")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	return dir
}

func newStore(t tester) *store {
	s := &store{t: t, dir: scratch(t), scope: ledger.Scope{Project: project}, clock: &atomic.Int64{}, notices: &notices{}}
	s.clock.Store(today.UnixNano())
	s.open()
	t.Cleanup(s.close)
	return s
}

func (s *store) now() time.Time { return time.Unix(0, s.clock.Load()) }

func (s *store) options() ledger.Options {
	return ledger.Options{Create: true, Author: "tester", Now: s.now, Notify: s.notices.add}
}

func (s *store) open() {
	s.t.Helper()
	l, err := ledger.Open(background, s.dir, s.options())
	require.NoError(s.t, err)
	s.Ledger = l
}

func (s *store) close() { require.NoError(s.t, s.Close()) }

func (s *store) reopen() {
	s.close()
	s.open()
}

func (s *store) path(names ...string) string { return filepath.Join(s.dir, filepath.Join(names...)) }

// asOf returns the store with its queries set to a moment.
func (s *store) asOf(moment ledger.AsOf) *store {
	past := *s
	past.scope.AsOf = moment
	return &past
}

func (s *store) at(position uint64) *store { return s.asOf(ledger.AtPosition(position)) }

// in returns the store with its appends and queries set to another project.
func (s *store) in(t tester, project string) *store {
	other := *s
	other.t, other.scope.Project = t, project
	return &other
}

// batch takes bodies, whole events, and lists of either.
func (s *store) batch(items ...any) (*events.Batch, error) {
	b := events.NewBatch()
	for _, e := range eventsOf(items...) {
		if e.Project == "" {
			e.Project = s.scope.Project
		}
		if err := b.Add(e); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (s *store) try(items ...any) (ledger.Receipt, error) {
	b, err := s.batch(items...)
	if err != nil {
		return ledger.Receipt{}, err
	}
	s.clock.Add(int64(time.Second))
	return s.Append(background, b)
}

func (s *store) add(items ...any) ledger.Receipt {
	s.t.Helper()
	receipt, err := s.try(items...)
	require.NoError(s.t, err)
	return receipt
}

// refuses checks that a batch is turned away, for a reason, and leaves no trace.
func (s *store) refuses(reason string, items ...any) {
	s.t.Helper()
	before := s.log()
	_, err := s.try(items...)
	require.ErrorContains(s.t, err, reason)
	require.ErrorAs(s.t, err, new(*events.InputError))
	require.Equal(s.t, before, s.log())
}

func (s *store) addJSON(text string) ledger.Receipt {
	s.t.Helper()
	batches, err := events.ReadJSON(strings.NewReader(text), "events.jsonl", s.scope.Project)
	require.NoError(s.t, err)
	s.clock.Add(int64(time.Second))
	receipt, err := s.Append(background, batches...)
	require.NoError(s.t, err)
	return receipt
}

// merge pipes another store's log into this one.
func (s *store) merge(from *store) ledger.Receipt {
	s.t.Helper()
	return s.addJSON(from.log())
}

func (s *store) log() string {
	s.t.Helper()
	var text []byte
	require.NoError(s.t, s.Log(background, ledger.LogFilter{AsOf: s.scope.AsOf}, func(r *events.Record) (err error) {
		text, err = events.AppendJSON(text, r)
		return err
	}))
	return string(text)
}

func (s *store) records() (all []events.Record) {
	s.t.Helper()
	require.NoError(s.t, s.Log(background, ledger.LogFilter{AsOf: s.scope.AsOf}, func(r *events.Record) error {
		all = append(all, *r)
		all[len(all)-1].Leaf = bytes.Clone(r.Leaf)
		return nil
	}))
	return all
}

// verify checks the log, and that a replay gives the very rows that the store has.
func (s *store) verify() ledger.Verification {
	s.t.Helper()
	v, err := s.Verify(background, ledger.VerifyOptions{Projections: true})
	require.NoError(s.t, err)
	require.True(s.t, v.OK, "damage: %v; mismatch: %s", v.Damage, v.Mismatch)
	return v
}

func (s *store) rebuild() {
	s.t.Helper()
	_, err := s.Rebuild(background)
	require.NoError(s.t, err)
}

// answer asks a query that takes one argument besides its scope.
func answer[A, T any](s *store, query func(context.Context, ledger.Scope, A) (T, error), argument A) T {
	s.t.Helper()
	got, err := query(background, s.scope, argument)
	require.NoError(s.t, err)
	return got
}

func (s *store) run(ref string) *ledger.RunDetail { return answer(s, s.Run, ref) }
func (s *store) runs() []ledger.RunSummary        { return answer(s, s.Runs, ledger.RunFilter{}) }
func (s *store) boards() []standings.Board        { return answer(s, s.Standings, ledger.SpecFilter{}) }
func (s *store) verdicts() []standings.Current    { return answer(s, s.Verdicts, ledger.SpecFilter{}) }
func (s *store) coverage() []standings.Coverage   { return answer(s, s.Coverage, ledger.SpecFilter{}) }
func (s *store) history() []series.Series         { return answer(s, s.History, ledger.SeriesFilter{}) }

func (s *store) results(ref string) (found []*events.Document) {
	s.t.Helper()
	require.NoError(s.t, s.Results(background, s.scope, ref, func(d *events.Document) error {
		found = append(found, d)
		return nil
	}))
	return found
}

func (s *store) json(v any) string {
	s.t.Helper()
	text, err := json.Marshal(v, json.Deterministic(true))
	require.NoError(s.t, err)
	return string(text)
}

// everything returns the answer to every query, as text.
func (s *store) everything() string {
	s.t.Helper()
	projects, err := s.Projects(background, s.scope.AsOf)
	require.NoError(s.t, err)
	all := []any{projects, s.log(), s.runs(), s.boards(), s.verdicts(), s.coverage(), s.history()}
	for _, run := range s.runs() {
		all = append(all, s.run(run.Key))
		if run.Complete {
			all = append(all, s.results(run.Key), s.compare(run.Key))
		}
	}
	return strings.Join(each(all, s.json), "\n")
}

func each[T, U any](items []T, f func(T) U) (mapped []U) {
	for _, item := range items {
		mapped = append(mapped, f(item))
	}
	return mapped
}
