package ledger

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/proof"
)

// The client's side of the routes of the log itself.

// Log is [Ledger.Log]. A token for one project gets the events of that one.
func (c *Client) Log(ctx context.Context, f LogFilter, visit func(*events.Record) error) error {
	x := asking(f.AsOf, wire.Params{wire.Count("after", &f.After, ""), wire.Fixed("project", f.Project)}, "events")
	x.accept = wire.Records
	return c.send(ctx, x, func(body io.Reader) error { return wire.ReadRecords(body, visit) })
}

// Entries is [Ledger.Entries].
func (c *Client) Entries(ctx context.Context, after uint64, visit func(entry []byte) error) error {
	x := exchange{path: wire.Path("entries"), params: wire.Params{wire.Count("after", &after, "")}, accept: wire.Entries}
	return c.send(ctx, x, func(body io.Reader) error { return wire.ReadEntries(body, visit) })
}

// Verify is [Ledger.Verify]. The server's proof that the log extends a checkpoint is checked here,
// against a root that is only its word: [Client.Checkpoint] gives one that it has signed.
func (c *Client) Verify(ctx context.Context, o VerifyOptions) (Verification, error) {
	params := wire.Params{wire.Flag("projections", &o.Projections, "")}
	if o.Since != nil {
		params = append(params, wire.Since(o.Since)...)
	}
	v, err := fetch[Verification](ctx, c, exchange{method: http.MethodPost, path: wire.Path("verify"), params: params})
	if err == nil {
		v.conclude(o.Since)
	}
	return v, err
}

// Checkpoint is [Ledger.Checkpoint].
func (c *Client) Checkpoint(ctx context.Context, o CheckpointOptions) (*proof.Checkpoint, error) {
	sent, err := fetch[proof.Checkpoint](ctx, c, asking(o.AsOf, wire.Params{wire.Count("since", &o.Since, "")}, "checkpoint"))
	if err != nil {
		return nil, err
	}
	signed, err := proof.ParseCheckpoint([]byte(sent.Note))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.shown, err)
	}
	signed.Consistency = sent.Consistency
	return signed, nil
}

// Prove is [Ledger.Prove].
func (c *Client) Prove(ctx context.Context, s Scope, ref string) (*proof.Proof, error) {
	return fetch[*proof.Proof](ctx, c, s.asking(nil, "runs", ref, "proof"))
}

// PublicKey is [Ledger.PublicKey].
func (c *Client) PublicKey(ctx context.Context) (string, error) {
	key, err := fetch[wire.PublicKey](ctx, c, exchange{path: wire.Path("public-key")})
	return key.PublicKey, err
}

// Rebuild is [Ledger.Rebuild].
func (c *Client) Rebuild(ctx context.Context) (uint64, error) {
	rebuilt, err := fetch[wire.Rebuilt](ctx, c, exchange{method: http.MethodPost, path: wire.Path("rebuild")})
	return rebuilt.Events, err
}
