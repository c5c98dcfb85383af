package series

import (
	"cmp"
	"iter"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
)

// Track is a series with every result that counts, for analysis of its whole history.
type Track struct {
	// Series has no points.
	Series
	// Deterministic is what the latest result says.
	Deterministic bool
	// Readings are oldest first, by their revisions' numbers or times.
	Readings []Reading
}

// Reading is the typical value of a successful result.
type Reading struct {
	Origin *Origin
	// Series is the stored series that holds it, and Links how many links lead there.
	Series uint64
	Links  int
	Value  float64
}

// Tracks yields the series that hold some stored ones, with the results of the
// origins that admit accepts. The newest come first, and one whose results were all in a track that continues it is left out.
func (r *Reader) Tracks(numbers []uint64, admit func(*Origin) bool) iter.Seq[*Track] {
	return func(yield func(*Track) bool) {
		t := &tracker{Reader: r, admit: admit}
		type result struct{ origin, series uint64 }
		done, continued := map[uint64]bool{}, map[result]bool{}
		isNew := func(f found) bool { return !continued[result{f.origin.Position, f.Series}] }
		for _, number := range slices.Backward(slices.Sorted(slices.Values(numbers))) {
			family := r.Family(number)
			if done[family[0]] {
				continue
			}
			done[family[0]] = true
			for _, own := range r.byVariant(t.usable(family)) {
				if !slices.ContainsFunc(own, isNew) {
					continue
				}
				track := t.track(own, r.Predecessors(number))
				for _, reading := range track.Readings {
					if reading.Links > 0 {
						continued[result{reading.Origin.Position, reading.Series}] = true
					}
				}
				if !yield(track) {
					return
				}
			}
		}
	}
}

// tracker keeps the bands that it read last, since a scan costs the same for one series as for all of a band.
type tracker struct {
	*Reader
	admit func(*Origin) bool
	bands lazy[uint64, *[bandSize][]found]
}

// usable returns the results of some stored series that count, last first.
func (t *tracker) usable(numbers []uint64) (all []found) {
	const keptBands = 4 // a series' own, and those that its links lead to
	for _, number := range numbers {
		if t.bands[number/bandSize] == nil && len(t.bands) == keptBands {
			clear(t.bands)
		}
		band := t.bands.get(number/bandSize, func() *[bandSize][]found { return t.read(number / bandSize) })
		if len(numbers) == 1 {
			return band[number%bandSize]
		}
		all = append(all, band[number%bandSize]...)
	}
	slices.SortStableFunc(all, func(a, b found) int { return cmp.Compare(b.order, a.order) })
	return all
}

func (t *tracker) read(band uint64) *[bandSize][]found {
	var results [bandSize][]found
	var origin *Origin
	var admitted bool
	for f := range t.latestIn(band, nil, func(uint64) bool { return true }) {
		if f.origin != origin {
			origin, admitted = f.origin, t.admit(f.origin)
		}
		if _, ok := f.Estimate(analysis.Typical); ok && admitted && f.Status == events.StatusSuccess && !f.Condition && t.Excluded(origin, f.Series) == "" {
			results[f.Series%bandSize] = append(results[f.Series%bandSize], f)
		}
	}
	return &results
}

// track puts before a series' own results those that it continues.
func (t *tracker) track(own []found, earlier []Generation) *Track {
	track := &Track{Series: t.describe(own[0]), Deterministic: own[0].Deterministic, Readings: make([]Reading, 0, len(own))}
	var oldest string
	add := func(results []found, links int) {
		before := oldest
		for i := range results {
			if f := &results[i]; links == 0 || f.order < before {
				track.Readings, oldest = append(track.Readings, Reading{f.origin, f.Series, links, f.typical}), f.order
			}
		}
	}
	add(own, 0)
	for i, generation := range earlier {
		add(t.usable(generation.Series), i+1)
	}
	slices.Reverse(track.Readings)
	return track
}

// byVariant splits a family's results into the series that the policy makes of them.
func (r *Reader) byVariant(results []found) (groups [][]found) {
	if len(results) > 0 && !r.policy.custom {
		return [][]found{results}
	}
	index := lazy[string, int]{}
	for _, f := range results {
		i := index.get(r.Variant(f.origin), func() int {
			groups = append(groups, nil)
			return len(groups) - 1
		})
		groups[i] = append(groups[i], f)
	}
	return groups
}
