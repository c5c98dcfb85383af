package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/corrections"
)

type identityPolicy struct {
	Name  string                `json:"name"`
	Rules []events.IdentityRule `json:"rules"`
	// Position is that of the declaration, or 0 for none.
	Position uint64 `json:"position"`
}

func (a *app) identityCommand() *cobra.Command {
	cmd := a.query(&cobra.Command{
		Use:   "identity",
		Short: "Show or set the policy that says which results form a series",
		Long: `Show the project's identity policy. By default every fact of a result must match but
its source, its benchmark's source and its system, whose differences are only shown.`,
		Example: `  benchledger identity`,
	}, func(ctx context.Context, _ []string) error {
		declared, err := ask(ctx, a, func(ctx context.Context, s *session) (corrections.Correction, error) {
			return s.IdentityPolicy(ctx, s.Scope)
		})
		if err != nil {
			return err
		}
		policy := identityPolicy{declared.Policy, declared.Rules, declared.Position}
		return a.print(output{policy, policy.page, "name pointer role keep", func(c *render.CSV) {
			for _, rule := range events.WithDefaultRules(policy.Rules) {
				c.Row(render.String(policy.Name), render.String(rule.Pointer), render.String(rule.Role), render.String(rule.Keep))
			}
		}})
	})
	cmd.AddCommand(a.identitySetCommand())
	return cmd
}

func (i identityPolicy) page(p *render.Page) {
	p.Heading("Identity policy %s", i.Name)
	table := p.Table("Role", "Pointer", "Keep")
	for _, rule := range events.WithDefaultRules(i.Rules) {
		table.Row(render.Text(string(rule.Role)), render.Text(rule.Pointer), render.Text(rule.Keep))
	}
	p.Line(render.Faint, "The longest pointer wins. Every other fact must match.")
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
	return a.correction(cmd, true, func(_ context.Context, _ *session, args []string, reason string) (*proposal, error) {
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
		return &proposal{event: event, verb: "set", done: "Set", what: "the identity policy " + event.Name}, nil
	})
}
