package main

import (
	"context"
	"database/sql"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "github.com/mattn/go-sqlite3" // the C library itself, and not a translation

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/tools/bench/work"
)

//go:embed sqlite.sql
var sqliteSchema string

const sqliteFile = "results.db"

// sqlitePragmas sync every commit. The cache holds the whole database, and checkpoints
// are rare enough that an index page that many runs touch is copied once.
const sqlitePragmas = `
	PRAGMA locking_mode = EXCLUSIVE;
	PRAGMA journal_mode = WAL;
	PRAGMA synchronous = FULL;
	PRAGMA fullfsync = ON;
	PRAGMA cache_size = -262144;
	PRAGMA wal_autocheckpoint = 16384;`

// sqlite is one connection, which prepares each statement once.
type sqlite struct {
	*sql.Conn
	inserts  map[insertion]*sql.Stmt
	prepared []*sql.Stmt
}

type insertion struct {
	table string
	rows  int
}

func withSQLite(ctx context.Context, dir string, use func(*sqlite) error) (err error) {
	db, err := sql.Open("sqlite3", filepath.Join(dir, sqliteFile))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	if _, err := conn.ExecContext(ctx, sqlitePragmas); err != nil {
		return err
	}
	var durable bool // SQLite ignores a pragma that it cannot follow
	const ask = `SELECT journal_mode = 'wal' AND synchronous = 2 FROM pragma_journal_mode, pragma_synchronous`
	if err := conn.QueryRowContext(ctx, ask).Scan(&durable); err != nil {
		return err
	}
	if !durable {
		return errors.New("SQLite is not in WAL mode with synchronous=FULL")
	}
	s := &sqlite{Conn: conn, inserts: map[insertion]*sql.Stmt{}}
	err = use(s)
	for _, statement := range s.prepared { // or else SQLite puts off closing, and its last checkpoint
		err = errors.Join(err, statement.Close())
	}
	return err
}

// prepare returns a statement that is closed with the connection.
func (db *sqlite) prepare(ctx context.Context, text string) (*sql.Stmt, error) {
	statement, err := db.PrepareContext(ctx, text)
	if err == nil {
		db.prepared = append(db.prepared, statement)
	}
	return statement, err
}

func sqliteVersion(ctx context.Context) (version string, err error) {
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		return "", err
	}
	err = db.QueryRowContext(ctx, "SELECT sqlite_version()").Scan(&version)
	return version, errors.Join(err, db.Close())
}

// sqliteIngest times opening, a transaction for each run, and closing, which empties the WAL.
func sqliteIngest(ctx context.Context, dir string, runs int) (work.Ingest, error) {
	// The driver starts a goroutine for each step of a statement that can be cancelled.
	stopped, ctx := ctx.Err, context.WithoutCancel(ctx)
	watch := work.Start()
	err := withSQLite(ctx, dir, func(db *sqlite) error {
		if _, err := db.ExecContext(ctx, sqliteSchema); err != nil {
			return err
		}
		return load(watch, runs, func(tables []table) error { return errors.Join(db.store(ctx, tables), stopped()) })
	})
	cost := watch.Stop()
	if err != nil {
		return cost, err
	}
	if _, err := os.Stat(filepath.Join(dir, sqliteFile+"-wal")); err == nil {
		return cost, errors.New("SQLite left its WAL, so the database's size says too little")
	}
	info, err := os.Stat(filepath.Join(dir, sqliteFile))
	if err != nil {
		return cost, err
	}
	cost.Bytes = info.Size()
	return cost, withSQLite(ctx, dir, func(db *sqlite) error { return checkCounts(db.QueryRowContext(ctx, countQuery), runs) })
}

func (db *sqlite) store(ctx context.Context, tables []table) error {
	const rowsAtOnce = 50 // spreads the cost of a call through database/sql and cgo
	if _, err := db.ExecContext(ctx, "BEGIN"); err != nil {
		return err
	}
	for _, t := range tables {
		for rows := range slices.Chunk(t.rows, rowsAtOnce) {
			insert, err := db.insert(ctx, t, len(rows))
			if err != nil {
				return err
			}
			if _, err := insert.ExecContext(ctx, slices.Concat(rows...)...); err != nil {
				return err
			}
		}
	}
	_, err := db.ExecContext(ctx, "COMMIT")
	return err
}

func (db *sqlite) insert(ctx context.Context, t table, rows int) (statement *sql.Stmt, err error) {
	key := insertion{t.name, rows}
	if db.inserts[key] == nil {
		// OR ROLLBACK spares each statement a journal of its own.
		row := "(?" + strings.Repeat(",?", len(t.columns)-1) + ")"
		text := fmt.Sprintf("INSERT OR ROLLBACK INTO %s (%s) VALUES %s%s", t.name, strings.Join(t.columns, ","), row, strings.Repeat(","+row, rows-1))
		db.inserts[key], err = db.prepare(ctx, text)
	}
	return db.inserts[key], err
}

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
