package parallel

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachNumberIsDoneOnce(t *testing.T) {
	for _, n := range []int{0, 1, 2, 32, 65, 5000} {
		done := make([]int, n)
		Each(n, func(i int) { done[i]++ })
		EachLarge(n, func(i int) { done[i]++ })
		assert.Equal(t, slices.Repeat([]int{2}, n), done)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	for at := 0; at < 5000; at += 499 {
		assert.PanicsWithValue(t, "here", func() {
			Each(5000, func(i int) {
				if i == at {
					panic("here")
				}
			})
		})
	}
}
