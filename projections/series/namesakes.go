package series

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/internal/memo"
)

// A workload name has a series for each suite, machine and so on, and every implementation of a spec is a suite.
// These indexes spare a question about one of them a look at all the others.
var (
	sharedPlaces    memo.Memo[namesakesKey, map[analysis.Place][]uint64]
	sharedNamesakes memo.Memo[namesakesKey, *Namesakes]
)

// namesakesKey holds for as long as no series is added.
type namesakesKey struct {
	project, name string
	highest       uint64
}

func indexOf[T any](r *Reader, kept *memo.Memo[namesakesKey, T], name string, build func(numbers []uint64) T) T {
	const worthKeeping, sizeOfEach = 8, 256
	highest, _ := projections.Latest[uint64](r.View, counter.Key())
	key := namesakesKey{r.project, name, highest}
	index, ok := kept.Find(r.View, key)
	if ok {
		return index
	}
	numbers := r.Named(name)
	index = build(numbers)
	if len(numbers) >= worthKeeping {
		kept.Keep(r.View, key, r.Position(), index, len(name)+sizeOfEach*len(numbers))
	}
	return index
}

// namedAt returns the stored series of a workload name in a suite and on a machine, oldest first. Either may be empty for any.
func (r *Reader) namedAt(name string, at analysis.Place) []uint64 {
	if at == (analysis.Place{}) {
		return r.Named(name)
	}
	return indexOf(r, &sharedPlaces, name, func(numbers []uint64) map[analysis.Place][]uint64 {
		byPlace := map[analysis.Place][]uint64{}
		for _, number := range numbers {
			own := r.Subject(number).Place
			for _, suite := range slices.Compact([]string{"", own.Suite, events.Untoken(own.Suite)}) {
				for _, machine := range slices.Compact([]string{"", own.Machine}) {
					place := analysis.Place{Suite: suite, Machine: machine}
					byPlace[place] = append(byPlace[place], number)
				}
			}
		}
		return byPlace
	})[at]
}

// Namesakes are the stored series of one workload name. Its lists are in the order of their
// fingerprints, which arrival does not affect. They are shared, and must not be changed.
type Namesakes struct {
	all        []fingerprinted
	byQuantity map[string][]uint64
	byWorkload map[[2]string][]uint64 // by quantity and parameters
}

type fingerprinted struct {
	fingerprint string
	number      uint64
}

// Namesakes returns those of a workload name.
func (r *Reader) Namesakes(name string) *Namesakes {
	return indexOf(r, &sharedNamesakes, name, func(numbers []uint64) *Namesakes {
		n := &Namesakes{byQuantity: map[string][]uint64{}, byWorkload: map[[2]string][]uint64{}}
		for _, number := range numbers {
			n.all = append(n.all, fingerprinted{r.storedFingerprint(number, analysis.Typical), number})
		}
		slices.SortStableFunc(n.all, func(a, b fingerprinted) int { return cmp.Compare(a.fingerprint, b.fingerprint) })
		for _, one := range n.all {
			d := r.Definition(one.number)
			workload := [2]string{d.Quantity, d.Workload.Parameters.String()}
			n.byQuantity[d.Quantity], n.byWorkload[workload] = append(n.byQuantity[d.Quantity], one.number), append(n.byWorkload[workload], one.number)
		}
		return n
	})
}

// OfQuantity lists those of a quantity.
func (n *Namesakes) OfQuantity(quantity string) []uint64 { return n.byQuantity[quantity] }

// OfWorkload lists those of a quantity that have certain parameters.
func (n *Namesakes) OfWorkload(quantity string, parameters events.Object) []uint64 {
	return n.byWorkload[[2]string{quantity, parameters.String()}]
}

func (n *Namesakes) startingWith(prefix string) (numbers []uint64) {
	i, _ := slices.BinarySearchFunc(n.all, prefix, func(f fingerprinted, prefix string) int { return cmp.Compare(f.fingerprint, prefix) })
	for ; i < len(n.all) && strings.HasPrefix(n.all[i].fingerprint, prefix); i++ {
		numbers = append(numbers, n.all[i].number)
	}
	return numbers
}
