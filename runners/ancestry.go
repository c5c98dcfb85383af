package runners

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/git"
)

// readLimits bounds the commits of the first read, the second, and all later ones.
var readLimits = [...]int{64, 8192, math.MaxInt32}

// ancestry is the first parents of a recording's revisions, as far as they have been read.
type ancestry struct {
	graph *git.Graph
	// tips are the commits that each project's chains start at.
	tips map[string][]string
	// wanted is where the next read starts. asked holds what is not worth asking git for again.
	wanted []string
	asked  map[string]bool
	reads  int
}

// findAncestry reads the newest ancestors of the revisions that git knows, and of their bases.
func (r *Recording) findAncestry(ctx context.Context, repo *git.Repository, commits map[string]git.Commit) error {
	a := &r.ancestry
	a.tips, a.asked = map[string][]string{}, map[string]bool{}
	var bases []string
	for _, p := range r.parts {
		for _, s := range p.sections {
			commit, ok := commits[s.context.Revision.Key]
			if !ok {
				continue
			}
			a.want(p.project, commit.ID)
			if base := s.context.Placement.Base; base != nil && base.Revision != "" {
				a.want(p.project, base.Revision)
				bases = append(bases, base.Revision)
			}
		}
	}
	if len(a.tips) == 0 {
		return nil
	}
	// Each tip's own parent is put in first, since a short read may not reach them all.
	ofBases, err := repo.Commits(ctx, slices.Compact(bases)...)
	if err != nil {
		return err
	}
	maps.Copy(commits, ofBases)
	if a.graph, err = repo.Graph(ctx, slices.Collect(maps.Values(commits))...); err != nil {
		return err
	}
	return r.ReadAncestry(ctx)
}

func (a *ancestry) want(project, commit string) {
	a.tips[project], a.wanted = append(a.tips[project], commit), append(a.wanted, commit)
}

// MissingAncestry asks a ledger for the commits whose parents a project would
// still not know if the chains were appended.
type MissingAncestry func(ctx context.Context, project string, chains []events.Chain) ([]string, error)

// Base returns the revision that the last results are judged against, or "".
func (r *Recording) Base() (revision string) {
	for _, p := range r.parts {
		for _, s := range p.sections {
			revision = s.context.Placement.BaseRevision()
		}
	}
	return revision
}

// NeedsAncestry reports whether a ledger lacks ancestry that git may have and the
// recording does not hold yet. It starts no process, so the ledger can stay open
// for the append. If it says yes, call [Recording.ReadAncestry] and ask again.
func (r *Recording) NeedsAncestry(ctx context.Context, missing MissingAncestry) (bool, error) {
	a := &r.ancestry
	for project, tips := range a.tips {
		lacking, err := missing(ctx, project, a.graph.Chains(tips))
		if err != nil {
			return false, err
		}
		if len(lacking) == 0 {
			continue
		}
		// What is missing from a shallow clone's edge on, the clone lacks as well.
		beyond, err := missing(ctx, project, a.graph.Edges())
		if err != nil {
			return false, err
		}
		for _, commit := range lacking {
			// A ledger's keys are any text, and git is given ids alone.
			if !a.asked[commit] && !slices.Contains(beyond, commit) && commitID.MatchString(commit) {
				a.want(project, commit)
			}
		}
	}
	return len(a.wanted) > 0, nil
}

// ReadAncestry reads on from where [Recording.NeedsAncestry] found a gap.
func (r *Recording) ReadAncestry(ctx context.Context) error {
	a := &r.ancestry
	from, limit := a.wanted, readLimits[min(a.reads, len(readLimits)-1)]
	if len(from) == 0 {
		return nil
	}
	a.wanted, a.reads = nil, a.reads+1
	if err := a.graph.Read(ctx, from, limit); err != nil {
		return err
	}
	// Only a read without a limit shows that git cannot give a commit.
	for _, commit := range from {
		a.asked[commit] = a.reads >= len(readLimits)
	}
	return nil
}

// emit writes older commits first, so that each event continues the ones before it.
func (a *ancestry) emit(sink events.Sink) error {
	for _, project := range slices.Sorted(maps.Keys(a.tips)) {
		var declared []*events.AncestryDeclared
		room := 0
		for _, chain := range a.graph.Chains(a.tips[project]) {
			for len(chain.Commits) > 0 {
				if room == 0 {
					declared, room = append(declared, &events.AncestryDeclared{}), events.MaxAncestry
				}
				cut, last := max(0, len(chain.Commits)-room), declared[len(declared)-1]
				oldest := events.Chain{Commits: chain.Commits[cut:], Parent: chain.Parent}
				last.Chains, room = append(last.Chains, oldest), room-len(oldest.Commits)
				chain = events.Chain{Commits: chain.Commits[:cut], Parent: oldest.Commits[0]}
			}
		}
		for _, body := range declared {
			if err := sink.Add(events.Event{Project: project, Body: body}); err != nil {
				return err
			}
		}
	}
	return nil
}
