package server

import (
	"cmp"
	"io"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/proof"
)

// The handlers of the log itself, and of the tokens beside it.

func appendEvents(c *call) (wire.Params, func() (wire.Receipt, error)) {
	var project string
	var dryRun bool
	params := wire.Params{wire.Text("project", &project, `The project of events that name none; by default the token's, or "default"`), dryRunParam(&dryRun)}
	return params, func() (wire.Receipt, error) {
		project, err := c.confine(project)
		if err != nil {
			return wire.Receipt{}, err
		}
		batches, err := c.batches(cmp.Or(project, "default"))
		if err != nil {
			return wire.Receipt{}, err
		}
		return c.append(dryRun, batches...)
	}
}

var getEvents = handler{
	gives: []content{{media: wire.JSONLines}, {media: wire.Records}},
	bind: func(c *call) (wire.Params, func() error) {
		var f ledger.LogFilter
		params := wire.Params{
			wire.Text("project", &f.Project, "Only this project"),
			wire.Count("after", &f.After, "Leave out the batches that end at or before this position"), c.asOf(),
		}
		return params, func() (err error) {
			if f.Project, err = c.confine(f.Project); err != nil {
				return err
			}
			f.AsOf = c.scope.AsOf
			media := wire.JSONLines
			if c.accepts(wire.Records) {
				media = wire.Records
			}
			return c.stream(media, func(out io.Writer) error {
				var encoded []byte
				return c.ledger.Log(c.ctx, f, func(r *events.Record) (err error) {
					if media == wire.Records {
						encoded = wire.AppendRecord(encoded[:0], r)
					} else if encoded, err = events.AppendJSON(encoded[:0], r); err != nil {
						return err
					}
					_, err = out.Write(encoded)
					return err
				})
			})
		}
	},
}

func verify(c *call) (wire.Params, func() (ledger.Verification, error)) {
	var o ledger.VerifyOptions
	params := wire.Params{wire.Flag("projections", &o.Projections, "Also replay the log and compare every row. Writes wait meanwhile, so it needs the role admin")}
	var since proof.Checkpoint
	return append(params, wire.Since(&since)...), func() (ledger.Verification, error) {
		if !since.Root.IsZero() {
			o.Since = &since
		} else if since.Events > 0 {
			return ledger.Verification{}, wire.Problemf(wire.Invalid, "since needs since_root")
		}
		if err := c.require(ledger.RoleAdmin); err != nil && o.Projections {
			return ledger.Verification{}, err
		}
		return c.ledger.Verify(c.ctx, o)
	}
}

var getEntries = handler{gives: []content{{media: wire.Entries}}, bind: func(c *call) (wire.Params, func() error) {
	var after uint64
	return wire.Params{wire.Count("after", &after, "Leave out this many entries")}, func() error {
		return c.stream(wire.Entries, func(out io.Writer) error {
			return c.ledger.Entries(c.ctx, after, func(entry []byte) error {
				_, err := out.Write(entry)
				return err
			})
		})
	}
}}

func getCheckpoint(c *call) (wire.Params, func() (*proof.Checkpoint, error)) {
	var since uint64
	params := wire.Params{wire.Count("since", &since, "Also give the proof that the log extends its first so many events"), c.asOf()}
	return params, func() (*proof.Checkpoint, error) {
		return c.ledger.Checkpoint(c.ctx, ledger.CheckpointOptions{AsOf: c.scope.AsOf, Since: since})
	}
}

func getPublicKey(c *call) (wire.PublicKey, error) {
	key, err := c.ledger.PublicKey(c.ctx)
	return wire.PublicKey{PublicKey: key}, err
}

func rebuild(c *call) (wire.Rebuilt, error) {
	// Half a rebuild helps nobody, so it outlasts the request.
	count, err := c.ledger.Rebuild(c.stopping)
	return wire.Rebuilt{Events: count}, err
}

// The admin of one project manages the tokens of that project, and knows of no others.

func createToken(c *call, g *ledger.Grant) (wire.Params, func() (ledger.IssuedToken, error)) {
	return nil, func() (_ ledger.IssuedToken, err error) {
		if g.Project, err = c.confine(g.Project); err != nil {
			return ledger.IssuedToken{}, err
		}
		return c.ledger.CreateToken(c.ctx, *g)
	}
}

func revokeToken(c *call) (ledger.Token, error) {
	id := ledger.TokenID(c.values["id"])
	visible, err := c.ledger.Tokens(c.ctx)
	if err != nil {
		return ledger.Token{}, err
	}
	if !slices.ContainsFunc(visible, func(t ledger.Token) bool { return t.ID == id }) {
		return ledger.Token{}, wire.Problemf(wire.NotFound, "there is no token with the id %.16q", id)
	}
	return c.ledger.RevokeToken(c.ctx, id)
}
