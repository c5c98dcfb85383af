package dashboard

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/series"
)

// openRegressions returns those that are neither fixed nor corrected, worst first.
// Verdict events learn of a correction only with the next run, so corrections are applied here.
func (v *visit) openRegressions() ([]*change, error) {
	if err := v.catchUp(); err != nil {
		return nil, err
	}
	unresolved := v.unresolved()
	if unresolved == nil {
		return nil, nil
	}
	all, err := v.ledger.Corrections(v.ctx, v.scope)
	if err != nil {
		return nil, err
	}
	// A correction can concern the series that it lists or, without a list, any.
	var anyFrom uint64
	listed := map[[2]string]uint64{}
	retracted := map[string]bool{}
	for _, c := range all {
		switch {
		case c.Revoked != nil:
		case c.Type == events.TypeRunRetracted:
			retracted[c.Run] = true
		case c.Run != "" && len(c.Series) == 0:
			anyFrom = c.Position
		default:
			for _, s := range c.Series {
				listed[[2]string{s.Workload, s.Quantity}] = c.Position
			}
		}
	}
	var open []*change
	for _, r := range unresolved {
		closed := retracted[r.Run]
		if !closed && max(anyFrom, listed[[2]string{r.Name, r.Quantity}]) > r.position {
			if closed, err = v.corrected(r); err != nil {
				return nil, err
			}
		}
		if !closed {
			open = append(open, r)
		}
	}
	slices.SortStableFunc(open, func(a, b *change) int { return cmp.Compare(report.Size(b.Effect), report.Size(a.Effect)) })
	return open, nil
}

// corrected reports whether a regression's result no longer counts, or a boundary lies at it or after it.
func (v *visit) corrected(r *change) (bool, error) {
	for last := sparkPoints; ; last *= 8 {
		s, err := v.history(r.subject, r.Series, last)
		if s == nil {
			return false, err
		}
		if i := slices.IndexFunc(s.Points, func(p series.Point) bool { return p.Run == r.Run && p.Excluded != series.Superseded }); i >= 0 {
			branch := s.Points[i].Branch
			return s.Points[i].Excluded != "" || slices.ContainsFunc(s.Points[i:], func(p series.Point) bool { return p.Boundary != "" && p.Branch == branch }), nil
		}
		if !s.Earlier {
			return false, nil
		}
	}
}
