package changes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/projections/ancestry"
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

// branch is the line of history that is searched. It is worked out from all of a
// project's runs, so that a series has the same points whatever pattern picked it.
type branch struct {
	reader  *series.Reader
	project string
	// places numbers the tip and its first-parent ancestors, the newer the higher.
	places map[string]int
	// forks remembers the commits that are known to lead into that chain from the side.
	forks   map[string]bool
	members map[*series.Origin]bool
	leftOut LeftOut
}

// findBranch follows the branch of a name, or the trunk for "".
func findBranch(r *series.Reader, project, name string) (*branch, error) {
	b := &branch{reader: r, project: project, places: map[string]int{}, forks: map[string]bool{}, members: map[*series.Origin]bool{}}
	var origins []*series.Origin
	for run := range runs.Newest(r.View, project) {
		for _, o := range r.OriginsOf(run.Position) {
			if r.Withdrawn(o) == "" && !r.Paired(o) {
				origins = append(origins, o)
			}
		}
	}
	claims, trunk := b.claimants(origins, name)
	if claims == nil {
		return nil, fmt.Errorf("no run was recorded on the branch %q", name)
	}
	b.follow(slices.DeleteFunc(slices.Clone(origins), func(o *series.Origin) bool { return !claims(o) || !b.inGit(o) }))
	counted := map[uint64]bool{}
	for _, o := range origins {
		var count *int
		_, onChain := b.places[o.Revision.Key]
		switch {
		case o.Dirty():
			count = &b.leftOut.Dirty
		case onChain:
		case !claims(o) && (!trunk || !unplaced(o) || b.inGit(o)), b.forksOff(o.Revision.Key):
			count = &b.leftOut.Elsewhere
		case o.Revision.NativeOrder == nil && o.Revision.NativeTime.IsZero():
			count = &b.leftOut.Unordered
		}
		if b.members[o] = count == nil; count != nil && !counted[o.Run] {
			counted[o.Run] = true
			*count++
		}
	}
	return b, nil
}

func (b *branch) inGit(o *series.Origin) bool {
	return ancestry.Known(b.reader.View, b.project, o.Revision.Key)
}

// proposed is true of a pull request, whatever its branch is called.
func proposed(o *series.Origin) bool { return o.Placement.Base != nil && o.Placement.Base.Branch != "" }

// unplaced is true of a detached head, and of results that came without git.
func unplaced(o *series.Origin) bool { return o.Placement.Branch == "" && !proposed(o) }

// claimants returns the test for origins that say they are on a branch, and whether it is the trunk.
func (b *branch) claimants(origins []*series.Origin, name string) (claims func(*series.Origin) bool, trunk bool) {
	onTrunk := func(o *series.Origin) bool {
		return o.Placement.Trunk && (!proposed(o) || o.Placement.Base.Branch == o.Placement.Branch)
	}
	named := func(o *series.Origin) bool { return o.Placement.Branch == name }
	switch {
	case name == "" && !slices.ContainsFunc(origins, func(o *series.Origin) bool { return onTrunk(o) && b.inGit(o) }):
		// Some jobs only ever see a detached head.
		return func(o *series.Origin) bool { return onTrunk(o) || unplaced(o) }, true
	case name == "" || slices.ContainsFunc(origins, func(o *series.Origin) bool { return onTrunk(o) && named(o) }):
		return onTrunk, true
	case slices.ContainsFunc(origins, named):
		return named, false
	}
	return nil, false
}

// follow finds the branch's tip and numbers its chain. The tip is the latest
// commit, unless another descends from that one, as happens when clocks disagree.
func (b *branch) follow(origins []*series.Origin) {
	slices.SortFunc(origins, func(x, y *series.Origin) int {
		return cmp.Or(y.Revision.NativeTime.Compare(x.Revision.NativeTime), y.StartedAt.Compare(x.StartedAt), cmp.Compare(y.Revision.Key, x.Revision.Key))
	})
	var chain []string // oldest first
	seen := map[string]bool{}
	for _, o := range origins {
		if seen[o.Revision.Key] {
			continue
		}
		var walked []string
		reachesTip := false
		for commit := range ancestry.Walk(b.reader.View, b.project, o.Revision.Key) {
			if seen[commit] {
				reachesTip = len(chain) > 0 && commit == chain[len(chain)-1]
				break
			}
			seen[commit], walked = true, append(walked, commit)
		}
		if slices.Reverse(walked); chain == nil || reachesTip {
			chain = append(chain, walked...)
		}
	}
	for i, commit := range chain {
		b.places[commit] = i
	}
}

// forksOff reports whether a commit off the chain has an ancestor on it. One that
// has none lies beyond a gap, such as shallow clones leave, and may belong to the branch.
func (b *branch) forksOff(commit string) (forks bool) {
	var walked []string
	for c := range ancestry.Walk(b.reader.View, b.project, commit) {
		_, onChain := b.places[c]
		if known, ok := b.forks[c]; ok || onChain {
			forks = known || onChain
			break
		}
		walked = append(walked, c)
	}
	for _, c := range walked {
		b.forks[c] = forks
	}
	return forks
}

func (b *branch) admits(o *series.Origin) bool { return b.members[o] }

// order puts the readings of the chain's commits in the order of descent. The
// others keep the places that their numbers or times gave them.
func (b *branch) order(readings []series.Reading) {
	if len(b.places) == 0 {
		return
	}
	type placed struct {
		series.Reading
		place int
	}
	var slots []int
	var chained []placed
	for i, r := range readings {
		if place, ok := b.places[r.Origin.Revision.Key]; ok {
			slots, chained = append(slots, i), append(chained, placed{r, place})
		}
	}
	slices.SortStableFunc(chained, func(x, y placed) int { return cmp.Compare(x.place, y.place) })
	for i, slot := range slots {
		readings[slot] = chained[i].Reading
	}
}
