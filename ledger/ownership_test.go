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
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestAWriterChangesOnlyItsOwn(t *testing.T) {
	s := NewStore(t)
	clients := Team(t, s, Writer("ada"), Writer("bob"), Writer("ada"), ledger.Grant{Name: "root", Role: ledger.RoleAdmin})
	ada, bob, adaAgain, root := clients[0], clients[1], clients[2], clients[3]
	send := func(c *ledger.Client, items ...any) error {
		_, err := c.Append(Background, s.MustBatch(items...))
		return err
	}
	open := Judged{Key: "open", By: "quick", Points: Cases("1")}
	whole := Measured{Key: "whole", Order: 1}.With(Timed("a", 1), Timed("b", 1))
	require.NoError(t, send(ada, SortSpec, Declare("quick"), open.Start(), whole, Measured{Key: "gone"}.With(Timed("a", 1)), Retract("gone"),
		Measured{Key: "half", Shard: Shard(1, 2)}.With(Timed("a", 1)), Measured{Key: "docs", Keyed: true}.With(Keyed("1", Timed("a", 1))),
		&events.BaselineSaved{Name: "main", Run: "whole"}))
	require.NoError(t, send(bob, SortSpec, whole, Declare("slow"), Measured{Key: "bobs"}.With(Timed("a", 2)), &events.BaselineSaved{Name: "bobs", Run: "whole"}),
		"sending again what is there changes nothing")
	made, err := s.Corrections(Background, s.Scope)
	require.NoError(t, err)
	assert.Equal(t, "ada", made[0].Author)
	stored, err := s.SeriesInRun(Background, s.Scope, "whole", ledger.SeriesFilter{}.Selector)
	require.NoError(t, err)
	all, one := events.Selection{Run: "whole", Reason: "r"}, events.Selection{Run: "whole", Reason: "r", Series: []events.SeriesRef{stored[0].SeriesRef}}

	for i, item := range []any{
		open.Cases(), open.Finish(), Judged{Key: "second", By: "quick", Points: Cases("1")}, Declare("quick", 1),
		Measured{Key: "half", Shard: Shard(1, 2)}.With(Timed("a", 9)), Measured{Key: "half", Shard: Shard(2, 2)}.With(Timed("b", 1)),
		Measured{Key: "docs", Keyed: true}.With(Keyed("2", Timed("b", 1))), &events.BaselineSaved{Name: "main", Run: "bobs"},
		&events.ChangeAccepted{Selection: all}, &events.DistributionReset{Selection: all}, &events.ResultsRetracted{Selection: one},
		Retract("whole"), &events.CorrectionRevoked{Correction: made[0].ID},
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
		events.Event{Author: "bob", Body: Retract("docs")},
	} {
		assert.ErrorIs(t, send(ada, item), ledger.ErrForbidden)
		assert.NoError(t, send(root, item))
	}
	require.NoError(t, send(root, Declare("quick", 2)))
	assert.NoError(t, send(ada, Declare("quick", 3)), "an admin's claim does not take the implementation over")
}

func TestOnlyAnAdminMerges(t *testing.T) {
	var log []byte
	require.NoError(t, filled(t).Log(Background, ledger.LogFilter{}, func(r *events.Record) (err error) {
		log, err = events.AppendJSON(log, r)
		return err
	}))
	batches, err := events.ReadJSON(bytes.NewReader(log), "log", Project)
	require.NoError(t, err)
	s := NewStore(t)
	clients := Team(t, s, Writer("tester"), ledger.Grant{Name: "root", Role: ledger.RoleAdmin})
	_, err = clients[0].Append(Background, batches...)
	assert.ErrorIs(t, err, ledger.ErrForbidden)
	_, err = clients[1].Append(Background, batches...)
	require.NoError(t, err)
	run, err := s.Run(Background, s.Scope, "m1")
	require.NoError(t, err)
	assert.Equal(t, "tester", run.Author)
}

// Events refer to each other by id, so a batch that took another's id could stand in for its corrections.
func TestABatchCannotTakeAnothersID(t *testing.T) {
	s := filled(t)
	theirs, ours := s.MustBatch(Retract("m1")), s.MustBatch(Measured{Key: "mine"}.With(Timed("a", 1)))
	_, err := s.Append(Background, theirs)
	require.NoError(t, err)
	data, err := ours.AppendBinary(nil)
	require.NoError(t, err)
	renamed, err := events.ReadBinary(bytes.Replace(data, []byte(ours.ID()), []byte(theirs.ID()), 1))
	require.NoError(t, err)
	_, err = Team(t, s, Writer("bob"))[0].Append(Background, renamed...)
	assert.ErrorContains(t, err, "already names another event")
}

func TestRacingWritersDoNotShareARun(t *testing.T) {
	const n = 8
	s := NewStore(t)
	var grants []ledger.Grant
	for i := range n {
		grants = append(grants, Writer(fmt.Sprint("w", i)))
	}
	clients, errs := Team(t, s, grants...), make([]error, n)
	release := s.HoldWrites() // so that all are admitted in one transaction
	var racing sync.WaitGroup
	for i, c := range clients {
		b := s.MustBatch(Measured{Key: "r", Shard: Shard(i+1, n)}.With(Timed(fmt.Sprint("w", i), 1)))
		racing.Go(func() { _, errs[i] = c.Append(Background, b) })
	}
	s.AwaitQueued(n)
	release()
	racing.Wait()
	run, err := s.Run(Background, s.Scope, "r")
	require.NoError(t, err)
	assert.Len(t, run.Parts, 1)
	for i, err := range errs {
		assert.Equal(t, grants[i].Name != run.Author, strings.Contains(identityOf(err), "is forbidden"), err)
	}
}

func TestAPanicInAWriteAnswersItsWholeGroup(t *testing.T) {
	s := NewStore(t)
	s.MustClose()
	options, once := s.Options(), sync.Once{}
	options.Progress = func(string, uint64, uint64) { once.Do(func() { panic("a bug") }) }
	var err error
	s.Ledger, err = ledger.Open(Background, s.Dir, options)
	require.NoError(t, err)
	c, release := dial(s), s.HoldWrites()
	var group sync.WaitGroup
	for _, key := range []string{"a", "b"} {
		b := s.MustBatch(Measured{Key: key}.With(Timed("w", 1)))
		group.Go(func() {
			_, err := c.Append(Background, b)
			assert.Error(t, err)
			receipt, err := c.Append(Background, b)
			assert.NoError(t, err)
			assert.Equal(t, 1, receipt.Results)
		})
	}
	s.AwaitQueued(2)
	release()
	group.Wait()
	verified, err := c.Verify(Background, ledger.VerifyOptions{Projections: true})
	require.NoError(t, err)
	assert.True(t, verified.OK, verified.Mismatch)
}

func BenchmarkConcurrentClients(b *testing.B) {
	const writers, results = 64, 100
	s := NewStore(b)
	made, err := s.CreateToken(Background, Writer("ci"))
	require.NoError(b, err)
	address, _ := s.Serve(server.Options{RequireTokens: true})
	c := Dial(b, address, ledger.DialOptions{Token: made.Secret, RetryFor: -1})
	work := make(chan int)
	var running sync.WaitGroup
	for range writers {
		running.Go(func() {
			for n := range work {
				run := Measured{Key: fmt.Sprint("r", n), Order: n + 1}
				for i := range results {
					run.Results = append(run.Results, Timed(fmt.Sprint("w", i), float64(n%7+i), 2, 3, 4, 5, 6, 7, 8))
				}
				_, err := c.Append(Background, s.MustBatch(run))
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
