package standings

import (
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/runs"
)

// project, spec, implementation → versions of the highest number among its finished runs
const lastFinished projections.Table = "standings/finished"

func finishedKey(project, spec, implementation string) projections.Key {
	return lastFinished.Key().Text(project).Text(spec).Text(implementation)
}

func noteFinished(tx *projections.Tx, number uint64) {
	run := runs.At(&tx.View, number)
	key := finishedKey(run.Project, run.Spec, run.Implementation)
	if last, _ := projections.Latest[uint64](&tx.View, key); number > last {
		projections.SetVersion(tx, key, number)
	}
}

// claimsInEffect lists each implementation's newest claim, by name. It passes over
// provisional claims that no finished run follows, so that a run which is cut short
// changes nothing, not even through the claim that it came with.
func claimsInEffect(v *projections.View, project, spec string) (found []catalog.Claim) {
	for _, newest := range catalog.Claims(v, project, spec) {
		var finished uint64
		if newest.Provisional {
			finished, _ = projections.Latest[uint64](v, finishedKey(project, spec, newest.Implementation))
		}
		counts := func(c catalog.Claim) bool { return !c.Provisional || c.Position < finished }
		if counts(newest) {
			found = append(found, newest)
			continue
		}
		var best *catalog.Claim
		for _, c := range catalog.Declarations(v, project, spec, newest.Implementation) {
			if counts(c) && (best == nil || best.DeclaredAt.Compare(c.DeclaredAt) <= 0) {
				best = &c
			}
		}
		if best != nil {
			found = append(found, *best)
		}
	}
	return found
}
