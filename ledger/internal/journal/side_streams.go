package journal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// A cluster keeps tokens, and the public key that its nodes sign with, in side streams: streams beside
// the log that hold one message on each subject. So all nodes share them, and no merge or export
// carries them. A key-value bucket would not do: any replica may answer for one, and a stale answer
// would bring a revoked token back. The private key never leaves the nodes. An embedded store uses files.

func (s *stream) tokensName() string            { return s.name + "_TOKENS" }
func (s *stream) tokenSubject(id string) string { return s.subjects + ".token." + id }

// putSideMessage publishes to a stream beside the log that keeps one message on each
// subject of a pattern. It makes the stream if there is none.
func (s *stream) putSideMessage(ctx context.Context, name, pattern, subject string, data []byte, options ...jetstream.PublishOpt) error {
	return s.retry(ctx, func(ctx context.Context) error {
		_, err := s.js.Stream(ctx, name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			err = s.createSideStream(ctx, name, pattern)
		}
		if err == nil {
			_, err = s.js.Publish(ctx, subject, data, options...)
		}
		return err
	})
}

func (s *stream) createSideStream(ctx context.Context, name, pattern string) error {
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

// getSideMessage returns nil if there is no such stream or message.
func (s *stream) getSideMessage(ctx context.Context, name, subject string) (data []byte, err error) {
	err = s.retry(ctx, func(ctx context.Context) (err error) {
		known, _ := s.sideStreams.Load(name)
		handle, ok := known.(jetstream.Stream)
		if !ok {
			if handle, err = s.js.Stream(ctx, name); err != nil {
				return err
			}
			s.sideStreams.Store(name, handle)
		}
		msg, err := handle.GetLastMsgForSubject(ctx, subject)
		if err == nil {
			data = msg.Data
		}
		return err
	})
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) && !errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, fmt.Errorf("read %s: %w", subject, err)
	}
	return data, nil
}

// PutToken stores or replaces a token's record, durably. The id is letters and digits.
func (j *Journal) PutToken(ctx context.Context, id string, record []byte) error {
	if !j.clustered {
		return folder.PutToken(j.dir, id, record)
	}
	s := j.stream
	if err := s.putSideMessage(ctx, s.tokensName(), s.tokenSubject("*"), s.tokenSubject(id), record); err != nil {
		return fmt.Errorf("store token %s: %w", id, err)
	}
	return nil
}

// Token returns a token's record, or nil if there is none.
func (j *Journal) Token(ctx context.Context, id string) ([]byte, error) {
	if !j.clustered {
		return folder.Token(j.dir, id)
	}
	return j.stream.getSideMessage(ctx, j.stream.tokensName(), j.stream.tokenSubject(id))
}

// TokenIDs lists the tokens, in no order.
func (j *Journal) TokenIDs(ctx context.Context) (ids []string, err error) {
	if !j.clustered {
		return folder.TokenIDs(j.dir)
	}
	s := j.stream
	var info *jetstream.StreamInfo
	err = s.retry(ctx, func(ctx context.Context) error {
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
	err := s.retry(ctx, func(ctx context.Context) error {
		_, err := s.js.Stream(ctx, s.tokensName())
		return err
	})
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return false, fmt.Errorf("look for tokens: %w", err)
	}
	return err == nil, nil
}

func (s *stream) signerName() string    { return s.name + "_SIGNER" }
func (s *stream) signerSubject() string { return s.subjects + ".signer" }

// Signer returns the public key of a cluster, or "" if it has none yet or the log is embedded.
func (j *Journal) Signer(ctx context.Context) (string, error) {
	if !j.clustered {
		return "", nil
	}
	public, err := j.stream.getSideMessage(ctx, j.stream.signerName(), j.stream.signerSubject())
	return string(public), err
}

// ProposeSigner makes a public key the cluster's, unless another node came first, and
// returns the one that holds. An embedded log takes any.
func (j *Journal) ProposeSigner(ctx context.Context, public string) (string, error) {
	if !j.clustered {
		return public, nil
	}
	s := j.stream
	refusal := s.putSideMessage(ctx, s.signerName(), s.signerSubject(), s.signerSubject(), []byte(public), jetstream.WithExpectLastSequence(0))
	agreed, err := j.Signer(ctx)
	if agreed == "" {
		return "", fmt.Errorf("store the cluster's public key: %w", errors.Join(refusal, err))
	}
	return agreed, nil
}
