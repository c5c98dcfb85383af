package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/workflow"
)

func (a *app) identityCommand() *cobra.Command {
	cmd := a.question(&cobra.Command{
		Use:   "identity",
		Short: "Show or set the policy that says which results form a series",
		Long: `Show the project's identity policy. By default every fact of a result must match but
its source, its benchmark's source and its system, whose differences are only shown.`,
		Example: `  benchledger identity`,
	}, func(ctx context.Context, s *session, _ []string) (report.Answer, error) {
		declared, err := s.IdentityPolicy(ctx, s.Scope)
		return report.Identity(declared), err
	})
	cmd.AddCommand(a.identitySetCommand())
	return cmd
}

func (a *app) identitySetCommand() *cobra.Command {
	var match, normalize, ignore []string
	cmd := &cobra.Command{
		Use:   "set NAME",
		Short: "Set the identity policy, for old results and new",
		Long: `Append a policy under a versioned name. Its rules are laid over the default ones,
not over an earlier policy's. A POINTER is a JSON Pointer into what "results" prints.
"benchledger/identity/v1" with no rules is the default policy.`,
		Example: `  benchledger identity set codec/identity/v2 --reason "cores do not matter here" \
    --ignore /coordinates/workload/parameters/gomaxprocs
  benchledger identity set codec/identity/v3 --reason "major kernel versions differ" \
    --normalize '/coordinates/environment/system/kernel=^\d+'`,
		Args: between(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	f := cmd.Flags()
	f.StringArrayVar(&match, "match", nil, "results that differ at `POINTER` are different series; repeatable")
	f.StringArrayVar(&normalize, "normalize", nil, "the same at `POINTER[=REGEXP]`, but for letter case, spacing and what the expression leaves out")
	f.StringArrayVar(&ignore, "ignore", nil, "a difference at `POINTER` is only shown; repeatable")
	return a.correction(cmd, report.Verbs{Would: "set", Done: "Set"}, true, func(_ context.Context, s *session, args []string, reason string) (*workflow.Proposal, error) {
		event := &events.IdentityDeclared{Name: args[0], Reason: reason}
		for _, pointer := range match {
			event.Rules = append(event.Rules, events.IdentityRule{Pointer: pointer, Role: events.Match})
		}
		for _, rule := range normalize {
			pointer, keep, _ := strings.Cut(rule, "=")
			event.Rules = append(event.Rules, events.IdentityRule{Pointer: pointer, Role: events.Normalize, Keep: keep})
		}
		for _, pointer := range ignore {
			event.Rules = append(event.Rules, events.IdentityRule{Pointer: pointer, Role: events.Ignore})
		}
		return &workflow.Proposal{Project: s.Project, Event: event}, nil
	})
}
