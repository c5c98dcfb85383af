package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// repositories times record after each new commit, to show that it does not
// depend on the length of the history.
func (b *bench) repositories(ctx context.Context) error {
	fmt.Fprintln(b.table, "record 20 results in a git repository\tFirst\tLater: median\tSlowest")
	for _, commits := range []int{10, 100_000} {
		dir := filepath.Join(b.dir, fmt.Sprint("repository-", commits))
		git := func(input string, args ...string) error {
			cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "user.name=bench", "-c", "user.email=bench@example.org", "-c", "commit.gpgsign=false"}, args...)...)
			cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
			if out, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("git %s: %w: %s", args[0], err, out)
			}
			return nil
		}
		var history strings.Builder
		for i := range commits {
			fmt.Fprintf(&history, "commit refs/heads/main\ncommitter bench <bench@example.org> %d +0000\ndata 0\n", epoch.Unix()+int64(i))
		}
		if err := errors.Join(os.Mkdir(dir, 0o777), git("", "init", "-b", "main"), git(history.String(), "fast-import")); err != nil {
			return err
		}
		commitFirst := func(repeat int) (string, error) {
			if err := git("", "commit", "--allow-empty", "--no-verify", "-m", "next"); err != nil {
				return "", err
			}
			return smallFile(repeat)
		}
		once := *b
		once.repeats = 1
		first, _, err := once.time(ctx, dir, []string{"record", "-"}, commitFirst)
		if err != nil {
			return err
		}
		median, slowest, err := b.time(ctx, dir, []string{"record", "-"}, commitFirst)
		if err != nil {
			return err
		}
		fmt.Fprintf(b.table, "%d commits\t%d ms\t%d ms\t%d ms\n", commits, first.Milliseconds(), median.Milliseconds(), slowest.Milliseconds())
	}
	return nil
}
