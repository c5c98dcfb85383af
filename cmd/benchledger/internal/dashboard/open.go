package dashboard

import (
	"github.com/benchledger/benchledger/projections/analysis"
)

// openRegressions returns those of the default branch, worst first, or none while the visit is behind.
func (v *visit) openRegressions() (open []*change, _ error) {
	if err := v.catchUp(); err != nil || v.behind {
		return nil, err
	}
	all, err := v.ledger.OpenRegressions(v.ctx, v.scope)
	for _, r := range all {
		open = append(open, &change{
			subject: subject{r.Workload, r.Quantity, r.Place}, Series: r.Series, Unit: r.Unit, Run: r.Run, Revision: r.Revision,
			Verdict: analysis.Regressed, Reference: &r.Reference, Value: &r.Value, Effect: &r.Effect, Threshold: &r.Threshold,
		})
	}
	return open, err
}
