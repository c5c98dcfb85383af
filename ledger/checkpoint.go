package ledger

import (
	"context"
	"errors"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/ledger/internal/tree"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/projections"
)

// CheckpointOptions say what [Ledger.Checkpoint] signs.
type CheckpointOptions struct {
	AsOf AsOf
	// Since asks for the proof that the log extends its first so many events.
	Since uint64
}

// Checkpoint signs the head of the log's Merkle tree. It reads only what is new
// since the last. A ledger that is known to be damaged signs nothing.
func (l *Ledger) Checkpoint(ctx context.Context, o CheckpointOptions) (*proof.Checkpoint, error) {
	size, err := l.Position(ctx, o.AsOf)
	if err != nil {
		return nil, err
	}
	t, c, err := l.signedTree(ctx, size)
	if err != nil {
		return nil, err
	}
	consistency, err := t.Consistency(o.Since)
	c.Consistency = digests(consistency)
	return c, err
}

func digests(hashes []tlog.Hash) (all []events.Digest) {
	for _, h := range hashes {
		all = append(all, events.Digest(h))
	}
	return all
}

func (l *Ledger) signedTree(ctx context.Context, size uint64) (*tree.Tree, *proof.Checkpoint, error) {
	if d := l.Damage(); d != nil {
		return nil, nil, d
	}
	groups, err := l.growGroups(ctx, size)
	if err != nil {
		return nil, nil, err
	}
	t := l.treeOf(ctx, size, groups)
	root, err := t.Root()
	if err != nil {
		return nil, nil, err
	}
	key, err := l.key(ctx)
	if err != nil {
		return nil, nil, err
	}
	c, err := key.sign(size, root)
	return t, c, err
}

func (l *Ledger) treeOf(ctx context.Context, size uint64, groups []tlog.Hash) *tree.Tree {
	return &tree.Tree{Size: size, Groups: groups, Read: func(first, last uint64, visit func([]byte)) error {
		return l.between(ctx, first, last, func(c *journal.Commit) error {
			return c.Items(ctx, first, last, func(item *journal.Item) error {
				visit(item.Leaf)
				return nil
			})
		})
	}}
}

// between visits the commits that hold the positions from first to last.
func (l *Ledger) between(ctx context.Context, first, last uint64, visit func(*journal.Commit) error) error {
	ends, err := queryFolded(ctx, l, AsOf{}, func(v *projections.View) ([2]journal.Head, error) {
		to, _ := v.MarkAfter(last)
		v.RewindTo(first - 1)
		return [2]journal.Head{journal.Head(v.MarkBefore()), journal.Head(to)}, nil
	})
	if err != nil {
		return err
	}
	return l.journal.Scan(ctx, ends[0], ends[1], visit)
}

var groupHashes = projections.OutboxTable("tree") // number of a group of leaves → its hash

func storedGroups(v *projections.View) (groups []tlog.Hash) {
	for row := range v.Facts(groupHashes.Key()) {
		if number, _ := row.Key[len(groupHashes.Key()):].CutUint(); number != uint64(len(groups)) || len(row.Value) != tlog.HashSize {
			v.Fail(errors.New("a hash of the Merkle tree is missing"))
			return nil
		}
		groups = append(groups, tlog.Hash(row.Value))
	}
	return groups
}

// growGroups returns the hashes of the full groups within a size, and keeps those that it had to compute.
func (l *Ledger) growGroups(ctx context.Context, size uint64) ([]tlog.Hash, error) {
	stored, err := queryFolded(ctx, l, AsOf{}, func(v *projections.View) ([]tlog.Hash, error) { return storedGroups(v), nil })
	done, goal := uint64(len(stored))*tree.GroupSize, size/tree.GroupSize*tree.GroupSize
	if err != nil || done >= goal {
		return stored, err
	}
	builder, position := tree.Builder{Groups: stored}, done
	err = l.treeOf(ctx, size, nil).Read(done+1, goal, func(leaf []byte) {
		builder.Add(leaf)
		position++
		l.report("hashing", position-done, goal-done)
	})
	if err != nil {
		return nil, err
	}
	l.deriving.Lock()
	defer l.deriving.Unlock()
	return queryFolded(ctx, l, AsOf{}, func(v *projections.View) ([]tlog.Hash, error) {
		outbox := l.worker.Outbox()
		for number := len(storedGroups(v)); number < len(builder.Groups); number++ { // counted again, as a rebuild may have come between
			outbox.Set(groupHashes.Key().Uint(uint64(number)), builder.Groups[number][:])
		}
		return builder.Groups, outbox.Close(true)
	})
}
