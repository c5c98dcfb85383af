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
	if k.signer, err = note.NewSigner(lines[0]); err == nil {
		k.public = lines[1]
		_, err = k.sign(0, tlog.Hash{})
	}
	if err != nil {
		return k, fmt.Errorf("%s is not a sound signing key: put a copy of it back, or delete it to sign with a new one from now on", path)
	}
	return k, nil
}

// key makes the store's own key when it is first needed. One that the caller named must exist.
func (l *Ledger) key() (signingKey, error) {
	l.keying.Lock()
	defer l.keying.Unlock()
	k, err := readKey(l.keyFile())
	if !errors.Is(err, fs.ErrNotExist) || l.options.SigningKey != "" {
		return k, err
	}
	private, public, err := note.GenerateKey(rand.Reader, "benchledger/"+strings.ToLower(rand.Text()[:12]))
	if err != nil {
		return k, err
	}
	if err := folder.WriteSecret(l.keyFile(), []byte(private+"\n"+public+"\n")); err != nil {
		return k, folder.Unwritable(l.folder.Path, fmt.Errorf("make its signing key: %w", err))
	}
	l.options.Notify("made a new key in " + l.keyFile() + ": keep a copy of that file, and give those who check your proofs its public key, " + public)
	return readKey(l.keyFile())
}

// PublicKey returns the key that checks the ledger's checkpoints. Before the first, there is none.
func (l *Ledger) PublicKey(context.Context) (string, error) {
	if err := l.checkOpen(); err != nil {
		return "", err
	}
	k, err := readKey(l.keyFile())
	if errors.Is(err, fs.ErrNotExist) && l.options.SigningKey == "" {
		return "", notFoundf("the ledger has signed nothing yet, and so has no key")
	}
	return k.public, err
}
