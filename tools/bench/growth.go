package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/tools/bench/work"
)

// axis is one way in which a ledger grows, and the commands that must keep up with it.
type axis struct {
	title string
	small int
	fill  func(ctx context.Context, l *ledger.Ledger, size int) error
	// jobs run in this order, on one store.
	jobs []growthJob
}

// growthJob is a command or, if args start with a slash, a page.
type growthJob struct {
	args  string
	check func(size int) check
}

const firstWatch = "watch --from start --no-follow -o json"

// narrow is the shape of the measured runs, and slowed how many of its series regress.
var narrow = work.Shape{Suites: 1, PerRun: 20}

const slowed = 5

var axes = []axis{
	{"runs, with regressions open", 100, fillRegressed, []growthJob{
		{firstWatch, func(int) check { return shows("comparison.opened") }},
		{"check --policy permissive", func(int) check { return judgedInText(narrow.PerRun) }},
		{"/compare ?run=last", func(int) check { return shows(`id="why"`) }},
	}},
	{"implementations", 100, fillEntrants, []growthJob{
		{firstWatch, func(size int) check { return occurs(`"run.judged"`, size) }},
	}},
	{"implementations", 10, fillEntrants, []growthJob{
		{"site public", func(int) check { return shows("public") }},
	}},
	{"links in a chain", 20, fillChain, []growthJob{
		{"changes", func(size int) check { return shows(renamed(size, 0)) }},
	}},
	{"retracted runs", 100, fillRetracted, []growthJob{
		{firstWatch, func(int) check { return shows(`"withdrawn"`) }},
	}},
	{"old runs, retracted one by one", 100, fillRetractedLate, []growthJob{
		{firstWatch, func(int) check { return shows("comparison.opened") }},
	}},
	{"judged runs, retracted from the newest", 100, fillJudgedRetracted, []growthJob{
		{"rebuild", func(int) check { return shows("events") }},
		{firstWatch, func(size int) check { return occurs(`"run.judged"`, size+1) }},
	}},
}

// regressed is the nth run of a history in which some series double for good at the 20th.
func regressed(n int) []events.Body {
	bodies := narrow.Run(n)
	for _, r := range resultsIn(bodies)[:slowed] {
		for i := range r.Measurement.Observations.Values {
			if n >= 20 {
				r.Measurement.Observations.Values[i] *= 2
			}
		}
	}
	return bodies
}

func resultsIn(bodies []events.Body) (results []*events.Result) {
	for _, body := range bodies {
		if r, ok := body.(*events.Result); ok {
			results = append(results, r)
		}
	}
	return results
}

func sendEach(ctx context.Context, l *ledger.Ledger, count int, bodies func(n int) []events.Body) (err error) {
	for n := 0; n < count && err == nil; n++ {
		err = send(ctx, l, project, bodies(n))
	}
	return err
}

func fillRegressed(ctx context.Context, l *ledger.Ledger, runs int) error {
	return sendEach(ctx, l, runs, regressed)
}

func retract(n int) []events.Body {
	return []events.Body{&events.RunRetracted{Run: work.RunKey(n), Reason: "noise"}}
}

// fillRetractedLate records all runs, and then retracts those between the one that regressed and the last, oldest first.
func fillRetractedLate(ctx context.Context, l *ledger.Ledger, retracted int) error {
	return errors.Join(fillRegressed(ctx, l, 22+retracted), sendEach(ctx, l, retracted, func(n int) []events.Body { return retract(21 + n) }))
}

// fillJudgedRetracted leaves one implementation with only its first run.
func fillJudgedRetracted(ctx context.Context, l *ledger.Ledger, retracted int) error {
	contest := work.Contest{Entrants: 1, Points: work.Standings.Points, Turns: retracted + 1}
	return errors.Join(send(ctx, l, project, work.Spec()), sendEach(ctx, l, contest.Runs(), contest.Run),
		sendEach(ctx, l, retracted, func(n int) []events.Body { return retract(retracted - n) }))
}

// fillRetracted retracts each run after the 20th, once the next is in.
func fillRetracted(ctx context.Context, l *ledger.Ledger, retracted int) error {
	return errors.Join(fillRegressed(ctx, l, 21), sendEach(ctx, l, 2*retracted, func(n int) []events.Body {
		if n%2 == 0 {
			return regressed(21 + n/2)
		}
		return retract(20 + n/2)
	}), send(ctx, l, project, retract(20+retracted)))
}

func fillEntrants(ctx context.Context, l *ledger.Ledger, entrants int) error {
	contest := work.Contest{Entrants: entrants, Points: work.Standings.Points, Turns: 1}
	return errors.Join(send(ctx, l, project, work.Spec()), sendEach(ctx, l, contest.Runs(), contest.Run))
}

func renamed(times, i int) string { return fmt.Sprintf("Name%d/case=%d", times, i) }

// fillChain renames every benchmark after each second run, and links those that regress to their old names.
func fillChain(ctx context.Context, l *ledger.Ledger, links int) error {
	err := sendEach(ctx, l, 2*(links+1), func(n int) []events.Body {
		bodies := regressed(n)
		for i, r := range resultsIn(bodies) {
			r.Workload.Name = renamed(n/2, i)
		}
		return bodies
	})
	for n := 0; n < links && err == nil; n++ {
		for i := 0; i < slowed && err == nil; i++ {
			var link *workflow.Proposal
			link, err = workflow.Link(ctx, l, project, series.Selector{Pattern: renamed(n, i)}, series.Selector{Pattern: renamed(n+1, i)}, "renamed")
			if err == nil {
				_, err = link.Apply(ctx, l)
			}
		}
	}
	return err
}

// usage is what a process took. A page has no memory of its own.
type usage struct {
	Processor time.Duration
	Resident  int64
}

// growth sets each axis at ten times its size against itself.
func (b *bench) growth(ctx context.Context) error {
	fmt.Fprintln(b.table, "Ten times the\tJob\tProcessor time\t\tRatio\tPeak resident\t\tRatio")
	for _, a := range axes {
		all, err := takeTurns(b.rounds,
			func() ([]usage, error) { return b.grown(ctx, a, a.small) },
			func() ([]usage, error) { return b.grown(ctx, a, a.small*scaleFactor) })
		if err != nil {
			return fmt.Errorf("%s: %w", a.title, err)
		}
		for i, j := range a.jobs {
			processor := func(size int) time.Duration {
				return medianOf(all[size], func(u []usage) time.Duration { return u[i].Processor })
			}
			resident := func(size int) int64 { return medianOf(all[size], func(u []usage) int64 { return u[i].Resident }) }
			fmt.Fprintf(b.table, "%s, from %d\t%s\t%s\t%s\t%s", a.title, a.small, strings.Fields(j.args)[0],
				span(processor(0)), span(processor(1)), ratio(processor(1), processor(0)))
			if resident(0) == 0 {
				fmt.Fprintln(b.table, "\t\t\t")
				continue
			}
			fmt.Fprintf(b.table, "\t%d MiB\t%d MiB\t%s\n", resident(0)>>20, resident(1)>>20, ratio(resident(1), resident(0)))
		}
	}
	return nil
}

func (b *bench) grown(ctx context.Context, a axis, size int) ([]usage, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	store, err := b.kept(fmt.Sprint(strings.Fields(a.title)[0], size), func(dir string) error {
		return withLedger(ctx, dir, func(l *ledger.Ledger) error { return a.fill(ctx, l, size) })
	})
	if err != nil {
		return nil, err
	}
	return inNewFolder(b, func(dir string) (all []usage, _ error) {
		if err := copyStore(ctx, filepath.Join(dir, "store"), store); err != nil {
			return nil, err
		}
		for _, j := range a.jobs {
			if strings.HasPrefix(j.args, "/") {
				u, err := b.pageUsage(ctx, filepath.Join(dir, "store"), j, size)
				if err != nil {
					return nil, err
				}
				all = append(all, u)
				continue
			}
			cmd := program(ctx, self, append([]string{"-usage", b.binary, "--store", "store", "--project", project}, strings.Fields(j.args)...)...)
			cmd.Dir = dir
			u, err := decoded[usage](cmd)
			out, unread := os.ReadFile(filepath.Join(dir, usageOutput))
			if err := cmp.Or(err, unread, j.check(size)(out)); err != nil {
				return nil, err
			}
			all = append(all, u)
		}
		return all, nil
	})
}

// pageUsage returns the processor time of a page that the server has not kept: that of a
// server which shows it as of each of the last runs, less that of one which shows it once.
func (b *bench) pageUsage(ctx context.Context, store string, j growthJob, runs int) (usage, error) {
	const pages = 40
	serving := func(count int) (time.Duration, error) {
		before, unknown := childrenTime()
		err := b.serve(ctx, store, func(address string) error {
			for back := range count {
				_, page, err := get(ctx, fmt.Sprintf("%s%s&project=%s&as_of=%d", address, strings.ReplaceAll(j.args, " ", ""), project, narrow.Events(runs-back)))
				if err := cmp.Or(err, j.check(runs)([]byte(page))); err != nil {
					return err
				}
			}
			return nil
		})
		after, unread := childrenTime()
		return after - before, cmp.Or(err, unknown, unread)
	}
	one, err := serving(1)
	if err != nil {
		return usage{}, err
	}
	more, err := serving(1 + pages)
	return usage{Processor: (more - one) / pages}, err
}

// childrenTime returns the processor time of this process' children that have ended.
func childrenTime() (time.Duration, error) {
	var u syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &u)
	return time.Duration(u.Utime.Nano() + u.Stime.Nano()), err
}

// usageOutput is the file that gets what such a command prints.
const usageOutput = "output"

// printUsage runs a command for another bench process. Linux counts a parent's memory as its child's, and this parent is small.
func printUsage(ctx context.Context, args []string) error {
	out, err := os.Create(usageOutput)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = out, os.Stderr
	if err := errors.Join(cmd.Run(), out.Close()); err != nil {
		return err
	}
	u := usage{Processor: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
	if counted, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		u.Resident = residentBytes(counted)
	}
	return json.NewEncoder(os.Stdout).Encode(u)
}

func residentBytes(u *syscall.Rusage) int64 {
	if runtime.GOOS == "darwin" {
		return u.Maxrss
	}
	return u.Maxrss << 10
}
