// Package proof checks what a ledger has signed: a [Checkpoint] of its log, and a [Proof] that a run
// is under one. It needs no ledger, so anyone who knows the ledger's public key can use it.
package proof

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/benchledger/benchledger/events"
)

// ErrFalse is wrapped when a checkpoint or a proof can be read, and does not show what it claims.
var ErrFalse = errors.New("does not hold")

func falsef(what, format string, args ...any) error {
	return fmt.Errorf("the %s %w: %s", what, ErrFalse, fmt.Sprintf(format, args...))
}

// MaxCheckpointBytes bounds a checkpoint's text.
const MaxCheckpointBytes = 64 << 10

// Checkpoint is a signed head of the log's Merkle tree.
type Checkpoint struct {
	Events uint64        `json:"events"`
	Root   events.Digest `json:"root"`
	// PublicKey is the signer's, as the checkpoint itself has it. It proves nothing
	// until it is compared with one that is trusted.
	PublicKey string `json:"public_key"`
	// Note is the signed text, from which the fields above are read.
	Note string `json:"note"`
	// Consistency, if it was asked for, is for [Checkpoint.CheckExtension].
	Consistency []events.Digest `json:"consistency,omitempty"`
}

// lineEnd is what editors and mail make of one.
var lineEnd = regexp.MustCompile(`[ \t]*(\r\n?|\n)`)

// ParseCheckpoint reads a checkpoint's note, or its JSON, and checks it against the key that it names.
func ParseCheckpoint(text []byte) (*Checkpoint, error) {
	if len(text) > MaxCheckpointBytes {
		return nil, fmt.Errorf("not a checkpoint: it has more than %d KiB", MaxCheckpointBytes>>10)
	}
	var c Checkpoint
	text = bytes.TrimSpace(text)
	if !bytes.HasPrefix(text, []byte("{")) {
		c.Note = lineEnd.ReplaceAllString(string(text), "\n") + "\n"
	} else if err := json.Unmarshal(text, &c); err != nil {
		return nil, fmt.Errorf("not a checkpoint: %w", err)
	}
	lines := strings.SplitN(c.Note, "\n", 5)
	if len(lines) < 5 || !strings.HasPrefix(lines[3], "key ") {
		return nil, errors.New("not a checkpoint, which has a name, a size, a root hash and a key on its first four lines")
	}
	size, sizeErr := strconv.ParseUint(lines[1], 10, 62)
	root, rootErr := tlog.ParseHash(lines[2])
	key := strings.TrimPrefix(lines[3], "key ")
	verifier, err := note.NewVerifier(key)
	if err == nil {
		_, err = note.Open([]byte(c.Note), note.VerifierList(verifier))
	}
	if err != nil || sizeErr != nil || rootErr != nil || verifier.Name() != lines[0] {
		return nil, falsef("checkpoint", "it does not match its signature, so it was changed")
	}
	read := &Checkpoint{size, events.Digest(root), key, c.Note, c.Consistency}
	if c.PublicKey != "" && (c.Events != read.Events || c.Root != read.Root || c.PublicKey != key) {
		return nil, falsef("checkpoint", "its fields differ from its signed note")
	}
	return read, nil
}

// CheckPublicKey says what is wrong with the text of a public key, if anything.
func CheckPublicKey(key string) error {
	if strings.HasPrefix(key, "PRIVATE+KEY") {
		return errors.New("this is the private key, which must stay secret; 'benchledger checkpoint --public-key' prints the public one")
	}
	if _, err := note.NewVerifier(key); err != nil {
		return errors.New("not a public key, such as 'benchledger checkpoint --public-key' prints")
	}
	return nil
}

// CheckSigner fails unless the checkpoint was signed with a trusted key.
func (c *Checkpoint) CheckSigner(publicKey string) error {
	if c.PublicKey != publicKey {
		return falsef("checkpoint", "it is signed by another key, %s", c.PublicKey)
	}
	return nil
}

// CheckExtension fails unless a log of some size and root has the checkpoint's
// events as its first, by a consistency proof (RFC 6962).
func (c *Checkpoint) CheckExtension(size uint64, root events.Digest, consistency []events.Digest) error {
	switch {
	case size < c.Events:
		return falsef("checkpoint", "it covers %d events, and the log has only %d: events are gone", c.Events, size)
	case c.Events == 0:
		return nil
	case size >= 1<<62 || tlog.CheckTree(hashes(consistency), int64(size), tlog.Hash(root), int64(c.Events), tlog.Hash(c.Root)) != nil:
		return falsef("checkpoint", "the log's first %d events are not those that it covers: history was rewritten, or this is another ledger", c.Events)
	}
	return nil
}

func hashes(digests []events.Digest) []tlog.Hash {
	all := make([]tlog.Hash, len(digests))
	for i, d := range digests {
		all[i] = tlog.Hash(d)
	}
	return all
}
