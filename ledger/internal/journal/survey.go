package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"slices"

	"github.com/benchledger/benchledger/events"
)

// intactEntries yields the offset and bytes of each entry in data that passes its
// checksum, whatever lies between them.
func intactEntries(data []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for offset := 0; ; {
			next := bytes.Index(data[offset:], []byte(magic))
			if next < 0 {
				return
			}
			offset += next
			size := entrySize(data[offset:])
			if size > len(data)-offset || !intact(data[offset:offset+size]) {
				size = 1
			} else if !yield(offset, data[offset:offset+size]) {
				return
			}
			offset += size
		}
	}
}

// located is an entry that was found. It has a body only if it is a closing one.
type located struct {
	entry
	size int
	load func(context.Context) ([]byte, error)
}

// Survey is what is left of a log: the entries that can be found in files or a
// stream, without JetStream's help and past any damage.
type Survey struct {
	// known is the head that the log is known to have reached.
	known Head
	found map[uint64][]*located
	// chosen has those of found that belong to the log, and order their sequence numbers.
	chosen map[uint64]*located
	order  []uint64
	// sound ends the unbroken chain from the start, which takes size bytes.
	sound Head
	size  int64

	// bad lists the block files that JetStream would cut, and torn the last if it ends in part of a record.
	bad, torn []string
	// EndUnknown says that entries may have followed those that are found or known.
	EndUnknown bool
}

// NewSurvey returns a survey that has found nothing yet, of a log that has reached a head.
func NewSurvey(known Head) *Survey { return &Survey{known: known, found: map[uint64][]*located{}} }

func (s *Survey) add(raw []byte, load func(context.Context) ([]byte, error)) error {
	e, err := parseEntry(raw)
	if errors.Is(err, events.ErrNewer) {
		return fmt.Errorf("an entry of the log %w: upgrade benchledger", err)
	}
	if err != nil || slices.ContainsFunc(s.found[e.sequence], func(l *located) bool { return l.hash == e.hash }) {
		return nil //nolint:nilerr // what is no entry is passed over
	}
	e.raw = nil
	if e.kind == closing {
		e.body = bytes.Clone(e.body)
	} else {
		e.body = nil
	}
	s.found[e.sequence] = append(s.found[e.sequence], &located{*e, len(raw), load})
	return nil
}

func (s *Survey) addData(path string, data []byte) error {
	for offset, raw := range intactEntries(data) {
		size := len(raw)
		if err := s.add(raw, func(context.Context) ([]byte, error) { return readAt(path, offset, size) }); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func readAt(path string, offset, size int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = file.ReadAt(data, int64(offset))
	return data, errors.Join(err, file.Close())
}

// AddFiles looks for entries in files of any kind.
func (s *Survey) AddFiles(ctx context.Context, paths ...string) error {
	for _, path := range paths {
		data, err := os.ReadFile(path)
		err = errors.Join(err, ctx.Err())
		if err == nil {
			err = s.addData(path, data)
		}
		if err != nil {
			return err
		}
	}
	s.choose()
	return nil
}

// surveyBlocks looks at the files of an embedded log.
func surveyBlocks(ctx context.Context, logDir string, known Head) (*Survey, error) {
	s := NewSurvey(known)
	blocks, err := listBlocks(logDir)
	if err != nil {
		return nil, err
	}
	for i, b := range blocks {
		// What a failing disk gives before its error is still worth a look.
		data, err := os.ReadFile(b.path)
		if errors.Is(err, os.ErrPermission) || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
		switch state, _ := checkBlock(b.index, data); {
		case err == nil && state == blockTorn && i == len(blocks)-1:
			s.torn = []string{b.path}
		case err != nil || state != blockSound:
			s.bad = append(s.bad, b.path)
		}
		if err := s.addData(b.path, data); err != nil {
			return nil, err
		}
	}
	s.choose()
	return s, nil
}

// choose goes back from the end, where each entry names the one before it. After
// a gap an entry has only its checksum to confirm it, and the first found is taken.
func (s *Survey) choose() {
	s.chosen = map[uint64]*located{}
	for _, sequence := range slices.Backward(slices.Sorted(maps.Keys(s.found))) {
		want, next := s.found[sequence][0].hash, s.chosen[sequence+1]
		if sequence == s.known.Sequence {
			want = s.known.Hash
			if next != nil && next.previous != want { // they go on from another log
				clear(s.chosen)
			}
		} else if next != nil {
			want = next.previous
		}
		if i := slices.IndexFunc(s.found[sequence], func(l *located) bool { return l.hash == want }); i >= 0 {
			s.chosen[sequence] = s.found[sequence][i]
		}
	}
	s.order, s.sound, s.size = slices.Sorted(maps.Keys(s.chosen)), Head{}, 0
	for e := s.chosen[1]; e != nil && s.sound.checkNext(&e.entry) == nil; e = s.chosen[s.sound.Sequence+1] {
		s.sound, s.size = s.sound.after(&e.entry), s.size+int64(e.size)
	}
}

// Match says whether two surveys are of one log.
type Match int

// MatchUnknown is for surveys that have no sequence number in common.
const (
	MatchUnknown Match = iota
	SameLog
	OtherLog
)

// Match compares the entries that have a number in both surveys. It is another log if they differ
// on an entry whose hash the next one confirms, or if they agree on none.
func (s *Survey) Match(other *Survey) (k Match) {
	for sequence, theirs := range other.chosen {
		ours, next, known := s.chosen[sequence], s.chosen[sequence+1], sequence == s.known.Sequence
		switch {
		case ours != nil && next != nil && ours.hash != theirs.hash:
			return OtherLog
		case (ours != nil && ours.hash == theirs.hash) || (next != nil && next.previous == theirs.hash) || (known && theirs.hash == s.known.Hash):
			k = SameLog
		case k == MatchUnknown && (ours != nil || next != nil || known):
			k = OtherLog
		}
	}
	return k
}

// With returns a survey of what either has found, and the later of their known heads.
func (s *Survey) With(other *Survey) *Survey {
	both := NewSurvey(s.known)
	both.bad, both.torn, both.EndUnknown = s.bad, s.torn, s.EndUnknown
	if other.known.Sequence > s.known.Sequence && (s.known.Sequence == 0 || other.holds(s.known)) {
		both.known = other.known
	}
	for _, from := range []*Survey{s, other} {
		for sequence, found := range from.found {
			both.found[sequence] = append(both.found[sequence], found...)
		}
	}
	both.choose()
	return both
}

func (s *Survey) holds(h Head) bool {
	e := s.chosen[h.Sequence]
	return h.Sequence == 0 || (e != nil && e.hash == h.Hash)
}

// last returns the highest sequence number that was found.
func (s *Survey) last() uint64 {
	if len(s.order) == 0 {
		return 0
	}
	return s.order[len(s.order)-1]
}

// Whole reports whether the chain is unbroken up to the known head and all that was found past it.
func (s *Survey) Whole() bool { return s.sound.Sequence >= max(s.known.Sequence, s.last()) }

// Anchored reports whether the log's head is known from outside it.
func (s *Survey) Anchored() bool { return s.known.Sequence > 0 }

// Sound returns the end of the chain that is unbroken from the start.
func (s *Survey) Sound() Head { return s.sound }

// get returns nil for an entry that was not found, or has changed since.
func (s *Survey) get(ctx context.Context, sequence uint64) ([]byte, error) {
	e := s.chosen[sequence]
	if e == nil {
		return nil, nil
	}
	raw, err := e.load(ctx)
	if err != nil {
		return nil, fmt.Errorf("read log entry %d: %w", sequence, err)
	}
	if !intact(raw) {
		return nil, nil
	}
	return raw, nil
}

// whyAbsent says why an entry was not found, in words that follow "entry N".
func (s *Survey) whyAbsent(sequence uint64) string {
	switch e := s.chosen[sequence]; {
	case e != nil && sequence == s.sound.Sequence+1:
		return s.sound.checkNext(&e.entry).Error()
	case e == nil && len(s.found[sequence]) > 0:
		return errReplaced.Error()
	case sequence > s.last() && len(s.bad) == 0:
		return lostTail
	}
	return gap
}

const (
	lostTail = "and all after it are gone: the log has lost its tail"
	gap      = "is missing or corrupt: the log has a gap"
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
