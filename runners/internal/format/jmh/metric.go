package jmh

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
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

func (m *metric) add(r *row.Row, out *row.Metric, primary bool) {
	for _, fork := range m.Raw {
		for _, sample := range fork {
			out.Sample(sample)
		}
	}
	if len(out.Values) == 0 {
		m.addHistogram(r, out)
	}
	score := "mean"
	if primary || len(out.Values) == 0 {
		out.Estimate(score, m.Score)
	} else { // a profiler's score may be a sum or a maximum
		score = "score"
		out.Statistic(score, m.Score)
	}
	if len(m.Confidence) == 2 && !slices.Contains(m.Confidence, notANumber) {
		out.Interval(score, confidenceLevel, m.Confidence[0], m.Confidence[1])
	}
	for _, rank := range slices.SortedFunc(maps.Keys(m.Percentiles), byRank) {
		switch value := m.Percentiles[rank]; {
		case value == notANumber:
		case rank == "50.0":
			out.Estimate("median", value)
		default:
			out.Statistic("p"+strings.TrimSuffix(rank, ".0"), value)
		}
	}
}

func byRank(a, b string) int {
	x, _ := strconv.ParseFloat(a, 64) // anything else sorts as 0
	y, _ := strconv.ParseFloat(b, 64)
	return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
}

// addHistogram adds every sample or none, since a part would have other statistics.
func (m *metric) addHistogram(r *row.Row, out *row.Metric) {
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
		if value, ok := out.Number("sample", bucket[0]); ok {
			values, counts, total = append(values, value), append(counts, count), total+count
		}
	}
	if total > float64(min(maxExpansion*len(values), events.MaxSamples)) {
		r.Warnf("has a histogram of %.6g samples, too many to list; its mean and percentiles are kept", total)
		return
	}
	for i, value := range values {
		for range int(counts[i]) {
			out.Observe(value)
		}
	}
}
