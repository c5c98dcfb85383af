package ledgertest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/schemas"
)

func (s *Store) Compare(run string) *comparator.Report {
	s.T.Helper()
	return s.CompareWith(run, comparator.Options{})
}

// CompareWith is the only way that tests get a comparison document. It holds
// each to the schema, and to the rules that need the stored results.
func (s *Store) CompareWith(run string, o comparator.Options) *comparator.Report {
	s.T.Helper()
	report, err := s.CompareHistory(Background, s.Scope, run, o)
	require.NoError(s.T, err)
	doc := &report.Document
	require.NoError(s.T, schemas.ValidateComparison([]byte(s.JSON(doc))))
	require.Len(s.T, report.Details, len(doc.Units))

	stored, unclean := s.storedResults(), false
	for _, ref := range doc.Inputs {
		require.Contains(s.T, stored, ref)
		p := stored[ref].Provenance
		unclean = unclean || p.SubjectDirty != events.Clean || p.BenchmarkDirty != events.Clean
	}
	require.Equal(s.T, unclean, doc.LocalOnly, "local_only")
	generation := s.generations(o.BaseChain)
	for _, u := range doc.Units {
		chain := append(slices.Clone(u.Reference), u.Target)
		for i := range u.Reference {
			require.LessOrEqual(s.T, precedence(u.Ordering, generation, stored[chain[i]], stored[chain[i+1]]), 0, "%v is before %v", chain[i], chain[i+1])
			require.Negative(s.T, precedence(u.Ordering, generation, stored[chain[i]], stored[u.Target]), "%v precedes the target", chain[i])
		}
	}
	return report
}

// generations counts a commit's first-parent ancestors, by the log and an unlogged chain.
func (s *Store) generations(unlogged []string) func(commit string) int64 {
	parents := map[string]string{}
	add := func(commits []string) {
		for i := 1; i < len(commits); i++ {
			parents[commits[i-1]] = commits[i]
		}
	}
	add(unlogged)
	for _, r := range s.Records() {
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
func (s *Store) storedResults() map[events.ResultRef]*events.Document {
	stored := map[events.ResultRef]*events.Document{}
	joiner := events.Joiner{Emit: func(d *events.Document) error {
		stored[events.ResultRef{Producer: d.Producer.Name, IngestKey: d.IngestKey}] = d
		return nil
	}}
	for _, r := range s.Records() {
		if r.Project == s.Scope.Project {
			require.NoError(s.T, joiner.Add(r.Event))
		}
	}
	startRunsTogether(stored)
	for _, run := range s.MustRuns() {
		if run.Kind == runs.Judged && run.Complete {
			require.NoError(s.T, s.Results(Background, s.Scope, run.Key, joiner.Emit))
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

// Unproduced lists the properties under a schema that none of the values has.
func Unproduced(defs, schema map[string]any, path string, values []any) (lacking []string) {
	if ref, ok := schema["$ref"].(string); ok {
		lacking = Unproduced(defs, defs[strings.TrimPrefix(ref, "#/$defs/")].(map[string]any), path, values)
	}
	properties, _ := schema["properties"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		var found []any
		inner := properties[name].(map[string]any)
		for _, v := range values {
			switch member := v.(map[string]any)[name].(type) {
			case nil:
			case []any:
				found = append(found, member...)
			default:
				found = append(found, member)
			}
		}
		if items, ok := inner["items"].(map[string]any); ok {
			inner = items
		}
		if found == nil {
			lacking = append(lacking, path+"."+name)
		} else {
			lacking = append(lacking, Unproduced(defs, inner, path+"."+name, found)...)
		}
	}
	return lacking
}

// Only returns a report's one unit, and its reference values.
func Only(t *testing.T, r *comparator.Report) (comparator.Unit, []float64) {
	t.Helper()
	require.Len(t, r.Document.Units, 1)
	return r.Document.Units[0], r.Details[0].Points
}

// Reference returns the reference values of the run "target".
func (s *Store) Reference(t *testing.T) []float64 {
	t.Helper()
	_, values := Only(t, s.Compare("target"))
	return values
}

// References sums up a comparison: for each unit its points and its boundaries with their runs.
func (s *Store) References(run string) []string {
	s.T.Helper()
	report := s.Compare(run)
	var lines []string
	for i, u := range report.Document.Units {
		words := []string{u.Workload.Name, fmt.Sprint(report.Details[i].Points)}
		for _, b := range u.Boundaries {
			at, _, _ := strings.Cut(b.At.IngestKey, ":")
			words = append(words, string(b.Kind)+"@"+at)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	for _, m := range report.Document.Missing {
		lines = append(lines, "missing "+m.Workload.Name)
	}
	return lines
}

func Reasons(doc comparator.Document) []string {
	return Each(doc.Exclusions, func(e comparator.Exclusion) string { return e.Reason })
}
