package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/benchledger/benchledger/tools/bench/work"
)

// peer is a program that the ledger is set against.
type peer string

const (
	postgres  peer = "PostgreSQL"
	sqlite    peer = "SQLite"
	benchstat peer = "benchstat"
)

// findPeers readies all that the sections need, so that none is found missing after a long wait.
func (b *bench) findPeers(ctx context.Context, chosen []section) error {
	find := map[peer]func(context.Context) error{postgres: b.findPostgres, sqlite: b.buildPeers, benchstat: b.buildBenchstat}
	for _, s := range chosen {
		for _, p := range s.needs {
			if ready := find[p]; ready != nil {
				if err := ready(ctx); err != nil {
					return fmt.Errorf("the section %s needs %s, unless -sections leaves it out: %w", s.name, p, err)
				}
				delete(find, p)
			}
		}
	}
	return nil
}

func (b *bench) findPostgres(ctx context.Context) (err error) {
	if b.postgres == "" {
		installed, _ := filepath.Glob("/usr/lib/postgresql/[1-9][0-9]/bin/initdb") // the pattern is valid
		if onPath, err := exec.LookPath("initdb"); err == nil {
			installed = append(installed, onPath)
		}
		if len(installed) == 0 {
			return errors.New("initdb is neither on PATH nor under /usr/lib/postgresql; name its folder with -postgres")
		}
		b.postgres = filepath.Dir(installed[len(installed)-1])
	}
	if b.postgres, err = filepath.Abs(b.postgres); err != nil {
		return err
	}
	version, err := output(program(ctx, filepath.Join(b.postgres, "postgres"), "--version"))
	if err != nil {
		return err
	}
	fmt.Print(strings.Replace(string(version), "postgres (PostgreSQL)", "PostgreSQL", 1))
	return b.buildPeers(ctx)
}

func (b *bench) buildPeers(ctx context.Context) (err error) {
	if b.peers != "" {
		return nil
	}
	if b.peers, err = b.build(ctx, "github.com/benchledger/benchledger/tools/bench/peers", "CGO_ENABLED=1"); err != nil {
		return fmt.Errorf("the peers' driver needs a C compiler: %w", err)
	}
	version, err := output(program(ctx, b.peers, "sqlite-version"))
	fmt.Printf("SQLite %s\n", strings.Trim(string(version), "\"\n"))
	return err
}

func (b *bench) buildBenchstat(ctx context.Context) (err error) {
	b.benchstat, err = b.build(ctx, "golang.org/x/perf/cmd/benchstat")
	return err
}

func (b *bench) build(ctx context.Context, pkg string, env ...string) (string, error) {
	path := filepath.Join(b.scratch, filepath.Base(pkg))
	cmd := program(ctx, "go", "build", "-o", path, pkg)
	cmd.Env = append(os.Environ(), env...)
	_, err := output(cmd)
	return path, err
}

// peerJob has the program in peers/ do a job on a database in dir.
func peerJob[T any](ctx context.Context, b *bench, job, dir string) (T, error) {
	return decoded[T](program(ctx, b.peers, "-dir", dir, "-runs", fmt.Sprint(b.runs()), "-postgres", b.postgres, job))
}

// peerIngest returns the measurement of a peer's ingest into a new database.
func (b *bench) peerIngest(ctx context.Context, job string) func() (work.Ingest, error) {
	return func() (work.Ingest, error) {
		return inNewFolder(b, func(dir string) (work.Ingest, error) { return peerJob[work.Ingest](ctx, b, job, dir) })
	}
}
