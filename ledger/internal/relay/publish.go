// Package relay copies verdict events to a JetStream stream, for any NATS client.
package relay

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/benchledger/benchledger/projections/feed"
)

const (
	cursorHeader = "Benchledger-Cursor"
	// sequenceHeader repeats a message's own number, which tells it from anything else in the stream.
	sequenceHeader = "Benchledger-Sequence"
	// trimmedHeader marks an event that lost its lists to fit in a message.
	trimmedHeader  = "Benchledger-Trimmed"
	attemptTimeout = 3 * time.Second
)

// ErrOvertaken means that another node published first, and will go on doing so.
var ErrOvertaken = errors.New("another node is publishing")

// Stream is a stream of verdict events.
type Stream struct {
	JS             jetstream.JetStream
	Name, Subjects string
	Replicas       int
	// inlet, unless empty, goes before each subject on the way in, and is then taken off.
	inlet string
}

// NewStream names a ledger's stream after the prefixes of its others.
func NewStream(js jetstream.JetStream, name, subjects string, replicas int) *Stream {
	return &Stream{js, name + "_VERDICTS", subjects + ".verdicts", replicas, ""}
}

// Open makes the stream if there is none.
func (s *Stream) Open(ctx context.Context) (jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	handle, err := s.JS.Stream(ctx, s.Name)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return handle, err
	}
	config := jetstream.StreamConfig{
		Name: s.Name, Subjects: []string{s.inlet + s.Subjects + ".>"}, Storage: jetstream.FileStorage, Replicas: s.Replicas,
		DenyDelete: true, DenyPurge: true, Duplicates: 100 * time.Millisecond,
	}
	if s.inlet != "" {
		config.SubjectTransform = &jetstream.SubjectTransformConfig{Source: config.Subjects[0], Destination: s.Subjects + ".>"}
	}
	return s.JS.CreateStream(ctx, config)
}

// Publish goes on from the stream's last event until something fails. Each message
// expects the one before it, so whoever publishes, each event is there once and in order.
func (s *Stream) Publish(ctx context.Context, watch func(from feed.Cursor, deliver func(*feed.Event) error) error) error {
	from, last, err := s.end(ctx)
	if err != nil {
		return err
	}
	return watch(from, func(e *feed.Event) error {
		msg, err := s.message(e, last+1)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
		defer cancel()
		_, err = s.JS.PublishMsg(ctx, msg, jetstream.WithExpectLastSequence(last))
		if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && strings.Contains(refusal.Description, "wrong last sequence") {
			return ErrOvertaken
		}
		last++
		return err
	})
}

func (s *Stream) end(ctx context.Context) (c feed.Cursor, last uint64, err error) {
	handle, err := s.Open(ctx)
	if err != nil {
		return c, 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	state := handle.CachedInfo().State
	for sequence := state.LastSeq; sequence > 0; sequence-- {
		msg, err := handle.GetMsg(ctx, sequence)
		if err != nil {
			return c, 0, fmt.Errorf("read message %d of %s, which holds the cursor: %w", sequence, s.Name, err)
		}
		if msg.Header.Get(sequenceHeader) == strconv.FormatUint(sequence, 10) {
			return c, state.LastSeq, c.UnmarshalText([]byte(msg.Header.Get(cursorHeader)))
		}
	}
	return c, state.LastSeq, nil
}

func (s *Stream) message(e *feed.Event, sequence uint64) (msg *nats.Msg, err error) {
	const headerRoom = 4096
	msg = nats.NewMsg(s.inlet + s.Subjects + "." + subjectToken(e.Project) + "." + string(e.Type))
	msg.Header.Set(cursorHeader, e.Cursor.String())
	msg.Header.Set(sequenceHeader, strconv.FormatUint(sequence, 10))
	msg.Data, err = json.Marshal(e, json.Deterministic(true))
	if int64(len(msg.Data)) > s.JS.Conn().MaxPayload()-headerRoom {
		trimmed := *e
		trimmed.Points, trimmed.Board, trimmed.Previous, trimmed.Comparison = nil, nil, nil, nil
		msg.Header.Set(trimmedHeader, "true")
		msg.Data, err = json.Marshal(&trimmed, json.Deterministic(true))
	}
	return msg, err
}

// subjectToken keeps a name from being a wildcard or several tokens. A long one becomes its hash.
func subjectToken(name string) string {
	if len(name) > 200 {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	}
	var token strings.Builder
	for _, b := range []byte(name) {
		if b == '-' || b == '_' || (b >= '0' && b <= '9') || (b|0x20 >= 'a' && b|0x20 <= 'z') {
			token.WriteByte(b)
		} else {
			fmt.Fprintf(&token, "%%%02X", b)
		}
	}
	return token.String()
}
