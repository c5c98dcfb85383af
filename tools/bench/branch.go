package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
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
	job := func(store string) (time.Duration, error) {
		runs++
		return inNewFolder(b, func(clone string) (time.Duration, error) { return b.timeJob(ctx, origin, clone, store, runs-1) })
	}
	if _, err := job(cache); err != nil {
		return err
	}
	all, err := takeTurns(b.rounds, func() (time.Duration, error) {
		return inNewFolder(b, func(store string) (time.Duration, error) { return job(store) })
	}, func() (time.Duration, error) {
		// A restored cache has new files, and lacks the run of the job before.
		old := cache + "-old"
		if err := errors.Join(os.Rename(cache, old), os.CopyFS(cache, os.DirFS(old)), os.RemoveAll(old)); err != nil {
			return 0, err
		}
		return job(cache)
	})
	if err != nil {
		return err
	}
	cached, err := diskUse(cache)
	fmt.Printf("%d runs of %d series take %.1f MB in the remote, and %.1f MB in the cache\n", b.branchRuns(), branchSeries, float64(size)/1e6, float64(cached)/1e6)
	fmt.Fprintln(b.table, "ci FILE in a new shallow clone\tMedian\tSlowest")
	for i, title := range []string{"without a cache", "with its cache"} {
		fmt.Fprintf(b.table, "%s\t%s\t%s\n", title, span(work.Median(all[i])), span(slices.Max(all[i])))
	}
	return err
}

// timeJob adds the nth commit to the remote, and times the job that GitHub would run for it.
func (b *bench) timeJob(ctx context.Context, origin, clone, store string, n int) (time.Duration, error) {
	results, event := filepath.Join(b.scratch, "bench.txt"), filepath.Join(b.scratch, "event.json")
	err := errors.Join(runGit(ctx, clone, "", "clone", "--depth", "1", "file://"+origin, "."),
		runGit(ctx, clone, "", "commit", "--allow-empty", "--no-verify", "-m", fmt.Sprint("commit ", n)), runGit(ctx, clone, "", "push"),
		os.WriteFile(results, []byte(suiteOutput(n)), 0o600), os.WriteFile(event, []byte(`{"repository":{"default_branch":"main"}}`), 0o600))
	if err != nil {
		return 0, err
	}
	service := httptest.NewServer(http.NotFoundHandler())
	defer service.Close()
	return b.timeOnce(ctx, command{
		dir: clone, args: []string{"ci", results, "--machine", work.Machine, "--store", store, "--project", project},
		env: []string{
			"GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=push", "GITHUB_REF=refs/heads/main", "GITHUB_EVENT_PATH=" + event, "GITHUB_REPOSITORY=team/codec",
			fmt.Sprint("GITHUB_RUN_ID=", n), "GITHUB_API_URL=" + service.URL, "GITHUB_SERVER_URL=" + service.URL, "GITHUB_TOKEN=", "GH_TOKEN=",
			"GITHUB_SHA=", "GITHUB_STEP_SUMMARY=" + filepath.Join(b.scratch, "summary.md"),
		},
		check: func(out []byte) error {
			pushes, err := output(program(ctx, "git", "-C", origin, "rev-list", "--count", dataBranch))
			return errors.Join(err, judgedInText(branchSeries)(out), shows("within noise")(out), expect("pushes", string(pushes), fmt.Sprintln(n+1)))
		},
	})
}
