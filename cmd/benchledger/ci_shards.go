package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/atomicfile"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

// writeHandOver measures and confirms as for a check. A failure of the harness goes along, for the deciding job to reject.
func (j *ciJob) writeHandOver(ctx context.Context, args []string, isCommand bool, o comparator.Options) error {
	if err := os.Remove(j.handOver); err != nil && !errors.Is(err, fs.ErrNotExist) { // an earlier attempt's must not stand in for this one
		return err
	}
	return j.measure(ctx, args, isCommand, &j.flags, o, func(m *measured, o comparator.Options, _ error) error {
		j.warn(m.Warnings)
		file, err := deliver(ctx, j.app, m.Recording, func(ctx context.Context, l ledger.API, r *runners.Recording) ([]byte, error) {
			return workflow.HandOver(ctx, l, r, o)
		})
		if err == nil {
			err = atomicfile.Replace(j.handOver, j.handOver+".tmp", file, 0o644)
		}
		if err == nil {
			j.say("note", "nothing is decided yet: give %s to 'benchledger ci' in a later job", j.handOver)
		}
		return err
	})
}

func isHandOver(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // only read
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(workflow.HandOverStart))))
	return string(start) == workflow.HandOverStart
}

func anyHandOver(paths []string) bool { return slices.ContainsFunc(paths, isHandOver) }

// checkShards decides on the files of several jobs as one run. A shard without results is absent, which the gate does not pass.
func (j *ciJob) checkShards(ctx context.Context, paths []string, o comparator.Options) (*report.Checked, error) {
	reading, err := j.flags.harness.resolve(ctx, j.app)
	if err != nil {
		return nil, err
	}
	if j.shards != 0 && len(paths) > j.shards {
		return nil, fmt.Errorf("--shards is %d, and there are %d files", j.shards, len(paths))
	}
	var shards workflow.Shards
	for i, path := range paths {
		reading.Shard = events.Shard{Index: i + 1, Count: j.shards}
		if err := j.addShard(ctx, &shards, path, reading, o); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	if j.shards != 0 && shards.Revision != "" && shards.Count != j.shards { // or the run would be whole without the others
		return nil, fmt.Errorf("--shards is %d, so give each measuring job --shard I/%[1]d", j.shards)
	}
	state, err := j.checkout.State(ctx)
	if err == nil && shards.Revision != "" && shards.Revision != state.Commit && reading.Revision == "" {
		err = fmt.Errorf("the files are of %.12s, and this job is of %.12s", shards.Revision, state.Commit)
	}
	if err == nil {
		err = j.flags.policy.readBase(ctx, j.app, &o, &policy.Policy{}, shards.Base)
	}
	if err != nil {
		return nil, err
	}
	checked, err := call(ctx, j.app, true, func(ctx context.Context, l ledger.API) (workflow.Checked, error) {
		if j.flags.record {
			return shards.RecordAndCheck(ctx, l, o)
		}
		return shards.Check(ctx, l, o)
	})
	return &report.Checked{Result: checked.Result, Warnings: checked.Receipt.Warnings, Recorded: j.flags.record}, err
}

func (j *ciJob) addShard(ctx context.Context, shards *workflow.Shards, path string, reading runners.Options, o comparator.Options) error {
	if j.shards == 0 && !isHandOver(path) {
		return errors.New("it is no hand-over, as other files are")
	} else if isHandOver(path) {
		file, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return shards.AddFile(file)
	}
	r, err := j.readFiles(ctx, []string{path}, reading)
	if err != nil {
		j.say("warning", "a shard is left out: %v", err)
		return ctx.Err()
	}
	if err := j.flags.policy.readBase(ctx, j.app, &o, &policy.Policy{}, r.Base()); err != nil {
		return err
	}
	_, err = deliver(ctx, j.app, r, func(ctx context.Context, l ledger.API, r *runners.Recording) (struct{}, error) {
		return struct{}{}, shards.Add(ctx, l, r, o)
	})
	return err
}
