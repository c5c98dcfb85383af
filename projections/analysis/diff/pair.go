package diff

// pair is a benchmark and its partner. Either is nil if it has none.
type pair struct{ before, after *benchmark }

// likenesses say when two benchmarks of one identity are partners, strictest first.
var likenesses = []func(a, b *benchmark) bool{
	func(a, b *benchmark) bool { return *a.setting == *b.setting && a.procs == b.procs },
	func(a, b *benchmark) bool { return sameSuite(a, b) && a.procs == b.procs },
	func(a, b *benchmark) bool { return a.machine == b.machine && a.procs == b.procs },
	func(a, b *benchmark) bool { return a.procs == b.procs },
	sameSuite,
	func(_, _ *benchmark) bool { return true },
}

func sameSuite(a, b *benchmark) bool {
	x, y := *a.setting, *b.setting
	x.machine, y.machine = "", ""
	return x == y
}

// pairUp lists the new side's benchmarks in its own order, and then those that it lacks.
func pairUp(before, after *Side) []pair {
	pairs, taken := make([]pair, 0, len(after.all)), make(map[*benchmark]bool, len(before.all))
	for _, b := range after.all {
		partner := partnerOf(b, before.index[b.identity], after.index[b.identity])
		pairs, taken[partner] = append(pairs, pair{partner, b}), true
	}
	for _, b := range before.all {
		if !taken[b] {
			pairs = append(pairs, pair{before: b})
		}
	}
	return pairs
}

// partnerOf returns the one of others that is like b, if b is the only one of own that is like it.
func partnerOf(b, others, own *benchmark) *benchmark {
	for _, alike := range likenesses {
		if partner := onlyOne(others, b, alike); partner != nil && onlyOne(own, partner, alike) == b {
			return partner
		}
	}
	return nil
}

func onlyOne(list, like *benchmark, alike func(a, b *benchmark) bool) (found *benchmark) {
	for b := list; b != nil; b = b.next {
		if alike(b, like) {
			if found != nil {
				return nil
			}
			found = b
		}
	}
	return found
}
