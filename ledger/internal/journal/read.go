package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
)

// Commit is the events that one packed or closing entry made visible.
type Commit struct {
	// Head is the place just after the entry.
	Head  Head
	j     *Journal
	entry *entry
}

func (j *Journal) damaged(position, sequence uint64, cause error) error {
	if errors.Is(cause, events.ErrNewer) {
		return fmt.Errorf("log entry %d %w: upgrade benchledger", sequence, cause)
	}
	return j.Report(&Damage{position, sequence, fmt.Sprintf("entry %d %v", sequence, cause)})
}

func (j *Journal) get(ctx context.Context, sequence uint64) ([]byte, error) {
	if err := j.keeper.beforeReading(sequence); err != nil {
		return nil, err
	}
	return j.stream.get(ctx, sequence)
}

// fetch reads an entry. position is where to report damage.
func (j *Journal) fetch(ctx context.Context, sequence, position uint64) (*entry, error) {
	data, err := j.get(ctx, sequence)
	if err != nil {
		return nil, err
	}
	if j.stream.handle == nil && j.stream.server == nil {
		return nil, j.damaged(position, sequence, fmt.Errorf("and all after it are out of reach: the cluster has no stream %s", j.stream.name))
	}
	if j.stream.handle == nil {
		return nil, j.damaged(position, sequence, errors.New("and all after it are out of reach: the log folder is gone, or its meta.inf or meta.sum is damaged"))
	}
	if data == nil {
		last, _, err := j.stream.extent(ctx)
		if err != nil {
			return nil, err
		}
		if sequence > last {
			return nil, j.damaged(position, sequence, errors.New("and all after it are gone: the log has lost its tail"))
		}
		return nil, j.damaged(position, sequence, errors.New("is missing or corrupt: the log has a gap"))
	}
	e, err := parseEntry(data)
	if err != nil {
		return nil, j.damaged(position, sequence, err)
	}
	return e, nil
}

var errReplaced = errors.New("is not the one that was written")

// Holds reports whether the log has the entry that h follows. It records no damage.
func (j *Journal) Holds(ctx context.Context, h Head) (bool, error) {
	if h.Sequence == 0 {
		return true, nil
	}
	data, err := j.get(ctx, h.Sequence)
	if err != nil {
		return false, err
	}
	e, malformed := parseEntry(data)
	return malformed == nil && e.hash == h.Hash, nil
}

// Scan checks the chain from one head to a later one, and calls visit, unless it
// is nil, for each commit on the way.
func (j *Journal) Scan(ctx context.Context, from, to Head, visit func(*Commit) error) error {
	_, err := j.walk(ctx, from, to.Sequence, func(before Head, e *entry) error {
		head := before.after(e)
		if head.Sequence == to.Sequence && head.Hash != to.Hash {
			return j.damaged(before.Position+1, head.Sequence, errReplaced)
		}
		if visit == nil || e.kind == fragment {
			return nil
		}
		return visit(&Commit{head, j, e})
	})
	return err
}

func (j *Journal) walk(ctx context.Context, head Head, last uint64, visit func(before Head, e *entry) error) (Head, error) {
	for head.Sequence < last {
		e, err := j.fetch(ctx, head.Sequence+1, head.Position+1)
		if err != nil {
			return head, err
		}
		if err := head.admits(e); err != nil {
			return head, j.damaged(head.Position+1, head.Sequence+1, err)
		}
		if visit != nil {
			if err := visit(head, e); err != nil {
				return head, err
			}
		}
		head = head.after(e)
	}
	return head, nil
}

// CommitAt returns the commit that ends at h, checked against h's hash. position
// is the event that is wanted from it.
func (j *Journal) CommitAt(ctx context.Context, h Head, position uint64) (*Commit, error) {
	e, err := j.fetch(ctx, h.Sequence, position)
	if err != nil {
		return nil, err
	}
	if e.hash != h.Hash {
		return nil, j.damaged(position, h.Sequence, errReplaced)
	}
	return &Commit{h, j, e}, nil
}

// Items visits the commit's events from position first to last, reading only the
// fragments that hold them.
func (c *Commit) Items(ctx context.Context, first, last uint64, visit func(*Item) error) error {
	position := c.entry.first
	visitBlock := func(b block, sequence uint64) error {
		items, err := b.items(position)
		if err != nil {
			return c.j.damaged(position, sequence, err)
		}
		for i := range items {
			item := &items[i]
			if item.Position == c.Head.Position && item.BatchSize == 0 {
				return c.j.damaged(item.Position, sequence, errors.New("ends inside a batch"))
			}
			if item.Position >= first && item.Position <= last {
				if err := visit(item); err != nil {
					return err
				}
			}
		}
		return ctx.Err()
	}
	if c.entry.kind == packed {
		return visitBlock(block{c.entry.body, c.entry.count}, c.Head.Sequence)
	}
	var pieces []fragmentRef
	for raw := range slices.Chunk(c.entry.body, fragmentRefSize) {
		ref := parseFragmentRef(raw)
		if pieces = append(pieces, ref); ref.events == 0 {
			continue
		}
		if position <= last && position+uint64(ref.events) > first {
			data, err := c.assemble(ctx, pieces, position)
			if err != nil {
				return err
			}
			if err := visitBlock(block{data, ref.events}, ref.sequence); err != nil {
				return err
			}
		}
		position, pieces = position+uint64(ref.events), pieces[:0]
	}
	if position != c.Head.Position+1 || len(pieces) > 0 {
		return c.j.damaged(c.entry.first, c.Head.Sequence, errors.New("lists fragments that do not add up to its events"))
	}
	return nil
}

func (c *Commit) assemble(ctx context.Context, pieces []fragmentRef, position uint64) (data []byte, err error) {
	for _, ref := range pieces {
		e, err := c.j.fetch(ctx, ref.sequence, position)
		if err != nil {
			return nil, err
		}
		if e.hash != ref.hash || e.kind != fragment || len(data) > maxBlock {
			return nil, c.j.damaged(position, ref.sequence, errReplaced)
		}
		data = append(data, e.body...)
	}
	return data, nil
}
