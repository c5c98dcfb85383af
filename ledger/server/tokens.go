package server

import (
	"slices"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

// The admin of one project manages the tokens of that project, and knows of no others.

func createToken(c *call, g *ledger.Grant) (wire.Params, func() (ledger.IssuedToken, error)) {
	return nil, func() (_ ledger.IssuedToken, err error) {
		if g.Project, err = c.confine(g.Project); err != nil {
			return ledger.IssuedToken{}, err
		}
		return c.ledger.CreateToken(c.ctx, *g)
	}
}

func revokeToken(c *call) (wire.Params, func() (ledger.Token, error)) {
	return nil, func() (ledger.Token, error) {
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
}
