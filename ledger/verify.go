package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/ledger/internal/tally"
	"github.com/benchledger/benchledger/ledger/internal/tree"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/projections/feed"
)

// Verification is what [Ledger.Verify] found.
type Verification struct {
	OK bool `json:"ok"`
	// Events counts the events that were found sound, and Entries the log's entries.
	Events  uint64 `json:"events"`
	Entries uint64 `json:"entries"`
	// Head is the hash of the last entry, which covers all before it. Root is that of the Merkle tree, in a sound log.
	Head events.Digest `json:"head"`
	Root events.Digest `json:"root,omitzero"`
	// Damage is the first, and Damaged lists all the positions that cannot be read.
	Damage  *Damage `json:"damage,omitzero"`
	Damaged []Span  `json:"damaged,omitempty"`
	// LostFiles are the private files that are missing or damaged.
	LostFiles []contests.File `json:"lost_private_files,omitempty"`
	// Mismatch says how the projections differ from a replay of the log.
	Mismatch string     `json:"mismatch,omitzero"`
	Since    *Extension `json:"since,omitzero"`
}

// Extension says whether a sound log extends a checkpoint.
type Extension struct {
	Events  uint64 `json:"events"`
	Extends bool   `json:"extends"`
	Cause   string `json:"cause,omitzero"`
	// Consistency is the proof, for [proof.Checkpoint.CheckExtension].
	Consistency []events.Digest `json:"consistency"`
}

// VerifyOptions say how far [Ledger.Verify] goes.
type VerifyOptions struct {
	// Projections also replays the log and compares every row.
	Projections bool
	// Since is a checkpoint that the log must extend. Its size and root are all that is used.
	Since *proof.Checkpoint
}

// Verify reads the whole log. It checks the hash chain up to the last known
// head, every event, every batch's size and every run's tally. Damage is an
// answer, not an error.
func (l *Ledger) Verify(ctx context.Context, o VerifyOptions) (Verification, error) {
	head, err := l.head(ctx)
	if err != nil {
		return Verification{}, err
	}
	v := Verification{Entries: head.Sequence, Head: head.Hash}
	t, err := l.audit(ctx, head, o, &v)
	if !errors.As(err, &v.Damage) {
		v.Damage = l.Damage()
		if err != nil {
			return v, err
		}
	}
	if v.Damage != nil {
		s, err := l.survey(ctx, head)
		if err == nil {
			v.Damaged, _ = s.Lost()
		}
		return v, err
	}
	root, err := t.Root()
	v.Root = events.Digest(root)
	if err == nil && o.Since != nil {
		var consistency tlog.TreeProof
		consistency, err = t.Consistency(o.Since.Events)
		v.Since = &Extension{Consistency: digests(consistency)}
	}
	if err == nil {
		v.LostFiles, err = l.lostFiles(ctx)
	}
	if err == nil && o.Projections {
		v.Mismatch, err = l.compareWithReplay(ctx, t.Groups)
	}
	v.conclude(o.Since)
	v.OK = v.OK && err == nil
	return v, err
}

// conclude sets OK. It checks the proof that the log extends a checkpoint, and does not trust a server to have done so.
func (v *Verification) conclude(since *proof.Checkpoint) {
	v.OK = v.Damage == nil && v.Mismatch == "" && len(v.LostFiles) == 0
	if since == nil || v.Damage != nil {
		return
	}
	if v.Since == nil {
		v.Since = &Extension{}
	}
	v.Since.Events, v.Since.Extends, v.Since.Cause = since.Events, true, ""
	if err := since.CheckExtension(v.Events, v.Root, v.Since.Consistency); err != nil {
		v.OK, v.Since.Extends, v.Since.Cause = false, false, err.Error()
	}
}

// audit recomputes, from the log alone, what events say about each other, and the tree over them.
func (l *Ledger) audit(ctx context.Context, head journal.Head, o VerifyOptions, v *Verification) (*tree.Tree, error) {
	var decoder events.Decoder
	var follower tally.Follower
	var builder tree.Builder
	if o.Since != nil {
		builder.Keep = o.Since.Events
	}
	inBatch := 0
	err := l.journal.Scan(ctx, journal.Head{}, head, func(c *journal.Commit) error {
		return l.records(ctx, c, &decoder, 1, head.Position, func(r *events.Record, _ *journal.Item) error {
			err := r.Validate()
			inBatch++
			if err == nil && r.BatchSize != 0 {
				if r.BatchSize != inBatch {
					err = fmt.Errorf("the batch has %d events, not the %d that it lists", inBatch, r.BatchSize)
				}
				inBatch = 0
			}
			if err == nil {
				_, err = follower.Check(r)
			}
			if err != nil {
				return l.journal.Report(&Damage{Position: r.Position, Sequence: c.Head.Sequence, Cause: err.Error()})
			}
			builder.Add(r.Leaf)
			v.Events++
			l.report("verifying", r.Position, head.Position)
			return nil
		})
	})
	return builder.Tree(), err
}

// compareWithReplay folds the log into a scratch database, with writes held off. groups are those of the Merkle tree.
func (l *Ledger) compareWithReplay(ctx context.Context, groups []tlog.Hash) (mismatch string, err error) {
	l.deriving.Lock()
	defer l.deriving.Unlock()
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.closed {
		return "", ErrClosed
	}
	if err := l.catchUp(ctx); errors.Is(err, projections.ErrDamaged) {
		return err.Error(), nil
	} else if err != nil {
		return "", err
	}
	scratch := filepath.Join(l.folder.Path, "projections.replay")
	if folder.CheckWritable(l.folder.Path) != nil {
		scratch, err = os.MkdirTemp("", "benchledger-replay-")
	} else {
		err = os.RemoveAll(scratch)
	}
	if err != nil {
		return "", err
	}
	replay, err := projections.Open(scratch, registered...)
	defer func() { err = errors.Join(err, replay.Close(), os.RemoveAll(scratch)) }()
	have := l.worker.View()
	if err == nil && have.Position() > 0 {
		err = l.fold(ctx, replay, l.journal.Head(), "replaying")
	}
	for derived := feed.Progress(have); err == nil && feed.Progress(replay.View()) < derived; {
		err = errors.Join(l.advanceFeed(ctx, replay, derived), ctx.Err())
	}
	if err != nil {
		return "", err
	}
	difference := l.worker.Compare(replay, feed.Tables()...)
	kept := storedGroups(have)
	if n := min(len(kept), len(groups)); !slices.Equal(kept[:n], groups[:n]) {
		difference = errors.New("the hashes that are kept of the Merkle tree are not the log's")
	}
	difference = errors.Join(difference, have.Err())
	if difference != nil {
		return difference.Error(), nil
	}
	return "", nil
}
