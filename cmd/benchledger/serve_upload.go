package main

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/server"
	"github.com/benchledger/benchledger/runners"
)

// readUpload is record for a file that came over HTTP.
func readUpload(ctx context.Context, u server.Upload) (_ *server.Recording, err error) {
	o := runners.Options{
		Foreign: true, Version: version(), Project: u.Project, ProjectGiven: true, Format: u.Format, Run: u.Run, Suite: u.Suite,
		Machine: u.Machine, Revision: u.Revision, Base: u.Base, Labels: u.Labels, Partial: u.Partial, Seal: u.Seal,
		Directions: directions(u.Directions), Spend: u.Spend,
	}
	if u.Shard != "" {
		o.Shard, err = events.ParseShard(u.Shard)
		if err != nil {
			return nil, fmt.Errorf("shard: %w", err)
		}
	}
	o.Time, err = parseTime(u.Time)
	if err != nil {
		return nil, err
	}
	recording, err := runners.Read(ctx, []runners.Input{{
		Name: u.Name, Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(u.Content)), nil },
	}}, o)
	if err != nil {
		return nil, err
	}
	batch := events.NewBatch()
	batch.Independent = true
	return &server.Recording{Batch: batch, Warnings: recording.Warnings, Faults: recording.Faults}, recording.Emit(meteredBatch{batch, u.Spend})
}

// meteredBatch pays for each event's bytes, since a label or a policy is copied into every run of a file.
type meteredBatch struct {
	*events.Batch
	spend func(bytes int) error
}

func (b meteredBatch) Add(e events.Event) error {
	before := b.Size()
	if err := b.Batch.Add(e); err != nil {
		return err
	}
	return b.spend(b.Size() - before)
}
