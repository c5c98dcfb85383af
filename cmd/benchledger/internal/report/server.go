package report

import (
	"cmp"
	"fmt"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
)

// Serving says where a server listens. natsURL may be empty.
func Serving(store, url, natsURL string) Answer {
	return Answer{
		JSON: struct {
			URL   string `json:"url"`
			Store string `json:"store"`
			NATS  string `json:"nats,omitzero"`
		}{url, store, natsURL},
		page: oneLine("Serving %s at %s", store, url), CSV: oneRow("url store", sheet.Text(url), sheet.Text(store)),
	}
}

// NewToken is a token's secret alone, for a script to capture, and a note on what it may do.
func NewToken(made ledger.IssuedToken) (_ Answer, note string) {
	reach := "every project"
	if made.Project != "" {
		reach = "project " + events.Untoken(made.Project)
	}
	return Answer{JSON: made, page: oneLine("%s", made.Secret), CSV: oneRow("id token", sheet.Text(made.ID), sheet.Text(made.Secret))},
		fmt.Sprintf("token %s has the role %s in %s; it cannot be shown again", made.ID, rights(made.Grant), reach)
}

// RevokedToken is a token that was ended.
func RevokedToken(t ledger.Token) Answer {
	return Answer{JSON: t, page: oneLine("Revoked token %s of %s.", t.ID, t.Name), CSV: Tokens([]ledger.Token{t}).CSV}
}

// Tokens lists tokens, without their secrets.
func Tokens(all []ledger.Token) Answer { return list("tokens", all, tokensPage, tokenRows) }

func tokensPage(p *render.Page, all []ledger.Token) {
	if len(all) == 0 {
		p.Line(render.Plain, "No tokens. 'benchledger token create NAME' makes one.")
	}
	table := p.Table("Id", "Name", "Role", "Project", "Made (UTC)", "Revoked (UTC)")
	for _, t := range all {
		table.Row(render.Text(t.ID), render.Text(t.Name), render.Text(rights(t.Grant)), render.Text(cmp.Or(events.Untoken(t.Project), "(all)")),
			render.Text(Minute(t.CreatedAt)), render.Text(Minute(t.RevokedAt)))
	}
}

func tokenRows(c *sheet.Writer, all []ledger.Token) {
	c.Header("id name role project created_at revoked_at accept")
	for _, t := range all {
		c.Row(sheet.Text(t.ID), sheet.Text(t.Name), sheet.Text(t.Role), sheet.Name(t.Project),
			sheet.Of(t.CreatedAt), sheet.Of(t.RevokedAt), sheet.Bool(t.Accept))
	}
}

func rights(g ledger.Grant) string {
	if g.Accept {
		return string(g.Role) + "+accept"
	}
	return string(g.Role)
}
