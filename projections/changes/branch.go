package changes

import (
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// LeftOut counts the project's runs that are no part of the branch's history.
type LeftOut struct {
	// Elsewhere are those of other branches, of pull requests and of rewritten commits.
	Elsewhere int `json:"other_branches"`
	Dirty     int `json:"dirty"`
	// Unordered have a revision with no ancestry, number or time.
	Unordered int `json:"unordered"`
}

// searchable returns the origins of a project that a search on a branch uses, and counts the runs that it leaves out.
func searchable(r *series.Reader, project string, branch *series.Branch) (used map[*series.Origin]bool, leftOut LeftOut) {
	used = map[*series.Origin]bool{}
	for run := range runs.Newest(r.View, project) {
		var count *int
		for _, o := range r.OriginsOf(run.Position) {
			switch _, byAncestry := branch.Order(o.Revision.Key); {
			case r.Withdrawn(o) != "" || r.Paired(o):
			case o.Dirty():
				count = &leftOut.Dirty
			case !branch.Has(o):
				count = &leftOut.Elsewhere
			case !byAncestry && o.Revision.NativeOrder == nil && o.Revision.NativeTime.IsZero():
				count = &leftOut.Unordered
			default:
				used[o] = true
			}
		}
		if count != nil {
			*count++
		}
	}
	return used, leftOut
}
