package ledger

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/comparator"
)

// The client's side of the routes that are not in the table of queries: writes, streams and audits.

// Append is [Ledger.Append]. All the batches travel in one request, within the server's limit on its size.
func (c *Client) Append(ctx context.Context, batches ...*events.Batch) (Receipt, error) {
	r, err := postBatches[wire.Receipt](ctx, c, exchange{path: wire.Path("events")}, batches...)
	if p, ok := errors.AsType[*Problem](err); ok && p.Stored != nil {
		r = *p.Stored
	}
	return r.Admitted(), err
}

// DryRun is [Ledger.DryRun].
func (c *Client) DryRun(ctx context.Context, b *events.Batch) (Receipt, error) {
	r, err := postBatches[wire.Receipt](ctx, c, exchange{path: wire.Path("events"), params: wire.Params{wire.Fixed("dry_run", "true")}}, b)
	return r.Admitted(), err
}

// MissingAncestry is [Ledger.MissingAncestry].
func (c *Client) MissingAncestry(ctx context.Context, project string, chains []events.Chain) ([]string, error) {
	missing, err := postJSON[wire.Commits](ctx, c, exchange{path: wire.Path("projects", project, "missing-ancestry")}, wire.Ancestry{Chains: chains})
	return missing.Commits, err
}

// Position is [Ledger.Position]. Every page of a list says where it is.
func (c *Client) Position(ctx context.Context, asOf AsOf) (uint64, error) {
	page, err := fetch[wire.Page[string]](ctx, c, asking(asOf, wire.Params{wire.Fixed("limit", "1")}, "projects"))
	return page.Position, err
}

// Results is [Ledger.Results].
func (c *Client) Results(ctx context.Context, s Scope, ref string, emit func(*events.Document) error) error {
	x := asking(s.AsOf, nil, "projects", s.Project, "runs", ref, "results")
	x.accept = wire.JSONLines
	return c.send(ctx, x, func(body io.Reader) error { return wire.ReadLines(body, emit) })
}

// Attachment is [Ledger.Attachment].
func (c *Client) Attachment(ctx context.Context, s Scope, ref, name string) ([]byte, error) {
	x := asking(s.AsOf, nil, "projects", s.Project, "runs", ref, "attachments", name)
	x.accept = wire.Bytes
	return c.download(ctx, x)
}

// CheckUnrecorded is [Ledger.CheckUnrecorded].
func (c *Client) CheckUnrecorded(ctx context.Context, project string, b *events.Batch, o comparator.Options) (*checks.Result, Receipt, error) {
	checked, err := postBatches[wire.Checked](ctx, c, exchange{path: wire.Path("projects", project, "check-events"), params: wire.Comparison(&o)}, b)
	if err != nil {
		return nil, Receipt{}, err
	}
	return &checked.Result, checked.Receipt.Admitted(), nil
}

// CreateToken is [Ledger.CreateToken]. It is the one request that is not sent again
// after a broken connection, since that could leave a token that nobody knows of.
func (c *Client) CreateToken(ctx context.Context, g Grant) (IssuedToken, error) {
	return postJSON[IssuedToken](ctx, c, exchange{path: wire.Path("tokens"), once: true}, g)
}

// RevokeToken is [Ledger.RevokeToken].
func (c *Client) RevokeToken(ctx context.Context, id string) (Token, error) {
	return fetch[Token](ctx, c, exchange{method: http.MethodDelete, path: wire.Path("tokens", TokenID(id))})
}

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
