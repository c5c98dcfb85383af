package journal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Tokens are kept in a stream beside the log, with one message for each. So all
// who share the log share them, while no merge or export carries them. It is no
// key-value bucket, since any replica may answer for one, and a stale answer
// would bring a revoked token back.
const (
	tokenStreamName = "BENCHLEDGER_TOKENS"
	tokenPrefix     = "benchledger.token."
)

type tokenStream = atomic.Pointer[jetstream.Stream]

// openTokens returns nil if there is no stream and none is to be made.
func (j *Journal) openTokens(ctx context.Context, create bool) (jetstream.Stream, error) {
	if known := j.tokens.Load(); known != nil {
		return *known, nil
	}
	handle, err := j.stream.js.Stream(ctx, tokenStreamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if !create {
			return nil, nil
		}
		handle, err = j.createTokens(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("open the tokens: %w", err)
	}
	j.tokens.Store(&handle)
	return handle, nil
}

func (j *Journal) createTokens(ctx context.Context) (jetstream.Stream, error) {
	log, err := j.logInfo(ctx)
	if err != nil {
		return nil, err
	}
	return j.stream.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: tokenStreamName, Subjects: []string{tokenPrefix + "*"}, Storage: jetstream.FileStorage,
		MaxMsgsPerSubject: 1, Replicas: log.Config.Replicas, DenyDelete: true, DenyPurge: true,
		Duplicates: 100 * time.Millisecond,
	})
}

// logInfo takes a handle of its own, since asking a handle for news writes to it.
func (j *Journal) logInfo(ctx context.Context) (*jetstream.StreamInfo, error) {
	handle, err := j.stream.js.Stream(ctx, streamName)
	if err != nil {
		return nil, fmt.Errorf("ask for the log: %w", err)
	}
	return handle.CachedInfo(), nil
}

// LastSequence returns the number of the stream's last entry. It may run concurrently with anything.
func (j *Journal) LastSequence(ctx context.Context) (uint64, error) {
	info, err := j.logInfo(ctx)
	if err != nil {
		return 0, err
	}
	return info.State.LastSeq, nil
}

// PutToken stores or replaces a token's record, durably. The id is letters and digits.
func (j *Journal) PutToken(ctx context.Context, id string, record []byte) error {
	if _, err := j.openTokens(ctx, true); err != nil {
		return err
	}
	if _, err := j.stream.js.Publish(ctx, tokenPrefix+id, record); err != nil {
		return fmt.Errorf("store token %s: %w", id, err)
	}
	return nil
}

// Token returns a token's record, or nil if there is none.
func (j *Journal) Token(ctx context.Context, id string) ([]byte, error) {
	handle, err := j.openTokens(ctx, false)
	if handle == nil {
		return nil, err
	}
	msg, err := handle.GetLastMsgForSubject(ctx, tokenPrefix+id)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read token %s: %w", id, err)
	}
	return msg.Data, nil
}

// TokenIDs lists the tokens, in no order.
func (j *Journal) TokenIDs(ctx context.Context) (ids []string, err error) {
	handle, err := j.stream.js.Stream(ctx, tokenStreamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, nil
	}
	var info *jetstream.StreamInfo
	if err == nil {
		info, err = handle.Info(ctx, jetstream.WithSubjectFilter(tokenPrefix+"*"))
	}
	if err != nil {
		return nil, fmt.Errorf("list the tokens: %w", err)
	}
	for subject := range info.State.Subjects {
		ids = append(ids, strings.TrimPrefix(subject, tokenPrefix))
	}
	return ids, nil
}
