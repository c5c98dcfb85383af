package events

import (
	"bytes"
	"crypto/sha256"
	"testing"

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
			if all = append(all, piece...); size%5 == 0 {
				s.sum()
			}
		}
		require.Equal(t, Digest(sha256.Sum256(all)), s.sum())
	})
}
