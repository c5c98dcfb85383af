package events

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Type names a kind of event.
type Type string

// Body is what an event says: a pointer to one of this package's event structs.
type Body interface {
	Type() Type
	check(r *rules)
}

// RunEvent is an event that its run's [Tally] covers. So does it the contexts and results of a part.
type RunEvent interface {
	Body
	// InRun returns the run's key and, if the event states the tally of those before it, that tally.
	InRun() (key string, stated *Tally)
}

// ID identifies an event in every ledger that holds it. Unless its producer
// chose one, it is the batch's id, a dot and the event's number in the batch.
type ID string

// Index returns the event's number in the named batch, if the id derives from it.
func (id ID) Index(batch string) (uint64, bool) {
	rest, ok := strings.CutPrefix(string(id), batch)
	if !ok || len(rest) < 2 || rest[0] != '.' || rest[1] == '0' {
		return 0, false
	}
	var n uint64
	for _, c := range []byte(rest[1:]) {
		digit := uint64(c - '0')
		if digit > 9 || n > (math.MaxUint64-digit)/10 {
			return 0, false
		}
		n = 10*n + digit
	}
	return n, true
}

func derivedID(batch string, index uint64) ID {
	var digits [20]byte
	return ID(batch + "." + string(strconv.AppendUint(digits[:0], index, 10)))
}

// Event is one immutable fact. Only Project and Body are required: the batch
// supplies a missing ID, and the ledger a missing Author and Time.
type Event struct {
	ID      ID
	Author  string
	Time    Time
	Project string
	Body    Body

	// Origin is used in error messages and is never stored.
	Origin Origin
}

// Record is an event as a log holds it.
type Record struct {
	Event
	// Position is the event's number in this log, from 1.
	Position uint64
	// Batch is the id of the batch that first logged the event.
	Batch string
	// BatchSize is the number of events in the batch. It is set on the last one only.
	BatchSize int
	// Context is, for a result, the id of its context.
	Context ID
	// Leaf is the event's stored bytes, and Content the part of them that holds Body.
	Leaf, Content []byte
}

// Sink receives events in order.
type Sink interface {
	Add(Event) error
}

// Origin is the place in a user's input that something came from.
type Origin struct {
	File string
	Line int
}

func (o Origin) String() string {
	switch {
	case o.Line == 0:
		return o.File
	case o.File == "":
		return "line " + strconv.Itoa(o.Line)
	}
	return o.File + ":" + strconv.Itoa(o.Line)
}

// Errorf returns an [InputError] at this place.
func (o Origin) Errorf(format string, args ...any) error {
	return &InputError{Origin: o, Err: fmt.Errorf(format, args...)}
}

// InputError says that input was malformed or broke a rule, and where.
type InputError struct {
	Origin Origin
	Err    error
}

func (e *InputError) Error() string {
	if e.Origin == (Origin{}) {
		return e.Err.Error()
	}
	return e.Origin.String() + ": " + e.Err.Error()
}

func (e *InputError) Unwrap() error { return e.Err }

// Validate checks the rules that an event obeys on its own.
func (e *Event) Validate() error {
	if e.Body == nil {
		return e.Origin.Errorf("the event has no body")
	}
	var r rules
	r.optionalToken("id", string(e.ID))
	r.optionalName("author", e.Author)
	r.token("project", e.Project)
	r.optionalTime("time", e.Time)
	e.Body.check(&r)
	if r.err != nil {
		return e.Origin.Errorf("%s: %w", e.Body.Type(), r.err)
	}
	return nil
}
