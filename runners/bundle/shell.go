package bundle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/benchledger/benchledger/runners/internal/child"
)

// CommandError says that a build or one of a bundle's commands did not succeed.
type CommandError struct {
	What, How string
	// Output is the last few lines that it printed.
	Output []string
}

func (e *CommandError) Error() string { return e.What + " " + e.How }

// shell runs lines of shell in a folder.
type shell struct {
	dir string
	env []string
	// wrap is put in front of each command. It starts in our own folder, not in dir,
	// where a solution could supply a wrapper of its own.
	wrap string
	// limits hold for every command, and so for a build.
	limits child.Limits
}

func (s *shell) limited(memory int64, overdue func() bool) child.Limits {
	l := s.limits
	l.Memory, l.Overdue = memory, overdue
	return l
}

func (s *shell) command(line string, args ...string) *exec.Cmd {
	line = strings.TrimSpace(line)
	if len(args) > 0 {
		line += ` "$@"`
	}
	cmd := child.Shell(`cd "$1" || exit; unset OLDPWD; shift; ` + line)
	cmd.Args = slices.Concat(cmd.Args, []string{child.ShellName, s.dir}, args)
	if s.wrap != "" {
		inner := append([]string{child.ShellName, cmd.Path}, cmd.Args[1:]...)
		// A variable that is not set must not switch the sandbox off.
		cmd = child.Shell("set -u; " + strings.TrimSpace(s.wrap) + ` "$@"`)
		cmd.Args = append(cmd.Args, inner...)
	}
	cmd.Env = s.env
	return cmd
}

// run runs a line to its end. If that goes badly the error is a [CommandError].
func (s *shell) run(ctx context.Context, what string, limit time.Duration, line string, args ...string) error {
	started := time.Now()
	wait, err := child.Start(ctx, s.command(line, args...), s.limited(s.limits.Memory, func() bool { return time.Since(started) > limit }))
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	if end := wait(); ctx.Err() == nil && !end.Clean() {
		return &CommandError{what, describe(end, limit, s.limits.Memory), end.Output}
	}
	return ctx.Err()
}

// describe says how a command ended, as the predicate of a sentence.
func describe(end child.Ending, limit time.Duration, memory int64) string {
	switch {
	case errors.Is(end.Stopped, child.ErrTime):
		return fmt.Sprintf("timed out (the limit is %v)", limit)
	case errors.Is(end.Stopped, child.ErrMemory):
		return fmt.Sprintf("ran out of memory (the limit is %d MiB)", memory>>20)
	case end.TookTooMuch():
		return end.Stopped.Error()
	case end.State.Success():
		return "exited"
	}
	return fmt.Sprintf("ended with %v", end.State)
}

// providePython makes "python", by which FHERMA starts its solutions, mean python3 on a
// system, or in a sandbox, that has only that. It comes last on the PATH.
func (s *shell) providePython(bin string) error {
	if _, err := exec.LookPath("python3"); err != nil {
		return nil //nolint:nilerr // there is nothing to provide
	}
	s.env = append(s.env, "PATH="+os.Getenv("PATH")+string(os.PathListSeparator)+bin)
	return errors.Join(os.Mkdir(bin, 0o755), os.WriteFile(filepath.Join(bin, "python"), []byte("#!/bin/sh\nexec python3 \"$@\"\n"), 0o755))
}
