package series

import (
	"bytes"
	"iter"
)

// maxCached bounds a [Cache], in bytes of tiles or their like.
const maxCached = 64 << 20

// Cache keeps rows that never change, for one reader after another of the same
// ledger. Consecutive runs share nearly all their history, and finding its rows
// costs more than reading them. The zero Cache is ready, and serves committed views only.
type Cache struct {
	origins      memo[uint64, *Origin]
	definitions  memo[uint64, *Definition]
	fingerprints memo[fingerprintKey, string]
	tiles        memo[uint64, []cachedTile]
	size         int
}

type cachedTile struct {
	band uint64
	row  []byte
}

// Use makes a new reader share a cache, unless that is nil. After the reader's view has failed, drop the cache.
func (r *Reader) Use(c *Cache) *Reader {
	if c == nil {
		return r
	}
	const rowSize = 256
	if c.size+rowSize*(len(c.origins)+len(c.definitions)+len(c.fingerprints)) > maxCached || c.origins == nil {
		*c = Cache{origins: memo[uint64, *Origin]{}, definitions: memo[uint64, *Definition]{}, fingerprints: memo[fingerprintKey, string]{}}
	}
	r.cache, r.origins, r.definitions, r.fingerprints = c, c.origins, c.definitions, c.fingerprints
	return r
}

func (r *Reader) cachedTiles(o *Origin, near Near) iter.Seq2[uint64, []byte] {
	all := r.cache.tiles.get(o.Position, func() (all []cachedTile) {
		for band, row := range r.storedTiles(o, nil) {
			all, r.cache.size = append(all, cachedTile{band, bytes.Clone(row)}), r.cache.size+len(row)
		}
		return all
	})
	return func(yield func(uint64, []byte) bool) {
		for _, t := range all {
			if (near == nil || near[t.band]) && !yield(t.band, t.row) {
				return
			}
		}
	}
}
