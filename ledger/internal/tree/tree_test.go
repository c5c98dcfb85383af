package tree

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/tlog"
	"pgregory.net/rapid"
)

func TestAgreesWithATreeThatStoresEveryHash(t *testing.T) {
	const most = 5*GroupSize + 3
	leaf := func(position uint64) []byte { return fmt.Append(nil, position) }
	var stored []tlog.Hash
	var built Builder
	reference := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, i := range indexes {
			hashes = append(hashes, stored[i])
		}
		return hashes, nil
	})
	for n := range int64(most) {
		hashes, err := tlog.StoredHashes(n, leaf(uint64(n+1)), reference)
		require.NoError(t, err)
		stored = append(stored, hashes...)
		built.Add(leaf(uint64(n + 1)))
	}
	sizes := rapid.OneOf(rapid.Uint64Range(1, most), rapid.Map(rapid.Uint64Range(1, 5), func(n uint64) uint64 { return n * GroupSize }))
	rapid.Check(t, func(t *rapid.T) {
		size := sizes.Draw(t, "size")
		ours := &Tree{Size: size, Groups: built.Groups, Read: func(first, last uint64, visit func([]byte)) error {
			for position := first; position <= last; position++ {
				visit(leaf(position))
			}
			return nil
		}}
		want, _ := tlog.TreeHash(int64(size), reference)
		root, err := ours.Root()
		require.NoError(t, err)
		require.Equal(t, want, root)

		since := min(sizes.Draw(t, "since"), size)
		older, _ := tlog.TreeHash(int64(since), reference)
		consistency, err := ours.Consistency(since)
		require.NoError(t, err)
		require.NoError(t, tlog.CheckTree(consistency, int64(size), want, int64(since), older))

		streamed := Builder{Keep: since}
		require.NoError(t, ours.Read(1, size, streamed.Add))
		again, err := streamed.Tree().Consistency(since)
		require.NoError(t, err)
		require.Equal(t, consistency, again)

		var shown []Leaf
		for _, position := range slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.Uint64Range(1, size), 1, 9, rapid.ID).Draw(t, "shown"))) {
			shown = append(shown, Leaf{position, leaf(position)})
		}
		around, err := ours.Around(shown)
		require.NoError(t, err)
		root, ok := RootOf(size, shown, around)
		require.True(t, ok)
		require.Equal(t, want, root)
		_, ok = RootOf(size, shown, append(around, tlog.Hash{}))
		require.False(t, ok)
	})
}
