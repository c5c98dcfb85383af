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

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/ledger/internal/tree"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/projections"
)

// CheckpointOptions say what [Ledger.Checkpoint] signs.
type CheckpointOptions struct {
	AsOf AsOf
	// Since asks for the proof that the log extends its first so many events.
	Since uint64
}

// Checkpoint signs the head of the log's Merkle tree. It reads only what is new
// since the last. A ledger that is known to be damaged signs nothing.
func (l *Ledger) Checkpoint(ctx context.Context, o CheckpointOptions) (*proof.Checkpoint, error) {
	size, err := l.Position(ctx, o.AsOf)
	if err != nil {
		return nil, err
	}
	t, c, err := l.signedTree(ctx, size)
	if err != nil {
		return nil, err
	}
	consistency, err := t.Consistency(o.Since)
	c.Consistency = digests(consistency)
	return c, err
}

func digests(hashes []tlog.Hash) (all []events.Digest) {
	for _, h := range hashes {
		all = append(all, events.Digest(h))
	}
	return all
}

func (l *Ledger) signedTree(ctx context.Context, size uint64) (*tree.Tree, *proof.Checkpoint, error) {
	if d := l.Damage(); d != nil {
		return nil, nil, d
	}
	groups, err := l.growGroups(ctx, size)
	if err != nil {
		return nil, nil, err
	}
	t := l.treeOf(ctx, size, groups)
	root, err := t.Root()
	if err != nil {
		return nil, nil, err
	}
	key, err := l.key(ctx)
	if err != nil {
		return nil, nil, err
	}
	c, err := key.sign(size, root)
	return t, c, err
}

func (l *Ledger) treeOf(ctx context.Context, size uint64, groups []tlog.Hash) *tree.Tree {
	return &tree.Tree{Size: size, Groups: groups, Read: func(first, last uint64, visit func([]byte)) error {
		return l.between(ctx, first, last, func(c *journal.Commit) error {
			return c.Items(ctx, first, last, func(item *journal.Item) error {
				visit(item.Leaf)
				return nil
			})
		})
	}}
}

// between visits the commits that hold the positions from first to last.
func (l *Ledger) between(ctx context.Context, first, last uint64, visit func(*journal.Commit) error) error {
	ends, err := queryFolded(ctx, l, AsOf{}, func(v *projections.View) ([2]journal.Head, error) {
		to, _ := v.MarkAfter(last)
		v.RewindTo(first - 1)
		return [2]journal.Head{journal.Head(v.MarkBefore()), journal.Head(to)}, nil
	})
	if err != nil {
		return err
	}
	return l.journal.Scan(ctx, ends[0], ends[1], visit)
}

var groupHashes = projections.OutboxTable("tree") // number of a group of leaves → its hash

func storedGroups(v *projections.View) (groups []tlog.Hash) {
	for row := range v.Facts(groupHashes.Key()) {
		if number, _ := row.Key[len(groupHashes.Key()):].CutUint(); number != uint64(len(groups)) || len(row.Value) != tlog.HashSize {
			v.Fail(errors.New("a hash of the Merkle tree is missing"))
			return nil
		}
		groups = append(groups, tlog.Hash(row.Value))
	}
	return groups
}

// growGroups returns the hashes of the full groups within a size, and keeps those that it had to compute.
func (l *Ledger) growGroups(ctx context.Context, size uint64) ([]tlog.Hash, error) {
	stored, err := queryFolded(ctx, l, AsOf{}, func(v *projections.View) ([]tlog.Hash, error) { return storedGroups(v), nil })
	done, goal := uint64(len(stored))*tree.GroupSize, size/tree.GroupSize*tree.GroupSize
	if err != nil || done >= goal {
		return stored, err
	}
	builder, position := tree.Builder{Groups: stored}, done
	err = l.treeOf(ctx, size, nil).Read(done+1, goal, func(leaf []byte) {
		builder.Add(leaf)
		position++
		l.report("hashing", position-done, goal-done)
	})
	if err != nil {
		return nil, err
	}
	l.deriving.Lock()
	defer l.deriving.Unlock()
	return queryFolded(ctx, l, AsOf{}, func(v *projections.View) ([]tlog.Hash, error) {
		outbox := l.worker.Outbox()
		for number := len(storedGroups(v)); number < len(builder.Groups); number++ { // counted again, as a rebuild may have come between
			outbox.Set(groupHashes.Key().Uint(uint64(number)), builder.Groups[number][:])
		}
		return builder.Groups, outbox.Close(true)
	})
}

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
	return l.journal.ProposeSigner(ctx, k.public) // once a user has been told this key, every node must sign with it
}
