package series

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/ancestry"
	"github.com/benchledger/benchledger/projections/runs"
)

// AllBranches is no branch's name, and stands for the runs of all.
const AllBranches = "*"

const (
	branchTips projections.Table = "series/tip"   // project, branch → versions of tip
	trunkNames projections.Table = "series/trunk" // project, a name that the default branch has had
)

// No branch's name has a space.
const onTrunk, onNoBranch = "default branch", "no branch"

// tip is a branch's newest measured commit. It is empty while the branch has no run with ancestry.
type tip struct{ Commit, Order string }

// moveTip takes the later commit by descent, since clocks may disagree, and of two that have parted ways the later by time.
func moveTip(tx *projections.Tx, project string, o *Origin) {
	p, name := &o.Placement, o.Placement.Branch
	switch {
	case p.Landed() && p.Trunk:
		key := trunkNames.Key().Text(project).Text(name)
		if _, noted := tx.Fact(key); !noted {
			tx.SetFact(key, nil)
		}
		name = onTrunk
	case p.Landed():
		name = onNoBranch
	}
	r, key := &Reader{View: &tx.View, project: project}, branchTips.Key().Text(project).Text(name)
	old, noted := projections.Latest[tip](r.View, key)
	if !ancestry.Known(r.View, project, o.Revision.Key) || runs.IsPaired(r.View, o.Run) {
		if !noted {
			projections.SetVersion(tx, key, tip{})
		}
		return
	}
	own := tip{o.Revision.Key, string(o.AppendOrder(nil))}
	if at := r.branchAt(old).placeOf(own.Commit); at.relation == descendant || (at.relation != ancestor && own.Order > old.Order) {
		projections.SetVersion(tx, key, own)
	}
}

// Branch is the line of history that leads to a branch's tip.
// It reads only as much ancestry as it is asked about.
type Branch struct {
	// CountedOnly keeps the results that are [Reader.Excluded] out of a history.
	CountedOnly bool

	reader *Reader
	// name is empty for the default branch.
	name string
	// named says that the default branch's tip comes from a run that was recorded on it, and not on a detached head.
	named bool
	// places has the commits whose place is known. next continues the tip's ancestors, of which depth are among them.
	places map[string]place
	next   string
	depth  int
}

// place is where a commit stands to a tip.
type place struct {
	relation relation
	// number is 0 for the tip, and higher for newer commits.
	number int
}

type relation int

const (
	// unconnected commits lie beyond a gap, such as shallow clones leave, or outside git.
	unconnected relation = iota
	ancestor
	descendant
	aside
)

func (r *Reader) branchAt(t tip) *Branch {
	return &Branch{reader: r, places: map[string]place{}, next: t.Commit}
}

// Branch returns the branch of a name, the default one for "", or nil if no run was recorded on it.
func (r *Reader) Branch(name string) *Branch {
	tipOf := func(name string) (tip, bool) {
		return projections.Latest[tip](r.View, branchTips.Key().Text(r.project).Text(name))
	}
	if _, isTrunk := r.Fact(trunkNames.Key().Text(r.project).Text(name)); isTrunk || name == "" {
		named, _ := tipOf(onTrunk)
		detached, _ := tipOf(onNoBranch) // which is all that some jobs ever see
		b := r.branchAt(cmp.Or(named, detached))
		b.named = named.Commit != ""
		return b
	}
	own, found := tipOf(name)
	if !found && name != AllBranches {
		return nil
	}
	b := r.branchAt(own)
	b.name = name
	return b
}

// Has reports whether an origin's results belong to the branch: they were recorded on it and
// not rewritten since, or are of one of its commits. A pull request's are never its latest, and
// the attempts of a paired run are on no branch.
func (b *Branch) Has(o *Origin) bool {
	if b.name == AllBranches {
		return true
	}
	if b.reader.Paired(o) {
		return false
	}
	p, at := &o.Placement, b.placeOf(o.Revision.Key)
	recordedOnIt := p.Branch == b.name
	if b.name == "" {
		recordedOnIt = p.Landed() && (p.Trunk || !b.named || at.relation != descendant)
	}
	if recordedOnIt {
		return at.relation != aside
	}
	return at.relation == ancestor && !o.Dirty() && (at.number < 0 || !p.Proposed())
}

// Order numbers the commits of the branch by descent, the newer the higher.
func (b *Branch) Order(commit string) (int, bool) {
	at := b.placeOf(commit)
	return at.number, at.relation == ancestor || at.relation == descendant
}

// SortByDescent orders the items of the branch's commits, oldest first. The others keep their places.
func SortByDescent[T any](items []T, b *Branch, origin func(T) *Origin) {
	type placed struct {
		item  T
		place int
	}
	var slots []int
	var chained []placed
	for i := 0; len(items) > 1 && i < len(items); i++ {
		if place, ok := b.Order(origin(items[i]).Revision.Key); ok {
			slots, chained = append(slots, i), append(chained, placed{items[i], place})
		}
	}
	slices.SortStableFunc(chained, func(x, y placed) int { return cmp.Compare(x.place, y.place) })
	for i, slot := range slots {
		items[slot] = chained[i].item
	}
}

// placeOf walks back from a commit and from the tip, twice as far each time, until the two meet.
func (b *Branch) placeOf(commit string) place {
	for most := 8; ; most *= 2 {
		if at, known := b.places[commit]; known || (b.depth == 0 && b.next == "") {
			return at
		}
		b.extend(most)
		var walked []string
		met, found := place{}, false
		for c := range ancestry.Walk(b.reader.View, b.reader.project, commit) {
			met, found = b.places[c]
			if found || len(walked) == most {
				break
			}
			walked = append(walked, c)
		}
		if !found && (b.next != "" || len(walked) == most) {
			continue
		}
		for i, c := range walked {
			at := place{met.relation, met.number + len(walked) - i}
			if met.relation == ancestor && met.number == 0 {
				at.relation = descendant
			} else if met.relation == ancestor {
				at.relation = aside
			}
			b.places[c] = at
		}
	}
}

// extend adds some more of the tip's ancestors.
func (b *Branch) extend(count int) {
	from := b.next
	b.next = ""
	for c := range ancestry.Walk(b.reader.View, b.reader.project, from) {
		if _, circle := b.places[c]; circle {
			return
		}
		if count == 0 {
			b.next = c
			return
		}
		b.places[c] = place{ancestor, -b.depth}
		b.depth++
		count--
	}
}
