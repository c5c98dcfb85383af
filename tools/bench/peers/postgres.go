package main

import (
	"context"
	_ "embed"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/benchledger/benchledger/tools/bench/work"
)

//go:embed postgres.sql
var postgresSchema string

// postgresIngest times binary COPY, with a transaction for each run. The clock leaves
// out starting the server and its last checkpoint, and the size leaves out the WAL.
func postgresIngest(ctx context.Context, programs, dir string, runs int) (cost work.Ingest, err error) {
	err = withPostgres(ctx, programs, dir, func(conn *pgx.Conn) error {
		var durable bool
		const ask = `SELECT current_setting('fsync') = 'on' AND current_setting('synchronous_commit') = 'on'`
		if err := conn.QueryRow(ctx, ask).Scan(&durable); err != nil {
			return err
		}
		if !durable {
			return errors.New("PostgreSQL does not sync its commits")
		}
		watch := work.Start()
		if _, err := conn.Exec(ctx, postgresSchema); err != nil {
			return err
		}
		if err := load(watch, runs, func(tables []table) error { return copyTables(ctx, conn, tables) }); err != nil {
			return err
		}
		cost = watch.Stop()
		const size = `SELECT pg_total_relation_size('runs') + pg_total_relation_size('series') + pg_total_relation_size('results')`
		return errors.Join(checkCounts(conn.QueryRow(ctx, countQuery), runs), conn.QueryRow(ctx, size).Scan(&cost.Bytes))
	})
	return cost, err
}

func copyTables(ctx context.Context, conn *pgx.Conn, tables []table) error {
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		for _, t := range tables {
			if _, err := tx.CopyFrom(ctx, pgx.Identifier{t.name}, t.columns, pgx.CopyFromRows(t.rows)); err != nil {
				return err
			}
		}
		return nil
	})
}
