package methods

import (
	"encoding/csv"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

// recorded is a suite's runs in order. Each has the samples of some benchmarks, by number.
type recorded []map[int][]float64

func readRuns(t *testing.T, path string) (runs recorded) {
	file, err := os.Open(path)
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	revision, name, value := slices.Index(rows[0], "revision"), slices.Index(rows[0], "name"), slices.Index(rows[0], "value")
	benchmarks, revisions := map[string]int{}, map[string]int{}
	for _, row := range rows[1:] {
		if _, known := revisions[row[revision]]; !known {
			revisions[row[revision]], runs = len(runs), append(runs, map[int][]float64{})
		}
		if _, known := benchmarks[row[name]]; !known {
			benchmarks[row[name]] = len(benchmarks)
		}
		sample, err := strconv.ParseFloat(row[value], 64)
		require.NoError(t, err)
		run := runs[revisions[row[revision]]]
		run[benchmarks[row[name]]] = append(run[benchmarks[row[name]]], sample)
	}
	return runs
}

func pointOf(samples []float64, factor float64, job int) Point {
	sorted := slices.Sorted(slices.Values(samples))
	p := Point{Value: stats.Median(sorted) * factor, Job: job}
	if len(sorted) > 1 {
		p.Spread, p.SpreadDF = analysis.Spread(&events.Measurement{}, sorted)*factor, len(sorted)-1
	}
	return p
}

// judge compares a run with those before it, after one benchmark is slowed by a factor.
func (runs recorded) judge(m History, at, slowed int, factor float64) map[int]*Series {
	judged := map[int]*Series{}
	var all []*Series
	for _, benchmark := range slices.Sorted(maps.Keys(runs[at])) {
		s := &Series{Measure: Measure{Direction: events.LowerIsBetter}, Now: pointOf(runs[at][benchmark], 1, 0)}
		if benchmark == slowed {
			s.Now = pointOf(runs[at][benchmark], factor, 0)
		}
		for i := at - 1; i >= 0 && len(s.Past) < m.Window; i-- {
			if samples := runs[i][benchmark]; samples != nil {
				s.Past = append(s.Past, pointOf(samples, 1, at-i))
			}
		}
		if s.Past != nil {
			judged[benchmark], all = s, append(all, s)
		}
	}
	m.Judge(all)
	return judged
}

// steady lists the benchmarks that the runs before one all have, and whose level is within 10% on both sides of it.
func (runs recorded) steady(at, before int) (benchmarks []int) {
	levels := func(benchmark int, part recorded) (medians []float64) {
		for _, run := range part {
			if samples := run[benchmark]; samples != nil {
				medians = append(medians, stats.MedianOf(samples))
			}
		}
		return medians
	}
	for _, benchmark := range slices.Sorted(maps.Keys(runs[at])) {
		earlier, later := levels(benchmark, runs[max(0, at-10):at]), levels(benchmark, runs[at:min(len(runs), at+10)])
		if len(levels(benchmark, runs[at-before:at])) == before &&
			(len(later) < 5 || math.Abs(math.Log(stats.MedianOf(later)/stats.MedianOf(earlier))) <= 0.1) {
			benchmarks = append(benchmarks, benchmark)
		}
	}
	return benchmarks
}

// score returns the shares of unchanged runs with a false alarm, and of slowdowns that are caught.
func (runs recorded) score(m History) (alarms, caught float64) {
	before, tries, factor := 6, 8, 1.05 // short histories are from quiet machines
	if len(runs) > 40 {
		before, tries, factor = 20, 1, 1.2
	}
	scored := 0.0
	for at := before; at < len(runs); at++ {
		steady := runs.steady(at, before)
		if steady == nil {
			continue
		}
		scored++
		judged := runs.judge(m, at, -1, 1)
		if slices.ContainsFunc(steady, func(b int) bool { return judged[b].Outcome.Verdict == analysis.Regressed }) {
			alarms++
		}
		for i := range tries {
			if b := steady[(at*tries+i)*7919%len(steady)]; runs.judge(m, at, b, factor)[b].Outcome.Verdict == analysis.Regressed {
				caught++
			}
		}
	}
	return alarms / scored, caught / scored / float64(tries)
}

func TestOnRealNoise(t *testing.T) {
	root := os.Getenv("BENCHLEDGER_CORPUS")
	if root == "" {
		t.Skip("BENCHLEDGER_CORPUS does not name a folder of real benchmark output")
	}
	m, err := NewHistory(Choice{})
	require.NoError(t, err)
	for name, want := range map[string][2]float64{
		"ci/*.csv": {0.045, 0.74}, "go-nightly.csv": {0.06, 0.97}, "hyper.csv": {0.06, 0.475}, "markdown-it-py.csv": {0.01, 0.73},
	} {
		paths, err := filepath.Glob(filepath.Join(root, "noise", name))
		require.NoError(t, err)
		var alarms, caught float64
		for _, path := range paths {
			a, c := readRuns(t, path).score(m)
			alarms, caught = alarms+a/float64(len(paths)), caught+c/float64(len(paths))
		}
		t.Logf("%s: false alarms %.1f%%, caught %.1f%%", name, 100*alarms, 100*caught)
		assert.LessOrEqual(t, alarms, want[0], name)
		assert.GreaterOrEqual(t, caught, want[1], name)
	}
}
