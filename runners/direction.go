package runners

import (
	"fmt"
	"maps"
	"slices"

	"github.com/benchledger/benchledger/events"
)

// ParseDirection also takes "lower" and "higher". It checks nothing.
func ParseDirection(way string) events.Direction {
	if way == "lower" || way == "higher" {
		way += "-is-better"
	}
	return events.Direction(way)
}

// ParseDirections is [ParseDirection] for [Options.Directions].
func ParseDirections(ways map[string]string) map[string]events.Direction {
	directions := map[string]events.Direction{}
	for name, way := range ways {
		directions[name] = ParseDirection(way)
	}
	return directions
}

func checkDirections(directions map[string]events.Direction) error {
	for _, name := range slices.Sorted(maps.Keys(directions)) {
		if d := directions[name]; d != events.LowerIsBetter && d != events.HigherIsBetter {
			return fmt.Errorf("--direction: %.40q is neither lower nor higher, for %.80s", d, name)
		}
	}
	return nil
}

// direct gives results the directions that the user chose. A quantity's name goes before a unit.
func (r *recorder) direct(files []*parsedFile) {
	for _, name := range r.applyDirections(files) {
		r.warnf("--direction: no result of a harness has the unit or quantity %.80q", name)
	}
}

// applyDirections returns the names that no result has.
func (r *recorder) applyDirections(files []*parsedFile) []string {
	if len(r.opts.Directions) == 0 {
		return nil
	}
	unused := maps.Clone(r.opts.Directions)
	for _, f := range files {
		for _, report := range f.Reports {
			for result := range report.Results() {
				for _, name := range []string{result.Unit.Original, events.Untoken(result.Unit.Quantity.Name)} {
					result.Unit = result.Unit.Directed(r.opts.Directions[name])
					delete(unused, name)
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(unused))
}
