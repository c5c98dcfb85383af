package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/feed"
	"github.com/benchledger/benchledger/tools/bench/work"
)

// againstPostgres sets work that PostgreSQL does not do against its bare ingest.
func (b *bench) againstPostgres(ctx context.Context, title string, measure func() (work.Ingest, error)) error {
	all, err := takeTurns(b.rounds, measure, func() (work.Ingest, error) { return b.postgresIngest(ctx) })
	if err != nil {
		return err
	}
	ours, pg := medianIngest(all[0]).Took, medianIngest(all[1]).Took
	fmt.Fprintln(b.table, "Work\tResults/s\tTime\tOur rate to its\tTarget")
	fmt.Fprintf(b.table, "%s\t%.0f\t%s\t\t\n", title, rate(b.results, ours), span(ours))
	fmt.Fprintf(b.table, "PostgreSQL's bare ingest\t%.0f\t%s\t%s\n", rate(b.results, pg), span(pg), atLeast(ratio(pg, ours), 1))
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
		if err == nil {
			err = checkPosition(ctx, l, end)
		}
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

func checkPosition(ctx context.Context, l *ledger.Ledger, want uint64) error {
	position, err := l.Position(ctx, ledger.AsOf{})
	return errors.Join(err, expect("position", position, want))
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
