package criterion

import (
	"strings"

	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// estimate is a lower bound, a typical value and an upper bound, each followed by its own unit.
type estimate struct{ words [6]string }

// interval is a line of --verbose: a statistic, and two figures with their units.
type interval struct{ statistic, text string }

// scaled lists the rates that other harnesses do not print, as an exponent and a base unit.
var scaled = map[string][2]string{
	"elem/s": {"", "items/s"}, "Kelem/s": {"e3", "items/s"}, "Melem/s": {"e6", "items/s"}, "Gelem/s": {"e9", "items/s"},
	"b/s": {"", "bit/s"}, "Kb/s": {"e3", "bit/s"}, "Mb/s": {"e6", "bit/s"}, "Gb/s": {"e9", "bit/s"},
}

var spreads = map[string]string{"mean": "sample-mean", "median": "median", "std. dev.": "stddev", "med. abs. dev.": "mad"}

// convert returns a figure in its canonical unit.
func convert(r *row.Row, number, unit string) (float64, *units.Unit, bool) {
	u := units.Lookup(unit)
	if !strings.Contains(unit, "/") { // a throughput is per something
		u = r.TimeUnit(unit)
	}
	if strings.Contains(number, ",") {
		r.Refuse("has the figure %.40q, with a comma that Criterion does not print; write it as 1234.5", number)
		return 0, u, false
	}
	if s, found := scaled[unit]; found {
		if _, err := u.Value(number); err == nil {
			number += s[0]
		}
		u = rateUnit(s[1])
		u.Original = unit
	}
	value, ok := r.Number(u, "figure", jsonstream.Number(number))
	return value, u, ok
}

func (b *benchmark) addFigures(r *row.Row) {
	for i, e := range b.estimates {
		value, u, ok := convert(r, e.words[2], e.words[3])
		metric := r.Expect(u)
		if !ok {
			continue
		}
		// The typical value is the slope or the mean: either way the average cost of an iteration.
		metric.Add(harness.Estimate("mean", value))
		addInterval(r, metric, "mean", []string{e.words[0], e.words[1], e.words[4], e.words[5]})
		if i == 0 {
			for _, v := range b.intervals {
				addInterval(r, metric, spreads[v.statistic], strings.Fields(v.text))
			}
		}
	}
}

// addInterval gives no level, since it is a setting that the output does not show.
func addInterval(r *row.Row, metric *harness.Result, statistic string, words []string) {
	if len(words) != 4 {
		r.Refuse("has a damaged interval for its %s", statistic)
		return
	}
	lower, lowerUnit, hasLower := convert(r, words[0], words[1])
	upper, upperUnit, hasUpper := convert(r, words[2], words[3])
	if lowerUnit.Quantity != metric.Unit.Quantity || upperUnit.Quantity != metric.Unit.Quantity {
		r.Warnf("has an interval in another unit than its value, which is dropped")
	} else if hasLower && hasUpper {
		metric.Add(harness.Interval(statistic, 0, lower, upper))
	}
}
