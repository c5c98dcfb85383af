// Package ancestry is the projection of a project's first-parent graph.
package ancestry

import (
	"encoding/binary"
	"errors"
	"iter"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/internal/memo"
)

// Projection registers the read model.
var Projection = projections.Projection{Name: "ancestry", Version: 2, New: func() projections.Folder { return folder{} }}

const (
	commits  projections.Table = "gc" // project, commit → its index in its segment, and the last commit of that
	segments projections.Table = "gs" // project, last commit → segment
)

// segmentSize lets a walk read many commits with one lookup, and the first few quickly.
const segmentSize = 256

// segment is a stretch of a chain.
type segment struct {
	Commits []string
	Parent  string
	// Frontier is the first ancestor whose own parent was unknown when the segment
	// was folded, or empty if the chain reached a root. It saves walking to find out.
	Frontier string
	// Position is that of the event that declared it.
	Position uint64
}

type folder struct{}

func (folder) Fold(tx *projections.Tx, r *events.Record) {
	e, ok := r.Body.(*events.AncestryDeclared)
	if !ok {
		return
	}
	for _, chain := range e.Chains {
		parent, frontier := chain.Parent, Frontier(&tx.View, r.Project, chain.Parent)
		for rest := chain.Commits; len(rest) > 0; {
			cut := max(0, len(rest)-segmentSize)
			own, last := rest[cut:], rest[len(rest)-1]
			projections.SetFact(tx, segments.Key().Text(r.Project).Text(last), segment{own, parent, frontier, r.Position})
			for i, commit := range own {
				tx.SetFact(commits.Key().Text(r.Project).Text(commit), append(binary.AppendUvarint(nil, uint64(i)), last...))
			}
			parent, rest = own[0], rest[:cut]
		}
	}
}

// Known reports whether the log says what a commit's parent is, or that it has none.
func Known(v *projections.View, project, commit string) bool {
	_, ok := v.Fact(commits.Key().Text(project).Text(commit))
	return ok
}

// Any reports whether the log says that of any commit of a project.
func Any(v *projections.View, project string) bool {
	for range v.Facts(commits.Key().Text(project)) {
		return true
	}
	return false
}

var sharedSegments memo.Memo[[2]string, segment]

// from returns a commit's segment, starting at the commit.
func from(v *projections.View, project, commit string) (segment, bool) {
	if s, ok := sharedSegments.Find(v, [2]string{project, commit}); ok {
		return s, true
	}
	place, ok := v.Fact(commits.Key().Text(project).Text(commit))
	if !ok {
		return segment{}, false
	}
	offset, n := binary.Uvarint(place)
	s := projections.Need[segment](v, segments.Key().Text(project).Text(string(place[max(n, 0):])))
	if offset >= uint64(len(s.Commits)) {
		v.Fail(errors.New("a commit lies outside its segment"))
		return segment{}, false
	}
	s.Commits = slices.Clone(s.Commits[offset:])
	sharedSegments.Keep(v, [2]string{project, commit}, s.Position, s, len(s.Commits)*(len(commit)+24))
	return s, true
}

// Frontier returns the first of a commit and its ancestors whose parent is
// unknown, or "" if the log has them all.
func Frontier(v *projections.View, project, commit string) string {
	// Git has no cycles, but events written by hand may.
	for seen := map[string]bool{}; commit != "" && !seen[commit]; {
		s, ok := from(v, project, commit)
		if !ok {
			return commit
		}
		seen[commit], commit = true, s.Frontier
	}
	return ""
}

// Walk yields a commit and then its first-parent ancestors, as far as the log has them.
func Walk(v *projections.View, project, commit string) iter.Seq[string] {
	return func(yield func(string) bool) {
		// seen counts what was yielded of each segment, by its last commit.
		for seen := map[string]int{}; commit != ""; {
			s, ok := from(v, project, commit)
			if !ok {
				yield(commit)
				return
			}
			last := s.Commits[len(s.Commits)-1]
			again := seen[last]
			for _, c := range s.Commits[:max(0, len(s.Commits)-again)] {
				if !yield(c) {
					return
				}
			}
			if again > 0 {
				return
			}
			seen[last], commit = len(s.Commits), s.Parent
		}
	}
}

// Unknown returns the stretches of chains whose commits the log lacks.
func Unknown(v *projections.View, project string, chains []events.Chain) (fresh []events.Chain) {
	for _, chain := range chains {
		start := 0
		for i, commit := range chain.Commits {
			if !Known(v, project, commit) {
				continue
			}
			if i > start {
				fresh = append(fresh, events.Chain{Commits: chain.Commits[start:i], Parent: commit})
			}
			start = i + 1
		}
		if start < len(chain.Commits) {
			fresh = append(fresh, events.Chain{Commits: chain.Commits[start:], Parent: chain.Parent})
		}
	}
	return fresh
}
