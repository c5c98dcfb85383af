// Package tree computes the log's Merkle tree (RFC 6962), whose leaf at index position − 1 is an
// event's stored bytes.
//
// Appending pays nothing for it. Only the hash of each full group of leaves is
// kept; hashes above are computed from those, and hashes below from the log.
package tree

import (
	"cmp"
	"math/bits"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

// GroupSize is the number of leaves under each hash that is kept.
const GroupSize = 256

// split returns where the tree over the indexes from lo up to hi divides.
func split(lo, hi uint64) uint64 { return lo + 1<<(bits.Len64(hi-lo-1)-1) }

// Builder hashes leaves into groups.
type Builder struct {
	Groups []tlog.Hash
	// Keep is a position whose group's leaves are kept too, for [Builder.Tree].
	Keep       uint64
	kept, open []tlog.Hash
}

// Tree returns the tree of the leaves so far. It reads nothing, and so can give only its root and its consistency with the size Keep.
func (b *Builder) Tree() *Tree {
	full := uint64(len(b.Groups))
	return &Tree{Size: full*GroupSize + uint64(len(b.open)), Groups: b.Groups, leaves: map[uint64][]tlog.Hash{(b.Keep - 1) / GroupSize: b.kept, full: b.open}}
}

// Add takes the next leaf.
func (b *Builder) Add(leaf []byte) {
	b.open = append(b.open, tlog.RecordHash(leaf))
	if len(b.open) == GroupSize {
		if uint64(len(b.Groups)) == (b.Keep-1)/GroupSize {
			b.kept = slices.Clone(b.open)
		}
		b.Groups, b.open = append(b.Groups, hashOf(b.open)), b.open[:0]
	}
}

func hashOf(nodes []tlog.Hash) tlog.Hash {
	if len(nodes) == 1 {
		return nodes[0]
	}
	mid := split(0, uint64(len(nodes)))
	return tlog.NodeHash(hashOf(nodes[:mid]), hashOf(nodes[mid:]))
}

// Tree is that of the first Size events.
type Tree struct {
	Size uint64
	// Groups has at least the groups that are full within Size.
	Groups []tlog.Hash
	// Read visits the leaves from position first to last.
	Read func(first, last uint64, visit func(leaf []byte)) error

	leaves map[uint64][]tlog.Hash // by group
	err    error
}

// hash returns that of the subtree over the indexes from lo up to hi.
func (t *Tree) hash(lo, hi uint64) tlog.Hash {
	start := lo / GroupSize * GroupSize
	switch {
	case lo == start && hi%GroupSize == 0:
		return hashOf(t.Groups[lo/GroupSize : hi/GroupSize])
	case hi > start+GroupSize:
		mid := split(lo, hi)
		return tlog.NodeHash(t.hash(lo, mid), t.hash(mid, hi))
	}
	leaves := t.leaves[lo/GroupSize]
	if leaves == nil {
		leaves = make([]tlog.Hash, 0, GroupSize)
		t.err = cmp.Or(t.err, t.Read(start+1, min(start+GroupSize, t.Size), func(leaf []byte) { leaves = append(leaves, tlog.RecordHash(leaf)) }))
		t.leaves = map[uint64][]tlog.Hash{lo / GroupSize: leaves}
	}
	return hashOf(leaves[lo-start : hi-start]) // after an error, zeros
}

// ReadHashes makes a Tree a [tlog.HashReader].
func (t *Tree) ReadHashes(indexes []int64) (hashes []tlog.Hash, _ error) {
	for _, index := range indexes {
		level, n := tlog.SplitStoredHashIndex(index)
		hashes = append(hashes, t.hash(uint64(n)<<level, uint64(n+1)<<level))
	}
	return hashes, t.err
}

// Root returns the tree's hash.
func (t *Tree) Root() (tlog.Hash, error) { return tlog.TreeHash(int64(t.Size), t) }

// Consistency proves that the tree extends that of an earlier size.
func (t *Tree) Consistency(since uint64) (tlog.TreeProof, error) {
	if since == 0 || since >= t.Size {
		return nil, nil
	}
	return tlog.ProveTree(int64(t.Size), int64(since), t)
}

// Leaf is an event at its position.
type Leaf struct {
	Position uint64 `json:"position"`
	Bytes    []byte `json:"leaf"`
}

// Around returns, from left to right, the hashes of the largest subtrees that hold none of some leaves.
func (t *Tree) Around(shown []Leaf) (hashes []tlog.Hash, _ error) {
	join(0, t.Size, shown, func(lo, hi uint64) tlog.Hash {
		hashes = append(hashes, t.hash(lo, hi))
		return hashes[len(hashes)-1]
	})
	return hashes, t.err
}

// RootOf computes the root from leaves, in order and within the size, and the
// hashes around them. It reports false unless those are as many as it takes.
func RootOf(size uint64, shown []Leaf, around []tlog.Hash) (tlog.Hash, bool) {
	used := 0
	root := join(0, size, shown, func(uint64, uint64) (h tlog.Hash) {
		used++
		if used <= len(around) {
			h = around[used-1]
		}
		return h
	})
	return root, used == len(around)
}

func join(lo, hi uint64, shown []Leaf, hidden func(lo, hi uint64) tlog.Hash) tlog.Hash {
	switch {
	case len(shown) == 0:
		return hidden(lo, hi)
	case hi-lo == 1:
		return tlog.RecordHash(shown[0].Bytes)
	}
	mid := split(lo, hi)
	left, _ := slices.BinarySearchFunc(shown, mid+1, func(l Leaf, position uint64) int { return cmp.Compare(l.Position, position) })
	return tlog.NodeHash(join(lo, mid, shown[:left], hidden), join(mid, hi, shown[left:], hidden))
}
