package changes

import (
	"cmp"

	"github.com/benchledger/benchledger/projections/internal/memo"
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

// use says whether a search on a branch uses an origin. If not, it may return the count of leftOut that says why.
func (leftOut *LeftOut) use(r *series.Reader, branch *series.Branch, o *series.Origin) (used bool, count *int) {
	switch _, byAncestry := branch.Order(o.Revision.Key); {
	case r.Withdrawn(o) != "" || r.Paired(o):
		return false, nil
	case o.Dirty():
		return false, &leftOut.Dirty
	case !branch.Has(o):
		return false, &leftOut.Elsewhere
	case !byAncestry && o.Revision.NativeOrder == nil && o.Revision.NativeTime.IsZero():
		return false, &leftOut.Unordered
	}
	return true, nil
}

// searchable returns a test for the origins that a search on a branch uses.
func searchable(r *series.Reader, branch *series.Branch) func(*series.Origin) bool {
	known := map[*series.Origin]bool{}
	return func(o *series.Origin) bool {
		used, ok := known[o]
		if !ok {
			used, _ = new(LeftOut).use(r, branch, o)
			known[o] = used
		}
		return used
	}
}

type branchAt struct {
	project, branch string
	position        uint64
}

// sharedLeftOut spares the searches of single series, one for each page of a site, a walk over all runs.
var sharedLeftOut memo.Memo[branchAt, LeftOut]

func countLeftOut(r *series.Reader, project, name string, branch *series.Branch) LeftOut {
	return sharedLeftOut.Get(r.View, branchAt{project, name, r.Position()}, r.Position(), func() (leftOut LeftOut, size int) {
		for run := range runs.Newest(r.View, project) {
			var count *int
			for _, o := range r.OriginsOf(run.Position) {
				_, own := leftOut.use(r, branch, o)
				count = cmp.Or(own, count)
			}
			if count != nil {
				*count++
			}
		}
		return leftOut, len(project) + len(name)
	})
}
