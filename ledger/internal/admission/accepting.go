package admission

import (
	"fmt"
	"maps"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/policy"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// A writer owns its runs, but a boundary at one of them also closes the regressions
// of the runs around it. The rules here keep a caller without the right to accept
// from closing another author's, by any of the three ways that a boundary comes about:
// a correction, a new line in a seal's policy, and a part that joins an accepted run.

// Regression is an open regression, as some run sees it.
type Regression struct {
	// Run brought it, in Series, and is Author's.
	Run, Author, Series string
	Subject             *policy.Subject
	// AcceptedBy counts from 1 to the line that closes it in the policy of the run that sees it, or is 0.
	AcceptedBy int
}

func (r Regression) String() string {
	return fmt.Sprintf("the regression of %s (%s) that run %s of %q opened", events.Untoken(r.Subject.Name), r.Subject.Quantity, r.Run, r.Author)
}

const needsRight = "that takes an admin token, or one made with --accept"

func isBoundary(t events.Type) bool {
	return t == events.TypeChangeAccepted || t == events.TypeDistributionReset
}

// mustGuard reports whether a boundary at a run is subject to these rules. One at a
// run that is in no other's reference closes nothing.
func (s *Session) mustGuard(run *runs.Run) bool {
	if !s.restricted() || s.caller.MayAccept || run.Paired || (run.Kind == runs.Judged && !run.Complete) {
		return false
	}
	origins := series.NewReader(&s.Tx.View, run.Project).OriginsOf(run.Position)
	return slices.ContainsFunc(origins, func(o *series.Origin) bool { return !o.Dirty() })
}

// ofOthers returns the regressions of other authors that some runs see.
func (s *Session) ofOthers(seers ...runs.Run) (found []Regression, _ error) {
	for i := range seers {
		open, err := s.Regressions(&seers[i])
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(open, func(r Regression) bool { return r.Author == s.caller.Author })...)
	}
	return found, nil
}

// latestBeside returns the latest other run of each series of a run.
func (s *Session) latestBeside(run *runs.Run) (latest []runs.Run) {
	reader, numbers := series.NewReader(&s.Tx.View, run.Project), map[uint64]bool{}
	for _, number := range reader.InRun(run.Position) {
		if o := reader.LatestOutside(number, run.Position); o != nil {
			numbers[o.Run] = true
		}
	}
	for _, number := range slices.Sorted(maps.Keys(numbers)) {
		latest = append(latest, runs.At(&s.Tx.View, number))
	}
	return slices.DeleteFunc(latest, func(other runs.Run) bool { return other.Paired })
}

// guardBoundary stores an accept or a reset, and fails if another's regression is then
// gone. Later runs are asked too: a boundary can leave a regression without its reference.
func (s *Session) guardBoundary(d *events.Draft, key string, store func() error) error {
	run, _ := runs.Find(&s.Tx.View, d.Project, key)
	if !s.mustGuard(&run) {
		return store()
	}
	seers := append(s.latestBeside(&run), run)
	before, err := s.ofOthers(seers...)
	if err != nil {
		return err
	}
	if err := store(); err != nil || len(before) == 0 {
		return err
	}
	s.Tx.Settle()
	after, err := s.ofOthers(seers...)
	if err != nil {
		return err
	}
	sightings := map[[2]string]int{}
	for _, r := range after {
		sightings[[2]string{r.Run, r.Series}]++
	}
	for _, r := range before {
		id := [2]string{r.Run, r.Series}
		if sightings[id] == 0 {
			return forbid(d, "it would close %s; %s", r, needsRight)
		}
		sightings[id]--
	}
	return nil
}

// withholdAcceptLines takes out of a seal's policy each line that would close
// another's regression. The run itself is stored.
func (s *Session) withholdAcceptLines(run *runs.Run, seal *events.RunSealed) error {
	p := policy.Logged(seal)
	if len(p.Accept) == 0 || !s.mustGuard(run) {
		return nil
	}
	sealed := *run
	sealed.Seal = seal
	for { // a line that is taken out may leave another to close the same regression
		open, err := s.ofOthers(sealed)
		if err != nil {
			return err
		}
		closed := map[int]Regression{}
		for _, r := range slices.Backward(open) {
			closed[r.AcceptedBy] = r
		}
		var kept []policy.Line
		for i, line := range p.Accept {
			if r, closes := closed[i+1]; closes {
				s.warn("run %s is stored without its accept entry for %q, which would close %s; %s", run.Key, line.Pattern, r, needsRight)
			} else {
				kept = append(kept, line)
			}
		}
		if len(kept) == len(p.Accept) {
			return nil
		}
		p.Accept = kept
		if seal.Policy, err = events.NewObject(p); err != nil {
			return err
		}
	}
}

// guardGrowth fails if a run that has just gained a part has a boundary of the caller's own
// in a series with another's regression. Results that come later would otherwise escape the rule.
func (s *Session) guardGrowth(run *runs.Run) error {
	if !s.restricted() || s.caller.MayAccept {
		return nil
	}
	v := &s.Tx.View
	boundaries := slices.DeleteFunc(corrections.InForce(v, &corrections.Correction{Project: run.Project, Run: run.Key}), func(c corrections.Correction) bool {
		return !isBoundary(c.Type) || c.Author != s.caller.Author || c.Position > run.LastPosition
	})
	if len(boundaries) == 0 || !s.mustGuard(run) {
		return nil
	}
	open, err := s.ofOthers(s.latestBeside(run)...)
	if err != nil {
		return err
	}
	reader := series.NewReader(v, run.Project)
	own := reader.InRun(run.Position)
	for _, r := range open {
		for _, number := range reader.Named(r.Subject.Name) {
			ref := reader.Ref(number)
			if _, measured := slices.BinarySearch(own, number); !measured || ref.Quantity != r.Subject.Quantity {
				continue
			}
			for _, c := range boundaries {
				if len(c.Series) == 0 || slices.Contains(c.Series, ref) {
					return events.Origin{}.Errorf("%s %w: with these results, the correction of run %s at position %d would close %s; revoke it, and send them again",
						events.TypePartOpened, ErrForbidden, run.Key, c.Position, r)
				}
			}
		}
	}
	return nil
}
