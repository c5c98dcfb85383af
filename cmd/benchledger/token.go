package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

func (a *app) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Make, list and revoke the tokens that a server accepts",
		Long: `Tokens are kept hashed, beside the log and not in it. A running server sees a change
at once. With --server, these commands need an admin token.`,
		Example: `  benchledger token create ci --role write --project codec
  benchledger token list`,
		RunE: func(*cobra.Command, []string) error { return errors.New("say what to do: create, list or revoke") },
	}
	cmd.AddCommand(a.tokenCreateCommand(), a.tokenListCommand(), a.tokenRevokeCommand())
	return cmd
}

func (a *app) tokenCreateCommand() *cobra.Command {
	var grant ledger.Grant
	var allProjects bool
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a token, and print it once",
		Long: `Make a token whose events have NAME as their author. Only the token goes to standard
output. From the first token on, a server asks for tokens on loopback too.

A token with a project sees and writes that project alone. It gets the one that
--project names or, unless it is an admin's, the one in benchledger.toml.

  read    asks, and checks results without recording them
  write   also records, and corrects the runs of its own NAME
  admin   also corrects anything, merges logs, rebuilds and manages tokens`,
		Example: `  benchledger token create ci --role write --project codec
  benchledger token create ada --accept
  export BENCHLEDGER_TOKEN=$(benchledger token create operator --role admin)`,
		Args: between(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.Flags().StringVar((*string)(&grant.Role), "role", string(ledger.RoleWrite), "the `ROLE`: read, write or admin")
	cmd.Flags().BoolVar(&grant.Accept, "accept", false, "let a writer accept or reset any run, and so close others' regressions")
	cmd.Flags().BoolVar(&allProjects, "all-projects", false, "reach every project, though benchledger.toml names one")
	completeFlag(cmd, "role", fixedChoices(ledger.RoleRead, ledger.RoleWrite, ledger.RoleAdmin))
	return a.command(cmd, func(ctx context.Context, args []string) error {
		grant.Name, grant.Project = args[0], events.Token(events.Untoken(a.projectFlag))
		if cmd.Flags().Changed("project") && grant.Project == "" { // as from an unset variable
			return errors.New("--project is empty; name one, or give --all-projects")
		}
		if allProjects && grant.Project != "" {
			return errors.New("give --project or --all-projects, not both")
		}
		p, err := a.locate(ctx)
		if err != nil {
			return err
		}
		if p.projectChosen && !allProjects && grant.Role != ledger.RoleAdmin {
			grant.Project = p.project
		}
		if err := grant.Check(); err != nil {
			return err
		}
		var made ledger.IssuedToken
		err = a.withLedger(ctx, true, func(ctx context.Context, l ledger.API) (err error) {
			made, err = l.CreateToken(ctx, grant)
			return err
		})
		if err != nil {
			return err
		}
		a.say("note", "token %s has the role %s in %s; it cannot be shown again", made.ID, rights(made.Grant), reach(made.Grant))
		return a.print(output{made, func(p *render.Page) { p.Line(render.Plain, "%s", made.Secret) }, "id token",
			func(c *render.CSV) { c.Row(render.String(made.ID), render.String(made.Secret)) }})
	})
}

func rights(g ledger.Grant) string {
	if g.Accept {
		return string(g.Role) + "+accept"
	}
	return string(g.Role)
}

func reach(g ledger.Grant) string {
	if g.Project == "" {
		return "every project"
	}
	return "project " + events.Untoken(g.Project)
}

type tokenList struct {
	Tokens []ledger.Token `json:"tokens"`
}

const tokenColumns = "id name role project created_at revoked_at accept"

func (l *tokenList) rows(c *render.CSV) {
	for _, t := range l.Tokens {
		c.Row(render.String(t.ID), render.String(t.Name), render.String(t.Role), render.String(events.Untoken(t.Project)),
			render.String(t.CreatedAt.String()), render.String(t.RevokedAt.String()), render.Bool(t.Accept))
	}
}

func (l *tokenList) page(p *render.Page) {
	if len(l.Tokens) == 0 {
		p.Line(render.Plain, "No tokens. 'benchledger token create NAME' makes one.")
	}
	table := p.Table("Id", "Name", "Role", "Project", "Made (UTC)", "Revoked (UTC)")
	for _, t := range l.Tokens {
		var revoked render.Cell
		if !t.RevokedAt.IsZero() {
			revoked = render.Text(when(t.RevokedAt))
		}
		table.Row(render.Text(t.ID), render.Text(t.Name), render.Text(rights(t.Grant)), render.Text(cmp.Or(events.Untoken(t.Project), "(all)")),
			render.Text(when(t.CreatedAt)), revoked)
	}
}

func (a *app) tokenListCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:     "list",
		Short:   "List tokens, revoked ones too",
		Example: `  benchledger token list`,
	}, func(ctx context.Context, _ []string) error {
		var list tokenList
		err := a.withLedger(ctx, false, func(ctx context.Context, l ledger.API) (err error) {
			list.Tokens, err = l.Tokens(ctx)
			return err
		})
		if err != nil {
			return err
		}
		return a.print(output{list, list.page, tokenColumns, list.rows})
	})
}

func (a *app) tokenRevokeCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:     "revoke ID|NAME|TOKEN",
		Short:   "End a token for good",
		Long:    "End a token for good. A name will do if only one token in force has it. Its events stay.",
		Example: `  benchledger token revoke ci`,
		Args:    between(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}, func(ctx context.Context, args []string) error {
		var revoked ledger.Token
		err := a.withLedger(ctx, false, func(ctx context.Context, l ledger.API) error {
			all, err := l.Tokens(ctx)
			if err != nil {
				return err
			}
			id, err := pickToken(all, ledger.TokenID(args[0]))
			if err == nil {
				revoked, err = l.RevokeToken(ctx, id)
			}
			return err
		})
		if err != nil {
			return err
		}
		list := tokenList{[]ledger.Token{revoked}}
		return a.print(output{revoked, func(p *render.Page) {
			p.Line(render.Plain, "Revoked token %s of %s.", revoked.ID, revoked.Name)
		}, tokenColumns, list.rows})
	})
}

func pickToken(all []ledger.Token, ref string) (string, error) {
	if slices.ContainsFunc(all, func(t ledger.Token) bool { return t.ID == ref }) {
		return ref, nil
	}
	var ids []string
	for _, t := range all {
		if t.Name == ref && t.RevokedAt.IsZero() {
			ids = append(ids, t.ID)
		}
	}
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("no token in force has the id or name %.16q; 'benchledger token list' lists them", ref)
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("%s has the tokens %s; give the id of one", ref, strings.Join(ids, ", "))
}
