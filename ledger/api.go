package ledger

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/projections/contests"
)

// API is a ledger, whether this process has the store ([Open]) or a server does
// ([Dial]). Answers and errors are the same either way; [Ledger] documents each
// method. Releases add methods, so embed the interface to implement it.
type API interface {
	Writer
	Reader
	Comparer
	Auditor
	ContestReader
	ContestRunner
	Keyring
	Watcher
	Close() error
}

var (
	_ API = (*Ledger)(nil)
	_ API = (*Client)(nil)
)

// Writer appends events.
type Writer interface {
	Append(ctx context.Context, batches ...*events.Batch) (Receipt, error)
	DryRun(ctx context.Context, b *events.Batch) (Receipt, error)
	MissingAncestry(ctx context.Context, project string, chains []events.Chain) ([]string, error)
}

// Auditor reads, checks and signs the log itself.
type Auditor interface {
	Log(ctx context.Context, f LogFilter, visit func(*events.Record) error) error
	Verify(ctx context.Context, o VerifyOptions) (Verification, error)
	Entries(ctx context.Context, after uint64, visit func(entry []byte) error) error
	PrivateFiles(ctx context.Context) ([]contests.File, error)
	Private(ctx context.Context, project string, hash events.Digest) ([]byte, error)
	Checkpoint(ctx context.Context, o CheckpointOptions) (*proof.Checkpoint, error)
	Prove(ctx context.Context, s Scope, ref string) (*proof.Proof, error)
	PublicKey(ctx context.Context) (string, error)
	Rebuild(ctx context.Context) (uint64, error)
	Damage() *Damage
}

// Keyring manages the tokens that a server accepts.
type Keyring interface {
	CreateToken(ctx context.Context, g Grant) (IssuedToken, error)
	Tokens(ctx context.Context) ([]Token, error)
	RevokeToken(ctx context.Context, id string) (Token, error)
}

// Connect is [Open] for a store that a server may hold: it returns a [*Client] of
// that server, with the rights of the store's owner, or else the [*Ledger]. While
// it waits for the store, it notices a server that takes it.
func Connect(ctx context.Context, dir string, o Options) (API, error) {
	if c := dialStoreServer(ctx, dir, o); c != nil {
		return c, nil
	}
	waiting, stop := context.WithCancel(ctx)
	found := make(chan *Client, 1)
	go func() { found <- awaitServer(waiting, stop, dir, o) }()
	l, err := Open(waiting, dir, o)
	stop()
	switch c := <-found; {
	case c != nil && l == nil: // finding it ended the wait
		return c, nil
	case c != nil: // it has stopped since
		_ = c.Close() // which cannot fail
	case err != nil:
		return nil, err
	}
	_ = folder.RemoveServerInfo(dir) // a killed server's; if it stays, it costs the next command a refused connection
	return l, nil
}

// awaitServer looks for a server until ctx ends, and ends it on finding one.
func awaitServer(ctx context.Context, stop context.CancelFunc, dir string, o Options) *Client {
	for ctx.Err() == nil {
		sleep(ctx, 100*time.Millisecond)
		if c := dialStoreServer(ctx, dir, o); c != nil {
			stop()
			return c
		}
	}
	return nil
}

// dialStoreServer returns nil unless a server of this very store answers.
func dialStoreServer(ctx context.Context, dir string, o Options) *Client {
	info := folder.ReadServerInfo(dir)
	if info == nil {
		return nil
	}
	certificate, err := x509.ParseCertificate(info.Certificate)
	if err != nil {
		return nil
	}
	// One quick curve: the handshake is paid by every command, and never leaves this computer.
	only := &tls.Config{RootCAs: x509.NewCertPool(), CurvePreferences: []tls.CurveID{tls.X25519}}
	only.RootCAs.AddCert(certificate)
	c, err := newClient(info.URL, DialOptions{Token: info.Secret, Author: o.Author, TLS: only, Notify: o.Notify})
	if err != nil || !c.local {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	c.shown, c.neverRetry = info.PublicURL, true
	c, _ = c.checkServer(ctx, -1) // why it does not answer makes no difference
	return c
}

// ErrServed is wrapped when work on a store's own files finds that a server has the store.
var ErrServed = errors.New("stop that server first")

func servedError(dir string, c *Client) error {
	return fmt.Errorf("the ledger at %s is being served, at %s: %w", dir, c.URL(), ErrServed)
}

// openUnserved fails at once if a server has the store, where [Open] would wait.
func openUnserved(ctx context.Context, dir string, o Options) (*Ledger, error) {
	opened, err := Connect(ctx, dir, o)
	if c, served := opened.(*Client); served {
		return nil, errors.Join(servedError(dir, c), c.Close())
	}
	l, _ := opened.(*Ledger)
	return l, err
}
