package gbench

import (
	"slices"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/harness"
)

// group gathers the entries of each benchmark: its repetitions, then their aggregates.
func group(f *harness.File, entries []*entry) []*benchmark {
	type key struct {
		name             string
		family, instance int64
	}
	var all []*benchmark
	latest := map[key]*benchmark{}
	for _, e := range entries {
		if e.isComplexity() {
			if n := len(all); n == 0 || !all[n-1].fit(e) {
				f.Warnf(e.line, "passed over the complexity %.80q, which follows none of its benchmarks", e.name)
			}
			continue
		}
		k := key{e.runName, e.family, e.instance}
		b := latest[k]
		if b == nil || !b.takes(e, b == all[len(all)-1]) {
			b = &benchmark{}
			all, latest[k] = append(all, b), b
		}
		if e.aggregate == "" {
			b.runs = append(b.runs, e)
		} else {
			b.aggregates = append(b.aggregates, e)
		}
	}
	return splitNamesakes(all)
}

// maxAggregates bounds the search for a repeated one.
const maxAggregates = 100

// takes reports whether e continues the benchmark, and is not another of the same name.
func (b *benchmark) takes(e *entry, adjacent bool) bool {
	switch {
	case e.aggregate != "":
		return len(b.aggregates) < maxAggregates && !slices.ContainsFunc(b.aggregates, func(a *entry) bool { return a.aggregate == e.aggregate })
	case len(b.aggregates) > 0:
		return false
	}
	if last := b.runs[len(b.runs)-1]; e.repetition != nil && last.repetition != nil {
		return *e.repetition > *last.repetition
	}
	return adjacent
}

// splitNamesakes parts neighbours of one name that nothing marks as repetitions.
// Old versions do not number repetitions, but always aggregate them.
func splitNamesakes(all []*benchmark) (split []*benchmark) {
	for _, b := range all {
		if len(b.runs) < 2 || len(b.aggregates) > 0 || b.runs[0].repetition != nil || slices.ContainsFunc(b.runs, func(e *entry) bool { return e.failed }) {
			split = append(split, b)
			continue
		}
		for _, e := range b.runs {
			split = append(split, &benchmark{runs: []*entry{e}})
		}
		split[len(split)-1].complexity = b.complexity
	}
	return split
}

// fit keeps a family's complexity with its last benchmark, since it is no workload itself.
func (b *benchmark) fit(e *entry) bool {
	family, _, _ := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(e.runName, "_BigO"), "_RMS"), "/")
	if !strings.HasPrefix(b.first().runName, family) {
		return false
	}
	c := &b.complexity
	if e.bigO != "" {
		c.BigO, c.TimeUnit, c.Real, c.CPU = e.bigO, e.timeUnit, string(e.figure("real_coefficient")), string(e.figure("cpu_coefficient"))
	} else {
		c.RMS = string(e.figure("rms"))
	}
	return true
}
