package bundle

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/child"
)

// Job is a contest's job, with the archives that it needs.
type Job struct {
	Contest string
	events.Job
	Bundle, Code []byte
	// Seeds, unless they are nil, take the place of the bundle's.
	Seeds []uint64
}

// JobDone is what a judge appends, all at once, so that one who is killed leaves nothing behind.
type JobDone struct {
	Run    []events.Body
	Report events.JobReported
	// Output has the messages of a failed build. They may quote the code, so they stay out of the log.
	Output []byte
	// Cause is why the bundle failed. It may quote the bundle, so it is for the judge's operator alone.
	Cause error
}

// Do judges the code. Whatever the entrant sent, that ends in a report; an error is a fault of this machine, or of the bundle's build.
func (j *Job) Do(ctx context.Context, o Options) (*JobDone, error) {
	dir, remove, err := child.TempDir()
	if err != nil {
		return nil, err
	}
	defer remove()
	bundleDir, codeDir := filepath.Join(dir, "bundle"), filepath.Join(dir, "solution")
	if err := Unpack(j.Bundle, bundleDir); err != nil {
		return nil, fmt.Errorf("unpack the bundle: %w", err)
	}
	b, err := Open(bundleDir)
	if err != nil {
		return nil, err
	}
	done := &JobDone{Report: events.JobReported{OfContest: events.OfContest{Contest: j.Contest}, Job: j.Job}}
	unfit := func(err error) *JobDone {
		done.fail(events.JobUnbuilt, "it is no solution that the contest can run", strings.ReplaceAll(err.Error(), codeDir+string(filepath.Separator), ""))
		return done
	}
	if err := CheckSubmission(j.Code); err != nil {
		return unfit(err), nil
	}
	if err := Unpack(j.Code, codeDir); err != nil {
		return nil, fmt.Errorf("unpack the code: %w", err)
	}
	o.Implementation, o.Machine, o.Append = j.Entrant, j.Machine, done.gather
	plan, err := j.plan(b, codeDir, o.Category)
	if err != nil {
		return unfit(err), nil
	}
	result, err := plan.Run(ctx, o)
	command, inCommand := errors.AsType[*CommandError](err)
	switch {
	case ctx.Err() != nil || (err != nil && result.Run == ""):
		return nil, errors.Join(ctx.Err(), err)
	case err != nil:
		done.Cause = err
		done.fail(events.JobAbandoned, "the bundle or the judge's machine failed on it", "")
		if inCommand {
			done.Report.Note = command.Error()
		}
	case result.Build != nil:
		done.fail(events.JobUnbuilt, result.Build.Error(), strings.Join(result.Build.Output, "\n"))
	default:
		done.Report.State, done.Report.Run = events.JobJudged, result.Run
	}
	return done, nil
}

func (j *Job) plan(b *Bundle, dir string, category events.Category) (*Plan, error) {
	solution, err := OpenSolution(dir)
	if err != nil {
		return nil, err
	}
	plan, err := b.Plan(solution, Selection{Seeds: j.Seeds})
	if err != nil {
		return nil, err
	}
	plan.replay = false // the final seeds are the operator's too
	if operators, used := plan.counts(category, Timing{}); !slices.Equal(used, operators) {
		return nil, fmt.Errorf("%s: timing.data_count: is %s, but the contest's counts are %s", solution.path, countsText(used), countsText(operators))
	}
	return plan, b.checkSolution(plan.solution, category)
}

// gather keeps the run's own events. The contest has the spec, and the plan shows the claim.
func (d *JobDone) gather(_ context.Context, b *events.Batch) error {
	for draft, err := range b.Drafts() {
		if err != nil {
			return err
		}
		if started, ok := draft.Body.(*events.RunStarted); ok {
			started.Contest = d.Report.Contest
		}
		if _, ok := draft.Body.(events.RunEvent); ok {
			d.Run = append(d.Run, draft.Body)
		}
	}
	return nil
}

func (d *JobDone) fail(state events.JobState, note, output string) {
	d.Run, d.Report.State, d.Report.Note = nil, state, note
	if output != "" {
		d.Output = []byte(output + "\n")
	}
}
