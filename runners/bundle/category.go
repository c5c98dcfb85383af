package bundle

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/benchledger/benchledger/events"
)

// Timing configures the Latency and Offline categories. What it leaves unset comes from the bundle.
type Timing struct {
	// MinTime is what the timed calls of a case must add up to.
	MinTime *time.Duration
	// Warmup is the number of untimed calls in the Latency category.
	Warmup *int
	// DataCount gives the samples of each argument in the Offline category, or one
	// count for them all. Zero leaves a count unset.
	DataCount []int
}

const (
	defaultMinTime = 100 * time.Millisecond
	defaultWarmup  = 1
	defaultCount   = 5

	maxWarmup       = 1000
	maxCombinations = 100_000
	maxDatasetBytes = 1 << 30
)

type timingFile struct {
	MinTestTime any   `toml:"min_test_time"`
	Warmup      *int  `toml:"warmup"`
	DataCount   []int `toml:"data_count"`
}

func (f timingFile) read(s *settings) Timing {
	t := Timing{Warmup: f.Warmup, DataCount: f.DataCount}
	if f.MinTestTime != nil {
		t.MinTime = new(s.duration("timing.min_test_time", f.MinTestTime, 0))
	}
	if f.Warmup != nil && (*f.Warmup < 0 || *f.Warmup > maxWarmup) {
		s.failf("timing.warmup", "must be from 0 to %d", maxWarmup)
	}
	return t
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

// settleTiming fills in all of the operator's choices. A solution may ask for more time and
// more warm-up, and a count that it gives is one that it cannot do without.
func (p *Plan) settleTiming(o *Options) error {
	asked, bundle, solution := o.Timing, p.bundle.timing, p.solution.timing
	if err := p.bundle.checkCounts(asked.DataCount); err != nil {
		return fmt.Errorf("the data count: %w", err)
	}
	if t := asked.MinTime; t != nil && (*t < 0 || *t > maxDuration) {
		return fmt.Errorf("the minimum test time is %v; it must be from 0 to 30 days", *t)
	}
	o.Timing = Timing{
		MinTime: new(max(*cmp.Or(asked.MinTime, bundle.MinTime, new(defaultMinTime)), *cmp.Or(solution.MinTime, new(time.Duration)))),
		Warmup:  new(max(*cmp.Or(asked.Warmup, bundle.Warmup, new(defaultWarmup)), *cmp.Or(solution.Warmup, new(int)))),
	}
	combinations := 1
	for i := range p.bundle.arguments() {
		count := 1
		if o.Category == events.Offline {
			wanted := cmp.Or(asked.count(i), bundle.count(i))
			count = cmp.Or(solution.count(i), wanted, defaultCount)
			if wanted != 0 && count != wanted {
				o.Warn(fmt.Sprintf("the solution fixes the count of argument %d at %d, so %d is not used", i+1, count, wanted))
			}
		}
		if count > maxCombinations/combinations {
			return fmt.Errorf("the data counts multiply to more than %d", maxCombinations)
		}
		o.Timing.DataCount, combinations = append(o.Timing.DataCount, count), combinations*count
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

// checkDatasetSize refuses a case that is too large to hold in memory, as timed ones are.
func checkDatasetSize(layout *events.Layout, counts []int) error {
	size, combinations := int64(0), int64(1)
	for i, t := range layout.Arguments {
		size, combinations = size+t.Size()*int64(counts[i]), combinations*int64(counts[i])
	}
	for _, t := range layout.Results {
		size += t.Size() * combinations
	}
	if size > maxDatasetBytes {
		return fmt.Errorf("the inputs and results of a timed case would take %d MiB; the limit is %d MiB", size>>20, maxDatasetBytes>>20)
	}
	return nil
}
