package main

import (
	"context"
	"fmt"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/tools/bench/work"
)

// queries times each side in the process that has its store open.
func (b *bench) queries(ctx context.Context) error {
	store, err := b.mainStore(ctx)
	if err != nil {
		return err
	}
	database, err := b.kept("sqlite", func(dir string) error {
		_, err := peerJob[work.Ingest](ctx, b, "sqlite-ingest", dir)
		return err
	})
	if err != nil {
		return err
	}
	all, err := takeTurns(b.rounds, func() (q work.Queries, err error) {
		err = withLedger(ctx, store, func(l *ledger.Ledger) (err error) {
			q.History, err = timeHistory(ctx, l, ledger.AsOf{}, b.runs())
			if err == nil {
				q.Board, err = timeBoard(ctx, l, ledger.AsOf{}, work.Standings.Turns)
			}
			return err
		})
		return q, err
	}, func() (work.Queries, error) { return peerJob[work.Queries](ctx, b, "sqlite-queries", database) })
	if err != nil {
		return err
	}
	fmt.Fprintln(b.table, "In process\tMedian\tSQLite's\tRatio\tp99\tSQLite's")
	row := func(title string, of func(work.Queries) work.Latency) {
		ours, lite := medianLatency(all[0], of), medianLatency(all[1], of)
		fmt.Fprintf(b.table, "%s\t%s\t%s\t%s\t%s\t%s\n", title, span(ours.Median), span(lite.Median), ratio(ours.Median, lite.Median), span(ours.P99), span(lite.P99))
	}
	row(fmt.Sprintf("the last %d points of a series", min(work.LastPoints, b.runs()/work.Main.Suites)), func(q work.Queries) work.Latency { return q.History })
	row(fmt.Sprintf("a board of %d implementations", work.Standings.Entrants), func(q work.Queries) work.Latency { return q.Board })
	return nil
}

// timeHistory asks as of a moment at which the store had some runs.
func timeHistory(ctx context.Context, l *ledger.Ledger, asOf ledger.AsOf, runs int) (work.Latency, error) {
	return work.TimeHistory(runs, func(name string) (work.Answer, error) {
		filter := ledger.SeriesFilter{Selector: series.Selector{Pattern: name}, Last: work.LastPoints}
		all, err := l.History(ctx, ledger.Scope{Project: project, AsOf: asOf}, filter)
		found := make(work.Answer, 0, work.LastPoints)
		for _, s := range all {
			for i := range s.Points {
				found = append(found, s.Points[i].Run)
			}
		}
		return found, err
	})
}

// timeBoard asks as of a moment at which the contest had had some turns.
func timeBoard(ctx context.Context, l *ledger.Ledger, asOf ledger.AsOf, turns int) (work.Latency, error) {
	return work.TimeBoard(turns, func(point string) (work.Answer, error) {
		filter := ledger.SpecFilter{Spec: work.SpecID, Point: point, Machine: work.Machine}
		boards, err := l.Standings(ctx, ledger.Scope{Project: contestProject, AsOf: asOf}, filter)
		found := make(work.Answer, 0, work.Standings.Entrants)
		for _, board := range boards {
			for i := range board.Ranked {
				found = append(found, board.Ranked[i].Run)
			}
		}
		return found, err
	})
}
