package workflow

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
	"github.com/benchledger/benchledger/runners/git"
)

// BackfillLedger stores runs, and says which it has and what they measured.
type BackfillLedger interface {
	Recorder
	RunLister
	RunSamples(ctx context.Context, s ledger.Scope, ref string) (*ledger.Samples, error)
}

// Backfill measures past commits, each in a worktree, and records them as history that raises no alerts.
type Backfill struct {
	// Range is as for [git.Repository.Range].
	Range string
	Job   runners.Job
	// Options must name the project.
	Options runners.Options
	// Steps bounds the commits that are measured, unless it is 0.
	Steps int
	// Open lends the ledger for the length of use, which never spans a measurement. Unless create is set, it may fail with [ledger.ErrNoLedger].
	Open func(ctx context.Context, create bool, use func(context.Context, BackfillLedger) error) error
	// Settings, unless nil, returns the method and the policy that a commit's run is sealed with.
	Settings func(ctx context.Context, commit string) (comparator.Options, error)
	// Progress, unless nil, is told before each commit how many are done, and how many there will be.
	Progress func(done, total int)
}

// Backfilled is what became of the commits of a range.
type Backfilled struct {
	Commits int `json:"commits"`
	// Measured and Failed are in the order in which they were tried.
	Measured []MeasuredCommit `json:"measured"`
	Failed   []FailedCommit   `json:"failed"`
	// Known counts the commits that had a run already, and Remaining those that were not tried.
	Known     int      `json:"known"`
	Remaining int      `json:"remaining"`
	Warnings  []string `json:"warnings"`
}

// MeasuredCommit is a commit and the runs that were recorded of it: one for each suite in the output.
type MeasuredCommit struct {
	Commit string   `json:"commit"`
	Runs   []string `json:"runs"`
}

// FailedCommit is a commit that could not be built or measured. Output is the last lines that were printed.
type FailedCommit struct {
	Commit string   `json:"commit"`
	Reason string   `json:"reason"`
	Output []string `json:"output,omitempty"`
}

// mostFailures in a row end a backfill that has steps. They count as none, or a broken commit would stop every attempt to resume.
const mostFailures = 10

// Run measures until the range or the steps are used up. After an error, a result that is not nil says what was done before it.
func (b Backfill) Run(ctx context.Context) (*Backfilled, error) {
	repo, err := git.Open(ctx, b.Options.Dir)
	if err != nil {
		return nil, err
	}
	ids, err := repo.Range(ctx, b.Range)
	if err != nil {
		return nil, err
	}
	f := &filling{Backfill: b, commits: make([]pastCommit, len(ids)), done: Backfilled{Commits: len(ids)}}
	for i, id := range ids {
		f.commits[i].id = id
	}
	if err := b.Open(ctx, false, f.findRuns); err != nil && !errors.Is(err, ledger.ErrNoLedger) {
		return nil, err
	}
	err = f.fill(ctx)
	f.done.Remaining = f.untried()
	f.done.Known = f.done.Commits - f.done.Remaining - len(f.done.Measured) - len(f.done.Failed)
	return &f.done, err
}

// filling is a [Backfill] under way.
type filling struct {
	Backfill
	commits []pastCommit
	// lines are those that the job is known to measure. seen says that they come from its output, and not from an earlier backfill.
	lines []line
	seen  bool
	done  Backfilled
}

// line is a suite on a machine.
type line struct{ suite, machine string }

type pastRun struct {
	line
	key string
}

// pastCommit is a commit of the range.
type pastCommit struct {
	id string
	// runs are those of it that can be history, whatever their line, newest first.
	runs []pastRun
	// run is the key of the one that is taken to be the job's, if any, and levels what that measured, once it is needed.
	run    string
	levels levels
	failed bool
}

func (c *pastCommit) untried() bool { return c.run == "" && !c.failed }

func (f *filling) untried() (n int) {
	for i := range f.commits {
		if f.commits[i].untried() {
			n++
		}
	}
	return n
}

func (f *filling) findRuns(ctx context.Context, l BackfillLedger) error {
	byID, job := map[string]*pastCommit{}, f.Job.Backfill(f.Options)
	for i := range f.commits {
		byID[f.commits[i].id] = &f.commits[i]
	}
	for run, err := range newestRuns(ctx, l, ledger.Scope{Project: f.Options.Project}) {
		if err != nil {
			return err
		}
		own := line{run.Suite, run.Machine}
		if run.Backfill == job && !slices.Contains(f.lines, own) {
			f.lines = append(f.lines, own)
		}
		whole := run.Complete && !run.Partial && run.Counts.Results > run.Counts.Failed+run.Counts.Skipped
		if c := byID[run.Revision.Key]; c != nil && whole && !run.Paired && run.Tree == events.Clean && run.Retraction == nil {
			c.runs = append(c.runs, pastRun{own, run.Key})
		}
	}
	return f.survey(ctx, l)
}

// isOwn reports whether a run is of the job's suite and machine or, while those are unknown, may be.
func (f *filling) isOwn(run pastRun) bool {
	if f.lines != nil {
		return slices.Contains(f.lines, run.line)
	}
	suite, machine := events.Token(f.Options.Suite), f.Options.Machine
	return (suite == "" || run.suite == suite || strings.HasPrefix(run.suite, suite+"/")) &&
		(machine == "" || run.machine == machine || run.machine == events.Token(machine))
}

// survey settles which commits are measured, and reads the levels of those that have a neighbour which is not.
func (f *filling) survey(ctx context.Context, l BackfillLedger) error {
	for i := range f.commits {
		c, key := &f.commits[i], ""
		if at := slices.IndexFunc(c.runs, f.isOwn); at >= 0 {
			key = c.runs[at].key
		}
		if key != c.run {
			c.run, c.levels = key, nil
		}
	}
	for i := range f.commits {
		c := &f.commits[i]
		if c.run == "" || c.levels != nil || (f.commits[max(i-1, 0)].run != "" && f.commits[min(i+1, len(f.commits)-1)].run != "") {
			continue
		}
		samples, err := l.RunSamples(ctx, ledger.Scope{Project: f.Options.Project}, c.run)
		if err != nil {
			return err
		}
		c.levels = levelsOf(samples.Series)
	}
	return nil
}

func (f *filling) fill(ctx context.Context) error {
	for failures := 0; f.Steps == 0 || (len(f.done.Measured) < f.Steps && failures < mostFailures); {
		c := f.next()
		if c == nil {
			break
		}
		if f.Progress != nil {
			done, left := len(f.done.Measured)+len(f.done.Failed), max(f.untried(), 1)
			if f.Steps > 0 {
				left = min(left, f.Steps-len(f.done.Measured))
			}
			f.Progress(done, done+left)
		}
		recording, err := runners.MeasureAt(ctx, f.Job, c.id, f.Options)
		if failure, ok := errors.AsType[*runners.Failure](err); ok && ctx.Err() == nil {
			f.fail(c, failure)
			failures++
			continue
		} else if err != nil {
			return err
		}
		if err := f.record(ctx, c, recording); err != nil {
			return err
		}
		failures = 0
	}
	return nil
}

// next returns nil when nothing is left. If every commit has a run that may be the job's, it takes a measurement to tell.
func (f *filling) next() *pastCommit {
	if i := nextCommit(f.commits); i >= 0 {
		return &f.commits[i]
	}
	named := f.Options.Suite != "" && f.Options.Machine != ""
	for i := len(f.commits) - 1; i >= 0 && f.lines == nil && !named; i-- {
		if !f.commits[i].failed {
			return &f.commits[i]
		}
	}
	return nil
}

func (f *filling) fail(c *pastCommit, failure *runners.Failure) {
	failed := FailedCommit{Commit: c.id, Reason: events.SafeText(strings.ToValidUTF8(failure.Message, "\uFFFD"))}
	for _, line := range failure.Output {
		failed.Output = append(failed.Output, events.SafeText(line))
	}
	c.failed, f.done.Failed = true, append(f.done.Failed, failed)
}

// record drops a recording which shows that its commit had a run already.
func (f *filling) record(ctx context.Context, c *pastCommit, r *runners.Recording) (err error) {
	if !f.seen {
		f.lines, f.seen = nil, true
	}
	var made []pastRun
	for _, run := range r.Runs {
		own := line{run.Suite, run.Machine}
		made = append(made, pastRun{own, run.Key})
		if !slices.Contains(f.lines, own) {
			f.lines = append(f.lines, own)
		}
	}
	if slices.ContainsFunc(c.runs, f.isOwn) {
		return f.Open(ctx, false, f.survey)
	}
	var settings comparator.Options
	if f.Settings != nil {
		settings, err = f.Settings(ctx, c.id)
	}
	if err != nil {
		return err
	}
	return f.Open(ctx, true, func(ctx context.Context, l BackfillLedger) error {
		receipt, err := Record(ctx, l, r, settings)
		if err == nil && len(receipt.Refused) > 0 {
			err = receipt.Refused[0]
		}
		if err != nil {
			return err
		}
		f.note(c, made, receipt)
		return f.survey(ctx, l)
	})
}

func (f *filling) note(c *pastCommit, made []pastRun, receipt ledger.Receipt) {
	if len(receipt.Runs) == len(made) { // results that the ledger knew may be under another key
		for i := range made {
			made[i].key = receipt.Runs[i]
		}
	}
	c.runs, f.done.Measured = append(made, c.runs...), append(f.done.Measured, MeasuredCommit{c.id, receipt.Runs})
	for _, warning := range receipt.Warnings {
		if !slices.Contains(f.done.Warnings, warning) {
			f.done.Warnings = append(f.done.Warnings, warning)
		}
	}
}
