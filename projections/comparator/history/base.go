package history

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/ancestry"
	"github.com/benchledger/benchledger/projections/series"
)

// resolveBase settles the caller's base. It refuses one of which nothing is
// known, as a slip of the hand would be.
func (c *comparison) resolveBase() error {
	c.base = c.options.Base
	origins := c.OriginsOf(c.run.Position)
	if c.base == nil || len(origins) == 0 {
		return nil
	}
	name := c.base.Revision
	switch _, measured := c.revision(name); {
	case name == "":
		name = c.base.Branch
	case measured || c.base.Branch != "" || len(c.options.BaseChain) > 0 || c.inAncestry(origins[0], name):
		return nil
	}
	branch := strings.TrimPrefix(events.Untoken(name), "origin/")
	if recorded := origins[0].Placement.Base; recorded != nil && recorded.Branch == branch {
		c.base = recorded
	} else if fork := c.forkFrom(origins[0], branch); fork != nil {
		c.base = fork
	} else if c.base.Branch == "" {
		return fmt.Errorf("the base %q is not a revision that project %s knows, nor a branch with a run that precedes this one", name, c.run.Project)
	}
	return nil
}

func (c *comparison) inAncestry(o *series.Origin, commit string) bool {
	project := c.run.Project
	return ancestry.Known(c.View, project, commit) || ancestry.Frontier(c.View, project, o.Revision.Key) == commit
}

// forkFrom returns the nearest of an origin's revision and its ancestors that has a run on a branch.
func (c *comparison) forkFrom(o *series.Origin, branch string) *events.Base {
	all := &interest{wanted: func(uint64) bool { return true }}
	for _, positions := range c.ancestors(ancestry.Walk(c.View, c.run.Project, o.Revision.Key), all) {
		for _, position := range positions {
			other := c.Origin(position)
			if p := other.Placement; p.Branch == branch && !p.Proposed() {
				return &events.Base{Revision: other.Revision.Key, Branch: branch, Trunk: p.Trunk}
			}
		}
	}
	return nil
}

// doubtBase keeps a branch from being blamed for what happened between its reference and its base.
func (c *comparison) doubtBase(t *target) {
	o, r := &t.judged.Outcome, t.evidence.route
	if o.Verdict != analysis.Regressed || r.base == "" || !c.Method.KeepsNoise || t.evidence.points[0][0].origin.Revision.Key == r.base {
		return
	}
	measured := t.evidence.points[0][0].origin.Revision.Key
	gap, counted := r.gaps[measured]
	if !counted {
		gap = "the commits"
		if n := slices.Index(slices.Collect(r.chain), measured); n > 0 {
			gap = "the " + figure.Count(n, "unmeasured commit")
		}
		r.gaps[measured] = gap
	}
	o.Doubt("base-unmeasured", fmt.Sprintf("The cause may lie in %s from the reference, %.12s, up to the base, %.12s. "+
		"Record a run of the base and check again, or measure both with 'benchledger ab'.", gap, measured, r.base))
}
