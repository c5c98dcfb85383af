package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/tools/bench/work"
)

// The contest has a project of its own, so that the last run of the other stays a measured one.
const project, contestProject = "bench", "contest"

// load is what to store.
type load struct {
	work.Shape
	runs, runsPerBatch int
}

func mainLoad(runs int) load { return load{work.Main, runs, 1} }

func (b *bench) wideLoad() load {
	runs := b.results / 5000
	return load{work.Shape{Suites: 1, PerRun: 5000}, runs, runs}
}

func (w load) results() int { return w.runs * w.PerRun }

func withLedger(ctx context.Context, dir string, use func(*ledger.Ledger) error) error {
	l, err := ledger.Open(ctx, dir, ledger.Options{Create: true, Author: "bench"})
	if err != nil {
		return err
	}
	return errors.Join(use(l), l.Close())
}

// fill times all but making up the results: opening the store, validating,
// encoding, admitting, syncing, folding, and closing it.
func (w load) fill(ctx context.Context, dir string) (work.Ingest, error) {
	watch := work.Start()
	err := withLedger(ctx, dir, func(l *ledger.Ledger) error { return w.appendTo(ctx, l, watch) })
	cost := watch.Stop()
	if err == nil {
		cost.Bytes, err = diskUse(dir)
	}
	return cost, err
}

func (w load) appendTo(ctx context.Context, l *ledger.Ledger, watch *work.Stopwatch) error {
	batch, stored := events.NewBatch(), 0
	for n := range w.runs {
		if err := add(batch, project, watch.Run(w.Shape, n)); err != nil {
			return err
		}
		if (n+1)%w.runsPerBatch == 0 || n == w.runs-1 {
			receipt, err := l.Append(ctx, batch)
			if err != nil {
				return err
			}
			batch, stored = events.NewBatch(), stored+receipt.Results
		}
	}
	return errors.Join(expect("results stored", stored, w.results()), w.checkLastRun(ctx, l))
}

func (w load) checkLastRun(ctx context.Context, l *ledger.Ledger) error {
	last, err := l.Run(ctx, ledger.Scope{Project: project}, events.LastRun)
	if err != nil {
		return err
	}
	return errors.Join(expect("last run", last.Key, work.RunKey(w.runs-1)), expect("its results", last.Counts.Results, w.PerRun))
}

func add(batch *events.Batch, project string, bodies []events.Body) (err error) {
	for _, body := range bodies {
		err = cmp.Or(err, batch.Add(events.Event{Project: project, Body: body}))
	}
	return err
}

// send appends one batch, all of which must be new.
func send(ctx context.Context, to ledger.Writer, project string, bodies []events.Body) error {
	batch := events.NewBatch()
	if err := add(batch, project, bodies); err != nil {
		return err
	}
	receipt, err := to.Append(ctx, batch)
	if err != nil {
		return err
	}
	return expect("events stored", receipt.Events, len(bodies))
}

func addContest(ctx context.Context, dir string) error {
	return withLedger(ctx, dir, func(l *ledger.Ledger) error {
		err := send(ctx, l, contestProject, work.Spec())
		for n := 0; n < work.Standings.Runs() && err == nil; n++ {
			err = send(ctx, l, contestProject, work.Standings.Run(n))
		}
		return err
	})
}

// contestEnd is the position after some judged runs, in a store that has measured runs first.
func contestEnd(measured, judged int) uint64 {
	count := len(work.Spec())
	for n := range judged {
		count += len(work.Standings.Run(n))
	}
	return work.Main.Events(measured) + uint64(count)
}

// mainStore returns a store with the main work and then the contest. No section adds events to it.
func (b *bench) mainStore(ctx context.Context) (string, error) {
	return b.kept("main", func(dir string) error {
		if _, err := mainLoad(b.runs()).fill(ctx, dir); err != nil {
			return err
		}
		return addContest(ctx, dir)
	})
}

// kept returns a folder that create fills, unless an earlier section or run has. It
// gets its name only once it is whole.
func (b *bench) kept(name string, create func(dir string) error) (string, error) {
	dir := filepath.Join(b.dir, fmt.Sprint(name, "-", b.results))
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	return inNewFolder(b, func(unfinished string) (string, error) {
		if err := create(unfinished); err != nil {
			return "", err
		}
		return dir, os.Rename(unfinished, dir)
	})
}

// inNewFolder lends an empty folder.
func inNewFolder[T any](b *bench, use func(dir string) (T, error)) (value T, _ error) {
	dir, err := os.MkdirTemp(b.scratch, "")
	if err != nil {
		return value, err
	}
	value, err = use(dir)
	return value, errors.Join(err, os.RemoveAll(dir))
}

func diskUse(dir string) (size int64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return size, err
}

// copyStore also takes the costs of copying off the next clock: writing the files
// out, and the check of the whole chain that opening changed files brings.
func copyStore(ctx context.Context, to, from string) error {
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return err
	}
	syscall.Sync()
	return settle(ctx, to)
}

// settle leaves a store with nothing to catch up on, as a kept one may have after a change of the projections.
func settle(ctx context.Context, dir string) error {
	return withLedger(ctx, dir, func(l *ledger.Ledger) error {
		_, err := l.Position(ctx, ledger.AsOf{})
		return err
	})
}
