// Command peers does the benchmark's work with PostgreSQL or SQLite, in the schemas
// of postgres.sql and sqlite.sql, and prints what it cost as JSON. It is apart from
// bench because SQLite needs cgo, and the ledger is measured as it is built: without.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	dir := flag.String("dir", "", "the `folder` for the database")
	runs := flag.Int("runs", 1000, "how many runs to store, or were stored")
	programs := flag.String("postgres", "", "the `folder` with initdb and postgres")
	flag.Parse()
	if err := run(flag.Arg(0), *dir, *programs, *runs); err != nil {
		log.Fatal(err)
	}
}

func run(job, dir, programs string, runs int) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var answer any
	switch job {
	case "postgres-ingest":
		answer, err = postgresIngest(ctx, programs, dir, runs)
	case "sqlite-ingest":
		answer, err = sqliteIngest(ctx, dir, runs)
	case "sqlite-queries":
		answer, err = sqliteQueries(ctx, dir, runs)
	case "sqlite-version":
		answer, err = sqliteVersion(ctx)
	default:
		err = fmt.Errorf("%q is not postgres-ingest, sqlite-ingest, sqlite-queries or sqlite-version", job)
	}
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(answer)
}
