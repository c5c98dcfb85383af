package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/feed"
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
		b.peerIngest(ctx, "postgres-ingest"),
		b.peerIngest(ctx, "sqlite-ingest"),
		func() (work.Ingest, error) {
			return inNewFolder(b, func(dir string) (work.Ingest, error) { return writePlainly(dir, logBytes, b.runs()) })
		})
	if err != nil {
		return err
	}
	ours := medianIngest(all[0])
	fmt.Fprintln(b.table, "Until durable and queryable\tResults/s\tTime\tMaking up, left out\tOur rate to its")
	for i, title := range []string{"benchledger", "PostgreSQL", "SQLite", "write and fsync of the log's bytes"} {
		cost := medianIngest(all[i])
		fmt.Fprintf(b.table, "%s\t%.0f\t%s\t%s\t%s\n", title, rate(b.results, cost.Took), span(cost.Took), span(cost.Making), ratio(cost.Took, ours.Took))
	}
	fmt.Fprintln(b.table, "\nOn disk\tBytes each\tOurs to its")
	for i, title := range []string{"benchledger, log and projections", "PostgreSQL, without its WAL", "SQLite", "our log alone"} {
		size := medianIngest(all[i]).Bytes
		fmt.Fprintf(b.table, "%s\t%.0f\t%s\n", title, float64(size)/float64(b.results), ratio(ours.Bytes, size))
	}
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
	fmt.Fprintln(b.table, "Until durable and queryable\tResults/s\tBytes each")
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
		fmt.Fprintf(b.table, "%s\t%.0f\t%.0f\n", w.title, rate(w.results(), cost.Took), float64(cost.Bytes)/float64(w.results()))
	}
	return nil
}

// againstPostgres sets work that PostgreSQL does not do against its bare ingest.
func (b *bench) againstPostgres(ctx context.Context, title string, measure func() (work.Ingest, error)) error {
	all, err := takeTurns(b.rounds, measure, b.peerIngest(ctx, "postgres-ingest"))
	if err != nil {
		return err
	}
	ours, pg := medianIngest(all[0]).Took, medianIngest(all[1]).Took
	fmt.Fprintln(b.table, "Work\tResults/s\tTime\tOur rate to its")
	fmt.Fprintf(b.table, "%s\t%.0f\t%s\t\n", title, rate(b.results, ours), span(ours))
	fmt.Fprintf(b.table, "PostgreSQL's bare ingest\t%.0f\t%s\t%s\n", rate(b.results, pg), span(pg), ratio(pg, ours))
	return nil
}

func (b *bench) verdicts(ctx context.Context) error {
	var delivered int
	err := b.againstPostgres(ctx, "ingest, until every verdict event is out", func() (work.Ingest, error) {
		return inNewFolder(b, func(dir string) (cost work.Ingest, err error) {
			cost, delivered, err = fillWatched(ctx, dir, mainLoad(b.runs()))
			return cost, err
		})
	})
	if err == nil {
		fmt.Fprintf(b.table, "The subscriber got %d events.\n", delivered)
	}
	return err
}

// fillWatched is [load.fill] with a subscriber, for whom it waits. Events are also
// derived while runs are made up, so the figure may flatter by up to that time.
func fillWatched(ctx context.Context, dir string, w load) (cost work.Ingest, delivered int, _ error) {
	end := w.Events(w.runs)
	watch := work.Start()
	err := withLedger(ctx, dir, func(l *ledger.Ledger) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		followed := make(chan error)
		go func() { followed <- follow(ctx, l, end, &delivered) }()
		err := w.appendTo(ctx, l, watch)
		position, positionErr := l.Position(ctx, ledger.AsOf{})
		err = errors.Join(err, positionErr, expect("position", position, end))
		if err != nil {
			cancel()
		}
		return errors.Join(err, <-followed)
	})
	cost = watch.Stop()
	if err != nil {
		return cost, 0, err
	}
	return cost, delivered, withLedger(ctx, dir, func(l *ledger.Ledger) error {
		behind, lagErr := l.FeedLag(ctx)
		var held int
		return errors.Join(lagErr, expect("events with no verdicts derived", behind, 0), follow(ctx, l, end, &held),
			expect("verdict events delivered", delivered, held))
	})
}

// follow counts verdict events from the start, until all are out that the log causes up to a position.
func follow(ctx context.Context, l *ledger.Ledger, position uint64, count *int) error {
	complete := errors.New("complete")
	err := l.Watch(ctx, ledger.WatchOptions{From: &feed.Cursor{}, Reached: func(c feed.Cursor) error {
		if c.Compare(feed.After(position)) >= 0 {
			return complete
		}
		return nil
	}}, func(*feed.Event) error { *count++; return nil })
	if errors.Is(err, complete) {
		return nil
	}
	return err
}

func (b *bench) rebuild(ctx context.Context) error {
	store, err := b.mainStore(ctx)
	if err != nil {
		return err
	}
	return b.againstPostgres(ctx, "a full rebuild", func() (work.Ingest, error) {
		return inNewFolder(b, func(dir string) (work.Ingest, error) {
			if err := copyStore(ctx, dir, store); err != nil {
				return work.Ingest{}, err
			}
			took, err := timeRebuild(ctx, dir, b.runs())
			return work.Ingest{Took: took}, err
		})
	})
}

// timeRebuild times opening a store like the main one, checking its chain, folding it again, and closing it.
func timeRebuild(ctx context.Context, dir string, runs int) (time.Duration, error) {
	end := contestEnd(runs, work.Standings.Runs())
	start := time.Now()
	err := withLedger(ctx, dir, func(l *ledger.Ledger) error {
		folded, err := l.Rebuild(ctx)
		if err != nil {
			return err
		}
		return errors.Join(expect("events folded", folded, end), mainLoad(runs).checkLastRun(ctx, l))
	})
	return time.Since(start), err
}
