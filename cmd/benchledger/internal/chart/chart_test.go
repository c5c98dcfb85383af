package chart

import (
	"encoding/xml"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
)

func TestThinningHidesNoSpikeOrStep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := make([]float64, rapid.IntRange(3, 20_000).Draw(t, "length"))
		step := rapid.IntRange(1, len(values)-1).Draw(t, "step")
		for i := step; i < len(values); i++ {
			values[i] = 1
		}
		assert.Contains(t, thin(values, buckets), step)
		spike := rapid.IntRange(0, len(values)-1).Draw(t, "spike")
		values[spike] = rapid.SampledFrom([]float64{-5, 5, math.NaN()}).Draw(t, "height")
		kept := thin(values, buckets)
		assert.Contains(t, kept, spike)
		assert.True(t, slices.IsSorted(kept))
		assert.LessOrEqual(t, len(kept), 5*buckets)
	})
}

func TestAnyValuesAndNamesGiveSoundSVG(t *testing.T) {
	value := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64}))
	rapid.Check(t, func(t *rapid.T) {
		values, name := rapid.SliceOfN(value, 1, 20).Draw(t, "values"), `"><script>`+rapid.String().Draw(t, "name")
		timeline := Timeline{Label: name, Unit: name, Lines: make([][]Point, 1)}
		for i, v := range values {
			timeline.Slots = append(timeline.Slots, Slot{name, name})
			timeline.Lines[0] = append(timeline.Lines[0], Point{Slot: i, Value: v, Describe: func() (string, string) { return name, name }})
		}
		for _, file := range [][]byte{File(name, timeline.Draw(), []string{name}), Badge(name, name, render.Bad), []byte(Sparkline(values, render.Bad))} {
			require.NoError(t, xml.Unmarshal(file, new(struct{})))
			assert.NotRegexp(t, `<script|<[^>]* (d|c?[xy]\d?)="[^"]*(NaN|Inf|%!)`, string(file))
		}
	})
}

func TestTicksAreRound(t *testing.T) {
	assert.Equal(t, []float64{0, 20, 40, 60, 80, 100}, newAxis([]float64{0, 100}, 30).ticks())
	assert.Equal(t, []float64{1, 10, 100, 1000}, newAxis([]float64{1, 1000}, 30).ticks())
}
