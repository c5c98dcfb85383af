package ledgertest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/feed"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/standings"
)

// Tester is what *testing.T and *rapid.T share.
type Tester interface {
	require.TestingT
	Helper()
	Cleanup(func())
}

// Background outlives a test's own context, which ends before its clean-up.
var Background = context.Background()

// Store is a ledger in a scratch folder, whose methods fail the test on an error.
type Store struct {
	*ledger.Ledger
	T     Tester
	Dir   string
	Scope ledger.Scope
	// Clock is the time in nanoseconds. Each append moves it on a second.
	Clock   *atomic.Int64
	Notices *Notices
}

type Notices struct {
	sync.Mutex
	Text string
}

func (n *Notices) add(message string) {
	n.Lock()
	defer n.Unlock()
	n.Text += message + "\n"
}

func Scratch(t Tester) string {
	dir, err := os.MkdirTemp("", "ledger-test")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	return dir
}

func NewStore(t Tester) *Store {
	s := &Store{T: t, Dir: Scratch(t), Scope: ledger.Scope{Project: Project}, Clock: &atomic.Int64{}, Notices: &Notices{}}
	s.Clock.Store(Today.UnixNano())
	s.Open()
	t.Cleanup(s.MustClose)
	return s
}

func (s *Store) Now() time.Time { return time.Unix(0, s.Clock.Load()) }

func (s *Store) Options() ledger.Options {
	return ledger.Options{Create: true, Author: "tester", Now: s.Now, Notify: s.Notices.add}
}

func (s *Store) Open() {
	s.T.Helper()
	l, err := ledger.Open(Background, s.Dir, s.Options())
	require.NoError(s.T, err)
	s.Ledger = l
}

func (s *Store) MustClose() { require.NoError(s.T, s.Close()) }

func (s *Store) Reopen() {
	s.MustClose()
	s.Open()
}

func (s *Store) Path(names ...string) string { return filepath.Join(s.Dir, filepath.Join(names...)) }

// AsOf returns the store with its queries set to a moment.
func (s *Store) AsOf(moment ledger.AsOf) *Store {
	past := *s
	past.Scope.AsOf = moment
	return &past
}

func (s *Store) At(position uint64) *Store { return s.AsOf(ledger.AtPosition(position)) }

// In returns the store with its appends and queries set to another project.
func (s *Store) In(t Tester, project string) *Store {
	other := *s
	other.T, other.Scope.Project = t, project
	return &other
}

// Batch takes bodies, whole events, and lists of either.
func (s *Store) Batch(items ...any) (*events.Batch, error) {
	b := events.NewBatch()
	for _, e := range EventsOf(items...) {
		if e.Project == "" {
			e.Project = s.Scope.Project
		}
		if err := b.Add(e); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (s *Store) Try(items ...any) (ledger.Receipt, error) {
	b, err := s.Batch(items...)
	if err != nil {
		return ledger.Receipt{}, err
	}
	s.Clock.Add(int64(time.Second))
	return s.Append(Background, b)
}

func (s *Store) Add(items ...any) ledger.Receipt {
	s.T.Helper()
	receipt, err := s.Try(items...)
	require.NoError(s.T, err)
	return receipt
}

// Refuses checks that a batch is turned away, for a reason, and leaves no trace.
func (s *Store) Refuses(reason string, items ...any) {
	s.T.Helper()
	before := s.MustLog()
	_, err := s.Try(items...)
	require.ErrorContains(s.T, err, reason)
	require.ErrorAs(s.T, err, new(*events.InputError))
	require.Equal(s.T, before, s.MustLog())
}

func (s *Store) AddJSON(text string) ledger.Receipt {
	s.T.Helper()
	batches, err := events.ReadJSON(strings.NewReader(text), "events.jsonl", s.Scope.Project)
	require.NoError(s.T, err)
	s.Clock.Add(int64(time.Second))
	receipt, err := s.Append(Background, batches...)
	require.NoError(s.T, err)
	return receipt
}

// Merge pipes another store's log into this one.
func (s *Store) Merge(from *Store) ledger.Receipt {
	s.T.Helper()
	return s.AddJSON(from.MustLog())
}

func (s *Store) MustLog() string {
	s.T.Helper()
	var text []byte
	require.NoError(s.T, s.Log(Background, ledger.LogFilter{AsOf: s.Scope.AsOf}, func(r *events.Record) (err error) {
		text, err = events.AppendJSON(text, r)
		return err
	}))
	return string(text)
}

func (s *Store) Records() (all []events.Record) {
	s.T.Helper()
	require.NoError(s.T, s.Log(Background, ledger.LogFilter{AsOf: s.Scope.AsOf}, func(r *events.Record) error {
		all = append(all, *r)
		all[len(all)-1].Leaf = bytes.Clone(r.Leaf)
		return nil
	}))
	return all
}

// MustVerify checks the log, and that a replay gives the very rows that the store has.
func (s *Store) MustVerify() ledger.Verification {
	s.T.Helper()
	v, err := s.Verify(Background, ledger.VerifyOptions{Projections: true})
	require.NoError(s.T, err)
	require.True(s.T, v.OK, "damage: %v; mismatch: %s", v.Damage, v.Mismatch)
	return v
}

func (s *Store) MustRebuild() {
	s.T.Helper()
	_, err := s.Rebuild(Background)
	require.NoError(s.T, err)
}

// Answer asks a query that takes one argument besides its scope.
func Answer[A, T any](s *Store, query func(context.Context, ledger.Scope, A) (T, error), argument A) T {
	s.T.Helper()
	got, err := query(Background, s.Scope, argument)
	require.NoError(s.T, err)
	return got
}

func (s *Store) MustRun(ref string) *ledger.RunDetail { return Answer(s, s.Run, ref) }
func (s *Store) MustRuns() []ledger.RunSummary        { return Answer(s, s.Runs, ledger.RunFilter{}) }
func (s *Store) Boards() []standings.Board            { return Answer(s, s.Standings, ledger.SpecFilter{}) }
func (s *Store) MustVerdicts() []standings.Current    { return Answer(s, s.Verdicts, ledger.SpecFilter{}) }
func (s *Store) MustCoverage() []standings.Coverage {
	return Answer(s, s.Coverage, ledger.SpecFilter{})
}
func (s *Store) MustHistory() []series.Series { return Answer(s, s.History, ledger.SeriesFilter{}) }

func (s *Store) MustResults(ref string) (found []*events.Document) {
	s.T.Helper()
	require.NoError(s.T, s.Results(Background, s.Scope, ref, func(d *events.Document) error {
		found = append(found, d)
		return nil
	}))
	return found
}

func (s *Store) JSON(v any) string {
	s.T.Helper()
	text, err := json.Marshal(v, json.Deterministic(true))
	require.NoError(s.T, err)
	return string(text)
}

// Everything returns the answer to every query, as text.
func (s *Store) Everything() string {
	s.T.Helper()
	projects, err := s.Projects(Background, s.Scope.AsOf)
	require.NoError(s.T, err)
	all := []any{projects, s.MustLog(), s.MustRuns(), s.Boards(), s.MustVerdicts(), s.MustCoverage(), s.MustHistory()}
	for _, run := range s.MustRuns() {
		all = append(all, s.MustRun(run.Key))
		if run.Complete {
			all = append(all, s.MustResults(run.Key), s.Compare(run.Key))
		}
	}
	return strings.Join(Each(all, s.JSON), "\n")
}

func Each[T, U any](items []T, f func(T) U) (mapped []U) {
	for _, item := range items {
		mapped = append(mapped, f(item))
	}
	return mapped
}

// Projects runs subtests in projects of their own, which share one store. The
// store is verified at the end.
func Projects(t *testing.T, setup ...any) func(name string, test func(*testing.T, *Store)) {
	shared, count := NewStore(t), 0
	t.Cleanup(func() { shared.MustVerify() })
	return func(name string, test func(*testing.T, *Store)) {
		count++
		t.Run(name, func(t *testing.T) {
			s := shared.In(t, fmt.Sprint("p", count))
			s.Add(setup...)
			test(t, s)
		})
	}
}

func (s *Store) Feed(from feed.Cursor, f feed.Filter) (all []*feed.Event) {
	s.T.Helper()
	require.NoError(s.T, s.Watch(Background, ledger.WatchOptions{Filter: f, From: &from, NoFollow: true}, func(e *feed.Event) error {
		all = append(all, e)
		return nil
	}))
	return all
}
