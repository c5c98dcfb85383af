package admission_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/series"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// regressed is a ledger in which ci's run r9 has made a twice as slow, and left b alone. The runs before it are bob's.
type regressed struct {
	*Store
	t            *testing.T
	ci, bob, dev *ledger.Client
}

func near(workload string, level float64, order int) *events.Result {
	level += float64(order%3) / 100
	return Timed(workload, level, level+0.01, level-0.01)
}

func levels(order int, a, b float64) Measured {
	return Measured{Key: fmt.Sprint("r", order), Order: order}.With(near("a", a, order), near("b", b, order))
}

func newRegressed(t *testing.T) *regressed {
	s := NewStore(t)
	clients := Team(t, s, Writer("ci"), Writer("bob"), ledger.Grant{Name: "dev", Role: ledger.RoleWrite, Accept: true})
	r := &regressed{s, t, clients[0], clients[1], clients[2]}
	for order := 1; order < 9; order++ {
		require.NoError(t, r.send(r.bob, levels(order, 10, 10)))
	}
	require.NoError(t, r.send(r.ci, levels(9, 20, 10)))
	return r
}

func (r *regressed) send(c *ledger.Client, items ...any) error {
	_, err := c.Append(Background, r.MustBatch(items...))
	return err
}

// open lists the workloads whose regressions a later run finds open, in which a is still slow.
func (r *regressed) open(b float64) (names []string) {
	result, _, err := r.CheckUnrecorded(Background, Project, r.MustBatch(levels(99, 20, b)), comparator.Options{})
	require.NoError(r.t, err)
	for _, open := range result.Open {
		names = append(names, open.Workload.Name)
	}
	return names
}

func (r *regressed) pick(run, workload string) events.Selection {
	stored, err := r.SeriesInRun(Background, r.Scope, run, series.Selector{Pattern: workload})
	require.NoError(r.t, err)
	return events.Selection{Run: run, Reason: "r", Series: []events.SeriesRef{stored[0].SeriesRef}}
}

func TestAWriterClosesOnlyItsOwnRegressions(t *testing.T) {
	r := newRegressed(t)
	whole := events.Selection{Run: "r10", Reason: "r"}
	assert.ErrorIs(t, r.send(r.bob, levels(10, 20, 30), &events.ChangeAccepted{Selection: whole}), ledger.ErrForbidden)
	require.NoError(t, r.send(r.bob, levels(10, 20, 30)))
	for _, e := range []events.Body{
		&events.ChangeAccepted{Selection: whole}, &events.DistributionReset{Selection: whole},
		&events.ChangeAccepted{Selection: r.pick("r10", "a")}, &events.DistributionReset{Selection: r.pick("r10", "a")},
	} {
		err := r.send(r.bob, e)
		assert.ErrorIs(t, err, ledger.ErrForbidden)
		assert.ErrorContains(t, err, `would close the regression of a (wall-time) that run r9 of "ci" opened`)
	}
	assert.ElementsMatch(t, []string{"a", "b"}, r.open(30))
	require.NoError(t, r.send(r.bob, &events.ChangeAccepted{Selection: r.pick("r10", "b")}))
	assert.Equal(t, []string{"a"}, r.open(30))

	assert.ErrorIs(t, r.send(r.dev, Retract("r9")), ledger.ErrForbidden, "the right is to accept, and no more")
	require.NoError(t, r.send(r.dev, &events.ChangeAccepted{Selection: r.pick("r9", "a")}))
	assert.Empty(t, r.open(30))
	assert.NoError(t, r.send(r.bob, &events.DistributionReset{Selection: whole}), "nothing is left to close")
}

func TestAWriterMayAcceptWhereAnothersRegressionIsFixedOrComesLater(t *testing.T) {
	r := newRegressed(t)
	assert.NoError(t, r.send(r.bob, &events.ChangeAccepted{Selection: events.Selection{Run: "r2", Reason: "r"}}))
	assert.NoError(t, r.send(r.bob, levels(10, 10, 30), &events.ChangeAccepted{Selection: events.Selection{Run: "r10", Reason: "r"}}))
}

func TestAWriterCannotResetAwayTheReferenceOfAnothersRegression(t *testing.T) {
	r := newRegressed(t)
	require.NoError(t, r.send(r.bob, Measured{Key: "between", Order: 8, Minute: 1}.With(Timed("a", 10))))
	require.Contains(t, r.open(10), "a")
	assert.ErrorIs(t, r.send(r.bob, &events.DistributionReset{Selection: r.pick("between", "a")}), ledger.ErrForbidden)
}

func TestAnAcceptEntryClosesOnlyItsWritersRegressions(t *testing.T) {
	r := newRegressed(t)
	sealed := func(m Measured, patterns ...string) *events.Batch {
		lines := Each(patterns, func(pattern string) map[string]string { return map[string]string{"pattern": pattern, "reason": "r"} })
		p, err := events.NewObject(map[string][]map[string]string{"accept": lines})
		require.NoError(t, err)
		return r.MustBatch(m.Part(), &events.RunSealed{Run: m.Key, Policy: p})
	}
	receipt, err := r.bob.Append(Background, sealed(levels(10, 20, 30), "a", "*", "b"))
	require.NoError(t, err)
	assert.Equal(t, 2, receipt.Results)
	require.Len(t, receipt.Warnings, 2)
	assert.Contains(t, receipt.Warnings[0], `without its accept entry for "a", which would close the regression of a`)
	assert.Equal(t, []string{"a"}, r.open(30))

	receipt, err = r.dev.Append(Background, sealed(levels(11, 20, 30), "a"))
	require.NoError(t, err)
	assert.Empty(t, receipt.Warnings)
	assert.Empty(t, r.open(30))
}

func TestAShardsAcceptEntryClosesOnlyItsWritersRegressions(t *testing.T) {
	settings := events.Settings{Policy: Object(`{"accept":[{"pattern":"a","reason":"r"}]}`)}
	part := func(index int, result *events.Result) Measured {
		return Measured{Key: "r10", Order: 10, Shard: Shard(index, 3)}.With(result)
	}
	for _, e := range []events.Body{settings.Seal("r10", ""), &events.RunConfigured{RunNote: events.RunNote{Run: "r10"}, Settings: settings}} {
		r := newRegressed(t)
		receipt, err := r.bob.Append(Background, r.MustBatch(part(1, near("a", 20, 0)).Part(), e))
		require.NoError(t, err)
		assert.Contains(t, receipt.Warnings[0], `without its accept entry for "a"`)
		require.NoError(t, r.send(r.bob, part(2, near("b", 10, 0)).Part(), e))
		assert.Equal(t, []string{"a"}, r.open(10))
	}
	r := newRegressed(t)
	require.NoError(t, r.send(r.dev, part(1, near("a", 20, 0)).Part(), settings.Seal("r10", "")))
	assert.Empty(t, r.open(10))
}

func TestAShardCannotJoinAnAcceptToCloseAnothersRegression(t *testing.T) {
	r := newRegressed(t)
	part := func(index int, result *events.Result) Measured {
		return Measured{Key: "r10", Order: 10, Shard: Shard(index, 3)}.With(result)
	}
	require.NoError(t, r.send(r.bob, part(1, near("b", 10, 0)), &events.ChangeAccepted{Selection: events.Selection{Run: "r10", Reason: "r"}}))
	require.NoError(t, r.send(r.bob, part(2, near("c", 10, 0))))
	assert.ErrorIs(t, r.send(r.bob, part(3, near("a", 20, 0))), ledger.ErrForbidden)
	assert.Equal(t, []string{"a"}, r.open(10))
}

func TestTheLedgerDatesAWritersEvents(t *testing.T) {
	s := NewStore(t)
	clients := Team(t, s, Writer("bob"), ledger.Grant{Name: "root", Role: ledger.RoleAdmin})
	for i, key := range []string{"bobs", "roots"} {
		all := Measured{Key: key}.With(Timed("a", 1)).Events()
		for j := range all {
			all[j].Time = Minute(1)
		}
		receipt, err := clients[i].Append(Background, s.MustBatch(all))
		require.NoError(t, err)
		run, err := s.Run(Background, s.Scope, key)
		require.NoError(t, err)
		assert.Equal(t, key == "roots", run.RecordedAt == Minute(1), key)
		assert.Len(t, receipt.Warnings, 1-i, key)
	}
}

func TestAMeasuredRunFromTheFutureIsRefused(t *testing.T) {
	s := NewStore(t)
	for name, date := range map[string]func(*events.Context) *events.Time{
		"starts at": func(c *events.Context) *events.Time { return &c.Provenance.StartedAt },
		"ends at":   func(c *events.Context) *events.Time { return &c.Provenance.EndedAt },
		"is dated":  func(c *events.Context) *events.Time { return &c.Revision.NativeTime },
	} {
		send := func(ahead time.Duration) error {
			m := Measured{Key: events.Token(name)}
			c := Edit(m.Context(), func(c *events.Context) { *date(c) = events.At(Today.Add(ahead)) })
			_, err := s.Append(Background, s.MustBatch(&events.PartOpened{Run: m.Key}, c, Timed("a", 1)))
			return err
		}
		assert.ErrorIs(t, send(time.Hour), ledger.ErrRefused)
		assert.ErrorContains(t, send(time.Hour), name)
		assert.NoError(t, send(4*time.Minute), name)
	}
}
