package server

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/cost"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

// What work is taken to cost, in bytes. The figures are a little above the peaks that
// were measured, garbage included. Queries count their own; see projections.View.Spend.
const (
	// requestBytes covers a small answer and its compression.
	requestBytes = 1 << 20
	// logReaderBytes covers an entry of the log, unpacked and decoded.
	logReaderBytes = 16 << 20
	// eventBytes covers admitting and folding an event, and later deriving its verdict events.
	// eventGrowth covers the copies of each of its bytes.
	eventBytes, eventGrowth = 3072, 6
	// decodeGrowth is the most that a byte of a query or of a binary event grows by in decoding.
	decodeGrowth = 48
)

// allowance is the memory that a call has taken from the pool, and how much of it the work has used.
type allowance struct {
	mu           sync.Mutex
	taken, spent int64
	// fixed is what is spent before the work begins.
	fixed int64
}

// decodingBytes estimates the peak of decoding a body, which is over before any result can be counted.
func (c *call) decodingBytes(body *sizeEstimate) int64 {
	switch {
	case c.route.form:
		return decodeGrowth * body.bytes
	case c.route.verbatim:
		return 2 * body.bytes
	case c.media() == wire.Batches: // of which one event is decoded at a time
		return 3*body.bytes + decodeGrowth*min(body.bytes, events.MaxEventBytes)
	}
	return 4*body.bytes + body.decoded()
}

// reserve waits for the memory that the call is likely to need, and puts its work on the
// meter. What the work needs beyond that it gets only if it is free, since it may hold locks.
func (c *call) reserve(body *sizeEstimate) error {
	if c.caller.owner {
		return nil
	}
	fixed := requestBytes + decodeGrowth*int64(len(c.request.URL.RawQuery))
	if c.route.readsLog {
		fixed += logReaderBytes
	}
	most, needed := c.limits.memory.most(c.party), fixed+c.decodingBytes(body)
	if needed > most {
		return c.tooMuchMemory(most)
	}
	const usualGrowth, usualPerLine = 64, 8 << 10 // from harness output to a verdict
	likely := max(needed, min(fixed+max(usualGrowth*body.bytes, usualPerLine*body.lines), most/4*3))
	c.allowance.fixed = fixed + body.bytes
	c.ctx = cost.With(c.ctx, c.spend)
	return c.awaitMemory(likely)
}

// awaitMemory gives back what the call has, and waits for an amount with which to begin its work.
func (c *call) awaitMemory(bytes int64) error {
	a, p := &c.allowance, c.limits.memory
	a.mu.Lock()
	defer a.mu.Unlock()
	c.held.add(p, -a.taken)
	p.giveBack(c.party, a.taken)
	a.taken = 0
	if err := p.take(c.ctx, c.party, bytes); err != nil {
		return err
	}
	c.held.add(p, bytes)
	a.taken, a.spent = bytes, a.fixed
	return nil
}

var errCrowdedOut = wire.Problemf(wire.Busy, "other requests have the memory that this one needs")

// withMemory does work again, with more set aside, for as long as others crowd it out. Such work has stored
// nothing, or its error would be another. A large body would be on nobody's account meanwhile.
func withMemory[T any](c *call, work func() (T, error)) (T, error) {
	const smallBody = 256 << 10
	for {
		answer, err := work()
		if !errors.Is(err, errCrowdedOut) || len(c.body) > smallBody {
			return answer, err
		}
		reached := c.allowance.spent
		if err := c.awaitMemory(max(reached, min(4*reached, c.limits.memory.most(c.party)/4*3))); err != nil {
			return answer, err
		}
	}
}

// spend is the call's meter.
func (c *call) spend(bytes int) error {
	const step = 1 << 20
	a := &c.allowance
	a.mu.Lock()
	defer a.mu.Unlock()
	if c.ctx.Err() != nil { // nobody waits for the answer
		return c.ctx.Err()
	}
	a.spent += int64(bytes)
	if a.spent <= a.taken {
		return nil
	}
	most := c.limits.memory.most(c.party)
	if a.spent > most {
		return c.tooMuchMemory(most)
	}
	more := min(a.spent+step, most) - a.taken
	if !c.tryTake(c.limits.memory, more) {
		return errCrowdedOut
	}
	a.taken += more
	return nil
}

func (c *call) tooMuchMemory(most int64) error {
	advice := "send it in parts"
	if c.route.method == http.MethodGet {
		advice = "ask for less at a time"
	}
	return wire.Problemf(wire.TooLarge, "the request needs more than the %d MiB of memory that the server gives one caller; %s, or raise the server's --max-memory", most>>20, advice)
}

// spendOnWriting pays for admitting batches, before the ledger is locked for them.
func spendOnWriting(ctx context.Context, batches ...*events.Batch) error {
	total := 0
	for _, b := range batches {
		total += eventBytes*b.Len() + eventGrowth*b.Size()
	}
	return cost.Of(ctx)(total)
}

// sizeEstimate adds up what a text takes once it is decoded, whatever its format. Length says
// little of that: "{}," is three bytes, and a reader may make a large struct of it.
type sizeEstimate struct {
	bytes, lines int64
	// Readers decode one line of JSON Lines at a time, and split one line of text at a time.
	value, largestValue int64
	line, largestLine   int64
	// last is the two bytes before the next.
	last [2]byte
}

// The most that any reader was measured to take for an object, for an item of a list or a row, and for a word.
const objectBytes, itemBytes, wordBytes = 1280, 112, 48

func (s *sizeEstimate) Write(p []byte) (int, error) {
	s.bytes += int64(len(p))
	for _, c := range p {
		switch c {
		case '{', '<':
			if c == '{' && s.last == [2]byte{'}', '\n'} { // which no JSON value has within it
				s.largestValue, s.value = max(s.largestValue, s.value), 0
			}
			s.value += objectBytes
		case '[', ',', ';', '\t', '|':
			s.value += itemBytes
		case ' ':
			s.line += wordBytes
		case '\n':
			s.lines++
			s.largestLine, s.line = max(s.largestLine, s.line), 0
		case '\r':
			continue
		}
		s.last = [2]byte{s.last[1], c}
	}
	return len(p), nil
}

func (s *sizeEstimate) decoded() int64 {
	return max(s.largestValue, s.value, s.largestLine, s.line)
}
