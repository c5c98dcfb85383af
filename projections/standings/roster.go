package standings

import (
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/contests"
)

// heading is a board without rows, and its point.
type heading struct {
	Board
	point events.Point
}

// roster lists the implementations of a spec one at a time, as they are in one view. It remembers what their boards share.
type roster struct {
	*projections.View
	project  string
	spec     catalog.Spec
	contests []contests.Contest
	members  map[string]member
	entries  map[[3]string]*entry // by contest, machine and entrant
}

// member is an implementation outside contests.
type member struct {
	claim  catalog.Claim
	newest code
	listed bool
}

func newRoster(v *projections.View, project string, spec catalog.Spec) *roster {
	held := slices.DeleteFunc(contests.All(v, project), func(c contests.Contest) bool { return c.Spec != spec.ID })
	return &roster{v, project, spec, held, map[string]member{}, map[[3]string]*entry{}}
}

// headings returns those of the boards that a filter picks, in the order of [Boards].
func (r *roster) headings(f Filter) (all []heading) {
	for row := range r.Facts(f.prefix(boardsRun, r.project, r.spec)) {
		if c := sharedCells.Of(r.View, row); f.Machine == "" || c.Machine == f.Machine {
			all = append(all, heading{c.board(r.spec.ID), c.Point})
		}
	}
	slices.SortStableFunc(all, func(a, b heading) int { return r.spec.Signature.ComparePoints(a.point, b.point) })
	for i := range r.contests {
		all = append(all, contestHeadings(&r.contests[i], r.spec, f)...)
	}
	return all
}

// contest returns that of a board, or nil if the view does not have the board.
func (r *roster) contest(h *heading) *contests.Contest {
	for i, c := range r.contests {
		if c.Contest == h.Contest && slices.ContainsFunc(c.Plan, func(s events.Sample) bool { return r.spec.Signature.ComparePoints(s.Point, h.point) == 0 }) {
			return &r.contests[i]
		}
	}
	return nil
}

// names returns all who may be listed on a board.
func (r *roster) names(h *heading) map[string]bool {
	names := map[string]bool{}
	if h.Contest == "" {
		for _, claim := range withUnbuilt(claimsInEffect(r.View, r.project, h.Spec), loadCode(r.View, r.project, h.Spec)) {
			names[claim.Implementation] = true
		}
	} else if c := r.contest(h); c != nil {
		for _, entrant := range c.Entrants(r.View) {
			names[entrant.Name] = true
		}
	}
	return names
}

// listing returns a board with one implementation alone, or nil if it is not listed there.
func (r *roster) listing(h *heading, name string) *Board {
	b := h.Board
	if h.Contest != "" {
		e := r.entry(h, name)
		if e == nil {
			return nil
		}
		b.addEntry(e, h.point)
		return &b
	}
	m := r.member(name)
	if !m.listed {
		return nil
	}
	var own *cell
	if c, ok := projections.Latest[cell](r.View, b.key(cells, r.project).Text(name)); ok {
		own = &c
	}
	b.add(m.claim, h.point, own, m.newest)
	return &b
}

func (r *roster) member(name string) member {
	m, known := r.members[name]
	if known {
		return m
	}
	var claims []catalog.Claim
	if newest, ok := catalog.FindClaim(r.View, r.project, r.spec.ID, name); ok {
		claims = appendInEffect(nil, r.View, r.project, r.spec.ID, newest)
	}
	m.newest, _ = projections.Latest[code](r.View, newestCode.Key().Text(r.project).Text(r.spec.ID).Text(name))
	for _, claim := range withUnbuilt(claims, map[string]code{name: m.newest}) {
		m.claim, m.listed = claim, true
	}
	r.members[name] = m
	return m
}

func (r *roster) entry(h *heading, name string) *entry {
	c, key := r.contest(h), [3]string{h.Contest, h.Machine, name}
	if c == nil {
		return nil
	}
	if r.entries[key] == nil {
		if entrant := c.Entrant(r.View, name); entrant.Submissions > 0 {
			r.entries[key] = new(findEntry(r.View, c, entrant, h.Machine))
		}
	}
	return r.entries[key]
}
