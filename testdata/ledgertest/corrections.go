package ledgertest

import (
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/series"
)

func (s *Store) Choose(run, pattern string) events.Selection {
	s.T.Helper()
	chosen := events.Selection{Run: run, Reason: "because of " + run}
	if pattern == "" {
		return chosen
	}
	found, err := s.SeriesInRun(Background, s.Scope, run, series.Selector{Pattern: pattern})
	require.NoError(s.T, err)
	chosen.Series = Each(found, func(one series.Stored) events.SeriesRef { return one.SeriesRef })
	return chosen
}

func (s *Store) Link(from, to series.Selector) *events.SeriesLinked {
	s.T.Helper()
	pairs, err := s.PairSeries(Background, s.Scope, from, to)
	require.NoError(s.T, err)
	return &events.SeriesLinked{Reason: "the same work", Links: Each(pairs, func(p series.Pair) events.Link {
		return events.Link{From: p.From.SeriesRef, To: p.To.SeriesRef}
	})}
}

func Named(pattern string) series.Selector { return series.Selector{Pattern: pattern} }

func (s *Store) Revoke(position uint64) *events.CorrectionRevoked {
	s.T.Helper()
	c, err := s.CorrectionAt(Background, ledger.AsOf{}, position)
	require.NoError(s.T, err)
	return &events.CorrectionRevoked{Correction: c.ID}
}
