package admission

import (
	"crypto/sha256"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/runs"
)

// judgedRun is what a stream of cases is checked against.
type judgedRun struct {
	run       runs.Run
	signature *events.Signature
	planned   map[string]map[uint64]bool // point → seeds
}

func (s *Session) runStarted(d *events.Draft, e *events.RunStarted) error {
	v := &s.Tx.View
	s.mention(e.Run)
	if number := runs.Number(v, d.Project, e.Run); number != 0 {
		if startDigest(v, number) != sha256.Sum256(d.Content) {
			return refuse(d, "run key %q was used at position %d with other content; give this run a new key", e.Run, number)
		}
		return s.duplicate(number)
	}
	if s.ahead(e.StartedAt) {
		return refuse(d, "run %s starts at %s, more than five minutes in the future", e.Run, e.StartedAt)
	}
	if e.Contest != "" {
		return s.contestRunStarted(d, e)
	}
	spec, err := s.findSpec(d, e.Spec)
	if err != nil {
		return err
	}
	claim, ok := catalog.FindClaim(v, d.Project, e.Spec, e.Implementation)
	if !ok && !e.Unbuilt {
		return refuse(d, "unknown implementation %q of %s; send its %s event first", e.Implementation, e.Spec, events.TypeImplementationDeclared)
	}
	home := catalog.FindHome(v, d.Project, e.Spec, e.Implementation)
	if e.Folder != "" && home.Folder != "" && home.Folder != e.Folder && home.Submission != e.Submission && !s.batch.Merged() {
		return refuse(d, "implementation %q is named after another folder; give this one a name of its own with --implementation, or that name if it is the same entrant's", e.Implementation)
	}
	if known, ok := catalog.Hardware(v, d.Project, e.Machine); ok && e.Hardware != nil && known != *e.Hardware {
		return refuse(d, "machine %q is known as %q, not %q; give other hardware another name", e.Machine, known, e.Hardware)
	}
	if err := s.checkUnit(d, e.Category.Quantity()); err != nil {
		return err
	}
	seen := map[string]bool{}
	for i, sample := range e.Plan {
		if err := spec.Signature.CheckPoint(sample.Point); err != nil {
			return refuse(d, "plan[%d]: %v", i, err)
		}
		name := spec.Signature.PointName(sample.Point)
		if seen[name] {
			return refuse(d, "the plan lists point %s twice", name)
		}
		seen[name] = true
		// A merged run was planned under its own ledger's claim, which ours may have outdated.
		claimed := claim.Coverage.Claims(sample.Point) ||
			(s.batch.Merged() && catalog.EverClaimed(v, d.Project, e.Spec, e.Implementation, sample.Point))
		if !claimed {
			return refuse(d, "the plan has point %s, which is not claimed: %s claims %s", name, e.Implementation, claim.Coverage)
		}
	}
	return s.store(d)
}

func (s *Session) loadJudged(d *events.Draft, key string) (*judgedRun, error) {
	if j := s.judged; j != nil && j.run.Key == key && j.run.Project == d.Project {
		s.mention(key)
		return j, nil
	}
	run, err := s.findRun(d, key, runs.Judged)
	if err != nil {
		return nil, err
	}
	spec, err := s.findSpec(d, run.Spec)
	if err != nil {
		return nil, err
	}
	s.judged = &judgedRun{run, spec.Signature, map[string]map[uint64]bool{}}
	for _, sample := range runs.Plan(&s.Tx.View, run.Position) {
		seeds := make(map[uint64]bool, len(sample.Seeds))
		for _, seed := range sample.Seeds {
			seeds[seed] = true
		}
		s.judged.planned[runs.PointKey(sample.Point)] = seeds
	}
	return s.judged, nil
}

func (s *Session) caseFinished(d *events.Draft, e *events.CaseFinished) error {
	j, err := s.loadJudged(d, e.Run)
	if err != nil {
		return err
	}
	refuseCase := func(problem string) error {
		return refuse(d, "case %s seed %d of run %s %s", j.signature.PointName(e.Point), e.Seed, e.Run, problem)
	}
	if !j.planned[runs.PointKey(e.Point)][e.Seed] {
		if err := j.signature.CheckPoint(e.Point); err != nil {
			return refuse(d, "case with seed %d of run %s: %v", e.Seed, e.Run, err)
		}
		return refuseCase("is not in the plan")
	}
	earlier, reported := runs.FindCase(&s.Tx.View, j.run.Position, e.Point, e.Seed)
	switch {
	case reported && sameOutcome(earlier, e):
		return s.duplicate(earlier.Position)
	case reported && earlier.Verdict == e.Verdict:
		return refuseCase("was already reported with another outcome: the same verdict, but another time, note or metrics")
	case reported:
		return refuseCase("was already reported with another outcome (" + string(earlier.Verdict) + ")")
	case j.run.Complete:
		return refuseCase("comes after the run finished")
	}
	return s.store(d)
}

func sameOutcome(c runs.Case, e *events.CaseFinished) bool {
	sameTime := c.Seconds == e.Seconds || (c.Seconds != nil && e.Seconds != nil && *c.Seconds == *e.Seconds)
	return sameTime && c.Verdict == e.Verdict && c.Samples == e.Samples && c.Note == e.Note && c.Metrics == e.Metrics && c.Foul == e.Foul
}

func (s *Session) runFinished(d *events.Draft, e *events.RunFinished) error {
	run, err := s.findRun(d, e.Run, runs.Judged)
	switch {
	case err != nil:
		return err
	case run.Complete && run.FinishedAt == e.FinishedAt && run.Note == e.Note:
		return s.duplicate(run.LastPosition)
	case run.Complete:
		return refuse(d, "run %s already finished, at %s (position %d)", e.Run, run.FinishedAt, run.LastPosition)
	}
	return s.storeInRun(d, &run, e)
}
