package journal

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// A cluster keeps the public key that its nodes sign with, in a stream of one
// message. The private key never leaves the nodes.

func (s *stream) signerName() string    { return s.name + "_SIGNER" }
func (s *stream) signerSubject() string { return s.subjects + ".signer" }

// Signer returns the public key of a cluster, or "" if it has none yet or the log is embedded.
func (j *Journal) Signer(ctx context.Context) (public string, err error) {
	if !j.clustered {
		return "", nil
	}
	s := j.stream
	err = s.persist(ctx, func(ctx context.Context) error {
		handle, err := s.js.Stream(ctx, s.signerName())
		if err != nil {
			return err
		}
		msg, err := handle.GetLastMsgForSubject(ctx, s.signerSubject())
		if err == nil {
			public = string(msg.Data)
		}
		return err
	})
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) && !errors.Is(err, jetstream.ErrMsgNotFound) {
		return "", fmt.Errorf("read the cluster's public key: %w", err)
	}
	return public, nil
}

// ProposeSigner makes a public key the cluster's, unless another node came first, and
// returns the one that holds. An embedded log takes any.
func (j *Journal) ProposeSigner(ctx context.Context, public string) (string, error) {
	if !j.clustered {
		return public, nil
	}
	s := j.stream
	refusal := s.putBeside(ctx, s.signerName(), s.signerSubject(), s.signerSubject(), []byte(public), jetstream.WithExpectLastSequence(0))
	agreed, err := j.Signer(ctx)
	if agreed == "" {
		return "", fmt.Errorf("store the cluster's public key: %w", errors.Join(refusal, err))
	}
	return agreed, nil
}
