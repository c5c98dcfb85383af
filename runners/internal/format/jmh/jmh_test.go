package jmh_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/format/jmh"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
)

type cases = map[string]harnesstest.Case

// list has a benchmark named "a" for each set of members, on lines 2, 3 and so on.
func list(members ...string) string {
	const start = "\n" + `{"jmhVersion":"1.37","benchmark":"a",`
	return "[" + start + strings.Join(members, "},"+start) + "}]"
}

func TestRead(t *testing.T) {
	const (
		one    = `"primaryMetric":{"score":1,"scoreUnit":"s/op"}`
		avgt   = `a {"jmh.mode":"avgt","jmh.threads":1} `
		thrpt  = `a {"jmh.mode":"thrpt","jmh.threads":1} throughput-items`
		sample = `a {"jmh.mode":"sample","jmh.threads":1} wall-time `
	)
	histogram := func(buckets string) string {
		return list(`"mode":"sample","primaryMetric":{"score":2,"scoreUnit":"s/op","rawDataHistogram":[[[` + buckets + `]]]},` +
			`"secondaryMetrics":{"a·p0.50":{"score":1,"scoreUnit":"s/op"},"p1.00":{"score":4,"scoreUnit":"s/op"}}`)
	}
	harnesstest.Check(t, jmh.Format, cases{
		"ops/ms, forks and NaN": {
			Text: list(`"mode":"thrpt","threads":4,"primaryMetric":{"score":2,"scoreError":"NaN","scoreConfidence":["NaN","NaN"],` +
				`"scorePercentiles":{"100.0":3,"50.0":2,"99.9":3},"scoreUnit":"ops/ms","rawData":[[1,"NaN"],[3]]}`),
			Results:  []string{`a {"jmh.mode":"thrpt","jmh.threads":4} throughput-items [1000 3000] mean=2000 median=2000 p99.9=3000 p100=3000`},
			Warnings: []string{"in:2: dropped"},
		},
		"ops/min": {
			Text: list(`"mode":"thrpt","primaryMetric":{"score":120,"scoreConfidence":[30,210],"scoreUnit":"ops/min","rawData":[[60,180]]},` +
				`"secondaryMetrics":{"get":{"score":7200,"scoreUnit":"ops/hr"},"put":{"score":43200,"scoreUnit":"ops/day"}}`),
			Results: []string{thrpt + " [1 3] mean=2 mean=0.5..3.5", thrpt + ":get mean=2", thrpt + ":put mean=0.5"},
		},
		"mode and parameters are identity": {
			Text: list(`"mode":"avgt",`+one, `"mode":"sample",`+one, `"mode":"avgt","params":{"mode":"x"},`+one),
			Results: []string{
				avgt + "wall-time mean=1", sample + "mean=1", `a {"jmh.mode":"avgt","jmh.threads":1,"mode":"x"} wall-time mean=1`,
			},
		},
		"profilers": {
			Text: list(`"mode":"avgt",` + one + `,"secondaryMetrics":{"·gc.alloc.rate.norm":{"score":16,"scoreUnit":"B/op"},` +
				`"gc.alloc.rate":{"score":0.5,"scoreUnit":"MB/sec"},"gc.count":{"score":3,"scoreUnit":"counts","rawData":[[1,2]]},` +
				`"·stack":{"score":"NaN","scoreUnit":"---"}}`),
			Results: []string{
				avgt + "wall-time mean=1", avgt + "rate:gc.alloc.rate mean=524288",
				avgt + "value:counts:gc.count [1 2] score=3", avgt + "allocated-bytes mean=16",
			},
		},
		"a histogram":      {Text: histogram("[1,2],[4,1]"), Results: []string{sample + "[1 1 4] mean=2"}},
		"a huge histogram": {Text: histogram("[2,1e15]"), Results: []string{sample + "mean=2"}, Warnings: []string{"too many to list"}},
		"a bad count":      {Text: histogram("[2,-1]"), Err: `in:2: "a" has a histogram bucket with the count "-1"`},
		"no metric":        {Text: list(`"mode":"avgt"`), Err: `in:2: "a" has no "primaryMetric"`},
		"cut short":        {Text: list(one)[:60], Err: "in:2: the JSON is cut short"},
	})
}

func TestTheModeGivesAnUnknownUnitItsDirection(t *testing.T) {
	f, err := harnesstest.Read(jmh.Format, list(`"mode":"thrpt","primaryMetric":{"score":1,"scoreUnit":"ops/week"}`))
	require.NoError(t, err)
	assert.Equal(t, events.HigherIsBetter, slices.Collect(f.Reports[0].Results())[0].Unit.Quantity.Direction)
}

func TestTotalsOfAnIterationAreNotCompared(t *testing.T) {
	for name, want := range map[string]events.Kind{
		"gc.time": events.Condition, "·gc.alloc.rate": events.Condition, "gc.churn.G1_Eden_Space.norm": events.Condition,
		"compiler.time.total": events.Condition, "gc.alloc.rate.norm": "", "gc": "", "get": "",
	} {
		f, err := harnesstest.Read(jmh.Format, list(`"primaryMetric":{"score":1,"scoreUnit":"s/op"},"secondaryMetrics":{"`+name+`":{"score":1,"scoreUnit":"B"}}`))
		require.NoError(t, err)
		assert.Equal(t, want, slices.Collect(f.Reports[0].Results())[1].Event().Measurement.Kind, name)
	}
}
