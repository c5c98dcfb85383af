package jmh

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

const (
	// notANumber is what JMH writes for the error of fewer than three iterations.
	notANumber      = "NaN"
	confidenceLevel = 0.999
	// maxExpansion bounds the samples for each bucket of a histogram, and so memory by the file's size.
	maxExpansion = 100
)

type metric struct {
	Score       jsonstream.Number            `json:"score"`
	Confidence  []jsonstream.Number          `json:"scoreConfidence"`
	Percentiles map[string]jsonstream.Number `json:"scorePercentiles"`
	Unit        string                       `json:"scoreUnit"`
	// Raw is by fork and iteration.
	Raw [][]jsonstream.Number `json:"rawData"`
	// Histogram is by fork, iteration and bucket. A bucket is a value and a count.
	Histogram [][][][]jsonstream.Number `json:"rawDataHistogram"`
}

func (m *metric) add(r *row.Row, out *harness.Result, primary bool) {
	for _, fork := range m.Raw {
		r.Observe(out.Unit, fork...)
	}
	if len(out.Values) == 0 {
		m.addHistogram(r, out)
	}
	score := "mean"
	if primary || len(out.Values) == 0 {
		r.Estimate(out.Unit, score, m.Score)
	} else { // a profiler's score may be a sum or a maximum
		score = "score"
		r.Statistic(out.Unit, score, m.Score)
	}
	if len(m.Confidence) == 2 && !slices.Contains(m.Confidence, notANumber) {
		r.Interval(out.Unit, score, confidenceLevel, m.Confidence[0], m.Confidence[1])
	}
	for _, rank := range slices.SortedFunc(maps.Keys(m.Percentiles), byRank) {
		switch value := m.Percentiles[rank]; {
		case value == notANumber:
		case rank == "50.0":
			r.Estimate(out.Unit, "median", value)
		default:
			r.Statistic(out.Unit, "p"+strings.TrimSuffix(rank, ".0"), value)
		}
	}
	if seconds, slow := slowRates[m.Unit]; slow {
		divide(out, seconds)
	}
}

// slowRates gives the seconds in each time unit that is no power of ten, which package units cannot scale.
var slowRates = map[string]float64{"ops/min": 60, "ops/hr": 3600, "ops/day": 86400}

// lookup reads a slow rate as if it were per second, and leaves the division to [metric.add].
func lookup(written string) *units.Unit {
	if _, slow := slowRates[written]; !slow {
		return units.Lookup(written)
	}
	u := units.Lookup("ops/s")
	u.Original = written
	return u
}

func divide(out *harness.Result, by float64) {
	for i := range out.Values {
		out.Values[i] /= by
	}
	for _, s := range out.Details().Summaries {
		for _, figure := range []*float64{s.Value, s.Lower, s.Upper} {
			if figure != nil {
				*figure /= by
			}
		}
	}
}

func byRank(a, b string) int {
	x, _ := strconv.ParseFloat(a, 64) // anything else sorts as 0
	y, _ := strconv.ParseFloat(b, 64)
	return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
}

// addHistogram adds every sample or none, since a part would have other statistics.
func (m *metric) addHistogram(r *row.Row, out *harness.Result) {
	var values, counts []float64
	var total float64
	for _, bucket := range slices.Concat(slices.Concat(m.Histogram...)...) {
		if len(bucket) != 2 {
			r.Refuse("has a histogram bucket that is not a value and a count")
			return
		}
		count, err := strconv.ParseFloat(string(bucket[1]), 64)
		if err != nil || count < 0 || count != math.Trunc(count) {
			r.Refuse("has a histogram bucket with the count %.40q", bucket[1])
			return
		}
		if value, ok := r.Number(out.Unit, "sample", bucket[0]); ok {
			values, counts, total = append(values, value), append(counts, count), total+count
		}
	}
	if total > float64(min(maxExpansion*len(values), events.MaxSamples)) {
		r.Warnf("has a histogram of %.6g samples, too many to list; its mean and percentiles are kept", total)
		return
	}
	for i, value := range values {
		for range int(counts[i]) {
			r.ObserveValue(out.Unit, value)
		}
	}
}
