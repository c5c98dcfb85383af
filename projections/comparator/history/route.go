package history

import (
	"cmp"
	"iter"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/ancestry"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

const (
	cure       = "Record once from a full clone (git fetch --unshallow; fetch-depth: 0 on GitHub Actions, GIT_DEPTH: 0 on GitLab)."
	byTime     = "The clone was too shallow to reach enough ancestors, so the reference is ordered by commit time on the base branch. " + cure
	shortGraph = "The clone was shallow, so older ancestors are unknown. " + cure
)

// route is one way back from a target.
type route struct {
	ordering comparator.Ordering
	// shallow says that the graph ends before its root. caveat goes on every unit that takes the route.
	shallow bool
	caveat  string

	from *visit
	// based says that the route starts at a base, all of whose runs precede the target.
	based bool
	// base is that revision, if it is known, and chain goes back from it. gaps remembers what lies between it and a reference.
	base  string
	chain iter.Seq[string]
	gaps  map[string]string
	// tied says that another run has the target's place and start.
	tied   bool
	places func(*interest) iter.Seq2[bool, []uint64]
	admits func(*series.Origin) bool
}

// routes lists the ways back from a visit, best first.
func (c *comparison) routes(from *visit) (routes []*route) {
	o, project := from.first(), c.run.Project
	start, base := o.Revision, cmp.Or(c.base, o.Placement.Base)
	branch := events.Base{Branch: o.Placement.Branch, Trunk: o.Placement.Trunk}
	if base != nil && base.Revision == start.Key {
		base = nil
	}
	if base != nil {
		start = c.placeOf(base, o)
		for _, b := range []*events.Base{o.Placement.Base, base} { // a bare revision is taken to be on the recorded base's branch
			if b != nil && b.Branch != "" {
				branch = *b
			}
		}
	}
	baseKey := cmp.Or(base, &events.Base{}).Revision
	native := func(ordering comparator.Ordering, caveat string) *route {
		return &route{
			ordering: ordering, caveat: caveat, from: from, based: baseKey != "",
			base: baseKey, chain: ancestry.Walk(c.View, project, baseKey), gaps: map[string]string{},
			places: func(in *interest) iter.Seq2[bool, []uint64] { return c.places(ordering, start, in) },
			admits: func(other *series.Origin) bool { return c.onBranch(other, branch) && !c.follows(other.Revision, start) },
		}
	}
	given := c.options.BaseChain
	if base == nil {
		given = nil
	}
	if len(given) == 0 && !ancestry.Known(c.View, project, o.Revision.Key) && !ancestry.Known(c.View, project, start.Key) {
		for _, ordering := range nativeOrderings(start) {
			routes = append(routes, native(ordering, ""))
		}
		return routes
	}
	// The log's own word on a commit wins over what the caller gave.
	known, unlogged := start.Key, []string(nil)
	for i, commit := range given {
		known, unlogged = commit, given[:i]
		if ancestry.Known(c.View, project, commit) {
			break
		}
	}
	shallow := known == "" || ancestry.Frontier(c.View, project, known) != ""
	chain := func(yield func(string) bool) {
		if !slices.ContainsFunc(unlogged, func(commit string) bool { return !yield(commit) }) {
			ancestry.Walk(c.View, project, known)(yield)
		}
	}
	routes = []*route{{
		ordering: comparator.Ancestry, shallow: shallow, from: from, based: base != nil,
		base: baseKey, chain: chain, gaps: map[string]string{},
		places: func(in *interest) iter.Seq2[bool, []uint64] { return c.ancestors(chain, in) },
		admits: func(*series.Origin) bool { return true },
	}}
	if shallow && !start.NativeTime.IsZero() {
		routes = append(routes, native(comparator.NativeTime, byTime))
	}
	return routes
}

// placeOf returns where a base stands among revisions: as its own results say,
// else at its commit's time, else no later than the target.
func (c *comparison) placeOf(base *events.Base, target *series.Origin) events.Revision {
	if measured, ok := c.revision(base.Revision); ok {
		return measured
	}
	return events.Revision{Key: base.Revision, NativeTime: cmp.Or(base.Time, target.Revision.NativeTime)}
}

// revision returns a revision at which the project has results, as the earliest run there has it.
func (c *comparison) revision(key string) (events.Revision, bool) {
	var origins []*series.Origin
	for _, p := range placingsIn(c.Facts(placeKey(c.run.Project, comparator.Ancestry, events.Revision{Key: key}))) {
		origins = append(origins, c.Origin(p.position))
	}
	if visits := visitsOf(origins); len(visits) > 0 {
		return visits[len(visits)-1].first().Revision, true
	}
	return events.Revision{}, false
}

// follows reports whether a revision is known to come after another, whatever their times say.
func (c *comparison) follows(r, other events.Revision) bool {
	const farthest = 1000
	if r.NativeOrder != nil && other.NativeOrder != nil && *r.NativeOrder > *other.NativeOrder {
		return true
	}
	if !c.hasAncestry {
		return false
	}
	steps := 0
	for commit := range ancestry.Walk(c.View, c.run.Project, r.Key) {
		steps++
		if steps == farthest || commit == other.Key {
			return steps > 1 && commit == other.Key
		}
	}
	return false
}

// onBranch reports whether an origin may stand for a branch where ancestry cannot tell.
func (c *comparison) onBranch(o *series.Origin, branch events.Base) bool {
	switch p := o.Placement; {
	case p.Proposed():
		return false
	case p.Branch != "" && branch.Branch != "":
		return p.Branch == branch.Branch
	case p.Branch != "" || p.Trunk:
		return p.Trunk && (branch.Trunk || branch.Branch == "")
	}
	// A detached head may be anywhere. Results that came without git have no branches.
	return branch.Branch == "" || !ancestry.Known(c.View, c.run.Project, o.Revision.Key)
}

func (c *comparison) filledInLater(o *series.Origin) bool {
	return c.options.AsRecorded && o.Run > c.run.Position && runs.At(c.View, o.Run).Backfill != ""
}

// visits yields what precedes the route's target, nearest first.
func (c *comparison) visits(r *route, in *interest) iter.Seq[*visit] {
	return func(yield func(*visit) bool) {
		for atStart, positions := range r.places(in) {
			if slices.Max(positions) < in.since {
				continue
			}
			var origins []*series.Origin
			for _, position := range positions {
				if o := c.Origin(position); r.admits(o) && !c.Paired(o) && !c.filledInLater(o) {
					origins = append(origins, o)
				}
			}
			for _, v := range visitsOf(origins) {
				own := v.first().Revision.Key == r.from.first().Revision.Key
				// Times that are equal say nothing, so what is known of the revisions comes first.
				unsettled := !r.based && atStart && !c.follows(r.from.first().Revision, v.first().Revision)
				r.tied = r.tied || (unsettled && v.started == r.from.started && v.first().Run != r.from.first().Run && !r.from.first().Dirty() && c.InLine(v.first()))
				if (r.based && own) || (unsettled && !precedes(v, r.from)) {
					continue
				}
				if !yield(v) {
					return
				}
			}
		}
	}
}
