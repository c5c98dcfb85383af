package paired_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/schemas"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func everyTurn(*Turn) bool { return true }

func contenders(t *Turn) bool { return t.Side == 1 }

func contendersOf(workload string) Some {
	return func(t *Turn) bool { return t.Side == 1 && t.Workload.Name == workload }
}

func contenderIn(workload string, round int) Some {
	return func(t *Turn) bool { return contendersOf(workload)(t) && t.Round == round }
}

func fight(s *Store, d *Duel) *comparator.RunDocument {
	s.T.Helper()
	s.Add(d)
	return &compareSides(s, d.RunOptions).Document
}

// compareSides is the only way that tests get a run-mode document. It holds each to the schema.
func compareSides(s *Store, o comparator.RunOptions) *comparator.RunReport {
	s.T.Helper()
	report, err := s.CompareRun(Background, s.Scope, "duel", o)
	require.NoError(s.T, err)
	require.NoError(s.T, schemas.ValidateComparison([]byte(s.JSON(&report.Document))))
	require.Len(s.T, report.Details, len(report.Document.Units))
	return report
}

// findings puts a document in a line: its failed invariants, missing sides and verdicts.
func findings(doc *comparator.RunDocument) string {
	return strings.Join(slices.Concat(
		Each(doc.FailedInvariants, func(f comparator.FailedInvariant) string {
			return strings.TrimSpace("!" + f.Invariant + " " + f.Workload.Name)
		}),
		Each(doc.Missing, func(m comparator.MissingSide) string { return fmt.Sprintf("%s lacks %s", m.Workload.Name, m.Side) }),
		Each(doc.Units, func(u comparator.RunUnit) string {
			return strings.TrimSpace(fmt.Sprintf("%s %s %s", u.Workload.Name, u.Verdict, u.Reason))
		})), ", ")
}
