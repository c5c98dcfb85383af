package history_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// A brief comparison leaps over retracted runs, by what earlier ones have found. A full one meets each.
func TestBriefComparisonsAgreeWithFullOnesAsTheLogGrows(t *testing.T) {
	const commits = 8
	rapid.Check(t, func(t *rapid.T) {
		s := NewStore(t)
		switch rapid.IntRange(0, 4).Draw(t, "ancestry") {
		case 0, 2: // ordered by time
		case 1:
			for n := 1; n <= commits; n++ {
				s.Add(Lineage(commitName((n+commits-2)%commits+1), commitName(n))) // in a circle
			}
		default:
			for n := 1; n <= commits; n++ {
				s.Add(Lineage(commitName(n-1), commitName(n)))
			}
		}
		var keys []string
		var corrections []uint64
		record := func(commit int) {
			keys = append(keys, fmt.Sprint("r", len(keys)))
			s.Add(Measured{Key: keys[len(keys)-1], Revision: commitName(commit), Day: commit}.With(Timed("a", float64(len(keys)))).Events())
		}
		correct := func(correction events.Body) {
			if receipt := s.Add(correction); receipt.Events > 0 {
				corrections = append(corrections, receipt.Position)
			}
		}
		record(commits)
		for range 20 {
			run := rapid.SampledFrom(keys).Draw(t, "run")
			switch step := rapid.IntRange(0, 9).Draw(t, "step"); {
			case step < 4:
				record(rapid.IntRange(1, commits).Draw(t, "commit"))
			case step < 7:
				correct(Retract(keys[len(keys)-1]))
			case step == 7:
				correct(&events.DistributionReset{Selection: events.Selection{Run: run, Reason: "x"}})
			case len(corrections) > 0:
				s.Add(s.Revoke(rapid.SampledFrom(corrections).Draw(t, "revoked")))
			}
			for _, key := range []string{keys[0], run} {
				brief, err := s.CompareHistory(Background, s.Scope, key, comparator.Options{Brief: true, AsRecorded: true})
				require.NoError(t, err)
				full, err := s.CompareHistory(Background, s.Scope, key, comparator.Options{})
				require.NoError(t, err)
				require.Equal(t, full.Details[0].Points, brief.Details[0].Points, key)
				require.Equal(t, full.Document.Units[0].Verdict, brief.Document.Units[0].Verdict, key)
			}
		}
	})
}
