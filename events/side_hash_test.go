package events

import (
	"bytes"
	"crypto/sha256"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestASideHashIsSHA256(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s sideHash
		var all []byte
		for i, size := range rapid.SliceOfN(rapid.IntRange(0, 40_000), 0, 12).Draw(t, "sizes") {
			piece := bytes.Repeat([]byte{byte(i)}, size)
			s.write(piece)
			all = append(all, piece...)
			if size%5 == 0 {
				s.sum()
			}
		}
		require.Equal(t, Digest(sha256.Sum256(all)), s.sum())
	})
}

func TestManyMayAskForASumAtOnce(t *testing.T) {
	input := bytes.Repeat([]byte{1}, 16_001)
	want := Digest(sha256.Sum256(input))
	for range 2000 {
		var s sideHash
		s.write(input)
		var callers sync.WaitGroup
		for range 4 {
			callers.Go(func() { assert.Equal(t, want, s.sum()) })
		}
		callers.Wait()
	}
}
