package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/ledger"
)

func (a *app) verifyCommand() *cobra.Command {
	var options ledger.VerifyOptions
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check the whole log",
		Long: `Read the whole log and check its hash chain, every event and every run's tally.
The exit status is 1 if it is damaged. The head is a hash that covers all of it.`,
		Example: `  benchledger verify
  benchledger verify --projections -o json`,
	}
	cmd.Flags().BoolVar(&options.Projections, "projections", false, "also replay the log, and compare every row with the projections")
	return a.command(cmd, func(ctx context.Context, _ []string) error {
		var v ledger.Verification
		err := a.withLedger(ctx, false, func(ctx context.Context, l ledger.API) (err error) {
			v, err = l.Verify(ctx, options)
			return err
		})
		if err != nil {
			return err
		}
		problem := v.Mismatch
		if v.Damage != nil {
			problem = v.Damage.Error()
		}
		err = a.print(output{v, func(p *render.Page) { describeVerification(p, v, options) }, "ok events head problem", func(c *render.CSV) {
			c.Row(render.Bool(v.OK), render.Int(v.Events), render.String(v.Head.String()), render.String(problem))
		}})
		if err == nil && !v.OK {
			return exitStatus(exitRejected)
		}
		return err
	})
}

func describeVerification(p *render.Page, v ledger.Verification, o ledger.VerifyOptions) {
	if d := v.Damage; d != nil {
		p.Line(render.Bad, "The log is damaged at position %d: %s.", d.Position, d.Cause)
		p.Line(render.Plain, "%s", damageAdvice)
		return
	}
	p.Line(render.Good, "The log is sound: %s in %s.", render.Count(v.Events, "event"), render.Count(v.Entries, "entry"))
	if v.Mismatch != "" {
		p.Line(render.Bad, "The projections differ from a replay: %s. 'benchledger rebuild' mends them.", v.Mismatch)
	} else if o.Projections {
		p.Line(render.Good, "The projections equal a replay, row for row.")
	}
	p.Fact("head", v.Head.String())
}
