package journal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// A cluster keeps tokens in a stream beside the log, with one message for each. So
// all who share the log share them, while no merge or export carries them. It is no
// key-value bucket, since any replica may answer for one, and a stale answer
// would bring a revoked token back. An embedded store keeps them in files.

type tokenStream = atomic.Pointer[jetstream.Stream]

func (s *stream) tokensName() string            { return s.name + "_TOKENS" }
func (s *stream) tokenSubject(id string) string { return s.subjects + ".token." + id }

// putBeside publishes to a stream beside the log that keeps one message on each
// subject of a pattern. It makes the stream if there is none.
func (s *stream) putBeside(ctx context.Context, name, pattern, subject string, data []byte, options ...jetstream.PublishOpt) error {
	return s.persist(ctx, func(ctx context.Context) error {
		_, err := s.js.Stream(ctx, name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			err = s.createBeside(ctx, name, pattern)
		}
		if err == nil {
			_, err = s.js.Publish(ctx, subject, data, options...)
		}
		return err
	})
}

func (s *stream) createBeside(ctx context.Context, name, pattern string) error {
	log, err := s.js.Stream(ctx, s.name)
	if err != nil {
		return err
	}
	_, err = s.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: name, Subjects: []string{pattern}, Storage: jetstream.FileStorage,
		MaxMsgsPerSubject: 1, Replicas: log.CachedInfo().Config.Replicas, DenyDelete: true, DenyPurge: true,
		Duplicates: 100 * time.Millisecond,
	})
	return err
}

// PutToken stores or replaces a token's record, durably. The id is letters and digits.
func (j *Journal) PutToken(ctx context.Context, id string, record []byte) error {
	if !j.clustered {
		return folder.PutToken(j.dir, id, record)
	}
	s := j.stream
	if err := s.putBeside(ctx, s.tokensName(), s.tokenSubject("*"), s.tokenSubject(id), record); err != nil {
		return fmt.Errorf("store token %s: %w", id, err)
	}
	return nil
}

// Token returns a token's record, or nil if there is none.
func (j *Journal) Token(ctx context.Context, id string) (record []byte, err error) {
	if !j.clustered {
		return folder.Token(j.dir, id)
	}
	s := j.stream
	err = s.persist(ctx, func(ctx context.Context) error {
		if j.tokens.Load() == nil {
			handle, err := s.js.Stream(ctx, s.tokensName())
			if err != nil {
				return err
			}
			j.tokens.Store(&handle)
		}
		msg, err := (*j.tokens.Load()).GetLastMsgForSubject(ctx, s.tokenSubject(id))
		if err == nil {
			record = msg.Data
		}
		return err
	})
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) && !errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, fmt.Errorf("read token %s: %w", id, err)
	}
	return record, nil
}

// TokenIDs lists the tokens, in no order.
func (j *Journal) TokenIDs(ctx context.Context) (ids []string, err error) {
	if !j.clustered {
		return folder.TokenIDs(j.dir)
	}
	s := j.stream
	var info *jetstream.StreamInfo
	err = s.persist(ctx, func(ctx context.Context) error {
		handle, err := s.js.Stream(ctx, s.tokensName()) // its own, since Info writes to the handle
		if err == nil {
			info, err = handle.Info(ctx, jetstream.WithSubjectFilter(s.tokenSubject("*")))
		}
		return err
	})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("list the tokens: %w", err)
	}
	for subject := range info.State.Subjects {
		ids = append(ids, strings.TrimPrefix(subject, s.tokenSubject("")))
	}
	return ids, nil
}

// EverHadTokens reports whether a token was ever stored, even if its record has since been lost.
func (j *Journal) EverHadTokens(ctx context.Context) (bool, error) {
	if !j.clustered {
		return folder.EverHadTokens(j.dir)
	}
	s := j.stream
	err := s.persist(ctx, func(ctx context.Context) error {
		_, err := s.js.Stream(ctx, s.tokensName())
		return err
	})
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return false, fmt.Errorf("look for tokens: %w", err)
	}
	return err == nil, nil
}
