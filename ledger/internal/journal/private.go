package journal

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// A cluster keeps a private file in a side stream, in pieces that each fit a message. The last is shorter than the others.
const pieceSize = 512 << 10

func (s *stream) privateName() string { return s.name + "_PRIVATE" }

func (s *stream) pieceSubject(hash events.Digest, i int) string {
	return fmt.Sprintf("%s.private.%s.%d", s.subjects, hash, i)
}

// PutPrivate stores a file beside the log, durably, under its hash.
func (j *Journal) PutPrivate(ctx context.Context, data []byte) (events.Digest, error) {
	hash := events.Digest(sha256.Sum256(data))
	if !j.clustered {
		if err := folder.CheckRoom(j.dir, int64(len(data))); err != nil {
			return hash, err
		}
		return hash, folder.PutPrivate(j.dir, data)
	}
	s := j.stream
	for i := 0; i*pieceSize <= len(data); i++ {
		piece := data[i*pieceSize : min((i+1)*pieceSize, len(data))]
		if err := s.putSideMessage(ctx, s.privateName(), s.subjects+".private.>", s.pieceSubject(hash, i), piece); err != nil {
			return hash, fmt.Errorf("store the private file %s: %w", hash, err)
		}
	}
	return hash, nil
}

// Private returns the file with a hash, or an error that wraps [folder.ErrNoFile].
func (j *Journal) Private(ctx context.Context, hash events.Digest) (data []byte, _ error) {
	if !j.clustered {
		return folder.ReadPrivate(j.dir, hash)
	}
	for i := 0; len(data) == i*pieceSize; i++ {
		piece, err := j.stream.getSideMessage(ctx, j.stream.privateName(), j.stream.pieceSubject(hash, i))
		if err != nil {
			return nil, err
		}
		data = append(data, piece...)
	}
	if sha256.Sum256(data) != hash {
		return nil, fmt.Errorf("the cluster's private file %s is %w", hash, folder.ErrNoFile)
	}
	return data, nil
}
