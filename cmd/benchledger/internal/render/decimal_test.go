package render

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDecimal(t *testing.T) {
	for want, v := range map[string]float64{
		"95.000000000": 95, "0.333333333": 1.0 / 3, "0.000976563": 0x1p-10, "-0.000976563": -0x1p-10, "-0.000000000": math.Copysign(0, -1),
	} {
		assert.Equal(t, want, Decimal(v, 9))
	}
}

func TestWrittenKeepsOnlyNumbersBare(t *testing.T) {
	assert.True(t, Written("-1.50").number)
	assert.False(t, Written("-1+A1").number)
}
