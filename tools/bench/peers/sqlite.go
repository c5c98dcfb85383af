package main

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "github.com/mattn/go-sqlite3" // the C library itself, and not a translation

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
