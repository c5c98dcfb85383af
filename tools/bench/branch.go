package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
	"github.com/benchledger/benchledger/runners/git"
	"github.com/benchledger/benchledger/tools/bench/work"
)

const (
	dataBranch   = "benchledger-data"
	branchSeries = 600
)

func (b *bench) branchRuns() int { return b.results / 1000 }

func runGit(ctx context.Context, dir, input string, args ...string) error {
	cmd := program(ctx, "git", append([]string{"-c", "user.name=bench", "-c", "user.email=bench@example.org", "-c", "commit.gpgsign=false"}, args...)...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	_, err := output(cmd)
	return err
}

// newRepository makes one whose branch main has some commits.
func newRepository(ctx context.Context, dir string, commits int) error {
	var history strings.Builder
	for i := range commits {
		fmt.Fprintf(&history, "commit refs/heads/main\ncommitter bench <bench@example.org> %d +0000\ndata 0\n", work.Epoch.Unix()+int64(i))
	}
	return errors.Join(os.Mkdir(dir, 0o777), runGit(ctx, dir, "", "init", "-b", "main"), runGit(ctx, dir, history.String(), "fast-import"))
}

// suiteOutput is Go's, for the nth commit. Every series is a time with noise, which is the most work to judge.
func suiteOutput(n int) string {
	var text strings.Builder
	text.WriteString("pkg: example.org/codec\n")
	rng := rand.New(rand.NewPCG(4, uint64(n)))
	for i := range branchSeries {
		for range work.Samples {
			fmt.Fprintf(&text, "%s-8\t1000\t%.4g ns/op\n", work.BenchmarkName(0, i), 10*float64(1+i)*math.Exp(0.02*rng.NormFloat64()))
		}
	}
	return text.String()
}

// pushHistory leaves the repository origin.git in a folder. Each commit has a run, which was pushed by itself.
func (b *bench) pushHistory(ctx context.Context, dir string) error {
	source, store, origin, runs := filepath.Join(dir, "source"), filepath.Join(dir, "store"), filepath.Join(dir, "origin.git"), b.branchRuns()
	if err := errors.Join(newRepository(ctx, source, runs), runGit(ctx, dir, "", "clone", "--bare", source, origin)); err != nil {
		return err
	}
	err := withLedger(ctx, store, func(l *ledger.Ledger) error {
		branch := &workflow.Branch{
			Remote: git.Remote{Name: origin, Branch: dataBranch}, Store: store, Project: project,
			WithLedger: func(ctx context.Context, use func(context.Context, ledger.API) error) error { return use(ctx, l) },
		}
		for n := range runs {
			open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(suiteOutput(n))), nil }
			recording, err := runners.Read(ctx, []runners.Input{{Name: "bench.txt", Open: open}}, runners.Options{
				Project: project, Machine: work.Machine, Dir: source, Revision: fmt.Sprint("main~", runs-1-n), Getenv: func(string) string { return "" },
			})
			if err == nil {
				_, err = workflow.Record(ctx, l, recording, comparator.Options{})
			}
			if err == nil {
				_, err = workflow.Push(ctx, branch, workflow.PushOptions{})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(err, runGit(ctx, origin, "", "gc"), os.RemoveAll(source), os.RemoveAll(store))
}

// jobTimes are those of a CI job's commands.
type jobTimes struct{ pull, check, push time.Duration }

// branch times what a CI job does besides measuring, with its history on a git branch.
func (b *bench) branch(ctx context.Context) error {
	kept, err := b.kept("branch", func(dir string) error { return b.pushHistory(ctx, dir) })
	if err != nil {
		return err
	}
	origin, cache := filepath.Join(b.scratch, "origin.git"), filepath.Join(b.scratch, "job-cache")
	if err := os.CopyFS(origin, os.DirFS(filepath.Join(kept, "origin.git"))); err != nil {
		return err
	}
	size, err := diskUse(filepath.Join(origin, "objects"))
	if err != nil {
		return err
	}
	runs := b.branchRuns()
	job := func(store string, filesToPull int) (jobTimes, error) {
		runs++
		return inNewFolder(b, func(clone string) (jobTimes, error) { return b.timeJob(ctx, origin, clone, store, runs-1, filesToPull) })
	}
	if _, err := job(cache, runs); err != nil {
		return err
	}
	all, err := takeTurns(b.rounds, func() (jobTimes, error) {
		return inNewFolder(b, func(store string) (jobTimes, error) { return job(store, runs) })
	}, func() (jobTimes, error) {
		// A restored cache has new files, and lacks the run of the job before.
		old := cache + "-old"
		if err := errors.Join(os.Rename(cache, old), os.CopyFS(cache, os.DirFS(old)), os.RemoveAll(old)); err != nil {
			return jobTimes{}, err
		}
		return job(cache, 1)
	})
	if err != nil {
		return err
	}
	cached, err := diskUse(cache)
	fmt.Printf("%d runs of %d series take %.1f MB in the remote, and %.1f MB in the cache\n", b.branchRuns(), branchSeries, float64(size)/1e6, float64(cached)/1e6)
	fmt.Fprintln(b.table, "A job in a new clone\tpull\tcheck --record\tpush\tAll")
	for i, title := range []string{"without a cache", "with its cache"} {
		of := func(field func(jobTimes) time.Duration) string { return span(medianOf(all[i], field)) }
		fmt.Fprintf(b.table, "%s\t%s\t%s\t%s\t%s\n", title, of(func(t jobTimes) time.Duration { return t.pull }), of(func(t jobTimes) time.Duration { return t.check }),
			of(func(t jobTimes) time.Duration { return t.push }), of(func(t jobTimes) time.Duration { return t.pull + t.check + t.push }))
	}
	return err
}

// timeJob adds the nth commit to the remote, and then its run.
func (b *bench) timeJob(ctx context.Context, origin, clone, store string, n, filesToPull int) (t jobTimes, err error) {
	err = errors.Join(runGit(ctx, clone, "", "clone", "--single-branch", "file://"+origin, "."),
		runGit(ctx, clone, "", "commit", "--allow-empty", "--no-verify", "-m", "next"), runGit(ctx, clone, "", "push"))
	files := func(want int) check {
		return answers(func(a struct{ Files int }) error { return expect("files", a.Files, want) })
	}
	step := func(stdin string, answer check, args ...string) (took time.Duration) {
		if err == nil {
			took, err = b.timeOnce(ctx, command{dir: clone, stdin: stdin, check: answer, args: slices.Concat(args, []string{"--store", store, "--project", project})})
		}
		return took
	}
	t.pull = step("", files(filesToPull), "pull", "-o", "json")
	t.check = step(suiteOutput(n), judgedInText(branchSeries), "check", "--record", "--machine", work.Machine, "-")
	t.push = step("", files(1), "push", "-o", "json")
	return t, err
}
