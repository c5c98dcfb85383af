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
)

// tell writes the summary and the comment. Neither can change the decision.
func (j *ciJob) tell(ctx context.Context, markdown string) {
	if path := cmp.Or(j.summary, j.service.Summary); path != "" {
		if err := appendToFile(path, markdown); err != nil {
			j.say("warning", "the summary could not be written: %v", err)
		}
	}
	// The jobs of a matrix differ in one of these, and so have a comment each.
	o := &j.flags.harness.options
	key := sha256.Sum256(fmt.Appendf(nil, "%q", []string{j.projectFlag, o.Suite, o.Machine, runtime.GOOS, runtime.GOARCH}))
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
