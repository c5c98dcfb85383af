package series

import (
	"errors"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis/pattern"
)

// Stored is a stored series as a correction names it, and as people know it.
type Stored struct {
	events.SeriesRef
	Parameters events.Object `json:"parameters,omitzero"`
	Suite      string        `json:"suite"`
	Machine    string        `json:"machine"`
}

// Stored describes a stored series.
func (r *Reader) Stored(number uint64) Stored {
	d := r.Definition(number)
	return Stored{r.Ref(number), d.Workload.Parameters, r.Setting(d.Setting).Subject.Name, r.Machine(d.Setting)}
}

// Pair is an old series and the new one that continues it.
type Pair struct {
	From Stored `json:"from"`
	To   Stored `json:"to"`
}

// Pairs matches the series that two selectors pick, one to one. Partners have the
// same quantity and the same name outside the patterns, or in their wildcards.
// Of those, the ones that differ least are taken, and a tie is an error.
func (r *Reader) Pairs(from, to Selector) ([]Pair, error) {
	olds, news := r.Select(from, 0), r.Select(to, 0)
	switch {
	case len(olds) == 0:
		return nil, errors.New("no series matches the old side; 'benchledger series' lists them")
	case len(news) == 0:
		return nil, errors.New("no series matches the new side; record a run that has it first")
	}
	// One pattern may be part of the other, as in Decode and DecodeV2.
	if narrower := without(olds, news); len(narrower) > 0 {
		olds = narrower
	} else {
		news = without(news, olds)
	}
	if len(news) == 0 {
		return nil, errors.New("both sides match the same series")
	}
	if len(olds) == 1 && len(news) == 1 {
		return []Pair{{r.Stored(olds[0]), r.Stored(news[0])}}, nil
	}
	type facts struct {
		stem, quantity, parameters, suite, machine string
		setting                                    uint64
	}
	oldStem, newStem := pattern.Parse(from.Pattern).Stem, pattern.Parse(to.Pattern).Stem
	if from.Pattern == to.Pattern {
		oldStem, newStem = pattern.Parse("").Stem, pattern.Parse("").Stem
	}
	for _, overlook := range []func(*facts){
		func(*facts) {},
		func(f *facts) { f.setting, f.machine = 0, "" },
		func(f *facts) { f.setting, f.suite = 0, "" },
		func(f *facts) { f.parameters = "" },
		func(f *facts) { f.setting, f.suite, f.machine = 0, "", "" },
		func(f *facts) { f.setting, f.suite, f.machine, f.parameters = 0, "", "", "" },
	} {
		factsOf := func(number uint64, stem func(string) string) facts {
			d := r.Definition(number)
			f := facts{
				stem(events.Untoken(d.Workload.Name)), d.Quantity, d.Workload.Parameters.String(),
				r.Setting(d.Setting).Subject.Name, r.Machine(d.Setting), d.Setting,
			}
			overlook(&f)
			return f
		}
		partners := map[facts][]uint64{}
		for _, number := range olds {
			f := factsOf(number, oldStem)
			partners[f] = append(partners[f], number)
		}
		var pairs []Pair
		for _, number := range news {
			found := partners[factsOf(number, newStem)]
			if len(found) > 1 {
				a, b := r.Stored(found[0]), r.Stored(found[1])
				return nil, fmt.Errorf("%s could continue %d series, such as %s and %s: narrow the old side", r.Stored(number), len(found), a, b)
			}
			if len(found) == 1 {
				pairs = append(pairs, Pair{r.Stored(found[0]), r.Stored(number)})
			}
		}
		if pairs != nil {
			return pairs, nil
		}
	}
	return nil, errors.New("no old series has the quantity of a new one, and its name outside the patterns")
}

func (s Stored) String() string {
	return fmt.Sprintf("%.10s (%s%s %s of %s on %s)", s.Series, events.Untoken(s.Workload), s.Parameters, s.Quantity, events.Untoken(s.Suite), s.Machine)
}

func without(numbers, others []uint64) []uint64 {
	sorted := slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(numbers), func(n uint64) bool {
		_, found := slices.BinarySearch(sorted, n)
		return found
	})
}
