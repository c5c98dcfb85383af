package projections

import (
	"bytes"
	"cmp"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func sortsLike[T cmp.Ordered](t *testing.T, field func(Key, T) Key, values ...T) {
	t.Helper()
	for _, a := range values {
		for _, b := range values {
			// What follows a field must not disturb its order, nor leave its range.
			prefix, longer := field(Table("t").Key(), a), append(field(Table("t").Key(), b), 0xff, 0xff)
			assert.Equal(t, a <= b, bytes.Compare(prefix, longer) < 0, "%v and %v", a, b)
			assert.Equal(t, b <= a, bytes.Compare(longer, prefix.End()) < 0, "%v and the end of %v", b, a)
		}
	}
}

func TestKeysSortLikeTheirFields(t *testing.T) {
	sortsLike(t, Key.Uint, 0, 1, 255, 256, 65535, 1<<32, math.MaxUint64-1, math.MaxUint64)
	sortsLike(t, Key.Int, math.MinInt64, -256, -1, 0, 255, math.MaxInt64)
	sortsLike(t, Key.Text, "", "a", "a\x01", "ab", "b", "é")
}
