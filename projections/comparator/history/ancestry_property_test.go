package history_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/ancestry"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/comparator/history"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/verdicts"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestMain(m *testing.M) { Main(m) }

// modelCommit is a commit in a random tree, with at most one run. Its number is
// its run's value, and its one benchmark is called "old" before it was renamed.
type modelCommit struct {
	parent, base                  int // 0 for none
	day                           int
	measured, renamed             bool
	failed, retracted, isBoundary bool
}

type modelTree []modelCommit // from 1

func commitName(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint("c", n)
}

func drawTree(t *rapid.T) modelTree {
	tree := modelTree{{}}
	chance := func(n int) bool { return rapid.IntRange(1, n).Draw(t, "") == n }
	for n := 1; n <= 14; n++ {
		c := modelCommit{parent: n - 1, day: rapid.IntRange(1, 5).Draw(t, "day"), measured: !chance(5)}
		if n > 1 && chance(3) {
			c.parent = rapid.IntRange(1, n-1).Draw(t, "parent")
		}
		if chance(4) {
			c.base = tree[c.parent].parent
		}
		c.renamed = tree[c.parent].renamed || chance(6)
		c.failed, c.retracted, c.isBoundary = chance(8), chance(8), chance(8)
		tree = append(tree, c)
	}
	return tree
}

func (c modelCommit) name() string { return map[bool]string{false: "old", true: "new"}[c.renamed] }

// reference is the rule in plain words: go up first parents from the base, or
// from the parent, taking usable results until a boundary or a full window.
func (tree modelTree) reference(n, window int) []float64 {
	points, target := []float64{}, tree[n]
	start := target.parent
	if target.base != 0 {
		start = target.base
	}
	for at := start; at != 0 && !target.isBoundary && len(points) < window; at = tree[at].parent {
		c := tree[at]
		if c.measured && !c.failed && !c.retracted {
			points = append(points, float64(at))
		}
		if c.measured && c.isBoundary {
			break
		}
	}
	slices.Reverse(points)
	return points
}

func (tree modelTree) record(t *rapid.T, s *Store) {
	var deliveries [][]events.Event
	var corrections []any
	names := map[string]bool{}
	for n, c := range tree[1:] {
		commit := commitName(n + 1)
		deliveries = append(deliveries, EventsOf(Lineage(commitName(c.parent), commit)))
		if !c.measured {
			continue
		}
		run := Measured{Key: commit, Revision: commit, Day: c.day}.With(Timed(c.name(), float64(n+1)))
		names[c.name()] = true
		if c.failed {
			run = run.With(Timed(c.name()))
		}
		if c.base != 0 {
			run.Placement = Proposed(commitName(c.base))
		}
		deliveries = append(deliveries, run.Events())
		if c.retracted {
			corrections = append(corrections, Retract(commit))
		}
		if c.isBoundary {
			corrections = append(corrections, &events.DistributionReset{Selection: events.Selection{Run: commit, Reason: "x"}})
		}
	}
	for _, delivery := range rapid.Permutation(deliveries).Draw(t, "arrival") {
		s.Add(delivery)
	}
	if len(names) == 2 {
		corrections = append(corrections, s.Link(Named("old"), Named("new")))
	}
	s.Add(corrections...)
}

func TestReferencesAgreeWithAWalkUpTheTree(t *testing.T) {
	const window = 5
	rapid.Check(t, func(t *rapid.T) {
		tree, one, other := drawTree(t), NewStore(t), NewStore(t)
		tree.record(t, one)
		tree.record(t, other)
		for n, c := range tree {
			if !c.measured {
				continue
			}
			report := one.CompareWith(commitName(n), Setting("window", fmt.Sprint(window)))
			require.Equal(t, tree.reference(n, window), report.Details[0].Points, "commit %d of %+v", n, tree)
			again := other.CompareWith(commitName(n), Setting("window", fmt.Sprint(window)))
			require.Equal(t, one.JSON(report.Document), one.JSON(again.Document), "in another order of arrival")
		}
		one.MustVerify()
		requireOneLineage(t, one)
	})
}

// requireOneLineage holds what a comparison finds on its way to a trace, also for a run without a base at its own revision.
func requireOneLineage(t *rapid.T, s *Store) {
	w, err := projections.Open(Scratch(t), catalog.Projection, ancestry.Projection, corrections.Projection, runs.Projection, verdicts.Projection, series.Projection, history.Projection)
	require.NoError(t, err)
	defer func() { require.NoError(t, w.Close()) }()
	tx := w.Begin()
	defer tx.Discard()
	for _, r := range s.Records() {
		tx.Fold(&r)
		if r.BatchSize > 0 {
			tx.EndBatch(events.Digest{})
		}
	}
	reader := series.NewReader(&tx.View, Project)
	for run := range runs.Newest(&tx.View, Project) {
		_, found, err := history.CompareAndTrace(reader, &run, comparator.Options{Brief: true, AsRecorded: true})
		require.NoError(t, err)
		alike := []comparator.Options{{}}
		if run.Base == "" {
			alike = append(alike, comparator.Options{Base: &events.Base{Revision: run.Revision.Key}})
		}
		for _, o := range alike {
			traced, err := history.Trace(reader, &run, o)
			require.NoError(t, err)
			require.Equal(t, traced, found, run.Key)
		}
	}
}
