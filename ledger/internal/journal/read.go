package journal

import (
	"context"
	"errors"
	"fmt"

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

// fetch reads an entry. position is where to report damage.
func (j *Journal) fetch(ctx context.Context, sequence, position uint64) (*entry, error) {
	data, err := j.get(ctx, sequence)
	if err != nil {
		return nil, err
	}
	if data == nil {
		cause, err := j.whyAbsent(ctx, sequence)
		if err != nil {
			return nil, err
		}
		return nil, j.damaged(position, sequence, errors.New(cause))
	}
	e, err := parseEntry(data)
	if err != nil {
		return nil, j.damaged(position, sequence, err)
	}
	return e, nil
}

var (
	errReplaced    = errors.New("is not the one that was written")
	errBrokenChain = errors.New("breaks the hash chain: it, or the entry before it, was changed")
)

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
		if err := head.checkNext(e); err != nil {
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

// Entries visits the stored bytes of the entries after a sequence number, up to a
// head. Each is visited only once the next entry, or the head, has confirmed its hash.
func (j *Journal) Entries(ctx context.Context, after uint64, to Head, visit func(raw []byte) error) error {
	var held *entry
	for sequence := after + 1; sequence <= to.Sequence; sequence++ {
		position := to.Position // a guess, where the walk starts at damage; a survey is exact
		if held != nil && held.kind != fragment {
			position = held.first + uint64(held.count)
		}
		e, err := j.fetch(ctx, sequence, position)
		if err == nil && held != nil {
			if e.previous != held.hash {
				return j.damaged(position, sequence, errBrokenChain)
			}
			err = visit(held.raw)
		}
		if err != nil {
			return err
		}
		held = e
	}
	switch {
	case held == nil:
		return nil
	case held.hash != to.Hash:
		return j.damaged(max(held.first, 1), to.Sequence, errReplaced)
	}
	return visit(held.raw)
}

// Items visits the commit's events from position first to last, reading only the
// fragments that hold them.
func (c *Commit) Items(ctx context.Context, first, last uint64, visit func(*Item) error) error {
	visitBlock := func(b block, position, sequence uint64) error {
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
		return visitBlock(block{c.entry.body, c.entry.count}, c.entry.first, c.Head.Sequence)
	}
	spans, err := c.entry.spans()
	if err != nil {
		return c.j.damaged(c.entry.first, c.Head.Sequence, err)
	}
	for _, s := range spans {
		if s.first > last || s.first+uint64(s.events) <= first {
			continue
		}
		data, err := c.assemble(ctx, s.pieces, s.first)
		if err != nil {
			return err
		}
		if err := visitBlock(block{data, s.events}, s.first, s.pieces[len(s.pieces)-1].sequence); err != nil {
			return err
		}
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
