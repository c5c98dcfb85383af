package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/proof"
)

// signingKey is an Ed25519 key. Its file has the private key on one line and the public key on the next.
type signingKey struct {
	signer note.Signer
	public string
}

func (k signingKey) sign(size uint64, root tlog.Hash) (*proof.Checkpoint, error) {
	signed, err := note.Sign(&note.Note{Text: fmt.Sprintf("%s\n%d\n%s\nkey %s\n", k.signer.Name(), size, root, k.public)}, k.signer)
	if err != nil {
		return nil, err
	}
	return proof.ParseCheckpoint(signed)
}

func (l *Ledger) keyFile() string {
	return cmp.Or(l.options.SigningKey, filepath.Join(l.folder.Path, "signing.key"))
}

func readKey(path string) (k signingKey, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return k, err
	}
	lines := append(strings.Fields(strings.TrimPrefix(string(text), "\uFEFF")), "", "")
	k.signer, err = note.NewSigner(lines[0])
	if err == nil {
		k.public = lines[1]
		_, err = k.sign(0, tlog.Hash{})
	}
	if err != nil {
		return k, fmt.Errorf("%s is not a sound signing key: put a copy of it back, or delete it to sign with a new one from now on", path)
	}
	return k, nil
}

// key returns the key to sign with. In a cluster it must be the one that the first node to sign used.
func (l *Ledger) key(ctx context.Context) (signingKey, error) {
	agreed, err := l.journal.Signer(ctx)
	if err != nil {
		return signingKey{}, err
	}
	k, err := l.ownKey(agreed == "")
	if err == nil && agreed == "" {
		agreed, err = l.journal.ProposeSigner(ctx, k.public)
	}
	if agreed != "" && agreed != k.public && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return signingKey{}, fmt.Errorf("signing %w: the cluster signs with the key %s, which this node lacks; "+
			"copy signing.key from a node that has it, or name a copy in BENCHLEDGER_SIGNING_KEY", ErrRefused, agreed)
	}
	return k, err
}

// ownKey reads the key's file, and may make the store's own if there is none. One that the caller named must exist.
func (l *Ledger) ownKey(mayMake bool) (signingKey, error) {
	l.keying.Lock()
	defer l.keying.Unlock()
	k, err := readKey(l.keyFile())
	if !errors.Is(err, fs.ErrNotExist) || l.options.SigningKey != "" || !mayMake {
		return k, err
	}
	private, public, err := note.GenerateKey(rand.Reader, "benchledger/"+strings.ToLower(rand.Text()[:12]))
	if err != nil {
		return k, err
	}
	if err := folder.WriteFile(l.keyFile(), []byte(private+"\n"+public+"\n")); err != nil {
		return k, folder.Unwritable(l.folder.Path, fmt.Errorf("make its signing key: %w", err))
	}
	l.options.Notify("made a new key in " + l.keyFile() + ": keep a copy of that file, and give those who check your proofs its public key, " + public)
	return readKey(l.keyFile())
}

// PublicKey returns the key that checks the ledger's checkpoints. Before the first, there is none.
func (l *Ledger) PublicKey(ctx context.Context) (string, error) {
	if err := l.checkOpen(); err != nil {
		return "", err
	}
	if agreed, err := l.journal.Signer(ctx); agreed != "" || err != nil {
		return agreed, err
	}
	k, err := readKey(l.keyFile())
	if errors.Is(err, fs.ErrNotExist) && l.options.SigningKey == "" {
		return "", notFoundf("the ledger has signed nothing yet, and so has no key")
	} else if err != nil {
		return "", err
	}
	return l.journal.ProposeSigner(ctx, k.public) // whoever is told a key will hold every node to it
}
