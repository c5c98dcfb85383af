package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/runners/git"
)

// dataBranch is the branch of a git remote that keeps the ledger.
type dataBranch struct {
	remote, branch string
	// env has more variables for git's own processes alone, such as a login.
	env []string
}

const defaultRemote, defaultDataBranch = "origin", "benchledger-data"

func (d *dataBranch) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.remote, "remote", defaultRemote, "the git remote that keeps the history, by `NAME|URL`")
	cmd.Flags().StringVar(&d.branch, "branch", defaultDataBranch, "the `NAME` of the branch that keeps the history")
}

func (a *app) pullCommand() *cobra.Command {
	var d dataBranch
	cmd := &cobra.Command{
		Use:   "pull",
		Short: "Fetch the history from a branch of a git remote",
		Long: `Add the events on a branch of a git remote to the ledger. Only new files are read,
and the checkout is not touched. If a file cannot be stored, or the branch has lost
files that this store had from it, the rest is stored and the exit status is 2.`,
		Example: `  benchledger pull
  benchledger pull --remote upstream`,
	}
	d.register(cmd)
	return a.command(cmd, func(ctx context.Context, _ []string) error {
		pulled, err := a.pull(ctx, &d)
		if err != nil {
			return err
		}
		return cmp.Or(a.print(report.Pulled(pulled, d.String())), exitIf(!pulled.Whole(), exitError))
	})
}

func (d *dataBranch) String() string { return git.Remote{Name: d.remote, Branch: d.branch}.String() }

// hints are the flags that lead another clone to the branch.
func (d *dataBranch) hints() (h report.Hints) {
	if d.remote != defaultRemote {
		h = append(h, "--remote", events.SafeSource(d.remote))
	}
	if d.branch != defaultDataBranch {
		h = append(h, "--branch", d.branch)
	}
	return h
}

// pull prints nothing but warnings. A file that cannot be stored is one of them, and no error.
func (a *app) pull(ctx context.Context, d *dataBranch) (pulled workflow.Pulled, err error) {
	err = a.exchange(ctx, d, &pulled, func(ctx context.Context, b *workflow.Branch) (err error) {
		pulled, err = workflow.Pull(ctx, b)
		return err
	})
	return pulled, err
}

// exchange runs a pull or a push, which fills in pulled.
func (a *app) exchange(ctx context.Context, d *dataBranch, pulled *workflow.Pulled, work func(context.Context, *workflow.Branch) error) error {
	p, err := a.locate(ctx)
	if err != nil {
		return err
	}
	repo, err := a.findCheckout(ctx)
	if err != nil {
		return err
	}
	b := &workflow.Branch{
		Remote: git.Remote{Name: d.remote, Branch: d.branch, Checkout: repo.Root, Env: d.env, Prompt: term.IsTerminal(int(os.Stdin.Fd()))},
		Store:  p.store, Project: p.project, Adopt: !p.projectChosen && p.server == "",
		WithLedger: func(ctx context.Context, use func(context.Context, ledger.API) error) error {
			return a.withLedger(ctx, true, use)
		},
	}
	if b.Store == "" { // a server's ledger still needs a place for the cache
		if b.Store, err = a.defaultStore(ctx); err != nil {
			return err
		}
	}
	err = a.interruptible(ctx, func(ctx context.Context) error { return work(ctx, b) })
	for _, warning := range pulled.Warnings {
		a.say("warning", "%s", warning)
	}
	p.project = cmp.Or(pulled.Project, p.project)
	return err
}
