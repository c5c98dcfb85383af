package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"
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
	fmt.Fprintf(b.table, "A process for each job\t%d results\t%d\tRatio\tTarget\n", small, large)
	for _, j := range []job{ingestJob, rebuildJob} {
		took := func(s atSize) time.Duration { return s[j].Took }
		few, many := rate(small, medianOf(all[0], took)), rate(large, medianOf(all[1], took))
		fmt.Fprintf(b.table, "%s, results/s\t%.0f\t%.0f\t%s\n", j, few, many, atLeast(many/few, 0.8))
	}
	latency := func(size int, q query) time.Duration {
		return medianOf(all[size], func(s atSize) time.Duration { return s[queriesJob].Queries[q] })
	}
	for _, q := range []query{historyNow, boardNow, checkNow} {
		few, many := latency(0, q), latency(1, q)
		fmt.Fprintf(b.table, "%s\t%s\t%s\t%s\n", q, span(few), span(many), atMost(ratio(many, few), 2))
	}
	for _, j := range jobs {
		var peak [2]int64 // of all rounds, since the target is a limit
		for size, measured := range all {
			for _, s := range measured {
				peak[size] = max(peak[size], s[j].Resident)
			}
		}
		fmt.Fprintf(b.table, "%s, peak resident\t%d MiB\t%d MiB\t%.2f×\t< 1 GiB %s\n", j, peak[0]>>20, peak[1]>>20, ratio(peak[1], peak[0]), outcome(peak[1] < 1<<30))
	}
	fmt.Fprintf(b.table, "\nThe past, at %d results\tCurrent\tAs of then\tRatio\tTarget\n", large)
	for _, pair := range [][2]query{{historyNow, historyHalf}, {historyNow, historyTenth}, {boardNow, boardHalf}, {checkNow, checkHalf}} {
		now, then := latency(1, pair[0]), latency(1, pair[1])
		fmt.Fprintf(b.table, "%s\t%s\t%s\t%s\n", pair[1], span(now), span(then), atMost(ratio(then, now), 3))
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
