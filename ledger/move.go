package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// Move takes the store at from, with its key and tokens, to another place. If a
// store is there already, that one gains the events and private files, and keeps the whole of the other in
// its folder "merged". It does nothing if there is no store at from.
func Move(ctx context.Context, from, to string, o Options) error {
	if !Exists(from) {
		return nil
	}
	o.fillIn()
	if c := dialStoreServer(ctx, from, o); c != nil {
		return errors.Join(servedError(from, c), c.Close())
	}
	err := folder.Move(ctx, from, to, o.lockWait(from))
	switch {
	case err == nil:
		o.Notify(fmt.Sprintf("moved the ledger from %s to %s", from, to))
	case errors.Is(err, fs.ErrExist):
		err = mergeAndKeep(ctx, from, to, o)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrNoLedger) {
		if !Exists(from) { // another process was quicker
			return nil
		}
	}
	return err
}

// mergeAndKeep moves the folder last, so that a merge which is cut short is done again.
// One that can never succeed does not leave the folder where it was in danger.
func mergeAndKeep(ctx context.Context, from, to string, o Options) error {
	refusal := merge(ctx, from, to, o)
	if refusal != nil && !errors.Is(refusal, ErrRefused) && !errors.As(refusal, new(*Damage)) {
		return refusal
	}
	kept := filepath.Join(to, "merged", strings.ToLower(rand.Text()[:8]))
	if err := folder.Move(ctx, from, kept, o.lockWait(from)); err != nil {
		return err
	}
	if refusal != nil {
		return fmt.Errorf("the ledger at %s cannot be merged into the one at %s, and is kept whole as %s: %w", from, to, kept, refusal)
	}
	o.Notify(fmt.Sprintf("merged the ledger at %s into the one at %s; its files, with any key and tokens, are kept in %s", from, to, kept))
	return nil
}

func merge(ctx context.Context, from, to string, o Options) error {
	o.Create = false
	batches, err := batchesOf(ctx, from, o)
	if err != nil {
		return err
	}
	o.Create = true
	target, err := Connect(ctx, to, o)
	if err != nil {
		return err
	}
	err = carryFiles(ctx, from, target)
	if err == nil {
		_, err = target.Append(ctx, batches...)
	}
	return cmp.Or(err, target.Close())
}

// batchesOf reads a store's log as "log | append" does, so that events keep their ids, authors and times.
func batchesOf(ctx context.Context, dir string, o Options) ([]*events.Batch, error) {
	l, err := Open(ctx, dir, o)
	if err != nil {
		return nil, err
	}
	lines, pipe := io.Pipe()
	logged := make(chan error, 1)
	go func() {
		err := l.Log(ctx, LogFilter{}, func(r *events.Record) error {
			line, err := events.AppendJSON(nil, r)
			if err == nil {
				_, err = pipe.Write(line)
			}
			return err
		})
		logged <- errors.Join(err, pipe.CloseWithError(err))
	}()
	batches, err := events.ReadJSON(lines, dir, "")
	lines.CloseWithError(err)
	return batches, cmp.Or(err, <-logged, l.Close())
}
