package ledger

import (
	"context"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/proof"
)

// API is a ledger, whether this process has the store ([Open]) or a server does
// ([Dial]). Answers and errors are the same either way; [Ledger] documents each
// method. Releases add methods, so embed the interface to implement it.
type API interface {
	Writer
	Reader
	Comparer
	Auditor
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
