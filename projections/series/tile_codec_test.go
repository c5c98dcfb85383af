package series

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
)

// plainEntry is an entry with its numbers' bits.
type plainEntry struct {
	series         uint64
	index, samples int
	key            string
	traits         Traits
	spread         float32
	bits           [analysis.EstimatorCount + 1]uint64
}

func TestATileGivesBackEveryBit(t *testing.T) {
	const band = 3
	rapid.Check(t, func(t *rapid.T) {
		var w tileWriter
		var e Entry
		var want, got []plainEntry
		p := plainEntry{series: band * bandSize, traits: Traits{Status: events.StatusSuccess}}
		for range rapid.IntRange(1, bandSize-1).Draw(t, "entries") {
			p.series, p.index, p.spread = band*bandSize+(p.series+1)%bandSize, p.index+1, rapid.Float32().Draw(t, "spread")
			if rapid.IntRange(0, 3).Draw(t, "unlike") == 0 {
				p.series, p.index = band*bandSize+rapid.Uint64Range(0, bandSize-1).Draw(t, "series"), rapid.IntRange(0, 1<<20).Draw(t, "index")
				p.samples, p.key = rapid.IntRange(0, 300).Draw(t, "samples"), rapid.SampledFrom([]string{"", "key"}).Draw(t, "key")
				p.traits = Traits{rapid.SampledFrom(statuses[:5]).Draw(t, "status"), events.HigherIsBetter, rapid.Bool().Draw(t, "exact"), false}
			}
			var values [len(p.bits)]float64
			for i := range values {
				values[i] = rapid.OneOf(rapid.Float64(), rapid.Float64Range(1, 1.05), rapid.SampledFrom([]float64{math.NaN(), values[0], -values[0]})).Draw(t, "value")
				if math.IsNaN(values[i]) {
					values[i] = math.NaN()
				}
				p.bits[i] = math.Float64bits(values[i])
			}
			e.Series, e.Index, e.samples, e.IngestKey, e.Traits, e.spread, e.typical = p.series, p.index, p.samples, p.key, p.traits, p.spread, values[0]
			e.others.pack((*[analysis.EstimatorCount]float64)(values[1:]), e.typical)
			w.add(&e)
			want = append(want, p)
		}
		var r Entry
		require.NoError(t, readTile(w.tile, band, &r, func() bool {
			p := plainEntry{series: r.Series, index: r.Index, samples: r.samples, key: r.IngestKey, traits: r.Traits, spread: r.spread}
			for by := range analysis.EstimatorCount {
				value, _ := r.Estimate(by)
				p.bits[by] = math.Float64bits(value)
			}
			highest, _ := r.highest()
			p.bits[analysis.EstimatorCount] = math.Float64bits(highest)
			got = append(got, p)
			return true
		}))
		require.Equal(t, want, got)
		require.ErrorIs(t, readTile(slices.Clip(w.tile[:len(w.tile)-1]), band, &r, func() bool { return true }), errCutShort)
	})
}
