package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/tools/bench/work"
)

const scaleFactor = 10

// atSize is what each job cost on one store.
type atSize map[job]jobCost

// scale sets ten times the results against the usual number.
func (b *bench) scale(ctx context.Context) error {
	small, large := b.results, b.results*scaleFactor
	all, err := takeTurns(b.rounds,
		func() (atSize, error) { return b.measureSize(ctx, small) },
		func() (atSize, error) { return b.measureSize(ctx, large) })
	if err != nil {
		return err
	}
	fmt.Fprintf(b.table, "A process for each job\t%d results\t%d\tRatio\n", small, large)
	for _, j := range []job{ingestJob, rebuildJob} {
		took := func(s atSize) time.Duration { return s[j].Took }
		few, many := rate(small, medianOf(all[0], took)), rate(large, medianOf(all[1], took))
		fmt.Fprintf(b.table, "%s, results/s\t%.0f\t%.0f\t%s\n", j, few, many, ratio(many, few))
	}
	latency := func(size int, q query) time.Duration {
		return medianOf(all[size], func(s atSize) time.Duration { return s[queriesJob].Queries[q] })
	}
	for _, q := range []query{historyNow, boardNow, firstCheck, checkNow} {
		few, many := latency(0, q), latency(1, q)
		fmt.Fprintf(b.table, "%s\t%s\t%s\t%s\n", q, span(few), span(many), ratio(many, few))
	}
	for _, j := range jobs {
		var peak [2]int64 // of all rounds
		for size, measured := range all {
			for _, s := range measured {
				peak[size] = max(peak[size], s[j].Resident)
			}
		}
		fmt.Fprintf(b.table, "%s, peak resident\t%d MiB\t%d MiB\t%s\n", j, peak[0]>>20, peak[1]>>20, ratio(peak[1], peak[0]))
	}
	fmt.Fprintf(b.table, "\nThe past, at %d results\tCurrent\tAs of then\tRatio\n", large)
	for _, pair := range [][2]query{{historyNow, historyHalf}, {historyNow, historyTenth}, {boardNow, boardHalf}, {checkNow, checkHalf}} {
		now, then := latency(1, pair[0]), latency(1, pair[1])
		fmt.Fprintf(b.table, "%s\t%s\t%s\t%s\n", pair[1], span(now), span(then), ratio(then, now))
	}
	return nil
}

// measureSize fills a store anew, and leaves it for -keep in place of the last round's.
func (b *bench) measureSize(ctx context.Context, results int) (atSize, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return inNewFolder(b, func(dir string) (atSize, error) {
		costs := atSize{}
		for _, j := range jobs {
			args := []string{"-alone", string(j), "-results", fmt.Sprint(results)}
			if b.profile != "" {
				args = append(args, "-cpuprofile", fmt.Sprintf("%s.%s-%d.prof", b.profile, j, results))
			}
			if costs[j], err = decoded[jobCost](program(ctx, self, append(args, dir)...)); err != nil {
				return nil, err
			}
		}
		if b.keep == "" {
			return costs, nil
		}
		kept := filepath.Join(b.dir, fmt.Sprint("scale-", results))
		if err := os.RemoveAll(kept); err != nil {
			return nil, err
		}
		return costs, os.Rename(dir, kept)
	})
}

// job is work that gets a process to itself, so that the peak of its memory is its own.
type job string

const (
	ingestJob  job = "ingest"
	queriesJob job = "queries"
	rebuildJob job = "rebuild"
)

// jobs are done in this order, so that queries meet the store as ingest left it.
var jobs = []job{ingestJob, queriesJob, rebuildJob}

type query string

const (
	historyNow   query = "the last 100 points of a series"
	historyHalf  query = "the last 100 points, as of half the log"
	historyTenth query = "the last 100 points, as of a tenth"
	boardNow     query = "a board"
	boardHalf    query = "a board, as of half the contest"
	firstCheck   query = "the first check, which judges every run"
	checkNow     query = "check of 1,000 series"
	checkHalf    query = "check, as of half the log"
)

type jobCost struct {
	Took time.Duration
	// Queries holds medians.
	Queries  map[query]time.Duration
	Resident int64
}

// workAlone does a job on the store in dir, and prints its cost as JSON.
func workAlone(ctx context.Context, j job, dir string, runs int) (err error) {
	var cost jobCost
	switch {
	case dir == "":
		err = errors.New("-alone takes a store's folder as its argument")
	case j == ingestJob:
		var filled work.Ingest
		filled, err = mainLoad(runs).fill(ctx, dir)
		if err == nil {
			cost.Took, err = filled.Took, addContest(ctx, dir)
		}
	case j == rebuildJob:
		cost.Took, err = timeRebuild(ctx, dir, runs)
	case j == queriesJob:
		err = withLedger(ctx, dir, func(l *ledger.Ledger) (err error) {
			cost.Queries, err = timeNowAndThen(ctx, l, runs)
			return err
		})
	default:
		err = fmt.Errorf("%q is not one of the jobs %v", j, jobs)
	}
	if err != nil {
		return err
	}
	if cost.Resident, err = peakResident(); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(cost)
}

func timeNowAndThen(ctx context.Context, l *ledger.Ledger, runs int) (map[query]time.Duration, error) {
	var now ledger.AsOf
	after := func(runs int) ledger.AsOf { return ledger.AtPosition(work.Main.Events(runs)) }
	turns := work.Standings.Turns
	midContest := ledger.AtPosition(contestEnd(runs, turns/2*work.Standings.Entrants))
	medians := map[query]time.Duration{}
	for _, q := range []struct {
		query
		time func(context.Context, *ledger.Ledger, ledger.AsOf, int) (work.Latency, error)
		asOf ledger.AsOf
		had  int // runs or turns, by then
	}{
		{historyNow, timeHistory, now, runs},
		{historyHalf, timeHistory, after(runs / 2), runs / 2},
		{historyTenth, timeHistory, after(runs / 10), runs / 10},
		{boardNow, timeBoard, now, turns},
		{boardHalf, timeBoard, midContest, turns / 2},
		{firstCheck, timeCheck(1), now, runs},
		{checkNow, timeCheck(15), now, runs},
		{checkHalf, timeCheck(15), after(runs / 2), runs / 2},
	} {
		latency, err := q.time(ctx, l, q.asOf, q.had)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", q.query, err)
		}
		medians[q.query] = latency.Median
	}
	return medians, nil
}

// timeCheck gates the run that was then the last. It is too slow for a p99.
func timeCheck(repeats int) func(context.Context, *ledger.Ledger, ledger.AsOf, int) (work.Latency, error) {
	return func(ctx context.Context, l *ledger.Ledger, asOf ledger.AsOf, runs int) (work.Latency, error) {
		var times []time.Duration
		for range repeats {
			start := time.Now()
			result, err := l.Check(ctx, ledger.Scope{Project: project, AsOf: asOf}, events.LastRun, comparator.Options{})
			times = append(times, time.Since(start))
			if err != nil {
				return work.Latency{}, err
			}
			err = errors.Join(expect("run", result.Run.Key, work.RunKey(runs-1)), expect("series compared", len(result.Document.Units), work.Main.PerRun))
			if err != nil {
				return work.Latency{}, err
			}
		}
		return work.Summarize(times), nil
	}
}

// peakResident returns bytes. On Linux, getrusage would count the parent's memory at the time of exec.
func peakResident() (int64, error) {
	if runtime.GOOS != "linux" {
		var usage syscall.Rusage
		err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return residentBytes(&usage), err
	}
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, err
	}
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	var kib int64
	_, err = fmt.Sscan(figure, &kib)
	return kib << 10, err
}
