package paired

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/series"
)

// factsApart returns the facts in which two results differ, other than the varying one.
func (c *comparison) factsApart(a, b *attempt) []series.Difference {
	found := slices.Clone(c.Differences(a.origin, a.series, b.origin, b.series))
	// Within a unit, only a declared rename makes names differ.
	found = slices.DeleteFunc(found, func(d series.Difference) bool { return d.Pointer == "/coordinates/workload/name" })
	// An identity policy has no say in these two, so they count only where they must agree.
	for _, d := range []series.Difference{
		{Pointer: revisionFact, Here: a.doc.Revision.Key, There: b.doc.Revision.Key, Separates: true},
		{Pointer: treeFact, Here: a.doc.Provenance.SubjectTree, There: b.doc.Provenance.SubjectTree, Separates: true},
	} {
		if d.Here != d.There && c.rules.agree.cover(d.Pointer) {
			found = append(found, d)
		}
	}
	// Naming a fact that must agree as the varying one excuses it only where the profile varies such facts.
	if !strings.HasPrefix(c.report.Document.Varying, c.rules.within) && c.rules.agree.cover(c.varying.pointer) {
		return found
	}
	varying := pointers{c.varying.pointer}
	return slices.DeleteFunc(found, func(d series.Difference) bool { return varying.cover(d.Pointer) })
}

// disagreement holds a unit's results to what the profile says must agree, as the
// identity policy sees it. It keeps in the unit the differences that are let pass.
func (c *comparison) disagreement(u *unit) string {
	first := u.sides[0][0]
	for side, r := range u.all {
		for _, d := range c.factsApart(first, r) {
			switch {
			case d.Separates && c.rules.agree.cover(d.Pointer):
				here, there := cmp.Or(d.Here, "absent"), cmp.Or(d.There, "absent")
				if side == 0 {
					return fmt.Sprintf("%s is both %.200s and %.200s in the baseline", d.Pointer, here, there)
				}
				return fmt.Sprintf("%s is %.200s in the baseline and %.200s in the contender", d.Pointer, here, there)
			case !d.Matched || !c.rules.varies.cover(d.Pointer):
				u.unmatched = append(u.unmatched, events.Token(d.Pointer))
			}
		}
	}
	slices.Sort(u.unmatched)
	u.unmatched = slices.Compact(u.unmatched)
	return ""
}

// sameness finds sides that differ in name alone.
func (c *comparison) sameness(u *unit) string {
	a, b := u.sides[0][0], u.sides[1][0]
	for _, d := range c.Differences(a.origin, a.series, b.origin, b.series) {
		if strings.HasPrefix(d.Pointer, "/coordinates/") {
			return ""
		}
	}
	return "the sides have the same configuration, components and system: only " + c.report.Document.Varying + " tells them apart"
}

func sameMachine(u *unit) string {
	if u.sides[0][0].doc.Coordinates.Environment.Identity != u.sides[1][0].doc.Coordinates.Environment.Identity {
		return ""
	}
	return "both sides have the same environment identity"
}
