package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

const ingestTarget = 100_000 // results a second

// The stores that ingest leaves for the commands to answer from.
const (
	mainStore = "main"
	wideStore = "wide"
)

func (b *bench) ingest(ctx context.Context) error {
	fmt.Fprintln(b.table, "Parsed to durable and queryable\tResults/s\tBytes each\tTarget 100,000")
	for _, work := range []struct {
		title, store string
		shape
		results, runsPerBatch int
	}{
		{"runs of 1,000 in 10,000 series, each durable before the next", mainStore, shape{10, 1000}, b.results, 1},
		{"runs of 5,000 in 5,000 series, all in one batch", wideStore, shape{1, 5000}, b.results, b.results},
		{"runs of 100, each durable before the next (a tenth of the results)", "hundreds", shape{10, 100}, b.results / 10, 1},
		{"runs of 10, all in one batch (a tenth of the results)", "tens", shape{10, 10}, b.results / 10, b.results},
	} {
		dir, runs := filepath.Join(b.dir, work.store), max(1, work.results/work.perRun)
		took, err := fill(ctx, dir, work.shape, runs, work.runsPerBatch)
		if err != nil {
			return fmt.Errorf("%s: %w", work.title, err)
		}
		size, err := diskUse(dir)
		if err != nil {
			return err
		}
		results := float64(runs * work.perRun)
		rate := results / took.Seconds()
		fmt.Fprintf(b.table, "%s\t%.0f\t%.0f\t%s\n", work.title, rate, float64(size)/results, outcome(rate >= ingestTarget))
	}
	return nil
}

// fill times all but making up the results: opening the store, validating,
// encoding, admitting, syncing, folding, and closing it.
func fill(ctx context.Context, dir string, s shape, runs, runsPerBatch int) (took time.Duration, err error) {
	start := time.Now()
	l, err := ledger.Open(ctx, dir, ledger.Options{Create: true, Author: "bench"})
	if err != nil {
		return 0, err
	}
	var generating time.Duration
	defer func() {
		err = errors.Join(err, l.Close())
		took = time.Since(start) - generating
	}()
	batch, stored := events.NewBatch(), 0
	for n := range runs {
		before := time.Now()
		bodies := s.run(n)
		generating += time.Since(before)
		for _, body := range bodies {
			if err := batch.Add(events.Event{Project: project, Body: body}); err != nil {
				return 0, err
			}
		}
		if (n+1)%runsPerBatch == 0 || n == runs-1 {
			receipt, err := l.Append(ctx, batch)
			if err != nil {
				return 0, err
			}
			batch, stored = events.NewBatch(), stored+receipt.Results
		}
	}
	last, err := l.Run(ctx, ledger.Scope{Project: project}, events.LastRun)
	if err == nil && (stored != runs*s.perRun || last.Counts.Results != s.perRun) {
		err = fmt.Errorf("stored %d results of %d, and %d in the last run", stored, runs*s.perRun, last.Counts.Results)
	}
	return 0, err
}

func diskUse(dir string) (size int64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return size, err
}
