package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/forge"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
)

// subject tells the jobs of a matrix apart, which have a comment each. It does not depend on how far the job came.
func (j *ciJob) subject(ctx context.Context) report.JobSubject {
	o := &j.flags.harness.options
	s := report.JobSubject{Project: j.projectFlag, Suite: o.Suite, Machine: o.Machine, Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if repo, err := j.findCheckout(ctx); err == nil && repo.Root != "" {
		s.Folder, _ = repo.Subfolder(ctx, "") // the job has then failed anyway
	}
	return s
}

// tell writes the summary and the comment. Neither can change the decision.
func (j *ciJob) tell(ctx context.Context, of report.JobSubject, markdown string) {
	if path := cmp.Or(j.summary, j.service.Summary); path != "" {
		if err := appendToFile(path, markdown); err != nil {
			j.say("warning", "the summary could not be written: %v", err)
		}
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q", of))
	switch err := j.service.Comment(ctx, fmt.Sprintf("%x", key[:6]), markdown); {
	case errors.Is(err, forge.ErrNoComment):
		j.say("note", "%v", err)
	case err != nil:
		j.say("warning", "the comment could not be posted: %v", err)
	}
}

func appendToFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
