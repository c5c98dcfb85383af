package main

import (
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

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

// postgresSettings keep the tables in memory and checkpoints out of the load, and give up no durability.
var postgresSettings = []string{
	"fsync=on", "synchronous_commit=on", "full_page_writes=on",
	"shared_buffers=1GB", "wal_buffers=64MB", "max_wal_size=8GB", "checkpoint_timeout=30min",
	"wal_level=minimal", "max_wal_senders=0",
	"listen_addresses=127.0.0.1", "unix_socket_directories=",
}

// withPostgres makes a server in dir, and stops it after use.
func withPostgres(ctx context.Context, programs, dir string, use func(*pgx.Conn) error) (err error) {
	password, passwordFile, data := rand.Text(), filepath.Join(dir, "password"), filepath.Join(dir, "data")
	if err := os.WriteFile(passwordFile, []byte(password), 0o600); err != nil {
		return err
	}
	owner, err := unprivileged(dir, passwordFile)
	if err != nil {
		return err
	}
	program := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(programs, name), args...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	// The C locale compares text fastest.
	initdb := program("initdb", "-D", data, "-U", "bench", "--pwfile", passwordFile, "--auth", "scram-sha-256", "--locale", "C", "-E", "UTF8")
	if out, err := initdb.CombinedOutput(); err != nil {
		if owner != nil {
			err = fmt.Errorf("%w (it runs as nobody, who must be able to reach %s and %s)", err, programs, dir)
		}
		return fmt.Errorf("initdb: %w\n%s", err, out)
	}
	port, err := freePort()
	if err != nil {
		return err
	}
	server := program("postgres", "-D", data, "-p", port)
	for _, setting := range postgresSettings {
		server.Args = append(server.Args, "-c", setting)
	}
	var log bytes.Buffer
	server.Stderr = &log
	if err := server.Start(); err != nil {
		return err
	}
	alive, exited := context.WithCancelCause(context.Background())
	go func() { exited(server.Wait()) }()
	defer func() {
		_ = server.Process.Signal(syscall.SIGINT) // it may have gone already
		<-alive.Done()
		if err != nil {
			err = fmt.Errorf("%w\nPostgreSQL's log:\n%s", err, &log)
		}
	}()
	conn, err := connect(ctx, alive.Done(), fmt.Sprintf("postgres://bench:%s@127.0.0.1:%s/postgres?sslmode=disable", password, port))
	if err != nil {
		return err
	}
	return errors.Join(use(conn), conn.Close(ctx))
}

// unprivileged gives paths to nobody if we are root, as whom PostgreSQL refuses to run. Otherwise it returns nil.
func unprivileged(paths ...string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := os.Chown(path, uid, gid); err != nil {
			return nil, err
		}
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, errors.Join(err, listener.Close())
}

// connect waits for the server to start.
func connect(ctx context.Context, exited <-chan struct{}, address string) (*pgx.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		conn, err := pgx.Connect(ctx, address)
		if err == nil || ctx.Err() != nil {
			return conn, err
		}
		select {
		case <-exited:
			return nil, errors.New("PostgreSQL stopped before it took a connection")
		case <-time.After(50 * time.Millisecond):
		}
	}
}
