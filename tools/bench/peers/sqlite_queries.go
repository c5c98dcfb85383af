package main

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/tools/bench/work"
)

// Runs were stored in the order of their revisions, so the index gives the order.
const historyQuery = `
	SELECT runs.key, runs.revision, runs.started_at, results.status, results.value, results.samples
	FROM results JOIN runs ON runs.id = results.run
	WHERE results.series = (SELECT id FROM series WHERE name = ?)
	ORDER BY results.run DESC LIMIT ?`

const boardQuery = `
	SELECT implementation, run, bundle, passed, seeds, seconds, low, high
	FROM standings WHERE spec = ? AND point = ? AND machine = ? ORDER BY seconds`

type point struct {
	run, revision, status string
	startedAt             int64
	value, min, max       float64
}

type place struct {
	implementation, run, bundle string
	passed, seeds               int
	seconds, low, high          float64
}

// sqliteQueries adds the contest to what sqliteIngest stored, and times prepared statements.
func sqliteQueries(ctx context.Context, dir string, runs int) (q work.Queries, err error) {
	ctx = context.WithoutCancel(ctx) // as in sqliteIngest
	err = withSQLite(ctx, dir, func(db *sqlite) error {
		if err := db.judge(ctx); err != nil {
			return err
		}
		history, err := db.prepare(ctx, historyQuery)
		if err != nil {
			return err
		}
		board, err := db.prepare(ctx, boardQuery)
		if err != nil {
			return err
		}
		q.History, err = work.TimeHistory(runs, func(name string) (work.Answer, error) {
			found, err := collect(ctx, history, scanPoint, name, work.LastPoints)
			slices.Reverse(found)
			return found, err
		})
		if err != nil {
			return err
		}
		q.Board, err = work.TimeBoard(work.Standings.Turns, func(point string) (work.Answer, error) {
			return collect(ctx, board, scanPlace, work.SpecID, point, work.Machine)
		})
		return err
	})
	return q, err
}

// collect reads every row in full, with a scan that returns its run.
func collect(ctx context.Context, query *sql.Stmt, scan func(*sql.Rows) (string, error), args ...any) (work.Answer, error) {
	rows, err := query.QueryContext(ctx, args...)
	if err != nil {
		return nil, err
	}
	found := make(work.Answer, 0, work.LastPoints)
	for err == nil && rows.Next() {
		var run string
		run, err = scan(rows)
		found = append(found, run)
	}
	return found, errors.Join(err, rows.Err(), rows.Close())
}

func scanPoint(rows *sql.Rows) (string, error) {
	p := point{min: math.Inf(1), max: math.Inf(-1)}
	var samples sql.RawBytes
	err := rows.Scan(&p.run, &p.revision, &p.startedAt, &p.status, &p.value, &samples)
	for packed := range slices.Chunk(samples, 8) {
		v := math.Float64frombits(binary.LittleEndian.Uint64(packed))
		p.min, p.max = min(p.min, v), max(p.max, v)
	}
	return p.run, err
}

func scanPlace(rows *sql.Rows) (string, error) {
	var p place
	err := rows.Scan(&p.implementation, &p.run, &p.bundle, &p.passed, &p.seeds, &p.seconds, &p.low, &p.high)
	return p.run, err
}

// judge stores the contest's outcomes. Its cases all pass, and are too few for an interval within their range.
func (db *sqlite) judge(ctx context.Context) error {
	if _, err := db.ExecContext(ctx, "BEGIN"); err != nil {
		return err
	}
	for n := range work.Standings.Runs() {
		var run *events.RunStarted
		passed := map[string][]float64{}
		for _, body := range work.Standings.Run(n) {
			switch e := body.(type) {
			case *events.RunStarted:
				run = e
			case *events.CaseFinished:
				name := "N" + string(e.Point["N"])
				passed[name] = append(passed[name], *e.Seconds)
			}
		}
		for name, seconds := range passed {
			slices.Sort(seconds)
			_, err := db.ExecContext(ctx, "REPLACE INTO standings VALUES (?,?,?,?,?,?,?,?,?,?,?)", run.Spec, name, run.Machine, run.Implementation,
				run.Run, run.Bundle.ID, len(seconds), len(run.Plan[0].Seeds), median(seconds), seconds[0], seconds[len(seconds)-1])
			if err != nil {
				return err
			}
		}
	}
	_, err := db.ExecContext(ctx, "COMMIT")
	return err
}
