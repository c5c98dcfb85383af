package git

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// Graph is as much of a repository's first-parent graph as has been read.
type Graph struct {
	repo *Repository
	// parents maps a commit to its first parent, and a root to "".
	parents map[string]string
	// cut does the same for the commits whose parents a shallow clone hides.
	cut   map[string]string
	edges []events.Chain
}

// Graph starts a graph with commits that are already known.
func (r *Repository) Graph(ctx context.Context, known ...Commit) (*Graph, error) {
	g := &Graph{repo: r, parents: map[string]string{}, cut: map[string]string{}}
	for _, commit := range known {
		g.parents[commit.ID] = commit.firstParent()
	}
	if !r.shallow {
		return g, nil
	}
	listed, err := os.ReadFile(filepath.Join(r.commonDir, "shallow"))
	if err != nil {
		return nil, err
	}
	boundary, err := r.Commits(ctx, strings.Fields(string(listed))...)
	if err != nil {
		return nil, err
	}
	for id, commit := range boundary {
		g.cut[id] = commit.firstParent()
	}
	fetched, err := r.Commits(ctx, slices.Collect(maps.Values(g.cut))...)
	for id, parent := range g.cut {
		if _, has := fetched[parent]; !has && parent != "" {
			g.edges = append(g.edges, events.Chain{Commits: []string{id}, Parent: parent})
		}
	}
	return g, err
}

// Edges returns the commits at which a shallow clone ends, each with the parent that it lacks.
func (g *Graph) Edges() []events.Chain { return g.edges }

// Read adds at most limit commits, newest first, starting at the given ids. It
// passes over an id that the clone lacks.
func (g *Graph) Read(ctx context.Context, from []string, limit int) error {
	for len(from) > 0 && limit > 0 {
		cmd := command(ctx, g.repo.Root, "rev-list", "--first-parent", "--parents", "--ignore-missing", "--max-count="+strconv.Itoa(limit), "--stdin")
		cmd.Stdin = strings.NewReader(strings.Join(from, "\n") + "\n")
		out, err := output(cmd)
		if err != nil {
			return err
		}
		from = nil // git stops at a shallow boundary even if the parent was fetched since
		for line := range strings.Lines(out) {
			id, parents, _ := strings.Cut(strings.TrimSpace(line), " ")
			parent, _, _ := strings.Cut(parents, " ")
			if hidden := g.cut[id]; hidden != "" {
				parent, from = hidden, append(from, hidden)
			}
			g.parents[id], limit = parent, limit-1
		}
	}
	return nil
}

// Chains returns the tips and their ancestors as far as they have been read, each
// commit once. A chain comes after the one that holds its parent.
func (g *Graph) Chains(tips []string) []events.Chain {
	inner := map[string]bool{} // starting at one of these would cut a chain in two
	for _, tip := range tips {
		for id := g.parents[tip]; id != "" && !inner[id]; id = g.parents[id] {
			inner[id] = true
		}
	}
	var chains []events.Chain
	taken := map[string]bool{}
	for _, tip := range tips {
		chain := events.Chain{Parent: tip}
		for !inner[tip] && !taken[chain.Parent] {
			parent, read := g.parents[chain.Parent]
			if !read {
				break
			}
			taken[chain.Parent] = true
			chain = events.Chain{Commits: append(chain.Commits, chain.Parent), Parent: parent}
		}
		if len(chain.Commits) > 0 {
			chains = append(chains, chain)
		}
	}
	return chains
}

// FirstParents returns the commit with the given full id and its first-parent
// ancestors, at most limit in all. If the clone lacks it, the chain is empty.
func (r *Repository) FirstParents(ctx context.Context, id string, limit int) (events.Chain, error) {
	if id == "" || strings.Trim(id, "0123456789abcdef") != "" {
		return events.Chain{}, nil
	}
	g, err := r.Graph(ctx)
	if err == nil {
		err = g.Read(ctx, []string{id}, limit)
	}
	if err != nil {
		return events.Chain{}, err
	}
	return append(g.Chains([]string{id}), events.Chain{})[0], nil
}
