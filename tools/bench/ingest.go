package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/benchledger/benchledger/tools/bench/work"
)

// ingest sets the main work against the peers, and against the disk itself.
func (b *bench) ingest(ctx context.Context) error {
	var logBytes int64
	all, err := takeTurns(b.rounds,
		func() (work.Ingest, error) {
			return inNewFolder(b, func(dir string) (work.Ingest, error) {
				cost, err := mainLoad(b.runs()).fill(ctx, dir)
				if err == nil {
					logBytes, err = diskUse(filepath.Join(dir, "log"))
				}
				return cost, err
			})
		},
		func() (work.Ingest, error) { return b.postgresIngest(ctx) },
		func() (work.Ingest, error) { return b.sqliteIngest(ctx) },
		func() (work.Ingest, error) {
			return inNewFolder(b, func(dir string) (work.Ingest, error) { return writePlainly(dir, logBytes, b.runs()) })
		})
	if err != nil {
		return err
	}
	ours, pg, lite, plain := medianIngest(all[0]), medianIngest(all[1]), medianIngest(all[2]), medianIngest(all[3])
	fmt.Fprintln(b.table, "Until durable and queryable\tResults/s\tTime\tMaking up, left out\tOur rate to its\tTarget")
	row := func(title string, cost work.Ingest, against string) {
		fmt.Fprintf(b.table, "%s\t%.0f\t%s\t%s\t%s\n", title, rate(b.results, cost.Took), span(cost.Took), span(cost.Making), against)
	}
	row("benchledger", ours, "\t")
	row("PostgreSQL", pg, atLeast(ratio(pg.Took, ours.Took), 2))
	row("SQLite", lite, atLeast(ratio(lite.Took, ours.Took), 5))
	row("write and fsync of the log's bytes", plain, fmt.Sprintf("%.2f×\tthe limit", ratio(plain.Took, ours.Took)))

	each := func(bytes int64) float64 { return float64(bytes) / float64(b.results) }
	fmt.Fprintln(b.table, "\nOn disk\tBytes each\tOurs to its\tTarget")
	fmt.Fprintf(b.table, "benchledger, log and projections\t%.0f\t\t\n", each(ours.Bytes))
	fmt.Fprintf(b.table, "its log alone\t%.0f\t\t\n", each(logBytes))
	fmt.Fprintf(b.table, "PostgreSQL, without its WAL\t%.0f\t%.2f×\t\n", each(pg.Bytes), ratio(ours.Bytes, pg.Bytes))
	fmt.Fprintf(b.table, "SQLite\t%.0f\t%s\n", each(lite.Bytes), atMost(ratio(ours.Bytes, lite.Bytes), 0.5))
	return nil
}

// writePlainly appends bytes to one file in equal parts, and syncs each.
func writePlainly(dir string, bytes int64, parts int) (work.Ingest, error) {
	part := make([]byte, bytes/int64(parts))
	_, _ = rand.Read(part) // it never fails
	start := time.Now()
	file, err := os.Create(filepath.Join(dir, "plain"))
	if err != nil {
		return work.Ingest{}, err
	}
	for n := 0; n < parts && err == nil; n++ {
		_, err = file.Write(part)
		if err == nil {
			err = file.Sync()
		}
	}
	err = errors.Join(err, file.Close())
	return work.Ingest{Took: time.Since(start), Bytes: bytes}, err
}

// shapes shows what the size of runs and batches does to the rate.
func (b *bench) shapes(ctx context.Context) error {
	const target = 100_000 // results a second
	fmt.Fprintln(b.table, "Until durable and queryable\tResults/s\tBytes each\tTarget 100,000")
	for _, w := range []struct {
		title string
		load
	}{
		{"runs of 1,000 in 10,000 series, each durable before the next", mainLoad(b.runs())},
		{"runs of 5,000 in 5,000 series, all in one batch", b.wideLoad()},
		{"runs of 100, each durable before the next (a tenth of the results)", load{work.Shape{Suites: 10, PerRun: 100}, b.results / 1000, 1}},
		{"runs of 10, all in one batch (a tenth of the results)", load{work.Shape{Suites: 10, PerRun: 10}, b.results / 100, b.results}},
	} {
		all, err := takeTurns(b.rounds, func() (work.Ingest, error) {
			return inNewFolder(b, func(dir string) (work.Ingest, error) { return w.fill(ctx, dir) })
		})
		if err != nil {
			return fmt.Errorf("%s: %w", w.title, err)
		}
		cost := medianIngest(all[0])
		speed := rate(w.results(), cost.Took)
		fmt.Fprintf(b.table, "%s\t%.0f\t%.0f\t%s\n", w.title, speed, float64(cost.Bytes)/float64(w.results()), outcome(speed >= target))
	}
	return nil
}
