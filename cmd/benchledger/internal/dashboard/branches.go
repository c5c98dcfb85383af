package dashboard

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/runs"
)

// branchOf is the branch on whose chart a run is, or "" for the default one. A site has only that one's charts.
func (v *visit) branchOf(r *runs.Run) string {
	if r.Unlanded && !r.Paired && v.site == nil {
		return r.Branch
	}
	return ""
}

// branchChoices offers none, the chosen branch and those of the latest runs that keep accepts. It returns nil if that is no choice.
func (v *visit) branchChoices(none, chosen string, at address, keep func(*runs.Run) bool) ([]link, error) {
	const searched, most = 100, 6
	latest, err := v.ledger.Runs(v.ctx, v.scope, ledger.RunFilter{Limit: searched})
	names := slices.Compact([]string{"", chosen})
	for i := range latest {
		if r := &latest[i].Run; len(names) <= most && keep(r) && !slices.Contains(names, r.Branch) {
			names = append(names, r.Branch)
		}
	}
	slices.Sort(names) // so that choosing one moves none
	var links []link
	for i := 0; i < len(names) && len(names) > 1; i++ {
		links = append(links, link{cmp.Or(render.Safe(names[i]), none), v.link(at.with("branch", names[i])), names[i] == chosen})
	}
	return links, err
}
