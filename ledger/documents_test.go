package ledger_test

import (
	"cmp"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/schemas"
)

func (s *store) compare(run string) *comparator.Report {
	s.t.Helper()
	return s.compareWith(run, comparator.Options{})
}

// compareWith is the only way that tests get a comparison document. It holds
// each to the schema, and to the rules that need the stored results.
func (s *store) compareWith(run string, o comparator.Options) *comparator.Report {
	s.t.Helper()
	report, err := s.CompareHistory(background, s.scope, run, o)
	require.NoError(s.t, err)
	doc := &report.Document
	require.NoError(s.t, schemas.ValidateComparison([]byte(s.json(doc))))
	require.Len(s.t, report.Details, len(doc.Units))

	stored, unclean := s.storedResults(), false
	for _, ref := range doc.Inputs {
		require.Contains(s.t, stored, ref)
		p := stored[ref].Provenance
		unclean = unclean || p.SubjectDirty != events.Clean || p.BenchmarkDirty != events.Clean
	}
	require.Equal(s.t, unclean, doc.LocalOnly, "local_only")
	generation := s.generations(o.BaseChain)
	for _, u := range doc.Units {
		chain := append(slices.Clone(u.Reference), u.Target)
		for i := range u.Reference {
			require.LessOrEqual(s.t, precedence(u.Ordering, generation, stored[chain[i]], stored[chain[i+1]]), 0, "%v is before %v", chain[i], chain[i+1])
			require.Negative(s.t, precedence(u.Ordering, generation, stored[chain[i]], stored[u.Target]), "%v precedes the target", chain[i])
		}
	}
	return report
}

// generations counts a commit's first-parent ancestors, by the log and an unlogged chain.
func (s *store) generations(unlogged []string) func(commit string) int64 {
	parents := map[string]string{}
	add := func(commits []string) {
		for i := 1; i < len(commits); i++ {
			parents[commits[i-1]] = commits[i]
		}
	}
	add(unlogged)
	for _, r := range s.records() {
		if e, ok := r.Body.(*events.AncestryDeclared); ok {
			for _, chain := range e.Chains {
				add(append(slices.Clone(chain.Commits), chain.Parent))
			}
		}
	}
	return func(commit string) (n int64) {
		for ; commit != "" && n <= int64(len(parents)); n++ {
			commit = parents[commit]
		}
		return n
	}
}

// precedence orders results by revision, then clean before dirty, then by run.
func precedence(by comparator.Ordering, generation func(string) int64, a, b *events.Document) int {
	place := func(d *events.Document) int64 {
		if by == comparator.Ancestry {
			return generation(d.Revision.Key)
		}
		if by == comparator.NativeOrder {
			return *d.Revision.NativeOrder
		}
		return d.Revision.NativeTime.UnixNano()
	}
	if a.Revision.Key == b.Revision.Key && a.Provenance.SubjectDirty != events.Dirty && b.Provenance.SubjectDirty == events.Dirty {
		return -1
	}
	return cmp.Or(cmp.Compare(place(a), place(b)),
		a.Provenance.StartedAt.Compare(b.Provenance.StartedAt), cmp.Compare(a.Provenance.RunKey, b.Provenance.RunKey))
}

// storedResults reads measured results from the log, which has the superseded ones too.
func (s *store) storedResults() map[events.ResultRef]*events.Document {
	stored := map[events.ResultRef]*events.Document{}
	joiner := events.Joiner{Emit: func(d *events.Document) error {
		stored[events.ResultRef{Producer: d.Producer.Name, IngestKey: d.IngestKey}] = d
		return nil
	}}
	for _, r := range s.records() {
		if r.Project == s.scope.Project {
			require.NoError(s.t, joiner.Add(r.Event))
		}
	}
	startRunsTogether(stored)
	for _, run := range s.runs() {
		if run.Kind == runs.Judged && run.Complete {
			require.NoError(s.t, s.Results(background, s.scope, run.Key, joiner.Emit))
		}
	}
	return stored
}

// startRunsTogether gives the shards of a run at one revision the start of the earliest.
func startRunsTogether(stored map[events.ResultRef]*events.Document) {
	for _, d := range stored {
		for _, other := range stored {
			if p, q := &d.Provenance, &other.Provenance; p.RunKey == q.RunKey && d.Revision.Key == other.Revision.Key && q.StartedAt.Compare(p.StartedAt) < 0 {
				p.StartedAt = q.StartedAt
			}
		}
	}
}
