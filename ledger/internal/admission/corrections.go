package admission

import (
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

func (s *Session) correction(d *events.Draft, e events.Correction) error {
	c, v := corrections.Of(&d.Record, e), &s.Tx.View
	var err error
	switch {
	case c.Run != "":
		err = s.checkSelection(d, &c)
	case c.Bundle != "":
		if runs.JudgedBy(v, d.Project, c.Bundle) == nil {
			err = refuse(d, "bundle %q judged no run in project %s", c.Bundle, d.Project)
		}
	case c.Entrant != "":
		err = s.checkEntrant(d, c.Contest, c.Entrant)
	case c.Links != nil:
		err = checkLinks(d, series.NewReader(v, d.Project), c.Links)
	default:
		for _, other := range corrections.Like(v, &c) {
			if other.Policy == c.Policy && other.Revoked == nil && !slices.Equal(other.Rules, c.Rules) {
				return refuse(d, "policy %s was declared at position %d with other rules; give these a new version", c.Policy, other.Position)
			}
			s.notBefore(d, other.Time)
		}
	}
	if err == nil {
		err = s.guardCorrection(d, &c)
	}
	if err != nil {
		return err
	}
	return s.storeRepeatable(d, s.inForce(d))
}

func (s *Session) checkSelection(d *events.Draft, c *corrections.Correction) error {
	var kind runs.Kind
	if c.Type == events.TypeResultsRetracted { // half a judged run would have no verdict
		kind = runs.Measured
	}
	run, err := s.findRun(d, c.Run, kind)
	if err != nil {
		return err
	}
	if c.Type.IsBoundary() {
		if run.Paired || run.Tree == events.Dirty {
			s.warn("run %s is paired or of uncommitted code, so it is in no other run's reference and its boundary holds for itself alone", run.Key)
		}
	}
	if c.Series == nil {
		return nil
	}
	reader := series.NewReader(&s.Tx.View, d.Project)
	own := reader.InRun(run.Position)
	for _, ref := range c.Series {
		number, _ := reader.Resolve(ref)
		// A merged run may have here only the results that no other run had first.
		if _, ok := slices.BinarySearch(own, number); !ok && !s.batch.Merged() {
			return refuse(d, "run %s has no result in series %.10s (%s %s)", run.Key, ref.Series, ref.Workload, ref.Quantity)
		}
	}
	return nil
}

func checkLinks(d *events.Draft, reader *series.Reader, links []events.Link) error {
	for _, link := range links {
		var units []string
		for _, ref := range []events.SeriesRef{link.From, link.To} {
			number, ok := reader.Resolve(ref)
			if !ok {
				return refuse(d, "project %s has no series %.10s (%s %s)", d.Project, ref.Series, ref.Workload, ref.Quantity)
			}
			units = append(units, reader.Definition(number).Unit)
		}
		if units[0] != units[1] {
			return refuse(d, "%s is measured in %q, so it cannot continue %s, measured in %q", link.To.Workload, units[1], link.From.Workload, units[0])
		}
	}
	return nil
}

func (s *Session) correctionRevoked(d *events.Draft, e *events.CorrectionRevoked) error {
	if c, ok := corrections.Find(&s.Tx.View, e.Correction); !ok || c.Project != d.Project {
		return refuse(d, "%q is not the id of a correction in project %s", e.Correction, d.Project)
	}
	return s.storeRepeatable(d, s.inForce(d))
}

// inForce returns the position of the last of the events because of which a
// correction or revocation would change nothing, or 0 if it would.
func (s *Session) inForce(d *events.Draft) (position uint64) {
	v := &s.Tx.View
	switch e := d.Body.(type) {
	case *events.CorrectionRevoked:
		if c, _ := corrections.Find(v, e.Correction); c.Revoked != nil {
			return c.Revoked.Position
		}
	case *events.IdentityDeclared:
		if current := corrections.Policy(v, d.Project); current.Policy == e.Name && d.Time.Compare(current.Time) <= 0 {
			return max(current.Position, min(1, v.Position())) // the default has been in force from the start
		}
	case events.Correction:
		c := corrections.Of(&d.Record, e)
		return covering(&c, corrections.InForce(v, &c))
	}
	return 0
}

// covering returns the last position among the standing corrections that between
// them say all that c says, or 0 if they do not.
func covering(c *corrections.Correction, standing []corrections.Correction) (position uint64) {
	claims := func(c *corrections.Correction) []events.Link {
		links := slices.Clone(c.Links)
		for _, ref := range c.Series {
			links = append(links, events.Link{To: ref})
		}
		return links
	}
	said := map[events.Link]uint64{}
	for _, other := range standing {
		if other.Type != c.Type {
			continue
		}
		own := claims(&other)
		if len(own) == 0 { // the whole run or bundle
			return other.Position
		}
		for _, claim := range own {
			said[claim] = other.Position
		}
	}
	for _, claim := range claims(c) {
		if said[claim] == 0 {
			return 0
		}
		position = max(position, said[claim])
	}
	return position
}
