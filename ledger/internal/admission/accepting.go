package admission

import (
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/comparator/history"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/regressions"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// A writer owns its runs, but a boundary at one of them also closes the regressions of the
// runs around it. So a caller without the right to accept may put none where another
// author's regression is open, nor a reset, which takes later runs' noise away, before one. A boundary comes about in three ways: a correction,
// a new line in a run's policy, and a part that joins an accepted run.

// othersRegression is one that another author's run opened.
type othersRegression struct {
	analysis.Regression
	author string
}

func (r othersRegression) String() string {
	return fmt.Sprintf("the regression of %s (%s) that run %s of %q opened", events.Untoken(r.Workload.Name), r.Quantity, r.Run, r.author)
}

const needsRight = "that takes an admin token, or one made with --accept"

// mustGuard reports whether a boundary at a run is subject to the rule. One at a
// run that is in no other's reference closes nothing.
func (s *Session) mustGuard(run *runs.Run) bool {
	if !s.restricted() || s.caller.MayAccept || run.Paired || run.Kind != runs.Measured {
		return false
	}
	origins := series.NewReader(&s.Tx.View, run.Project).OriginsOf(run.Position)
	return slices.ContainsFunc(origins, func(o *series.Origin) bool { return !o.Dirty() })
}

// ofOthers returns the regressions of other authors that are open before a run and, for a reset, in the project.
func (s *Session) ofOthers(reader *series.Reader, run *runs.Run, reset bool) (found []othersRegression, _ error) {
	if s.NotJudged != nil {
		return nil, s.NotJudged
	}
	var open []analysis.Regression
	if reset {
		open = regressions.Open(reader.View, run.Project)
	}
	earlier, err := regressions.Before(reader, run, comparator.Options{}, nil)
	for _, r := range earlier {
		open = append(open, r.Regression)
	}
	for _, r := range open {
		if opener, _ := runs.Find(reader.View, run.Project, r.Run); opener.Author != s.caller.Author && !r.Fixed {
			found = append(found, othersRegression{r, opener.Author})
		}
	}
	return found, err
}

// closedBy returns a regression of another author in a series that a boundary at a run covers, or nil.
func (s *Session) closedBy(c *corrections.Correction, run *runs.Run) (*othersRegression, error) {
	if !c.Type.IsBoundary() || !s.mustGuard(run) {
		return nil, nil
	}
	reader := series.NewReader(&s.Tx.View, run.Project)
	open, err := s.ofOthers(reader, run, c.Type == events.TypeDistributionReset)
	if len(open) == 0 {
		return nil, err
	}
	named, covered := map[events.SeriesRef]bool{}, map[analysis.Subject]bool{}
	for _, ref := range c.Series {
		named[ref] = true
	}
	for _, number := range reader.InRun(run.Position) {
		if len(named) == 0 || named[reader.Ref(number)] {
			covered[reader.Subject(number)] = true
		}
	}
	if i := slices.IndexFunc(open, func(r othersRegression) bool { return covered[r.Subject] }); i >= 0 {
		return &open[i], err
	}
	return nil, err
}

func (s *Session) guardCorrection(d *events.Draft, c *corrections.Correction) error {
	run, _ := runs.Find(&s.Tx.View, d.Project, c.Run)
	r, err := s.closedBy(c, &run)
	if r != nil {
		return forbid(d, "it would close %s; %s", r, needsRight)
	}
	return err
}

// guardGrowth holds a run that has just gained a part to the caller's own boundaries. Results that come later would otherwise escape the rule.
func (s *Session) guardGrowth(run *runs.Run) error {
	if !s.restricted() {
		return nil
	}
	for _, c := range corrections.InForce(&s.Tx.View, &corrections.Correction{Project: run.Project, Run: run.Key}) {
		if c.Author != s.caller.Author || c.Position > run.LastPosition {
			continue
		}
		r, err := s.closedBy(&c, run)
		if r != nil {
			err = events.Origin{}.Errorf("%s %w: with these results, the correction of run %s at position %d would close %s; revoke it, and send them again",
				events.TypePartOpened, ErrForbidden, run.Key, c.Position, r)
		}
		if err != nil {
			return err
		}
	}
	if run.MissingShards() == nil { // its seal is held to the rule
		return nil
	}
	settings := run.Settings()
	if err := s.withholdAcceptLines(run, &settings); err != nil || settings == run.Settings() {
		return err
	}
	return s.configure(s.ownDraft(run.Project, nil), run, settings)
}

// withholdAcceptLines takes out of a run's policy each new line that covers
// another's regression. The run itself is stored.
func (s *Session) withholdAcceptLines(run *runs.Run, settings *events.Settings) (err error) {
	p := policy.Logged(*settings)
	if len(p.Accept) == 0 || !s.mustGuard(run) {
		return nil
	}
	reader := series.NewReader(&s.Tx.View, run.Project)
	earlier := history.AcceptedBefore(reader, run)
	isNew := func(line policy.Line) bool { return !slices.ContainsFunc(earlier, line.Equal) }
	if !slices.ContainsFunc(p.Accept, isNew) {
		return nil
	}
	open, err := s.ofOthers(reader, run, false)
	if err != nil {
		return err
	}
	before := len(p.Accept)
	p.Accept = slices.DeleteFunc(p.Accept, func(line policy.Line) bool {
		i := slices.IndexFunc(open, func(r othersRegression) bool { return isNew(line) && line.Covers(&r.Subject) })
		if i >= 0 {
			s.warn("run %s is stored without its accept entry for %q, which would close %s; %s", run.Key, line.Pattern, open[i], needsRight)
		}
		return i >= 0
	})
	if len(p.Accept) < before {
		settings.Policy, err = events.NewObject(p)
	}
	return err
}
