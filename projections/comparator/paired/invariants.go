package paired

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
)

// failRun records an invariant that leaves no unit with a verdict.
func (c *comparison) failRun(invariant, format string, args ...any) {
	doc := &c.report.Document
	doc.FailedInvariants = append(doc.FailedInvariants, comparator.FailedInvariant{Invariant: invariant, Detail: fmt.Sprintf(format, args...)})
	c.void = true
}

// checkUnits records an invariant for each unit in which find sees a fault.
func (c *comparison) checkUnits(invariant string, find func(*unit) string) {
	doc := &c.report.Document
	for _, u := range c.units {
		if detail := find(u); detail != "" {
			u.failed, doc.FailedInvariants = true, append(doc.FailedInvariants, comparator.FailedInvariant{Invariant: invariant, Detail: detail, Workload: u.Workload, Quantity: u.Quantity})
		}
	}
}

// checkSetUp is checkUnits for faults in how the sides were set up: one that
// every unit has is the run's, and is said once.
func (c *comparison) checkSetUp(invariant string, find func(*unit) string) {
	doc := &c.report.Document
	before := len(doc.FailedInvariants)
	c.checkUnits(invariant, find)
	found := doc.FailedInvariants[before:]
	if len(found) > 0 && len(found) == len(c.units) && !slices.ContainsFunc(found, func(f comparator.FailedInvariant) bool { return f.Detail != found[0].Detail }) {
		doc.FailedInvariants = doc.FailedInvariants[:before]
		c.failRun(invariant, "%s", found[0].Detail)
	}
}

func (c *comparison) checkInvariants() {
	c.checkSides()
	profile := c.report.Document.Profile
	if profile == events.Revisions {
		c.checkSubjectTrees()
	}
	if c.rules.oneBenchmarkTree {
		c.checkBenchmarkTree()
	}
	c.checkSetUp("sides-agree", c.disagreement)
	switch profile {
	case events.Environments:
		c.checkSetUp("sides-differ", c.sameness)
	case events.CrossMachine:
		c.checkSetUp("sides-differ", sameMachine)
		c.checkSetUp("anchor-present", c.divideByAnchors)
	}
	if c.rules.interleaved {
		c.checkAlternation()
		c.checkUnits("equal-attempts", unequalAttempts)
	}
	c.checkUnits("duplicate-points", duplicateRound)
}

func (c *comparison) checkSides() {
	varying := c.report.Document.Varying
	if lacking := c.onSide(""); len(lacking) > 0 {
		c.failRun("sides", "%s is absent from %d of %d results, such as %s", varying, len(lacking), len(c.counted), lacking[0].ref.IngestKey)
	}
	switch {
	case len(c.values) != 2:
		c.failRun("two-sides", "%s must have two values; the run has %s", varying, listSome(c.values))
	case c.sides[1] == "":
		c.failRun("two-sides", "the baseline %.200s is not a value of %s; the run has %s", c.sides[0], varying, listSome(c.values))
	}
}

func (c *comparison) checkSubjectTrees() {
	const invariant = "one-tree-per-side"
	tree := func(r *attempt) string { return r.doc.Provenance.SubjectTree }
	all := distinct(c.counted, tree)
	if c.sides[1] != "" {
		for i, value := range c.sides {
			results := c.onSide(value)
			if trees := distinct(results, tree); len(trees) > 1 {
				c.failRun(invariant, "the %s has more than one tree: %s", bothSides[i], listSome(trees))
				return
			}
			if slices.ContainsFunc(results, func(r *attempt) bool { return tree(r) == "" }) {
				c.failRun(invariant, "the %s has results whose tree is unknown", bothSides[i])
				return
			}
		}
	}
	if len(all) != 2 {
		c.failRun(invariant, "the sides must be two different trees; the run has %s", listSome(all))
	}
}

// checkBenchmarkTree passes over a suite in the subject's checkout, which changes with it.
// Where a result names no source for its suite, only the trees can tell.
func (c *comparison) checkBenchmarkTree() {
	repository := func(s events.Source) string { return strings.TrimSuffix(strings.TrimRight(s.URI, "/"), ".git") }
	outside := slices.ContainsFunc(c.counted, func(r *attempt) bool {
		if b := r.doc.Benchmark; b != nil {
			return repository(b.Source) != repository(r.doc.Source)
		}
		return r.doc.Provenance.BenchmarkTree != r.doc.Provenance.SubjectTree
	})
	trees := distinct(c.counted, func(r *attempt) string { return r.doc.Provenance.BenchmarkTree })
	if outside && len(trees) > 1 {
		c.failRun("one-benchmark-tree", "the suite is kept outside the checkout and has more than one tree: %s", listSome(trees))
	}
}

// checkAlternation looks at the slots of the units that both sides measured. Any
// other result may part two slots of one side but cannot be at fault, so that a
// missing side or a retraction fails nothing here.
func (c *comparison) checkAlternation() {
	const invariant = "alternating-slots"
	sideIn := map[float64]int{}
	for _, u := range c.units {
		for side, r := range u.all {
			other, taken := sideIn[r.slot]
			switch {
			case math.IsNaN(r.slot) && r.traits.Status == events.StatusSkipped:
			case math.IsNaN(r.slot):
				c.failRun(invariant, "%s has no number in procedure.slot, so the order of the sides is unknown", r.ref.IngestKey)
				return
			case taken && other != side:
				c.failRun(invariant, "slot %v holds both sides", r.slot)
				return
			default:
				sideIn[r.slot] = side
			}
		}
	}
	var taken [2][]float64
	for _, r := range c.measured {
		if side := slices.Index(c.sides[:], r.side); side >= 0 && !math.IsNaN(r.slot) {
			taken[side] = append(taken[side], r.slot)
		}
	}
	slices.Sort(taken[0])
	slices.Sort(taken[1])
	slots := slices.Sorted(maps.Keys(sideIn))
	counted := mostlyConsecutive(slots) && slices.ContainsFunc(c.units, func(u *unit) bool { return unequalAttempts(u) != "" })
	for i := 1; i < len(slots); i++ {
		from, to, side := slots[i-1], slots[i], sideIn[slots[i]]
		// One empty slot is an attempt that left no result, which equal-attempts reports.
		if sideIn[from] != side || (counted && to-from == 2) {
			continue
		}
		others := taken[1-side]
		if at, _ := slices.BinarySearch(others, math.Nextafter(from, to)); at == len(others) || others[at] >= to {
			c.failRun(invariant, "slots %v and %v both hold the %s", from, to, bothSides[side])
			return
		}
	}
}

func mostlyConsecutive(slots []float64) bool {
	steps := 0
	for i := 1; i < len(slots); i++ {
		if slots[i]-slots[i-1] == 1 {
			steps++
		}
	}
	return 2*steps >= len(slots)
}

func unequalAttempts(u *unit) string {
	if len(u.sides[0]) == len(u.sides[1]) {
		return ""
	}
	return fmt.Sprintf("the sides' attempts number %d for the baseline and %d for the contender", len(u.sides[0]), len(u.sides[1]))
}

func duplicateRound(u *unit) string {
	for side, results := range u.sides {
		var last *attempt
		for _, r := range results { // which are in order of round
			if r.unusable != "" {
				continue
			}
			if last != nil && last.round == r.round {
				return fmt.Sprintf("the %s has two results in round %.40s: %s and %s", bothSides[side], r.round, last.ref.IngestKey, r.ref.IngestKey)
			}
			last = r
		}
	}
	return ""
}
