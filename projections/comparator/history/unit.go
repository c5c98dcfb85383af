package history

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/series"
)

func (c *comparison) addUnit(t *target, missing []missingSeries) {
	unit := comparator.Unit{
		Workload: t.subject.Workload, Quantity: t.subject.Quantity,
		Series: c.fingerprint(t), Target: t.ref(), Boundaries: t.evidence.boundaries, Outcome: t.judged.Outcome,
	}
	slices.Reverse(unit.Boundaries)
	detail := comparator.Detail{
		Unit: c.Definition(t.series).Unit, Place: t.subject.Place, Points: t.values(), Basis: t.judged.Basis, AcceptedBy: t.evidence.accepted,
	}
	detail.Accepted = t.unusable() == "" && c.Accepts(t.origin, t.series)
	detail.Needed, _ = c.Method.Needs(t.traits.Deterministic)
	if e := &t.evidence; len(e.points) > 0 {
		detail.Nearest = e.points[0][0].origin.Revision.Key
		detail.Stale = e.route.base != "" && e.route.base != detail.Nearest
	}
	if t.traits.Status == events.StatusSuccess && t.unusable() != "no estimate" {
		detail.Value = &t.value
	}
	if c.options.Brief {
		c.report.Document.LocalOnly = c.report.Document.LocalOnly || t.origin.Tree != events.Clean || (c.metUnclean && t.metUnclean())
	} else {
		c.listSources(t, &unit, &detail)
	}
	if unit.Verdict != analysis.Indeterminate && unit.Verdict != analysis.NoChangeDetected && sameCode(t.origin, t.evidence.points[0][0].origin) {
		unit.Caveats = append(unit.Caveats, "The code was the same in the run before: the cause of this change lies elsewhere.")
	}
	if unit.Verdict == analysis.Regressed {
		if before := c.Subject(t.evidence.points[0][0].series).Machine; before != t.subject.Machine {
			unit.Caveats = append(unit.Caveats, "The reference was measured on another machine, "+before+". If this one is slower, accept this run once it is recorded.")
		}
	}
	if seal, method := c.run.Settings(), c.Method.Declared; strings.HasPrefix(seal.Method, method.Name+"/") && seal.Method != method.Name+"/"+method.Version {
		unit.Caveats = append(unit.Caveats, "The run was sealed under "+seal.Method+", and "+method.Version+" judges it now, so its verdict may have been another then.")
	}
	if r := t.evidence.route; r != nil {
		unit.Ordering = r.ordering
		if r.caveat != "" || (r.shallow && unit.Reason == "insufficient-history" && !t.evidence.stopped) {
			unit.Caveats = append(unit.Caveats, cmp.Or(r.caveat, shortGraph))
		}
		if r.tied {
			unit.Caveats = append(unit.Caveats, "Another run has the same place and start as this one, so their keys order them. Give each run its own time.")
		}
	}
	if unit.Reason == "insufficient-history" && len(t.evidence.points) == 0 && !t.evidence.stopped && !c.options.Brief {
		unit.Caveats = append(unit.Caveats, c.nearest(t, missing)...)
	}
	c.report.Document.Units = append(c.report.Document.Units, unit)
	c.report.Details = append(c.report.Details, detail)
}

// listSources names the results behind a unit, and what differs among them.
func (c *comparison) listSources(t *target, unit *comparator.Unit, detail *comparator.Detail) {
	var differences []string
	unit.Reference = make([]events.ResultRef, 0, len(t.evidence.points))
	for _, p := range slices.Backward(t.evidence.earlier) {
		for _, a := range p {
			c.consume(a)
		}
	}
	for _, p := range slices.Backward(t.evidence.points) {
		for _, a := range p {
			ref := a.ref()
			unit.Reference = append(unit.Reference, ref)
			for _, difference := range c.Differences(t.origin, t.series, a.origin, a.series) {
				if !difference.Matched {
					differences = append(differences, events.Token(difference.Pointer))
				}
			}
			if c.options.Explain {
				detail.Used = append(detail.Used, c.source(a))
			}
			c.consumeAs(ref, &a)
		}
	}
	for _, a := range slices.Backward(t.evidence.excluded) {
		if c.options.Explain {
			detail.LeftOut = append(detail.LeftOut, c.source(a))
		}
	}
	c.exclude(t.evidence.excluded...)
	if c.consume(t.attempt) && t.unusable() != "" {
		c.addExclusion(t.attempt)
	}
	slices.Sort(differences)
	unit.UnmatchedDifferences = slices.Compact(differences)
}

// metUnclean reports whether anything on a target's way back is not of committed code.
func (t *target) metUnclean() bool {
	unclean := func(attempts point) bool {
		return slices.ContainsFunc(attempts, func(a attempt) bool { return a.origin.Tree != events.Clean })
	}
	e := &t.evidence
	return unclean(e.excluded) || slices.ContainsFunc(e.points, unclean) || slices.ContainsFunc(e.earlier, unclean)
}

func (c *comparison) source(a attempt) comparator.Source {
	s := comparator.Source{Run: a.origin.RunKey, Revision: a.origin.Revision.Key, Workload: c.Definition(a.series).Workload.Name, Reason: a.unusable()}
	if !math.IsNaN(a.value) {
		s.Value = &a.value
	}
	return s
}

// obstacle returns why a target cannot be judged, or "".
func (c *comparison) obstacle(t *target) string {
	switch {
	case t.unusable() != "":
		return "target-" + strings.ReplaceAll(strings.TrimPrefix(t.unusable(), "status "), " ", "-")
	case t.evidence.route == nil:
		return "no-ordering"
	case c.Method.Duplicates == "refuse" && (t.attempts > 1 || slices.ContainsFunc(t.evidence.points, func(p point) bool { return len(p) > 1 })):
		return "duplicate-points"
	case len(t.evidence.points) == 0:
		return "insufficient-history"
	}
	return ""
}

func sameCode(a, b *series.Origin) bool {
	return !a.Dirty() && a.Revision.Key == b.Revision.Key
}

// consume lists a result among the inputs, and reports whether it is new there.
func (c *comparison) consume(a attempt) bool { return c.consumeAs(a.ref(), &a) }

func (c *comparison) consumeAs(ref events.ResultRef, a *attempt) bool {
	listed := c.listed[a.origin]
	if int(a.index) >= len(listed) {
		listed = append(listed, make([]bool, a.index+1)...)
		c.listed[a.origin] = listed
	}
	if listed[a.index] {
		return false
	}
	doc := &c.report.Document
	listed[a.index] = true
	doc.Inputs, doc.LocalOnly = append(doc.Inputs, ref), doc.LocalOnly || a.origin.Tree != events.Clean
	return true
}

func (c *comparison) exclude(attempts ...attempt) {
	for _, a := range attempts {
		if c.consume(a) {
			c.addExclusion(a)
		}
	}
}

func (c *comparison) addExclusion(a attempt) {
	c.report.Document.Exclusions = append(c.report.Document.Exclusions, comparator.Exclusion{Result: a.ref(), Reason: a.unusable()})
}
