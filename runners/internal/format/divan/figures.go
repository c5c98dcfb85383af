package divan

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

var minutes = map[string]float64{"m": 1, "h": 60, "d": 24 * 60}

// addTimes takes the first cell, and then those of the slowest, the median and the mean.
func addTimes(r *row.Row, fastest string, cells []string) {
	for _, c := range [][2]string{{"median", cells[1]}, {"mean", cells[2]}, {"min", fastest}, {"max", cells[0]}} {
		number, written, _ := strings.Cut(strings.TrimSpace(c[1]), " ")
		if value, err := strconv.ParseFloat(number, 64); err == nil && minutes[written] != 0 {
			number, written = strconv.FormatFloat(value*minutes[written], 'g', -1, 64), "min"
		}
		u, _ := units.Time(written) // all else is refused below
		if u.Quantity != units.WallTime {
			r.Refuse("has %.40q for its %s, which is not a time", c[1], c[0])
		}
		r.Estimate(u, c[0], jsonstream.Number(number))
	}
}

var (
	counted   = regexp.MustCompile(`^([KMGTP]?)(item/s|char/s|Hz)$`)
	exponents = map[string]string{"K": "e3", "M": "e6", "G": "e9", "T": "e12", "P": "e15"}
	counters  = map[string]string{"item/s": "throughput-items", "char/s": "throughput-chars", "Hz": "throughput-cycles"}
)

func addRates(r *row.Row, fastest string, cells []string) {
	for _, c := range [][2]string{{"median", cells[1]}, {"mean", cells[2]}, {"min", cells[0]}, {"max", fastest}} {
		number, written, _ := strings.Cut(c[1], " ")
		u := units.Lookup(written)
		if m := counted.FindStringSubmatch(written); m != nil {
			u = units.Lookup("1/s").Named(counters[m[2]])
			u.Original, number = written, number+exponents[m[1]]
		}
		switch {
		case strings.HasPrefix(number, "inf"): // the time was too short to measure
		case u.Quantity.Direction != events.HigherIsBetter:
			r.Warnf("has the throughput %.40q, which is dropped for its unknown unit", c[1])
		default:
			r.Estimate(u, c[0], jsonstream.Number(number))
		}
	}
}

// allocatorNames gives the quantities of an operation's count and of its bytes, where other harnesses have them too.
var allocatorNames = map[string][2]string{"alloc": {"allocations", "allocated-bytes"}, "max alloc": {"peak-allocations", "peak-heap"}}

// addAllocations leaves out the first two columns, which are those of the fastest and slowest samples and no extremes.
func addAllocations(r *row.Row, operation string, cells []string) {
	names, known := allocatorNames[operation]
	if !known {
		names = [2]string{"count:" + operation, "size:" + operation}
	}
	for _, c := range [][2]string{{"median", cells[1]}, {"mean", cells[2]}} {
		number, written, isSize := strings.Cut(c[1], " ")
		u := units.Lookup("allocs").Named(names[0])
		if isSize {
			u = units.Lookup(written).Named(names[1])
		}
		if isSize && u.Quantity.Unit != units.Size.Unit {
			r.Refuse("has %.40q for its allocations, which is not a size", c[1])
		}
		r.Estimate(u, c[0], jsonstream.Number(number))
	}
}
