package workflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

// Gate decides on recorded runs, and logs its decisions.
type Gate interface {
	Appender
	Check(ctx context.Context, s ledger.Scope, ref string, o comparator.Options) (*checks.Result, error)
}

// RecordingGate also records the runs.
type RecordingGate interface {
	Gate
	Ancestry
}

// DryGate decides on results that are not recorded.
type DryGate interface {
	Ancestry
	CheckUnrecorded(ctx context.Context, project string, b *events.Batch, o comparator.Options) (*checks.Result, ledger.Receipt, error)
}

// Checked is the decision on a recording, and what was or would have been stored of it.
// After an error, the receipt still says what was.
type Checked struct {
	*checks.Result
	Receipt ledger.Receipt
}

// Decide checks a recorded run, and logs the decision unless it is the run's newest already.
func Decide(ctx context.Context, l Gate, project, ref string, o comparator.Options) (*checks.Result, error) {
	result, err := l.Check(ctx, ledger.Scope{Project: project}, ref, o)
	if err != nil {
		return nil, err
	}
	decision, err := result.Event(o.Base)
	if err == nil {
		_, err = (&Proposal{Project: project, Event: decision}).Apply(ctx, l)
	}
	if err != nil {
		return nil, fmt.Errorf("the decision is %q, but it could not be logged: %w", result.Decision, err)
	}
	return result, nil
}

// Check decides on the last run of a recording as [RecordAndCheck] would, and stores nothing.
func Check(ctx context.Context, l DryGate, r *runners.Recording, o comparator.Options) (c Checked, err error) {
	d, err := prepare(ctx, l, r, o.HistorySettings)
	if err != nil {
		return c, err
	}
	return d.decideUnrecorded(ctx, l, o)
}

func (d *delivery) decideUnrecorded(ctx context.Context, l DryGate, o comparator.Options) (c Checked, err error) {
	c.Result, c.Receipt, err = l.CheckUnrecorded(ctx, d.last().Project, d.batch, withPolicy(o))
	c.Receipt.Warnings = slices.Concat(d.warnings, d.onlyLast(), c.Receipt.Warnings)
	return c, err
}

// RecordAndCheck appends a recording, decides on its last run, and logs the decision.
func RecordAndCheck(ctx context.Context, l RecordingGate, r *runners.Recording, o comparator.Options) (Checked, error) {
	d, err := prepare(ctx, l, r, o.HistorySettings)
	if err != nil {
		return Checked{}, err
	}
	return d.appendAndDecide(ctx, l, o)
}

// GatePaired is [RecordAndCheck] for the two sides of an experiment. The options' method is one for two sides.
func GatePaired(ctx context.Context, l RecordingGate, p *runners.Paired, o comparator.Options) (Checked, error) {
	d, err := prepare(ctx, l, p.Recording, o.RunSettings)
	if err != nil {
		return Checked{}, err
	}
	return d.appendAndDecide(ctx, l, o)
}

func (d *delivery) appendAndDecide(ctx context.Context, l Gate, o comparator.Options) (c Checked, err error) {
	run := d.last()
	d.warnings = slices.Concat(d.warnings, d.onlyLast())
	c.Receipt, err = d.appendTo(ctx, l)
	if err != nil {
		return c, err
	}
	if n := len(c.Receipt.Refused); n > 0 {
		return c, fmt.Errorf("%d results were refused and the others recorded, so nothing is decided: %w", n, c.Receipt.Refused[0])
	}
	if n := len(c.Receipt.Runs); n > 0 { // results that the ledger knew may be under another key
		run.Key = c.Receipt.Runs[n-1]
	}
	c.Result, err = Decide(ctx, l, run.Project, run.Key, withPolicy(o))
	return c, err
}

// withPolicy keeps results that the ledger already has from being checked by the policy that they came with then.
func withPolicy(o comparator.Options) comparator.Options {
	o.Policy = cmp.Or(o.Policy, &policy.Policy{})
	return o
}

func (d *delivery) last() runners.Run { return d.runs[len(d.runs)-1] }

func (d *delivery) onlyLast() (warnings []string) {
	if n := len(d.runs); n > 1 {
		return []string{fmt.Sprintf("the input has %d runs; the last is checked, with the others as its history", n)}
	}
	return nil
}
