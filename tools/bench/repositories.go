package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/tools/bench/work"
)

// repositories times record after each new commit, to show that it does not
// depend on the length of the history.
func (b *bench) repositories(ctx context.Context) error {
	fmt.Fprintln(b.table, "record 20 results in a git repository\tFirst\tLater: median\tSlowest")
	for _, commits := range []int{10, 100_000} {
		dir := filepath.Join(b.scratch, fmt.Sprint("repository-", commits))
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
			fmt.Fprintf(&history, "commit refs/heads/main\ncommitter bench <bench@example.org> %d +0000\ndata 0\n", work.Epoch.Unix()+int64(i))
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
		record := command{dir: dir, args: []string{"record", "-", "-o", "json"}, input: commitFirst, check: recorded(smallRun)}
		first, err := b.time(ctx, record, 1)
		if err != nil {
			return err
		}
		later, err := b.time(ctx, record, b.repeats)
		if err != nil {
			return err
		}
		fmt.Fprintf(b.table, "%d commits\t%s\t%s\t%s\n", commits, span(first[0]), span(work.Median(later)), span(slices.Max(later)))
	}
	return nil
}
