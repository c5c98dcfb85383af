package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/analysis/pattern"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
	"github.com/benchledger/benchledger/runners/git"
)

// Bisection finds the commit at which a benchmark changed, among the first parents from Bad back to Good.
// It measures commits beside Good, and blames one only if it shows half of the change beside its own parent.
type Bisection struct {
	Good, Bad string
	// Benchmark is a pattern. Of the series that fit best, the one that changed most for the worse is followed.
	Benchmark string
	Job       runners.Job
	Reading   runners.Options
	Options   comparator.Options
	// Experiment has each step's budget, the schedule, whether to count, and whom to tell of progress.
	Experiment runners.Experiment
	// Record keeps a step's rounds, as [RecordEvidence] does. So the ledger need not be open while anything is measured.
	Record func(context.Context, *runners.Paired, comparator.Options) (*comparator.RunReport, error)
	// Stepped, if set, is told of each step.
	Stepped func(*Step)

	found Bisected
	// commits are Good and then the range, oldest first. shares has how much of the change each shows, or NaN if that is unknown.
	commits []string
	shares  map[int]float64
}

// Bisected is where a series changed: after From, and no later than To.
type Bisected struct {
	// Commit is To, if the change is sure to be its doing.
	Commit string `json:"commit,omitzero"`
	From   string `json:"from"`
	To     string `json:"to"`
	// Effect is that from From to To. It is absent if no change is sure even between the ends.
	Effect *float64 `json:"effect,omitzero"`
	// Commits counts those in the range.
	Commits  int               `json:"commits"`
	Workload analysis.Workload `json:"workload,omitzero"`
	Quantity string            `json:"quantity,omitzero"`
	Causes   []events.Cause    `json:"-"`
	Steps    []*Step           `json:"steps"`
}

// Step is one commit, measured beside an earlier one.
type Step struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Run has the rounds. Effect and Interval are set if they sufficed, and otherwise Failure is.
	Run      string           `json:"run,omitzero"`
	Rounds   int              `json:"rounds,omitzero"`
	Verdict  analysis.Verdict `json:"verdict,omitzero"`
	Effect   *float64         `json:"effect,omitzero"`
	Interval *analysis.Band   `json:"interval,omitzero"`
	Failure  string           `json:"failure,omitzero"`
	// Output is the last lines of what failed.
	Output []string `json:"-"`

	causes []events.Cause
}

// EvidenceRecorder stores paired runs and compares their sides.
type EvidenceRecorder interface {
	Recorder
	CompareRun(ctx context.Context, s ledger.Scope, ref string, o comparator.RunOptions) (*comparator.RunReport, error)
}

// RecordEvidence appends a paired run that no gate decides on, and compares its sides.
func RecordEvidence(ctx context.Context, l EvidenceRecorder, p *runners.Paired, o comparator.Options) (*comparator.RunReport, error) {
	d, err := prepare(ctx, l, p.Recording, o.RunSettings)
	if err == nil {
		_, err = d.appendTo(ctx, l)
	}
	if err != nil {
		return nil, err
	}
	return l.CompareRun(ctx, ledger.Scope{Project: d.last().Project}, d.last().Key, comparator.RunOptions{})
}

// Run bisects. An error that is a [*runners.Failure] means that the ends could not be measured.
func (b *Bisection) Run(ctx context.Context) (*Bisected, error) {
	b.Options.Method = methods.SequentialName
	repo, err := git.Open(ctx, b.Reading.Dir)
	if err == nil {
		b.commits, err = repo.Between(ctx, b.Good, b.Bad)
	}
	if err != nil {
		return nil, err
	}
	last := len(b.commits) - 1
	b.found, b.shares = Bisected{From: b.commits[0], To: b.commits[last], Commits: last}, map[int]float64{0: 0, last: 1}
	whole, err := b.step(ctx, 0, last, nil)
	switch {
	case err != nil:
		return nil, err
	case whole.Run == "" || (whole.Effect == nil && whole.Output != nil) || b.found.Quantity == "":
		return nil, &runners.Failure{Message: whole.Failure, Output: whole.Output}
	case !whole.changed():
		return &b.found, nil
	}
	before, after, err := b.search(ctx, *whole.Effect)
	if err != nil {
		return nil, err
	}
	// The nearest commits on each side may hold only part of a change that came in several steps.
	wideBefore, wideAfter := b.enclose(before, after)
	best := whole
	for _, ends := range slices.Compact([][2]int{{before, after}, {wideBefore, wideAfter}}) {
		if ends == [2]int{0, last} {
			break
		}
		s, err := b.step(ctx, ends[0], ends[1], nil)
		if err != nil {
			return nil, err
		}
		if s.changed() && *s.Effect / *whole.Effect >= 0.5 {
			best, b.found.Commits = s, ends[1]-ends[0]
			break
		}
	}
	b.found.From, b.found.To, b.found.Effect, b.found.Causes = best.From, best.To, best.Effect, best.causes
	if b.found.Commits == 1 {
		b.found.Commit = best.To
	}
	return &b.found, nil
}

func (s *Step) changed() bool { return s.Effect != nil && s.Verdict != analysis.NoChangeDetected }

// search returns the nearest commits that show less and more than half of the change. Those between them could not be told.
func (b *Bisection) search(ctx context.Context, change float64) (before, after int, err error) {
	const mostInARow = 8 // of commits that cannot be told, after which the rest are likely alike
	// A commit is told once its interval rules out most of the change, or all but a little of it.
	told := func(i analysis.Band) bool {
		return min(i.Low/change, i.High/change) > 0.25 || max(i.Low/change, i.High/change) < 0.75
	}
	after = len(b.commits) - 1
	for untold := 0; untold < mostInARow; {
		at := b.untried(before, after)
		if at < 0 {
			break
		}
		s, err := b.step(ctx, 0, at, told)
		if err != nil {
			return 0, 0, err
		}
		if s.Effect == nil || !told(*s.Interval) {
			b.shares[at] = math.NaN()
			untold++
			continue
		}
		b.shares[at], untold = *s.Effect/change, 0
		if b.shares[at] < 0.5 {
			before = at
		} else {
			after = at
		}
	}
	return before, after, nil
}

// untried returns the middle of the longest stretch between two commits that has had no step, or -1. That gets clear of broken ones soonest.
func (b *Bisection) untried(before, after int) (at int) {
	at, longest, from := -1, 1, before
	for _, tried := range slices.Sorted(maps.Keys(b.shares)) {
		if tried <= before || tried > after {
			continue
		}
		if tried-from > longest {
			at, longest = (from+tried)/2, tried-from
		}
		from = tried
	}
	return at
}

// enclose widens two commits to the nearest that show little of the change, and nearly all of it.
func (b *Bisection) enclose(before, after int) (wideBefore, wideAfter int) {
	wideAfter = len(b.commits) - 1
	for at, share := range b.shares {
		if at <= before && share < 0.25 {
			wideBefore = max(wideBefore, at)
		} else if at >= after && share > 0.75 {
			wideAfter = min(wideAfter, at)
		}
	}
	return wideBefore, wideAfter
}

// step measures one commit beside another until told says enough; or, without it, until the method has decided.
func (b *Bisection) step(ctx context.Context, from, to int, told func(analysis.Band) bool) (*Step, error) {
	s := &Step{From: b.commits[from], To: b.commits[to]}
	x, err := b.experiment(s, told)
	if err != nil {
		return nil, err
	}
	reading := b.Reading
	reading.Labels = map[string]string{"bisect": fmt.Sprintf("%.12s..%.12s", b.commits[0], b.commits[len(b.commits)-1])}
	maps.Copy(reading.Labels, b.Reading.Labels)
	rounds, err := runners.Alternate(ctx, x, reading)
	switch failure, isFailure := errors.AsType[*runners.Failure](err); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, runners.ErrSameFiles) && len(b.found.Steps) > 0:
		s.Verdict, s.Effect, s.Interval = analysis.NoChangeDetected, new(0.0), &analysis.Band{}
	case isFailure:
		s.Failure, s.Output = failure.Message, failure.Output
	case err != nil && len(b.found.Steps) == 0:
		return nil, err
	case err != nil:
		s.Failure = err.Error()
	default:
		compared, err := b.Record(ctx, rounds, b.Options)
		if err != nil {
			return nil, err
		}
		b.read(s, compared, rounds)
	}
	b.found.Steps = append(b.found.Steps, s)
	if b.Stepped != nil {
		b.Stepped(s)
	}
	return s, nil
}

func (b *Bisection) experiment(s *Step, told func(analysis.Band) bool) (runners.Experiment, error) {
	r, err := newReferee(b.Options)
	if err != nil {
		return runners.Experiment{}, err
	}
	x, byName := b.Experiment, pattern.Parse(b.Benchmark)
	if w := b.found.Workload; w.Name != "" {
		x.Wanted = []events.WorkloadID{{Workload: w.Name, Parameters: w.Parameters}}
	}
	r.before = func(name string, counted bool) runners.State {
		fits := name == "" || slices.Contains(byName.Names(), name) || byName.Fit(name, func() events.Object { return events.Object{} }) > pattern.None
		if counted != x.Count || !fits {
			return runners.Settled
		}
		return runners.Unknown
	}
	r.after = func(u *methods.Pairs) runners.State {
		switch interval := u.Basis.Interval; {
		case b.fit(u.Workload, u.Quantity) == pattern.None, told != nil && interval != nil && told(*interval):
			return runners.Settled
		case told != nil:
			return runners.Open
		}
		return r.stateOf(u, 0)
	}
	for i, commit := range []string{s.From, s.To} {
		x.Sides[i] = runners.Side{Argv: b.Job.Argv, Revision: commit, Title: fmt.Sprintf("%.12s", commit)}
	}
	x.Referee, x.Build, x.Timeout, x.Explain, x.Evidence = r, b.Job.Build, b.Job.Timeout, told == nil, true
	return x, nil
}

// fit is by the pattern until a series is followed.
func (b *Bisection) fit(w analysis.Workload, quantity string) pattern.Fit {
	if b.found.Quantity != "" && (w != b.found.Workload || quantity != b.found.Quantity) {
		return pattern.None
	}
	return pattern.Parse(b.Benchmark).Fit(w.Name, func() events.Object { return w.Parameters })
}

// read fills in a step, and at the first chooses the series to follow.
func (b *Bisection) read(s *Step, compared *comparator.RunReport, rounds *runners.Paired) {
	s.Run, s.Failure = compared.Run.Key, fmt.Sprintf("the two have no result that fits %.80q", b.Benchmark)
	var units []int
	for i := range compared.Document.Units {
		units = append(units, i)
	}
	all := compared.Document.Units
	rank := func(i int) int {
		return slices.Index([]analysis.Verdict{analysis.NoChangeDetected, analysis.Improved, analysis.Changed, analysis.Regressed}, all[i].Verdict)
	}
	size := func(i int) float64 { return math.Abs(*cmp.Or(all[i].Effect, new(0.0))) }
	if units := pattern.Best(units, func(i int) pattern.Fit { return b.fit(all[i].Workload, all[i].Quantity) }); units != nil {
		i := slices.MaxFunc(units, func(i, j int) int { return cmp.Or(rank(i)-rank(j), cmp.Compare(size(i), size(j))) })
		u := &all[i]
		b.found.Workload, b.found.Quantity, s.Rounds, s.Failure = u.Workload, u.Quantity, u.Rounds, "the rounds were too few or too noisy"
		if u.Verdict != analysis.Indeterminate {
			s.Verdict, s.Effect, s.Interval, s.Failure = u.Verdict, u.Effect, compared.Details[i].Basis.Interval, ""
			s.causes = slices.DeleteFunc(rounds.Causes, func(c events.Cause) bool { return c.Workload != u.Workload.Name })
		}
	}
	if s.Effect == nil && rounds.Failures != nil {
		s.Failure, s.Output = rounds.Failures[0].Message, append([]string{}, rounds.Failures[0].Output...)
	}
}
