package server

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/cost"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
)

// Upload is a harness's output, and what its sender says of it. The texts are
// as the record command's flags take them. Whatever they and the file leave
// unsaid is unknown: it must not be taken from this computer.
type Upload struct {
	// Name is for messages and provenance. Content is not compressed.
	Name    string
	Content []byte

	Project, Format, Run, Shard, Suite, Machine, Revision, Base, Time string
	Labels, Directions                                                map[string]string
	Partial                                                           bool
	// Seal has the method and the policy to seal runs with.
	Seal events.RunSealed
	// Spend must be told of the memory that reading takes for each result. Its error ends the reading.
	Spend func(bytes int) error
}

// Recording is an [Upload] that has been read.
type Recording struct {
	// Batch has at least one run.
	Batch    *events.Batch
	Warnings []string
	// Faults are failures of the harness that no result stands for.
	Faults []string
}

var harnessOutput = content{media: "*/*"}

func (u *Upload) params() wire.Params {
	return wire.Params{
		wire.Text("name", &u.Name, "The file's name, for messages and provenance"),
		wire.Text("format", &u.Format, "The harness's format; by default it is detected"),
		wire.Text("run", &u.Run, "The run's key; by default a hash of what was measured"),
		wire.Text("shard", &u.Shard, "I/N, if the file is one part of a run"),
		wire.Text("suite", &u.Suite, "The suite; by default the project"),
		wire.Text("machine", &u.Machine, "The machine's name; by default what the file says of it"),
		wire.Text("revision", &u.Revision, "The revision that was measured, such as a full commit id"),
		wire.Text("base", &u.Base, "The revision to judge against, such as a pull request's merge base"),
		wire.Text("time", &u.Time, "When it ran, which also orders the revision; by default the file's time, or else now"),
		wire.Pairs("label", &u.Labels, "KEY=VALUE to keep with the results"),
		wire.Pairs("direction", &u.Directions, "UNIT=lower or UNIT=higher: which way is better"),
		wire.Flag("partial", &u.Partial, "Only part of the suite was run, on purpose"),
	}
}

func (c *call) read(u Upload, o comparator.Options) (r *Recording, err error) {
	if c.options.ReadUpload == nil {
		return nil, wire.Problemf(wire.Unsupported, "this server reads no harness output; send events")
	}
	u.Name, u.Content, u.Project = cmp.Or(u.Name, bodyName), c.body, c.scope.Project
	u.Seal, err = o.Seal()
	if err == nil {
		u.Spend = cost.Of(c.ctx)
		r, err = c.options.ReadUpload(c.ctx, u)
	}
	if err != nil && ledger.ProblemOf(err).Code == wire.Internal { // it has nothing to fail on but what was sent
		err = wire.Problemf(wire.Invalid, "%v", err)
	}
	return r, err
}

// record fails if any result is refused, so that a script which looks only at the status is not misled.
func (c *call) record(r *Recording, dryRun bool) (wire.Receipt, error) {
	receipt, err := c.append(dryRun, r.Batch)
	receipt.Warnings = slices.Concat(r.Warnings, receipt.Warnings)
	if n := len(receipt.Refused); n > 0 && err == nil {
		err = fmt.Errorf("%d of the results are refused, and the others taken; the first is %w", n, receipt.Refused[0].InputError(ledger.ErrRefused))
		if !dryRun {
			err = withStored(err, receipt)
		}
	}
	return receipt, err
}

func recordUpload(c *call) (wire.Params, func() (wire.Receipt, error)) {
	var u Upload
	var o comparator.Options
	var dryRun bool
	return slices.Concat(u.params(), wire.Method(&o), wire.Params{dryRunParam(&dryRun)}), func() (wire.Receipt, error) {
		r, err := c.read(u, o)
		if err != nil {
			return wire.Receipt{}, err
		}
		return c.record(r, dryRun)
	}
}

func checkUpload(c *call) (wire.Params, func() (*wire.Checked, error)) {
	var u Upload
	var o comparator.Options
	var record bool
	recordParam := wire.Flag("record", &record, "Also append the results, whatever the decision. It needs the role write")
	return slices.Concat(u.params(), wire.Method(&o), wire.Params{recordParam}), func() (*wire.Checked, error) {
		if err := c.require(ledger.RoleWrite); err != nil && record {
			return nil, err
		}
		o.Policy = cmp.Or(o.Policy, &policy.Policy{})
		r, err := c.read(u, o)
		if err != nil {
			return nil, err
		}
		var checked *wire.Checked
		if record {
			checked, err = c.recordAndCheck(r, o)
		} else {
			checked, err = c.checkUnrecorded(r.Batch, o)
			if err == nil {
				checked.Receipt.Warnings = slices.Concat(r.Warnings, checked.Receipt.Warnings)
			}
		}
		if err != nil {
			return nil, err
		}
		for _, fault := range r.Faults {
			checked.AddFault(fault)
		}
		return checked, nil
	}
}

func (c *call) recordAndCheck(r *Recording, o comparator.Options) (*wire.Checked, error) {
	receipt, err := c.record(r, false)
	if err != nil {
		return nil, err
	}
	result, err := c.ledger.Check(c.ctx, c.scope, receipt.Runs[len(receipt.Runs)-1], o)
	if err != nil {
		return nil, withStored(err, receipt)
	}
	return &wire.Checked{Result: *result, Recorded: true, Receipt: receipt}, nil
}
