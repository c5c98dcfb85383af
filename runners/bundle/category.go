package bundle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/benchledger/benchledger/events"
)

// Timing configures the Latency and Offline categories. What it leaves unset comes from the bundle.
type Timing struct {
	// MinTime is what the timed calls of a case must add up to.
	MinTime *time.Duration
	// Warmup is the number of untimed calls on the case's own input in the Latency category. There are at least two.
	Warmup *int
	// DataCount gives the samples of each argument in the Offline category, or one
	// count for them all. Zero leaves a count unset.
	DataCount []int
}

const (
	defaultMinTime = 100 * time.Millisecond
	leastWarmup    = 2
	defaultCount   = 5

	maxWarmup       = 1000
	maxCombinations = 100_000
	maxDatasetBytes = 1 << 30
	// maxOwnCombinations bounds the work that a solution can ask of the oracle by fixing counts.
	maxOwnCombinations = 256
)

type timingFile struct {
	MinTestTime any   `toml:"min_test_time"`
	Warmup      *int  `toml:"warmup"`
	DataCount   []int `toml:"data_count"`
	Untimed     any   `toml:"untimed"`
}

func (b *Bundle) readTiming(s *settings, f *timingFile) {
	b.timing = Timing{Warmup: f.Warmup, DataCount: f.DataCount}
	if f.MinTestTime != nil {
		b.timing.MinTime = new(s.duration("timing.min_test_time", f.MinTestTime, 0))
	}
	if f.Warmup != nil && (*f.Warmup < 0 || *f.Warmup > maxWarmup) {
		s.failf("timing.warmup", "must be from 0 to %d", maxWarmup)
	}
	if f.Untimed != nil {
		b.untimed = new(s.duration("timing.untimed", f.Untimed, 0))
	}
}

func (b *Bundle) arguments() int {
	if len(b.points) > 0 {
		if layout, err := b.signature.Layout(b.points[0], nil); err == nil {
			return len(layout.Arguments)
		}
	}
	return 0 // Open has refused this bundle
}

func (b *Bundle) checkCounts(counts []int) error {
	if len(counts) > 1 && len(counts) != b.arguments() {
		return fmt.Errorf("gives %d counts; give one for all, or one for each of the %d arguments", len(counts), b.arguments())
	}
	if slices.ContainsFunc(counts, func(n int) bool { return n < 0 || n > maxCombinations }) {
		return fmt.Errorf("a count must be from 0 to %d", maxCombinations)
	}
	return nil
}

func (t Timing) count(argument int) int {
	if len(t.DataCount) == 0 {
		return 0
	}
	return t.DataCount[min(argument, len(t.DataCount)-1)]
}

// combinations multiplies counts, and stops once that is more than [maxCombinations].
func combinations(counts []int) int {
	product := int64(1)
	for _, count := range counts {
		product = min(product*int64(count), maxCombinations+1)
	}
	return int(product)
}

// counts returns the samples of each argument that the operator asks for, and those that the
// solution is run with. They differ where it fixes a count, which is one that it cannot do without.
func (p *Plan) counts(category events.Category, asked Timing) (operators, used []int) {
	for i := range p.bundle.arguments() {
		count, own := 1, 0
		if category == events.Offline {
			count, own = cmp.Or(asked.count(i), p.bundle.timing.count(i), defaultCount), p.solution.timing.count(i)
		}
		operators, used = append(operators, count), append(used, cmp.Or(own, count))
	}
	return operators, used
}

func countsText(counts []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(counts), "[]"), " ", ",")
}

func (o *Options) minTime() time.Duration { return *o.Timing.MinTime }

// timingName says what the settled options are, so that only like runs share a board.
func (r *runner) timingName() string {
	name := fmt.Sprintf("%v, warm-up %d", r.minTime(), *r.Timing.Warmup)
	if r.Category == events.Offline {
		name = fmt.Sprintf("%v, samples %s", r.minTime(), countsText(r.Timing.DataCount))
	}
	if untimed := r.bundle.untimed; untimed != nil {
		name += fmt.Sprintf(", untimed %v", *untimed)
	}
	return name
}

// settleTiming fills in all of the operator's choices.
func (p *Plan) settleTiming(o *Options) error {
	asked, bundle := o.Timing, p.bundle.timing
	if err := p.bundle.checkCounts(asked.DataCount); err != nil {
		return fmt.Errorf("the data count: %w", err)
	}
	if t := asked.MinTime; t != nil && (*t < 0 || *t > maxDuration) {
		return fmt.Errorf("the minimum test time is %v; it must be from 0 to 30 days", *t)
	}
	operators, used := p.counts(o.Category, asked)
	o.Timing = Timing{MinTime: cmp.Or(asked.MinTime, bundle.MinTime, new(defaultMinTime)), Warmup: new(leastWarmup), DataCount: used}
	if warmup := cmp.Or(asked.Warmup, bundle.Warmup); warmup != nil && o.Category == events.Latency {
		o.Timing.Warmup = new(max(leastWarmup, *warmup))
	}
	switch {
	case combinations(used) > maxCombinations:
		return fmt.Errorf("the data counts multiply to more than %d", maxCombinations)
	case combinations(used) > max(maxOwnCombinations, combinations(operators)):
		return fmt.Errorf("%s: timing.data_count: asks for %d answers a call, and a solution may ask for %d; to allow it, give --data-count %s",
			p.solution.path, combinations(used), maxOwnCombinations, countsText(used))
	case !slices.Equal(used, operators):
		o.Warn(fmt.Sprintf("the solution fixes its counts of samples at %s, not %s, so it is ranked on another board", countsText(used), countsText(operators)))
	}
	for _, sample := range p.samples {
		layout, err := p.bundle.signature.Layout(sample.Point, nil)
		if err == nil && layout.Awaited == nil {
			err = checkDatasetSize(layout, o.Timing.DataCount)
		}
		if err != nil {
			return fmt.Errorf("point %s: %w", p.bundle.signature.PointName(sample.Point), err)
		}
	}
	return nil
}

// datasetSize returns the bytes of an input and its answer.
func datasetSize(layout *events.Layout, counts []int) (size int64) {
	for i, t := range layout.Arguments {
		size += t.Size() * int64(counts[i])
	}
	for _, t := range layout.Results {
		size += t.Size() * int64(combinations(counts))
	}
	return size
}

// checkDatasetSize refuses a case that is too large to hold in memory, as timed ones are.
func checkDatasetSize(layout *events.Layout, counts []int) error {
	if size := datasetSize(layout, counts); size > maxDatasetBytes {
		return fmt.Errorf("the inputs and results of a timed case would take %d MiB; the limit is %d MiB", size>>20, maxDatasetBytes>>20)
	}
	return nil
}
