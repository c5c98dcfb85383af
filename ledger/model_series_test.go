package ledger_test

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// The configuration that short histories are compared under.
const modelMinPoints, modelWindow = 2, 3

// reading is one result. A run's readings share their place, start and tree.
type reading struct {
	run, suite, workload, series string
	// place is the native order or time, whichever the suite has.
	place, minute, shard int
	dirty                bool
	status               events.Status
	value                float64
	withdrawn            string
}

func (r reading) usable() bool { return r.withdrawn == "" && r.status == events.StatusSuccess }

// readings returns every result, in order of arrival within each series.
func (m *model) readings() (all []reading) {
	for i, part := range m.parts {
		r := reading{
			run: part.Key, suite: part.Suite, place: part.Order + part.Day, minute: part.Minute,
			shard: part.Shard.Index, dirty: part.Tree == events.Dirty,
		}
		if slices.ContainsFunc(m.parts[i+1:], func(later Measured) bool { return later.Key == part.Key && later.Shard == part.Shard }) {
			r.withdrawn = "superseded"
		} else if slices.Contains(m.retracted, part.Key) {
			r.withdrawn = "retracted"
		}
		for _, result := range part.Results {
			r.workload, r.status = result.Workload.Name, result.Measurement.Status
			r.series = line(r.suite, r.workload)
			if r.status == events.StatusSuccess {
				r.value = median(result.Measurement.Observations.Values)
			}
			all = append(all, r)
		}
	}
	return all
}

func (m *model) historyLines() (lines []string) {
	all := m.readings()
	slices.SortStableFunc(all, func(a, b reading) int {
		dirty := map[bool]int{true: 1}
		return cmp.Or(cmp.Compare(a.series, b.series), a.place-b.place, dirty[a.dirty]-dirty[b.dirty], a.minute-b.minute, cmp.Compare(a.run, b.run))
	})
	for _, r := range all {
		value := any(r.value)
		if r.status != events.StatusSuccess {
			value = nil
		}
		lines = append(lines, line("point", r.series, r.run, value, r.withdrawn))
	}
	return lines
}

// earlierRuns returns the clean runs of a suite that precede a target, nearest first.
func earlierRuns(all []reading, target reading) []string {
	order := func(a, b reading) int { return cmp.Or(a.place-b.place, a.minute-b.minute, cmp.Compare(a.run, b.run)) }
	earlier := where(all, func(r reading) bool {
		return r.suite == target.suite && !r.dirty && (order(r, target) < 0 || (target.dirty && r.place == target.place))
	})
	slices.SortFunc(earlier, func(a, b reading) int { return order(b, a) })
	return slices.Compact(Each(earlier, func(r reading) string { return r.run }))
}

// comparisonLines returns the units and missing series of a measured run, in no order.
func (m *model) comparisonLines(run string) (lines []string) {
	all := m.readings()
	own := where(all, func(r reading) bool { return r.run == run && r.withdrawn != "superseded" })
	slices.SortStableFunc(own, func(a, b reading) int { return a.shard - b.shard })
	targets := map[string]reading{}
	for _, r := range own {
		targets[r.series] = r
	}
	earlier := earlierRuns(all, own[0])
	for name, target := range targets {
		var points []float64
		for _, key := range earlier {
			attempts := where(all, func(r reading) bool { return r.run == key && r.series == name && r.usable() })
			if len(attempts) > 0 && len(points) < modelWindow {
				points = slices.Insert(points, 0, median(Each(attempts, func(r reading) float64 { return r.value })))
			}
		}
		lines = append(lines, line("unit", run, name, points, verdictOn(target, points)))
	}
	whole := where(earlier, func(key string) bool {
		return slices.Contains(m.sealed, key) && !slices.Contains(m.retracted, key) && !m.partsOf(key)[0].Partial
	})
	for _, r := range all {
		if _, has := targets[r.series]; len(whole) > 0 && r.run == whole[0] && r.withdrawn == "" && !has && !m.partsOf(run)[0].Partial {
			targets[r.series], lines = r, append(lines, line("missing", run, r.workload))
		}
	}
	return lines
}

func verdictOn(target reading, points []float64) string {
	if !target.usable() || len(points) < modelMinPoints {
		return "indeterminate"
	}
	mean, reference := sum(points)/float64(len(points)), median(points)
	variance := sum(Each(points, func(p float64) float64 { return (p - mean) * (p - mean) })) / float64(len(points)-1)
	switch effect := target.value/reference - 1; {
	case math.Abs(effect) <= 3*(math.Sqrt(variance)/reference):
		return "no-change-detected"
	case effect < 0:
		return "improved"
	}
	return "regressed"
}
