package journal

import (
	"context"
	"fmt"
	"slices"
)

// Span is the positions from First to Last.
type Span struct {
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
}

// Len returns the number of positions.
func (s Span) Len() uint64 { return s.Last - s.First + 1 }

func (s Span) String() string {
	if s.First == s.Last {
		return fmt.Sprint(s.First)
	}
	return fmt.Sprint(s.First, "-", s.Last)
}

// AddSpan appends positions that follow all in spans, as part of the last span if they touch it.
func AddSpan(spans []Span, s Span) []Span {
	if n := len(spans); n > 0 && spans[n-1].Last+1 >= s.First {
		spans[n-1].Last = s.Last
		return spans
	}
	return append(spans, s)
}

// blocks visits, in order, the blocks of which every piece was found.
func (s *Survey) blocks(visit func(span) error) (end uint64, err error) {
	next := uint64(1)
	for _, sequence := range s.order {
		e := s.chosen[sequence]
		if e.kind == fragment || e.first < next {
			continue
		}
		spans := []span{{[]fragmentRef{{sequence, e.hash, e.count}}, e.first, e.count}}
		if e.kind == closing {
			spans, _ = e.spans() // if they do not add up, all its events are lost
		}
		for _, b := range spans {
			if slices.ContainsFunc(b.pieces, func(ref fragmentRef) bool { return !s.holds(Head{Sequence: ref.sequence, Hash: ref.hash}) }) {
				continue
			}
			if err := visit(b); err != nil {
				return 0, err
			}
		}
		next = e.first + uint64(e.count)
	}
	return max(next-1, s.known.Position), nil
}

// Lost lists the positions whose events were not found, and returns the last position that the log had.
func (s *Survey) Lost() (lost []Span, end uint64) {
	next := uint64(1)
	end, _ = s.blocks(func(b span) error {
		if b.first > next {
			lost = append(lost, Span{next, b.first - 1})
		}
		next = b.first + uint64(b.events)
		return nil
	})
	if end >= next {
		lost = append(lost, Span{next, end})
	}
	return lost, end
}

// Items visits the events that were found after a position.
func (s *Survey) Items(ctx context.Context, after uint64, visit func(*Item) error) error {
	_, err := s.blocks(func(b span) error {
		if b.first <= after {
			return nil
		}
		var data []byte
		for _, ref := range b.pieces {
			raw, err := s.need(ctx, ref.sequence)
			if err != nil {
				return err
			}
			data = append(data, raw[headerSize:]...)
			if len(data) > 2*maxBlock {
				break
			}
		}
		items, _ := block{data, b.events}.items(b.first) // the caller sees a gap in the positions
		for i := range items {
			if err := visit(&items[i]); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	return err
}

func (s *Survey) need(ctx context.Context, sequence uint64) ([]byte, error) {
	raw, err := s.get(ctx, sequence)
	if err == nil && raw == nil {
		err = fmt.Errorf("log entry %d changed while it was being read", sequence)
	}
	return raw, err
}
