package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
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

  read     asks, and checks results without recording them
  write    also records, and corrects the runs of its own NAME
  admin    also corrects anything, runs contests, merges logs and manages tokens
  entrant  reads, and submits to contests as NAME
  judge    reads, and judges contests' submissions`,
		Example: `  benchledger token create ci --role write --project codec
  benchledger token create ada --accept
  export BENCHLEDGER_TOKEN=$(benchledger token create operator --role admin)`,
		Args: between(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.Flags().StringVar((*string)(&grant.Role), "role", string(ledger.RoleWrite), "the `ROLE`: read, write, admin, entrant or judge")
	cmd.Flags().BoolVar(&grant.Accept, "accept", false, "let a writer accept or reset any run, and so close others' regressions")
	cmd.Flags().BoolVar(&allProjects, "all-projects", false, "reach every project, though benchledger.toml names one")
	completeFlag(cmd, "role", fixedChoices(ledger.RoleRead, ledger.RoleWrite, ledger.RoleAdmin, ledger.RoleEntrant, ledger.RoleJudge))
	return a.command(cmd, func(ctx context.Context, args []string) error {
		grant.Name, grant.Project = args[0], events.Token(events.Untoken(a.projectFlag))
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
		made, err := call(ctx, a, true, func(ctx context.Context, l ledger.API) (ledger.IssuedToken, error) { return l.CreateToken(ctx, grant) })
		if err != nil {
			return err
		}
		answer, note := report.NewToken(made)
		a.say("note", "%s", note)
		return a.print(answer)
	})
}

func (a *app) tokenListCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:     "list",
		Short:   "List tokens, revoked ones too",
		Example: `  benchledger token list`,
	}, func(ctx context.Context, _ []string) error {
		all, err := call(ctx, a, false, func(ctx context.Context, l ledger.API) ([]ledger.Token, error) { return l.Tokens(ctx) })
		if err != nil {
			return err
		}
		return a.print(report.Tokens(all))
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
		return a.print(report.RevokedToken(revoked))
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
