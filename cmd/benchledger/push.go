package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger/workflow"
)

func (a *app) pushCommand() *cobra.Command {
	var d dataBranch
	var o workflow.PushOptions
	cmd := &cobra.Command{
		Use:   "push",
		Short: "Publish new events on a branch of a git remote",
		Long: `Pull, and then add the events that the branch lacks to it, as a new file. Pushes
at the same time all land. What is private is kept back, with whatever needs it:
runs of uncommitted code, of other branches than the default one and of "ab", and
projects that are neither the branch's nor this one. So is what contradicts the
branch, and the exit status is then 2.`,
		Example: `  benchledger accept last --reason "the new checksum costs 4%"
  benchledger push`,
	}
	d.register(cmd)
	cmd.Flags().BoolVar(&o.All, "all", false, "publish private runs too")
	return a.command(cmd, func(ctx context.Context, _ []string) error {
		pushed, err := a.push(ctx, &d, o)
		if err != nil {
			return err
		}
		return cmp.Or(a.print(report.Pushed(pushed, d.String())), exitIf(pushed.Refused(), exitError))
	})
}

// push prints nothing but warnings. What it keeps back is no error.
func (a *app) push(ctx context.Context, d *dataBranch, o workflow.PushOptions) (pushed workflow.Pushed, err error) {
	err = a.exchange(ctx, d, &pushed.Pulled, func(ctx context.Context, b *workflow.Branch) (err error) {
		if a.projectFlag != "" || a.place.server != "" {
			o.Only = b.Project
		}
		pushed, err = workflow.Push(ctx, b, o)
		return err
	})
	return pushed, err
}
