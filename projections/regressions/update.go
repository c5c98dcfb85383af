package regressions

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/comparator/history"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// update is the work of one batch on one project.
type update struct {
	tracker
	out *projections.Outbox
	// stale are the runs whose nodes may be out of date, and queue has them in the order of work.
	stale map[uint64]bool
	queue []uint64
	// worked counts how often each run's node was worked out.
	worked map[uint64]int
	// lines are those whose tips may have changed.
	lines map[string]bool
	// endings says how landed runs have ended regressions.
	endings map[id]Change
}

// Update brings a project up to the end of a batch, and returns how its open regressions
// changed. reader is at that end, first is the batch's start, and the batches before it are done.
func Update(ctx context.Context, out *projections.Outbox, reader *series.Reader, project string, first uint64, compare Comparer, prepared Prepared) ([]Change, error) {
	u := &update{
		tracker: tracker{Reader: reader, project: project, rows: &out.View, compare: compare, prepared: prepared},
		out:     out, stale: map[uint64]bool{}, worked: map[uint64]int{}, lines: map[string]bool{}, endings: map[id]Change{},
	}
	u.openAfter = func(run uint64) []entry {
		n, stored := u.node(run)
		if u.stale[run] || (!stored && u.worked[run] == 0) {
			n = u.work(run)
		}
		return n.Open.read(u.rows)
	}
	var seeds []uint64
	accepts := false
	for row := range u.FactsFrom(touches.Key().Uint(first), touches.Key().Uint(u.Position()+1)) {
		if t := projections.Decode[touch](u.View, row.Value); t.Project == project {
			seeds, accepts = append(seeds, u.touchedBy(&t)...), accepts || t.Accepts
		}
	}
	u.markStale(seeds)
	for i := 0; i < len(u.queue) && u.err == nil; i++ {
		if u.stale[u.queue[i]] {
			u.work(u.queue[i])
		}
		u.err = cmp.Or(u.err, ctx.Err())
	}
	if u.err != nil {
		return nil, u.err
	}
	return u.relist(accepts), nil
}

// The anchors of a node.
func afterRun(run uint64) string                 { return fmt.Sprint("run ", run) }
func afterInLine(line string, run uint64) string { return fmt.Sprint("line ", line, " ", run) }
func afterGap(commit string) string              { return "gap " + commit }
func (u *update) firstOfSeries(number uint64) string {
	return fmt.Sprint("series ", u.Family(number)[0])
}

func (u *update) anchorsOf(l *history.Lineage) (anchors []string) {
	for _, run := range followed(l) {
		anchors = append(anchors, afterRun(run))
	}
	for _, line := range l.Lines {
		anchors = append(anchors, afterInLine(u.Line(line.Origin.Setting), line.Previous))
		if line.Gap != "" {
			anchors = append(anchors, afterGap(line.Gap))
		}
	}
	for _, s := range l.Series {
		if s.Restarts || (s.From != nil && u.Family(s.FromSeries)[0] == u.Family(s.Series)[0]) {
			continue
		}
		anchors = append(anchors, u.firstOfSeries(s.Series))
		for _, generation := range u.Predecessors(s.Series) {
			for _, number := range generation.Series {
				anchors = append(anchors, u.firstOfSeries(number))
			}
		}
	}
	slices.Sort(anchors)
	return slices.Compact(anchors)
}

func (u *update) followerKey(anchor string) projections.Key {
	return followers.Key().Text(u.project).Text(anchor)
}

// followersOf returns the runs that have an anchor, and whether any of them has landed.
func (u *update) followersOf(anchor string) (numbers []uint64, landed bool) {
	prefix := u.followerKey(anchor)
	for row := range u.rows.Facts(prefix) {
		number, _ := row.Key[len(prefix):].CutUint()
		numbers, landed = append(numbers, number), landed || projections.Decode[bool](u.rows, row.Value)
	}
	return numbers, landed
}

// touchedBy returns the runs that an event bears on directly.
func (u *update) touchedBy(t *touch) (numbers []uint64) {
	var anchors []string
	for _, commit := range t.Commits {
		anchors = append(anchors, afterGap(commit))
	}
	for _, ref := range t.Linked {
		if number, ok := u.Resolve(ref); ok {
			anchors = append(anchors, u.firstOfSeries(number))
		}
	}
	for _, anchor := range anchors {
		found, _ := u.followersOf(anchor)
		numbers = append(numbers, found...)
	}
	if t.All {
		for run := range runs.Newest(u.View, u.project) {
			numbers = append(numbers, run.Position)
		}
	}
	if t.Run != 0 {
		numbers = append(append(numbers, t.Run), u.displacedBy(new(runs.At(u.View, t.Run)))...)
	}
	return numbers
}

// displacedBy returns the nodes that a run may have come just before.
func (u *update) displacedBy(run *runs.Run) (numbers []uint64) {
	if run.Kind != runs.Measured || run.Paired || run.Tree == events.Dirty || u.window() == 0 {
		return nil
	}
	seen := map[uint64]bool{run.Position: true}
	for _, anchor := range u.anchorsOf(u.ownPlace(run)) {
		siblings, _ := u.followersOf(anchor)
		for _, number := range siblings {
			if seen[number] {
				continue
			}
			seen[number] = true
			sibling := runs.At(u.View, number)
			// One that has a base passes over its own earlier pushes, but the runs after it do not.
			if n, _ := u.node(number); u.hasBase(number) || !slices.Equal(n.Anchors, u.anchorsOf(u.place(&sibling))) {
				numbers = append(numbers, number)
			}
		}
	}
	return numbers
}

func (u *update) hasBase(run uint64) bool {
	return slices.ContainsFunc(u.OriginsOf(run), func(o *series.Origin) bool { return o.Placement.Base != nil })
}

func (u *update) window() int {
	window, _ := projections.Fact[int](u.rows, windows.Key().Text(u.project))
	return window
}

// markStale queues some runs and those that may have one of them in their window, the oldest revision first.
func (u *update) markStale(level []uint64) {
	orders := map[uint64]string{}
	for depth := u.window(); depth >= 0 && level != nil; depth-- {
		var next []uint64
		for _, run := range level {
			if _, met := orders[run]; met {
				continue
			}
			orders[run] = ""
			for _, o := range u.OriginsOf(run) {
				orders[run] = string(o.AppendOrder(nil))
			}
			// A pull request's run needs no node until some run follows it.
			_, stored := u.node(run)
			u.stale[run] = stored || !slices.ContainsFunc(u.OriginsOf(run), func(o *series.Origin) bool { return o.Placement.Proposed() })
			found, _ := u.followersOf(afterRun(run))
			next = append(next, found...)
		}
		level = next
	}
	u.queue = slices.SortedFunc(maps.Keys(orders), func(a, b uint64) int { return cmp.Or(cmp.Compare(orders[a], orders[b]), cmp.Compare(a, b)) })
}

// work writes a run's node anew. If that changes what is open after it, its followers become stale.
// A change of ages alone does not make them so: a run that arrives later than the window is missing from theirs.
func (u *update) work(number uint64) (n node) {
	const mostTimes = 8 // hand-written ancestry may lead in a circle
	u.stale[number] = false
	u.worked[number]++
	old, stored := u.node(number)
	if run := runs.At(u.View, number); u.counts(&run) {
		n = u.nodeOf(&run)
	} else if !stored {
		return n
	}
	u.save(number, &old, &n)
	if n.Open.Content != old.Open.Content {
		next, _ := u.followersOf(afterRun(number))
		for _, follower := range next {
			if u.worked[follower] < mostTimes {
				u.stale[follower], u.queue = true, append(u.queue, follower)
			}
		}
	}
	return n
}

func (u *update) nodeOf(run *runs.Run) node {
	entries, l := u.after(run)
	if l.Window > u.window() {
		u.out.Set(windows.Key().Text(u.project), projections.Encode(u.rows, l.Window))
	}
	n := node{Anchors: u.anchorsOf(l)}
	for _, line := range l.Lines {
		if o := line.Origin; o.Placement.Landed() && run.Backfill == "" {
			n.Landings = append(n.Landings, landing{u.Line(o.Setting), string(o.AppendOrder(nil))})
		}
	}
	for _, e := range entries {
		if n.Landings != nil && (e.Fixed || e.Accepted || e.Muted) {
			ending := Change{Resolution: Accepted, By: run.Key, Value: e.Latest}
			if e.Fixed {
				ending.Resolution = Fixed
			}
			u.endings[e.id()] = ending
		}
	}
	n.Open = writeList(u.out, stillOpen(entries))
	return n
}

func (u *update) landingKey(line string) projections.Key {
	return landings.Key().Text(u.project).Text(line)
}

func (u *update) save(number uint64, old, n *node) {
	for _, anchor := range old.Anchors {
		u.out.Delete(u.followerKey(anchor).Uint(number))
	}
	for _, anchor := range n.Anchors {
		u.out.Set(u.followerKey(anchor).Uint(number), projections.Encode(u.rows, n.Landings != nil))
	}
	for _, l := range old.Landings {
		u.out.Delete(append(u.landingKey(l.Line), l.Order...))
		u.lines[l.Line] = true
	}
	for _, l := range n.Landings {
		u.out.Set(append(u.landingKey(l.Line), l.Order...), projections.Encode(u.rows, number))
		u.lines[l.Line] = true
	}
	u.out.SetVersion(nodes.Key().Uint(number), u.Position(), projections.Encode(u.rows, n))
}
