package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/contests"
)

// Judged is what the judges made of a submission.
type Judged struct {
	ledger.Submission
	// Runs has those of its jobs, by key.
	Runs map[string]*ledger.RunDetail `json:"runs"`
	// Outputs has the messages of its failed builds, by machine.
	Outputs map[string]string `json:"build_outputs,omitempty"`
}

// AwaitJudges waits until a submission is judged on the public seeds on every machine, or its entrant is disqualified.
func AwaitJudges(ctx context.Context, c *Caller, project, contest string, sent contests.Submission) (*Judged, error) {
	waits := func(j ledger.JobStatus) bool { return j.State == events.JobWaiting && !j.Final }
	for ; ; pause(ctx) {
		var judged *Judged
		err := c.ask(ctx, func(l ledger.API) error {
			found, err := l.Submissions(ctx, ledger.Scope{Project: project}, contest, ledger.SubmissionFilter{Entrant: sent.Entrant, Number: sent.Number})
			if err == nil && len(found) == 0 {
				return fmt.Errorf("the ledger does not have submission %d yet", sent.Number)
			}
			if err == nil && (found[0].Disqualified || !slices.ContainsFunc(found[0].Jobs, waits)) {
				judged, err = Examine(ctx, l, ledger.Scope{Project: project}, found[0])
			}
			return err
		})
		if err != nil || judged != nil {
			return judged, err
		}
	}
}

// Examiner is what [Examine] needs of a ledger.
type Examiner interface {
	Run(ctx context.Context, s ledger.Scope, ref string) (*ledger.RunDetail, error)
	Private(ctx context.Context, project string, hash events.Digest) ([]byte, error)
}

// Examine fetches a submission's runs, and the messages of its failed builds if the ledger has them and the caller may read them.
func Examine(ctx context.Context, l Examiner, scope ledger.Scope, s ledger.Submission) (_ *Judged, err error) {
	judged := &Judged{s, map[string]*ledger.RunDetail{}, map[string]string{}}
	for _, job := range s.Jobs {
		if job.Run != "" {
			if judged.Runs[job.Run], err = l.Run(ctx, scope, job.Run); err != nil {
				return nil, err
			}
		} else if !job.Output.IsZero() {
			output, err := l.Private(ctx, scope.Project, job.Output)
			if err == nil {
				_, judged.Outputs[job.Machine], _ = strings.Cut(string(output), "\n")
			} else if !errors.Is(err, ledger.ErrForbidden) && !errors.Is(err, ledger.ErrNotFound) {
				return nil, err
			}
		}
	}
	return judged, nil
}
