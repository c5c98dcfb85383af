package regressions

import (
	"maps"
	"slices"

	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis"
)

// Resolution is how a regression ceased to be open.
type Resolution string

// The resolutions. A regression is also Accepted when the policy mutes or retires its series, and
// Withdrawn when a retraction, a link, a late run or more history leaves nothing to say that it happened.
const (
	Fixed     Resolution = "fixed"
	Accepted  Resolution = "accepted"
	Withdrawn Resolution = "withdrawn"
)

// Change is a regression that has been opened or, if there is a Resolution, resolved.
type Change struct {
	Regression analysis.Regression
	Resolution Resolution
	// By is the run that resolved it, if one did, and Value what that measured.
	By    string
	Value *float64
}

// relist writes the project's list anew, and returns how it differs. accepts says that the batch has an accept or a reset.
func (u *update) relist(accepts bool) (changes []Change) {
	prefix, listed := openLines.Key().Text(u.project), map[string]bool{}
	for row := range u.rows.Facts(prefix) {
		line := string(row.Key[len(prefix):])
		listed[line], u.lines[line] = true, true
	}
	var open []entry
	for _, line := range slices.Sorted(maps.Keys(u.lines)) {
		n, _ := u.node(u.tipOf(line))
		own := slices.DeleteFunc(n.Open.read(u.rows), func(e entry) bool { return e.Muted || u.lineOf(&e) != line })
		open = append(open, own...)
		if key := append(slices.Clip(prefix), line...); len(own) > 0 && !listed[line] {
			u.out.Set(key, nil)
		} else if len(own) == 0 && listed[line] {
			u.out.Delete(key)
		}
	}
	open = u.listed(open)
	key := openLists.Key().Text(u.project)
	before, _ := projections.Latest[list](u.rows, key)
	after := writeList(u.out, open)
	if after.Content != before.Content || !slices.Equal(after.Ages, before.Ages) {
		u.out.SetVersion(key, u.Position(), projections.Encode(u.rows, after))
	}
	if after.Content == before.Content {
		return nil
	}
	wasOpen := before.read(u.rows)
	for _, e := range without(wasOpen, open) {
		change, ended := u.endings[e.id()]
		switch {
		case accepts:
			change = Change{Resolution: Accepted}
		case !ended:
			change.Resolution = Withdrawn
		}
		change.Regression = e.Regression
		changes = append(changes, change)
	}
	for _, e := range without(open, wasOpen) {
		changes = append(changes, Change{Regression: e.Regression})
	}
	return changes
}

// tipOf returns the latest landed run of a line that no landed run follows, since clocks may disagree with ancestry.
func (u *update) tipOf(line string) uint64 {
	prefix := u.landingKey(line)
	for row := range u.rows.FactsBefore(prefix, prefix.End()) {
		run := projections.Decode[uint64](u.rows, row.Value)
		if _, followed := u.followersOf(afterInLine(line, run)); !followed {
			return run
		}
	}
	return 0
}

func without(entries, others []entry) []entry {
	known := map[id]bool{}
	for _, e := range others {
		known[e.id()] = true
	}
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return known[e.id()] })
}
