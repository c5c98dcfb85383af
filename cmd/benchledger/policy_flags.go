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

// readBase tells the options' policy of the one in the config file as a revision has it. Without a
// policy of their own, they get usual if that matters. A revision that git does not know changes nothing.
func (f *policyFlags) readBase(ctx context.Context, a *app, o *comparator.Options, usual *policy.Policy, revision string) error {
	p := cmp.Or(o.Policy, usual)
	if revision == runners.WorkingTree {
		p.MarkBase(p.Accept)
		return nil
	}
	text, known, err := a.configAt(ctx, revision)
	if err != nil || !known {
		return err
	}
	base, err := parsePolicy(revision, text)
	if err != nil {
		a.say("warning", "no entry that accepts a change counts as new, since the base's policy cannot be read: %v", err)
		p.MarkBase(p.Accept)
		return nil
	}
	base.Preset = cmp.Or(policy.Preset(f.preset), base.Preset)
	p.SetBase(*base)
	if !p.Base.IsZero() {
		o.Policy = p
	}
	return nil
}

// configAt returns the configuration file as a revision has it, if git knows that revision.
func (a *app) configAt(ctx context.Context, revision string) (text string, known bool, err error) {
	repo, err := a.findCheckout(ctx)
	if err != nil || repo.Root == "" || revision == "" {
		return "", false, err
	}
	c, configErr := a.config(ctx)
	commits, err := repo.Commits(ctx, revision)
	commit, known := commits[revision]
	if err := cmp.Or(configErr, err); err != nil || !known {
		return "", false, err
	}
	text, err = repo.File(ctx, commit, c.path)
	return text, true, err
}

func parsePolicy(revision, config string) (*policy.Policy, error) {
	var file struct{ Check checkSection }
	if err := explainTOML(revision+":"+configName, toml.Unmarshal([]byte(strings.TrimPrefix(config, "\uFEFF")), &file)); err != nil {
		return nil, err
	}
	return file.Check.checkedPolicy()
}
