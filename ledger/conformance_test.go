package ledger_test

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/server"
	gatepolicy "github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/changes"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/feed"
	"github.com/benchledger/benchledger/projections/series"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func dial(s *Store) *ledger.Client {
	address, _ := s.Serve(server.Options{})
	return Dial(s.T, address, ledger.DialOptions{Author: "tester"})
}

// identityOf is all that a caller can learn from an error.
func identityOf(err error) string {
	if err == nil {
		return ""
	}
	facts := []string{err.Error()}
	for _, kind := range []error{ledger.ErrNotFound, ledger.ErrRefused, ledger.ErrInvalid, ledger.ErrForbidden, ledger.ErrNoLedger, ledger.ErrClosed} {
		if errors.Is(err, kind) {
			facts = append(facts, "is "+kind.Error())
		}
	}
	if input, ok := errors.AsType[*events.InputError](err); ok {
		facts = append(facts, fmt.Sprintf("at %q line %d: %v", input.Origin.File, input.Origin.Line, input.Err))
	}
	if damage, ok := errors.AsType[*ledger.Damage](err); ok {
		facts = append(facts, fmt.Sprint("damage ", *damage))
	}
	return strings.Join(facts, " | ")
}

func gather[T any](stream func(func(*T) error) error) (all []T, err error) {
	err = stream(func(item *T) error { all = append(all, *item); return nil })
	return all, err
}

// TestConformance takes an embedded ledger and a served one through the same
// calls. Each must give the expected answer, and the two must agree in full.
func TestConformance(t *testing.T) {
	const odd = "a/b%2F?#..µ"
	here, there := NewStore(t).In(t, odd), NewStore(t).In(t, odd)
	var tester ledger.IssuedToken
	for _, s := range []*Store{here, there} {
		var err error
		tester, err = s.CreateToken(Background, ledger.Grant{Name: "tester", Role: ledger.RoleAdmin})
		require.NoError(t, err)
	}
	address, _ := there.Serve(server.Options{})
	sides := []ledger.API{here.Ledger, Dial(t, address, ledger.DialOptions{Token: tester.Secret})}
	s, ctx := here.Scope, Background
	called := map[string]bool{"Close": true}
	same := func(method, want string, call func(ledger.API) (any, error)) {
		t.Helper()
		called[method] = true
		var got [2]string
		for i, side := range sides {
			answer, err := call(side)
			got[i] = identityOf(err)
			if err == nil {
				if r, ok := answer.(ledger.Receipt); ok {
					answer = []any{wire.ReceiptOf(r), Each(r.Refused, func(e *events.InputError) string { return identityOf(e) })}
				}
				text, err := wire.Marshal(answer)
				require.NoError(t, err)
				got[i] = string(text)
			}
		}
		assert.Contains(t, got[0], want, method)
		assert.Equal(t, got[0], got[1], method)
	}
	add := func(want string, items ...any) {
		t.Helper()
		b := here.MustBatch(items...)
		b.Independent = true
		same("Append", want, func(l ledger.API) (any, error) { return l.Append(ctx, b) })
	}

	add(`"runs":["j"]`, SortSpec, Declare("quick", 1, 2), Judged{Key: "j", By: "quick", Points: Cases("1 2 3", "F L 1")})
	for i := range 16 {
		add(`"results":2`, Measured{Key: fmt.Sprint("m", i), Order: i + 1}.With(Timed("parse", float64(10+i/8*10)), Timed("vast", math.MaxFloat64)))
	}
	for _, key := range []string{"/", ".", "..", odd} {
		add(`"results":1`, Measured{Key: key, Suite: "odd"}.With(Timed("w", 1)))
		same("Run", `"kind":"measured"`, func(l ledger.API) (any, error) { return l.Run(ctx, s, key) })
	}
	d := UsualDuel(events.Variants)
	add(`"runs":["duel"]`, d)
	add(`"results":1`, Measured{Key: "k", Suite: "keyed", Keyed: true}.With(Keyed("a", Timed("w", 1))))
	add(`is refused`, Measured{Key: "k", Suite: "keyed", Keyed: true}.With(Keyed("a", Timed("w", 2)), Keyed("b", Timed("w", 3))))
	add(`is refused | at "in.jsonl" line 7`, events.Event{Body: Retract("none"), Origin: events.Origin{File: "in.jsonl", Line: 7}})
	add(`"events":2`, Retract("m0"), &events.BaselineSaved{Name: "v/1", Run: "m3"})
	add(`"duplicate_events":1`, Retract("m0"))
	same("Append", `"events":0`, func(l ledger.API) (any, error) { return l.Append(ctx) })
	unstored := here.MustBatch(Measured{Key: "new", Order: 99}.With(Timed("parse", 90)))
	same("DryRun", `"results":1`, func(l ledger.API) (any, error) { return l.DryRun(ctx, unstored) })
	same("MissingAncestry", `["b"]`, func(l ledger.API) (any, error) {
		return l.MissingAncestry(ctx, odd, []events.Chain{{Commits: []string{"a"}, Parent: "b"}})
	})

	same("Projects", odd, func(l ledger.API) (any, error) { return l.Projects(ctx, ledger.AsOf{}) })
	for _, past := range []ledger.AsOf{ledger.AtPosition(0), ledger.AtTime(Minute(0).Std())} {
		same("Projects", "[]", func(l ledger.API) (any, error) { return l.Projects(ctx, past) })
	}
	same("Position", "0", func(l ledger.API) (any, error) { return l.Position(ctx, ledger.AtPosition(0)) })
	same("Position", "", func(l ledger.API) (any, error) { return l.Position(ctx, ledger.AsOf{}) })
	same("Runs", `[{"run":"m15"`, func(l ledger.API) (any, error) {
		return l.Runs(ctx, s, ledger.RunFilter{Suite: "core", Limit: 3, Before: 91})
	})
	same("Run", `"verdict":"lost"`, func(l ledger.API) (any, error) { return l.Run(ctx, s, "j") })
	same("Run", "is not found", func(l ledger.API) (any, error) { return l.Run(ctx, s, "") })
	same("Run", "ambiguous", func(l ledger.API) (any, error) { return l.Run(ctx, s, "m") })
	for ref, want := range map[string]string{"duel": `"slot"`, "j": `"wall-time"`, "none": "is not found"} {
		same("Results", want, func(l ledger.API) (any, error) {
			return gather(func(emit func(*events.Document) error) error { return l.Results(ctx, s, ref, emit) })
		})
	}
	same("Results", "enough", func(l ledger.API) (any, error) {
		return nil, l.Results(ctx, s, "duel", func(*events.Document) error { return errors.New("enough") })
	})
	add(`"events":1`, &events.RunAttached{RunNote: events.RunNote{Run: ".."}, Name: "é.pprof", Data: []byte{0xff, 0, 1}})
	for name, want := range map[string]string{"é.pprof": `"/wAB"`, "../none": "is not found"} {
		same("Attachment", want, func(l ledger.API) (any, error) { return l.Attachment(ctx, s, "..", name) })
	}
	same("RunSamples", `"+Inf"`, func(l ledger.API) (any, error) { return l.RunSamples(ctx, s, "m1") })
	same("Baselines", `"name":"v/1"`, func(l ledger.API) (any, error) { return l.Baselines(ctx, s) })
	same("BaselineSamples", `"pin":{`, func(l ledger.API) (any, error) { return l.BaselineSamples(ctx, s, "v/1") })
	parse := series.Selector{Pattern: "par*", Quantity: "wall-time", Suite: "core", Machine: "m1"}
	same("History", `"earlier_points":true`, func(l ledger.API) (any, error) {
		return l.History(ctx, s, ledger.SeriesFilter{Selector: parse, Last: 2, Limit: 1})
	})
	same("RetractedResults", "", func(l ledger.API) (any, error) { return l.RetractedResults(ctx, s, "m2") })
	same("SeriesInRun", `"workload":"parse"`, func(l ledger.API) (any, error) { return l.SeriesInRun(ctx, s, "m2", parse) })
	same("PairSeries", `"to":{"workload":"vast"`, func(l ledger.API) (any, error) {
		return l.PairSeries(ctx, s, series.Selector{Pattern: "parse"}, series.Selector{Pattern: "vast"})
	})
	same("Standings", `"rank":1`, func(l ledger.API) (any, error) { return l.Standings(ctx, s, ledger.SpecFilter{Point: "N1-L1"}) })
	same("Verdicts", `"verdict":"failed"`, func(l ledger.API) (any, error) { return l.Verdicts(ctx, s, ledger.SpecFilter{Machine: "m1"}) })
	same("Coverage", `"in":[1,2]`, func(l ledger.API) (any, error) { return l.Coverage(ctx, s, ledger.SpecFilter{Spec: "sort"}) })
	same("Corrections", "the fan was broken", func(l ledger.API) (any, error) { return l.Corrections(ctx, s) })
	all, err := here.Corrections(ctx, s)
	require.NoError(t, err)
	same("CorrectionAt", `"run":"m0"`, func(l ledger.API) (any, error) { return l.CorrectionAt(ctx, ledger.AsOf{}, all[0].Position) })
	same("IdentityPolicy", events.DefaultIdentity, func(l ledger.API) (any, error) { return l.IdentityPolicy(ctx, s) })

	options := comparator.Options{
		Estimator: "min", Set: map[string]string{"min_effect": "0.07"}, Policy: &gatepolicy.Policy{Preset: gatepolicy.FailClosed}, Explain: true, Only: parse,
		Base: &events.Base{Revision: "rev-8-0"}, BaseChain: append([]string{"rev-8-0"}, strings.Fields(strings.Repeat(TreeOf("c")+" ", 30_000))...),
	}
	same("CompareHistory", `"min_effect":0.07`, func(l ledger.API) (any, error) { return l.CompareHistory(ctx, s, "m8", options) })
	same("CompareHistory", "is invalid", func(l ledger.API) (any, error) {
		return l.CompareHistory(ctx, s, "m8", comparator.Options{Method: "guess"})
	})
	same("CompareRun", `"regressed"`, func(l ledger.API) (any, error) { return l.CompareRun(ctx, s, "duel", d.RunOptions) })
	options.Base, options.BaseChain = nil, nil
	same("Check", `"decision":"reject"`, func(l ledger.API) (any, error) { return l.Check(ctx, s, "m8", options) })
	same("CheckUnrecorded", `"decision":"reject"`, func(l ledger.API) (any, error) {
		result, receipt, err := l.CheckUnrecorded(ctx, odd, unstored, options)
		return []any{result, wire.ReceiptOf(receipt)}, err
	})
	same("OpenRegressions", `"age":`, func(l ledger.API) (any, error) { return l.OpenRegressions(ctx, s) })
	same("Changes", `"nearby":[10,`, func(l ledger.API) (any, error) { return l.Changes(ctx, s, changes.Options{Selector: parse}) })

	for _, f := range []ledger.LogFilter{{}, {After: 20, AsOf: ledger.AtPosition(40), Project: odd}} {
		same("Log", `"Leaf":"`, func(l ledger.API) (any, error) {
			return gather(func(visit func(*events.Record) error) error { return l.Log(ctx, f, visit) })
		})
	}
	for want, o := range map[string]ledger.WatchOptions{
		"standings.changed": {From: &feed.Cursor{}, NoFollow: true},
		"run.judged":        {From: &feed.Cursor{Position: 3, Index: 1}, NoFollow: true, Filter: feed.Filter{Project: odd, Types: []feed.Type{"run"}}},
		"is not found":      {From: &feed.Cursor{Position: 1 << 40}},
	} {
		same("Watch", want, func(l ledger.API) (any, error) {
			return gather(func(deliver func(*feed.Event) error) error { return l.Watch(ctx, o, deliver) })
		})
	}
	same("PublicKey", "is not found", func(l ledger.API) (any, error) { return l.PublicKey(ctx) })
	older, err := here.Checkpoint(ctx, ledger.CheckpointOptions{AsOf: ledger.AtPosition(40)})
	require.NoError(t, err)
	write(t, there.Path("signing.key"), read(t, here.Path("signing.key")))
	same("PublicKey", older.PublicKey, func(l ledger.API) (any, error) { return l.PublicKey(ctx) })
	same("Checkpoint", `"consistency":["`, func(l ledger.API) (any, error) { return l.Checkpoint(ctx, ledger.CheckpointOptions{Since: 7}) })
	same("Prove", `"leaf":"`, func(l ledger.API) (any, error) { return l.Prove(ctx, s, "j") })
	same("Verify", `"extends":true`, func(l ledger.API) (any, error) { return l.Verify(ctx, ledger.VerifyOptions{Since: older}) })
	older.Root[0]++
	same("Verify", `"extends":false`, func(l ledger.API) (any, error) { return l.Verify(ctx, ledger.VerifyOptions{Since: older}) })
	same("Entries", `["QkxHU`, func(l ledger.API) (any, error) {
		return gather(func(visit func(*[]byte) error) error {
			return l.Entries(ctx, 3, func(e []byte) error { return visit(&e) })
		})
	})
	same("Rebuild", "1", func(l ledger.API) (any, error) { return l.Rebuild(ctx) })
	same("Verify", `"ok":true`, func(l ledger.API) (any, error) { return l.Verify(ctx, ledger.VerifyOptions{Projections: true}) })
	same("Damage", "null", func(l ledger.API) (any, error) { return l.Damage(), nil })

	sameContest(t, here, same)

	same("CreateToken", "is invalid", func(l ledger.API) (any, error) { return l.CreateToken(ctx, ledger.Grant{Name: "x", Role: "boss"}) })
	same("RevokeToken", "is not found", func(l ledger.API) (any, error) { return l.RevokeToken(ctx, "a.*") })
	same("Tokens", `"revoked_at":"2026-03-01`, func(l ledger.API) (any, error) {
		made, err := l.CreateToken(ctx, ledger.Grant{Name: "ci", Role: ledger.RoleWrite, Project: odd})
		require.NoError(t, err)
		_, err = l.RevokeToken(ctx, made.Secret)
		require.NoError(t, err)
		all, err := l.Tokens(ctx)
		all = slices.DeleteFunc(all, func(t ledger.Token) bool { return t.Name == "tester" })
		all[0].ID = ""
		return all, err
	})

	for _, side := range sides {
		require.NoError(t, side.Close())
	}
	same("Runs", "is the ledger is closed", func(l ledger.API) (any, error) { return l.Runs(ctx, s, ledger.RunFilter{}) })
	same("Tokens", "is the ledger is closed", func(l ledger.API) (any, error) { return l.Tokens(ctx) })
	for method := range reflect.TypeFor[ledger.API]().Methods() {
		assert.True(t, called[method.Name], "%s is not in the suite", method.Name)
	}
}

// The first answer is lost, and before the retry arrives, somebody undoes the correction.
func TestARetryRepeatsNoCorrection(t *testing.T) {
	s := filled(t)
	address, _ := s.Serve(server.Options{})
	target, err := url.Parse(address)
	require.NoError(t, err)
	relay := &httputil.ReverseProxy{Rewrite: func(p *httputil.ProxyRequest) { p.SetURL(target) }}
	var posts atomic.Int32
	flaky := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			relay.ServeHTTP(w, r)
			return
		}
		switch posts.Add(1) {
		case 1:
			http.Error(w, "no upstream", http.StatusBadGateway)
		case 2:
			relay.ServeHTTP(httptest.NewRecorder(), r)
			made, _ := s.Corrections(Background, s.Scope)
			s.Add(&events.CorrectionRevoked{Correction: made[0].ID})
			panic(http.ErrAbortHandler)
		case 4:
			panic(http.ErrAbortHandler)
		default:
			relay.ServeHTTP(w, r)
		}
	}))
	defer flaky.Close()
	c := Dial(t, flaky.URL, ledger.DialOptions{})

	receipt, err := c.Append(Background, s.MustBatch(Retract("m1")))
	require.NoError(t, err)
	assert.Equal(t, [2]int{0, 1}, [2]int{receipt.Events, receipt.DuplicateEvents})
	made, err := c.Corrections(Background, s.Scope)
	require.NoError(t, err)
	require.Len(t, made, 1)
	assert.NotNil(t, made[0].Revoked)

	_, err = c.CreateToken(Background, ledger.Grant{Name: "ci", Role: ledger.RoleRead})
	assert.ErrorContains(t, err, "cannot reach", "a token is not asked for twice")
	assert.EqualValues(t, 4, posts.Load())
}

func TestLargeBatchesOverANetwork(t *testing.T) {
	s := NewStore(t)
	address, _ := s.Serve(server.Options{MaxBody: 2 << 20})
	for _, far := range []bool{false, true} {
		c := Dial(t, address, ledger.DialOptions{})
		if far {
			c.ActAsIfFar()
		}
		send := func(results int) (ledger.Receipt, error) {
			run := Measured{Key: fmt.Sprint(far, "-", results)}
			for i := range results {
				run.Results = append(run.Results, Timed(fmt.Sprint(strings.Repeat("w", 1000), i), 1))
			}
			return c.Append(Background, s.MustBatch(run))
		}
		receipt, err := send(1500)
		require.NoError(t, err)
		assert.Equal(t, 1500, receipt.Results)
		_, err = send(3000)
		problem, _ := errors.AsType[*ledger.Problem](err)
		require.NotNil(t, problem, err)
		assert.Equal(t, http.StatusRequestEntityTooLarge, problem.Status)
	}
}

func TestDialSaysWhatIsThere(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") }))
	_, err := ledger.Dial(Background, other.URL, ledger.DialOptions{})
	assert.ErrorContains(t, err, "is not a benchledger server")
	other.Close()
	_, err = ledger.Dial(Background, other.URL, ledger.DialOptions{RetryFor: -1})
	assert.ErrorContains(t, err, "cannot reach the server at "+other.URL)
	_, err = ledger.Dial(Background, strings.Replace(other.URL, "//", "//ada:hush@", 1), ledger.DialOptions{})
	assert.ErrorContains(t, err, "no password")
	assert.NotContains(t, err.Error(), "hush")
}
