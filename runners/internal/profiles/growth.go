package profiles

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
)

const (
	maxFunctions = 5
	// minErrors is how many standard errors a growth must pass. It allows for the dozens of functions that are tried.
	minErrors = 3.5
	// minShare is the least growth worth naming, as a share of the baseline's whole cost.
	minShare = 0.005
)

// Growth returns the functions whose own cost grew, the largest growth first. It has none if
// sampling explains all of it, or if the profiles are in different units.
func Growth(baseline, contender *Profile) events.Cause {
	cause := events.Cause{Unit: contender.unit}
	if baseline.unit != contender.unit {
		return cause
	}
	whole := 0.0
	for _, name := range slices.Sorted(maps.Keys(baseline.self)) {
		whole += baseline.self[name]
	}
	for name, after := range contender.self {
		before := baseline.self[name]
		// The standard error of the difference, were both sides' samples drawn at one Poisson rate.
		noise := math.Sqrt(before*contender.step + after*baseline.step)
		if after-before > max(minErrors*noise, minShare*whole) {
			cause.Functions = append(cause.Functions, events.Growth{Name: printable(name), Baseline: before, Contender: after})
		}
	}
	slices.SortFunc(cause.Functions, func(a, b events.Growth) int {
		return cmp.Or(cmp.Compare(b.Contender-b.Baseline, a.Contender-a.Baseline), cmp.Compare(a.Name, b.Name))
	})
	cause.Functions = cause.Functions[:min(len(cause.Functions), maxFunctions)]
	return cause
}

// printable makes a symbol fit for an event. That of a C++ template can be very long.
func printable(name string) string {
	return cmp.Or(strings.TrimSpace(strings.ToValidUTF8(name[:min(len(name), events.MaxNameBytes)], "\uFFFD")), unknown)
}
