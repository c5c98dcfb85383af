package events

import "cmp"

// TypeAncestryDeclared is the type of [AncestryDeclared].
const TypeAncestryDeclared Type = "ancestry.declared"

func init() { register[AncestryDeclared](1) }

// AncestryDeclared logs first parents, so that replay needs no repository. The
// ledger keeps only the commits whose parent it does not know yet.
type AncestryDeclared struct {
	Chains []Chain `json:"chains"`
}

// Chain is commits, newest first, each the first parent of the one before it.
type Chain struct {
	Commits []string `json:"commits"`
	// Parent is the first parent of the last commit, or empty if that is a root.
	Parent string `json:"parent,omitzero"`
}

// MaxAncestry bounds the commits of one [AncestryDeclared].
const MaxAncestry = 100_000

// Type returns [TypeAncestryDeclared].
func (*AncestryDeclared) Type() Type { return TypeAncestryDeclared }

func (e *AncestryDeclared) check(r *rules) {
	r.require("chains", len(e.Chains) > 0)
	seen := map[string]int{} // commit → its chain, from 1
	for i, chain := range e.Chains {
		r.within("chains", i, func() {
			r.require("commits", len(chain.Commits) > 0)
			for _, commit := range chain.Commits {
				r.token("commits", commit)
				if seen[commit] != 0 {
					r.failf("commits", "lists %.80q twice", commit)
				}
				seen[commit] = i + 1
			}
			r.optionalToken("parent", chain.Parent)
			if seen[chain.Parent] == i+1 {
				r.failf("parent", "%.80q is its own ancestor", chain.Parent)
			}
		})
	}
	if len(seen) > MaxAncestry {
		r.failf("chains", "has more than %d commits", MaxAncestry)
	}
}

// Placement says where in a repository's branches a revision was measured.
type Placement struct {
	// Branch is empty for a detached head.
	Branch string `json:"branch,omitzero"`
	// Trunk says that it is the repository's default branch, even if unnamed.
	Trunk bool `json:"trunk,omitzero"`
	// Base is set when the results are to be judged against another revision and
	// what precedes it, as a pull request's are against its merge base.
	Base *Base `json:"base,omitzero"`
}

// Proposed is true of a pull request, whatever its branch is called.
func (p *Placement) Proposed() bool { return p.Base != nil && p.Base.Branch != "" }

// Landed is true of results on the default branch, and of those that name no branch.
func (p *Placement) Landed() bool { return !p.Proposed() && (p.Trunk || p.Branch == "") }

// Base is the revision that a change is judged against.
type Base struct {
	// Revision is empty when a shallow clone cannot tell which commit of Branch it is.
	Revision string `json:"revision,omitzero"`
	// Time is the revision's committer time, if the clone has it.
	Time Time `json:"time,omitzero"`
	// Branch is the branch that the change is proposed for, and Trunk says that it
	// is the default one. Without a Branch, the base is on the results' own.
	Branch string `json:"branch,omitzero"`
	Trunk  bool   `json:"trunk,omitzero"`
}

func (p *Placement) check(r *rules) {
	r.optionalName("placement.branch", p.Branch)
	if b := p.Base; b != nil {
		r.require("placement.base.revision", b.Revision != "" || b.Branch != "")
		r.optionalToken("placement.base.revision", b.Revision)
		r.optionalTime("placement.base.time", b.Time)
		r.optionalName("placement.base.branch", b.Branch)
	}
}

// BaseRevision returns the revision that the results are judged against, or "".
func (p Placement) BaseRevision() string { return cmp.Or(p.Base, &Base{}).Revision }
