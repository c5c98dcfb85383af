package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

// Confirmation measures the code of a recording again, beside its base. It takes three steps, and only the
// first and the last need a ledger: [Confirmation.Plan], [Confirmation.Measure] and [Confirmation.Conclude].
// [Check] or [RecordAndCheck] then decides on the recording as usual.
type Confirmation struct {
	// Job made the recording, in the folder of Reading, and took so long.
	Job     runners.Job
	Reading runners.Options
	Took    time.Duration
	// Always measures every benchmark, and also by a command that is not known to measure its own tree.
	Always bool
	// Fallback is the revision to measure beside if neither the run nor its history names one.
	Fallback string
	// Experiment has the budget, the schedule, whether to count, and whom to tell of progress. The rest is filled in.
	Experiment runners.Experiment

	history *comparator.Report
	options comparator.Options
	// states has the benchmarks that history cannot clear, by name, and suspicions what it holds against their series.
	states     map[string]runners.State
	suspicions map[seriesID]float64
	event      events.RunConfirmed
	rounds     *runners.Paired
}

type seriesID struct {
	analysis.Workload
	quantity string
}

// longestConfirmation bounds the usual budget.
const longestConfirmation = 15 * time.Minute

// Possible reports whether anything may be measured again, whatever history says.
func (c *Confirmation) Possible() bool {
	return c.Always || c.Experiment.Count || c.Job.OwnTree(c.Reading.Dir)
}

// ErrNoBase says that there is no revision to measure beside.
var ErrNoBase = errors.New("there is no base to measure beside; name one with --base")

// Plan asks history about the recording, and reports whether that leaves anything to measure.
func (c *Confirmation) Plan(ctx context.Context, l DryGate, r *runners.Recording, o comparator.Options) (bool, error) {
	first, err := Check(ctx, l, r, o)
	if err != nil || first.Report == nil || len(r.Runs) > 1 {
		return false, err
	}
	plan, err := withPolicy(o).HistoryPlan(events.Settings{})
	if err != nil {
		return false, err
	}
	c.history, c.options, c.states, c.suspicions = first.Report, comparator.Confirming(plan), map[string]runners.State{}, map[seriesID]float64{}
	c.event = events.RunConfirmed{Base: c.base(), OwnTrees: c.Job.OwnTree(c.Reading.Dir)}
	for i := range c.history.Details {
		u, d := &c.history.Document.Units[i], &c.history.Details[i]
		counted := d.Unit == events.Instructions && c.Experiment.Count
		if d.Value == nil || plan.Policy.MutedBy(&analysis.Subject{Workload: u.Workload, Quantity: u.Quantity, Place: d.Place}) > 0 {
			continue
		}
		if timed := !counted && (c.Always || (c.event.OwnTrees && !clears(u, d))); timed {
			c.suspicions[seriesID{u.Workload, u.Quantity}] = u.Suspicion()
			c.states[u.Workload.Name] = max(c.states[u.Workload.Name], runners.Unknown)
			if u.Suspicion() > 0 {
				c.states[u.Workload.Name] = runners.Suspected
			}
		} else if !counted {
			continue
		}
		c.Experiment.Wanted = append(c.Experiment.Wanted, u.ID())
	}
	c.Experiment.Wanted = slices.Compact(c.Experiment.Wanted)
	if c.Experiment.Wanted != nil && c.event.Base == "" {
		return false, ErrNoBase
	}
	return c.Experiment.Wanted != nil, nil
}

// clears reports whether history alone can vouch for a series: its change is accepted, or else a
// settled history that reaches the base shows none, and would have shown the minimum effect.
func clears(u *comparator.Unit, d *comparator.Detail) bool {
	if u.Verdict == analysis.Indeterminate || d.AcceptedBy > 0 {
		return u.Verdict != analysis.Indeterminate
	}
	least := cmp.Or(d.Basis.MinEffect, methods.UsualMinEffect)
	allowedFor := math.Abs(d.Basis.Shift * d.Basis.Share)
	return u.Verdict == analysis.NoChangeDetected && !u.Provisional && !d.Stale && max(*u.Threshold, d.Basis.Band.High, allowedFor) <= least
}

// base is the run's own, or else the revision that history compared with, or else the commit beneath uncommitted changes.
func (c *Confirmation) base() string {
	run := &c.history.Run
	if run.Base != "" {
		return run.Base
	}
	for i, d := range c.history.Details {
		if c.history.Document.Units[i].Ordering == comparator.Ancestry && d.Nearest != "" && d.Nearest != run.Revision.Key {
			return d.Nearest
		}
	}
	if run.Tree == events.Dirty && !slices.ContainsFunc(c.history.Details, func(d comparator.Detail) bool { return d.Nearest != "" && d.Nearest != run.Revision.Key }) {
		return run.Revision.Key
	}
	if slices.ContainsFunc(c.history.Details, func(d comparator.Detail) bool { return d.Nearest == run.Revision.Key }) {
		return "" // the commit is measured again, and what was found or accepted then stands
	}
	return c.Fallback
}

// Measure makes the rounds, and returns what went wrong. None of that stops the gate: history's verdict then stands.
func (c *Confirmation) Measure(ctx context.Context) (failures []*runners.Failure, err error) {
	started := time.Now()
	x, err := c.experiment()
	if err == nil {
		reading := c.Reading
		reading.Run, reading.Attach, reading.Partial = "", nil, false
		c.rounds, err = runners.Alternate(ctx, x, reading)
	}
	c.event.Seconds = time.Since(started).Seconds()
	switch failure, isFailure := errors.AsType[*runners.Failure](err); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, runners.ErrSameFiles):
		c.findNoChange()
	case errors.Is(err, runners.ErrNothingToPair): // they are new
	case isFailure:
		failures = []*runners.Failure{failure}
	case err != nil:
		failures = []*runners.Failure{{Message: err.Error()}}
	default:
		failures = slices.DeleteFunc(slices.Clone(c.rounds.Failures), func(f *runners.Failure) bool { return f.Again })
		c.event.Causes = c.rounds.Causes
		if c.rounds.Borrowed != "" {
			failures, c.event.OwnTrees = append(failures, &runners.Failure{Message: c.rounds.Borrowed}), false
		}
	}
	for _, failure := range failures {
		c.fail(failure.Error())
	}
	return failures, nil
}

func (c *Confirmation) fail(why string) {
	const most = 10
	if len(c.event.Failures) < most {
		c.event.Failures = append(c.event.Failures, fmt.Sprintf("%.500s", events.SafeText(strings.ToValidUTF8(why, "?"))))
	}
}

func (c *Confirmation) experiment() (runners.Experiment, error) {
	r, err := newReferee(c.options)
	if err != nil {
		return runners.Experiment{}, err
	}
	x, whole := c.Experiment, !c.Job.Driven(c.Reading.Dir)
	if needed := 2 * time.Duration(r.Method.Needs(false)) * c.Took; whole && len(c.states) > 0 && needed > cmp.Or(x.Budget, longestConfirmation) {
		tooLong := fmt.Errorf("a verdict on times needs a --budget of at least %v, since the command is run whole", needed.Round(time.Second)+time.Second)
		if !x.Count {
			return x, tooLong
		}
		c.fail(tooLong.Error())
		clear(c.states)
	}
	r.before = func(name string, counted bool) runners.State {
		if counted || (name == "" && len(c.states) > 0) {
			return runners.Unknown
		}
		return c.states[name]
	}
	r.after = func(u *methods.Pairs) runners.State {
		suspicion, inDoubt := c.suspicions[seriesID{u.Workload, u.Quantity}]
		if state := r.stateOf(u, suspicion); inDoubt || u.Unit == events.Instructions || state == runners.Regressed {
			return state
		}
		return runners.Settled
	}
	x.Sides = [2]runners.Side{
		{Argv: c.Job.Argv, Revision: events.Untoken(c.event.Base), Title: "the base"},
		{Argv: c.Job.Argv, Revision: runners.WorkingTree, Title: "this revision"},
	}
	x.Referee, x.Build, x.Longest, x.Explain = r, c.Job.Build, longestConfirmation, true
	x.Timeout = cmp.Or(c.Job.Timeout, max(time.Minute, 10*c.Took)) // so that a base which hangs does not hold the job
	return x, nil
}

// findNoChange is for a base that has the very same files.
func (c *Confirmation) findNoChange() {
	for i, d := range c.history.Details {
		if u := &c.history.Document.Units[i]; d.Value != nil {
			c.event.Findings = append(c.event.Findings, events.Finding{WorkloadID: u.ID(), Quantity: u.Quantity, Baseline: *d.Value})
		}
	}
}

// Conclude has the ledger compare the rounds, and adds them and their findings to the recording.
func (c *Confirmation) Conclude(ctx context.Context, l DryGate, r *runners.Recording) error {
	if c.rounds == nil {
		if c.event.Findings != nil || c.event.Failures != nil {
			r.Confirmed = &c.event
		}
		return nil
	}
	d, err := prepare(ctx, l, c.rounds.Recording, c.options.RunSettings)
	if err != nil {
		return err
	}
	compared, _, err := l.CheckUnrecorded(ctx, d.last().Project, d.batch, c.options)
	if err != nil {
		return fmt.Errorf("compare the rounds beside the base: %w", err)
	}
	doc, short := &compared.Sides.Document, 0
	for i, u := range doc.Units {
		interval := compared.Sides.Details[i].Basis.Interval
		_, inDoubt := c.suspicions[seriesID{u.Workload, u.Quantity}]
		if interval != nil && u.Verdict != analysis.Indeterminate {
			c.event.Findings = append(c.event.Findings, events.Finding{
				WorkloadID: events.WorkloadID{Workload: u.Workload.Name, Parameters: u.Workload.Parameters}, Quantity: u.Quantity, Rounds: uint64(u.Rounds),
				Baseline: *u.ReferenceEstimate, Effect: *u.Effect, Low: interval.Low, High: interval.High,
			})
		} else if inDoubt && u.Rounds > 0 {
			short++
		}
	}
	if short > 0 {
		c.fail(figure.Count(short, "series") + " had too few rounds for a verdict; a larger --budget gives more")
	}
	for _, broken := range doc.FailedInvariants {
		c.fail("the invariant " + broken.Invariant + " fails: " + broken.Detail)
	}
	c.event.By, r.Rounds, r.Confirmed = d.last().Key, c.rounds.Recording, &c.event
	return nil
}
