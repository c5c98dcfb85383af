package dashboard

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheCacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	c, half := newCache(), &comparison{units: make([]*change, mostCachedUnits/2)}
	a, b, last := cacheKey{run: "a"}, cacheKey{run: "b"}, cacheKey{run: "c"}
	c.put(a, half)
	c.put(b, half)
	c.put(b, half)
	c.Get(a)
	c.put(last, half)
	assert.Equal(t, []cacheKey{a, last}, c.Keys())
	assert.EqualValues(t, mostCachedUnits, c.units.Load())
}
