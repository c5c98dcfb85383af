package ledger_test

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/server"
)

// team is a served store, and a client for each of some tokens.
func team(t *testing.T, s *store, grants ...ledger.Grant) (clients []*ledger.Client) {
	address, _ := s.serve(server.Options{})
	for _, g := range grants {
		made, err := s.CreateToken(background, g)
		require.NoError(t, err)
		clients = append(clients, dial(t, address, ledger.DialOptions{Token: made.Secret, Author: "forged"}))
	}
	return clients
}

func writer(name string) ledger.Grant { return ledger.Grant{Name: name, Role: ledger.RoleWrite} }

func TestAWriterChangesOnlyItsOwn(t *testing.T) {
	s := newStore(t)
	clients := team(t, s, writer("ada"), writer("bob"), writer("ada"), ledger.Grant{Name: "root", Role: ledger.RoleAdmin})
	ada, bob, adaAgain, root := clients[0], clients[1], clients[2], clients[3]
	send := func(c *ledger.Client, items ...any) error {
		_, err := c.Append(background, s.mustBatch(items...))
		return err
	}
	open := judged{key: "open", by: "quick", points: cases("1")}
	whole := measured{key: "whole", order: 1}.with(timed("a", 1), timed("b", 1))
	require.NoError(t, send(ada, sortSpec, declare("quick"), open.start(), whole, measured{key: "gone"}.with(timed("a", 1)), retract("gone"),
		measured{key: "half", shard: shard(1, 2)}.with(timed("a", 1)), measured{key: "docs", keyed: true}.with(keyed("1", timed("a", 1))),
		&events.BaselineSaved{Name: "main", Run: "whole"}))
	require.NoError(t, send(bob, sortSpec, whole, declare("slow"), measured{key: "bobs"}.with(timed("a", 2)), &events.BaselineSaved{Name: "bobs", Run: "whole"}),
		"sending again what is there changes nothing")
	made, err := s.Corrections(background, s.scope)
	require.NoError(t, err)
	assert.Equal(t, "ada", made[0].Author)
	stored, err := s.SeriesInRun(background, s.scope, "whole", ledger.SeriesFilter{}.Selector)
	require.NoError(t, err)
	all, one := events.Selection{Run: "whole", Reason: "r"}, events.Selection{Run: "whole", Reason: "r", Series: []events.SeriesRef{stored[0].SeriesRef}}

	for i, item := range []any{
		open.cases(), open.finish(), judged{key: "second", by: "quick", points: cases("1")}, declare("quick", 1),
		measured{key: "half", shard: shard(1, 2)}.with(timed("a", 9)), measured{key: "half", shard: shard(2, 2)}.with(timed("b", 1)),
		measured{key: "docs", keyed: true}.with(keyed("2", timed("b", 1))), &events.BaselineSaved{Name: "main", Run: "bobs"},
		&events.ChangeAccepted{Selection: all}, &events.DistributionReset{Selection: all}, &events.ResultsRetracted{Selection: one},
		retract("whole"), &events.CorrectionRevoked{Correction: made[0].ID},
	} {
		err := send(bob, item)
		assert.ErrorIs(t, err, ledger.ErrForbidden, i)
		assert.ErrorContains(t, err, `belongs to "ada"`, i)
		assert.NoError(t, send(adaAgain, item), i)
	}
	for _, item := range []any{
		&events.SeriesLinked{Reason: "r", Links: []events.Link{{From: stored[0].SeriesRef, To: stored[1].SeriesRef}}},
		&events.IdentityDeclared{Name: "ours/v1", Reason: "r", Rules: []events.IdentityRule{{Pointer: "/coordinates/protocol", Role: events.Ignore}}},
		&events.BundleRetracted{Bundle: "b1", Reason: "r"},
		events.Event{Author: "bob", Body: retract("docs")},
	} {
		assert.ErrorIs(t, send(ada, item), ledger.ErrForbidden)
		assert.NoError(t, send(root, item))
	}
	require.NoError(t, send(root, declare("quick", 2)))
	assert.NoError(t, send(ada, declare("quick", 3)), "an admin's claim does not take the implementation over")
}

func TestOnlyAnAdminMerges(t *testing.T) {
	var log []byte
	require.NoError(t, filled(t).Log(background, ledger.LogFilter{}, func(r *events.Record) (err error) {
		log, err = events.AppendJSON(log, r)
		return err
	}))
	batches, err := events.ReadJSON(bytes.NewReader(log), "log", project)
	require.NoError(t, err)
	s := newStore(t)
	clients := team(t, s, writer("tester"), ledger.Grant{Name: "root", Role: ledger.RoleAdmin})
	_, err = clients[0].Append(background, batches...)
	assert.ErrorIs(t, err, ledger.ErrForbidden)
	_, err = clients[1].Append(background, batches...)
	require.NoError(t, err)
	run, err := s.Run(background, s.scope, "m1")
	require.NoError(t, err)
	assert.Equal(t, "tester", run.Author)
}

// Events refer to each other by id, so a batch that took another's id could stand in for its corrections.
func TestABatchCannotTakeAnothersID(t *testing.T) {
	s := filled(t)
	theirs, ours := s.mustBatch(retract("m1")), s.mustBatch(measured{key: "mine"}.with(timed("a", 1)))
	_, err := s.Append(background, theirs)
	require.NoError(t, err)
	data, err := ours.AppendBinary(nil)
	require.NoError(t, err)
	renamed, err := events.ReadBinary(bytes.Replace(data, []byte(ours.ID()), []byte(theirs.ID()), 1))
	require.NoError(t, err)
	_, err = team(t, s, writer("bob"))[0].Append(background, renamed...)
	assert.ErrorContains(t, err, "already names another event")
}

func TestRacingWritersDoNotShareARun(t *testing.T) {
	const n = 8
	s := newStore(t)
	var grants []ledger.Grant
	for i := range n {
		grants = append(grants, writer(fmt.Sprint("w", i)))
	}
	clients, errs := team(t, s, grants...), make([]error, n)
	release := s.HoldWrites() // so that all are admitted in one transaction
	var racing sync.WaitGroup
	for i, c := range clients {
		b := s.mustBatch(measured{key: "r", shard: shard(i+1, n)}.with(timed(fmt.Sprint("w", i), 1)))
		racing.Go(func() { _, errs[i] = c.Append(background, b) })
	}
	s.AwaitQueued(n)
	release()
	racing.Wait()
	run, err := s.Run(background, s.scope, "r")
	require.NoError(t, err)
	assert.Len(t, run.Parts, 1)
	for i, err := range errs {
		assert.Equal(t, grants[i].Name != run.Author, strings.Contains(identityOf(err), "is forbidden"), err)
	}
}

func TestAPanicInAWriteAnswersItsWholeGroup(t *testing.T) {
	s := newStore(t)
	s.close()
	options, once := s.options(), sync.Once{}
	options.Progress = func(string, uint64, uint64) { once.Do(func() { panic("a bug") }) }
	var err error
	s.Ledger, err = ledger.Open(background, s.dir, options)
	require.NoError(t, err)
	c, release := s.dial(), s.HoldWrites()
	var group sync.WaitGroup
	for _, key := range []string{"a", "b"} {
		b := s.mustBatch(measured{key: key}.with(timed("w", 1)))
		group.Go(func() {
			_, err := c.Append(background, b)
			assert.Error(t, err)
			receipt, err := c.Append(background, b)
			assert.NoError(t, err)
			assert.Equal(t, 1, receipt.Results)
		})
	}
	s.AwaitQueued(2)
	release()
	group.Wait()
	verified, err := c.Verify(background, ledger.VerifyOptions{Projections: true})
	require.NoError(t, err)
	assert.True(t, verified.OK, verified.Mismatch)
}

func BenchmarkConcurrentClients(b *testing.B) {
	const writers, results = 64, 100
	s := newStore(b)
	made, err := s.CreateToken(background, writer("ci"))
	require.NoError(b, err)
	address, _ := s.serve(server.Options{RequireTokens: true})
	c := dial(b, address, ledger.DialOptions{Token: made.Secret, RetryFor: -1})
	work := make(chan int)
	var running sync.WaitGroup
	for range writers {
		running.Go(func() {
			for n := range work {
				run := measured{key: fmt.Sprint("r", n), order: n + 1}
				for i := range results {
					run.results = append(run.results, timed(fmt.Sprint("w", i), float64(n%7+i), 2, 3, 4, 5, 6, 7, 8))
				}
				_, err := c.Append(background, s.mustBatch(run))
				assert.NoError(b, err)
			}
		})
	}
	b.ResetTimer()
	for n := range b.N {
		work <- n
	}
	close(work)
	running.Wait()
	b.ReportMetric(float64(b.N*results)/b.Elapsed().Seconds(), "results/s")
}
