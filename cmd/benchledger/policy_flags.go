package main

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

// policyFlags choose how a gate compares and decides.
type policyFlags struct {
	method methodFlags
	preset string
}

func (f *policyFlags) register(cmd *cobra.Command, methods []string) {
	f.method.register(cmd, methods)
	cmd.Flags().StringVar(&f.preset, "policy", "", "use the `PRESET` default, permissive or fail-closed, in place of the file's preset")
	completeFlag(cmd, "policy", fixedChoices(policy.Default, policy.Permissive, policy.FailClosed))
}

func (f *policyFlags) resolve(ctx context.Context, a *app) (o comparator.Options, err error) {
	o, err = f.method.resolve()
	if err != nil {
		return o, err
	}
	o.Policy, err = a.policy(ctx)
	if err != nil || f.preset == "" {
		return o, err
	}
	o.Policy = cmp.Or(o.Policy, &policy.Policy{})
	o.Policy.Preset = policy.Preset(f.preset)
	if wrong, ok := errors.AsType[*policy.Error](o.Policy.Check()); ok {
		return o, errors.New("--policy: " + wrong.Cause)
	}
	return o, nil
}

// markBase reads the config file as a revision has it, so that an entry which accepts a change has no effect if it was there already.
// A revision that git does not know marks nothing.
func (a *app) markBase(ctx context.Context, p *policy.Policy, revision string) error {
	if p == nil || len(p.Accept) == 0 {
		return nil
	}
	if revision == runners.WorkingTree {
		p.MarkBase(p.Accept)
		return nil
	}
	c, configErr := a.config(ctx)
	repo, err := a.findCheckout(ctx)
	if err := cmp.Or(configErr, err); err != nil || repo.Root == "" {
		return err
	}
	commits, err := repo.Commits(ctx, revision)
	commit, known := commits[revision]
	if !known {
		return err
	}
	text, err := repo.File(ctx, commit, c.path)
	if err != nil {
		return err
	}
	var base struct {
		Check struct{ Accept []matchKeys }
	}
	if err := toml.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &base); err != nil {
		a.say("warning", "no entry that accepts a change counts as new, since the base's file cannot be read: %v", explainTOML(revision+":"+configName, err))
		p.MarkBase(p.Accept)
		return nil
	}
	p.MarkBase(lines(base.Check.Accept))
	return nil
}
