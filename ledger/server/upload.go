package server

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/cost"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

var harnessOutput = content{media: "*/*"}

// upload is what the sender of a harness's output says of it, in the words of the record command's flags.
type upload struct {
	reading           runners.Options
	checking          comparator.Options
	name, shard, time string
	directions        map[string]string
}

func (u *upload) params(more wire.Param) wire.Params {
	o := &u.reading
	return slices.Concat(wire.Params{
		wire.Text("name", &u.name, "The file's name, for messages and provenance"),
		wire.Text("format", &o.Format, "The harness's format; by default it is detected"),
		wire.Text("run", &o.Run, "The run's key; by default a hash of what was measured"),
		wire.Text("shard", &u.shard, "I/N, if the file is one part of a run"),
		wire.Text("suite", &o.Suite, "The suite; by default the project"),
		wire.Text("machine", &o.Machine, "The machine's name; by default what the file says of it"),
		wire.Text("revision", &o.Revision, "The revision that was measured, such as a full commit id"),
		wire.Text("base", &o.Base, "The revision to judge against, such as a pull request's merge base"),
		wire.Text("time", &u.time, "When it ran, which also orders the revision; by default the file's time, or else now"),
		wire.Pairs("label", &o.Labels, "KEY=VALUE to keep with the results"),
		wire.Pairs("direction", &u.directions, "UNIT=lower or UNIT=higher: which way is better"),
		wire.Flag("partial", &o.Partial, "Only part of the suite was run, on purpose"),
	}, wire.Method(&u.checking), wire.Params{more})
}

func (c *call) read(u *upload) (*runners.Recording, error) {
	r, err := u.read(c)
	if err != nil && ledger.ProblemOf(err).Code == wire.Internal { // it has nothing to fail on but what was sent
		err = wire.Problemf(wire.Invalid, "%v", err)
	}
	return r, err
}

func (u *upload) read(c *call) (_ *runners.Recording, err error) {
	o := u.reading
	o.Foreign, o.Version, o.Project, o.ProjectGiven = true, c.options.Version, c.scope.Project, true
	o.Directions, o.Spend = runners.ParseDirections(u.directions), cost.Of(c.ctx)
	if u.shard != "" {
		o.Shard, err = events.ParseShard(u.shard)
		if err != nil {
			return nil, fmt.Errorf("shard: %w", err)
		}
	}
	o.Time, err = runners.ParseTime(u.time)
	if err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(c.body)), nil }
	return runners.Read(c.ctx, []runners.Input{{Name: cmp.Or(u.name, bodyName), Open: open}}, o)
}

// recordUpload fails if any result is refused, so that a script which looks only at the status is not misled.
func recordUpload(c *call) (wire.Params, func() (wire.Receipt, error)) {
	var u upload
	var dryRun bool
	return u.params(dryRunParam(&dryRun)), func() (wire.Receipt, error) {
		r, err := c.read(&u)
		if err != nil {
			return wire.Receipt{}, err
		}
		w := c.writer(dryRun)
		receipt, err := workflow.Record(c.ctx, w, r, u.checking)
		if n := len(receipt.Refused); n > 0 && err == nil {
			err = fmt.Errorf("%d of the results are refused, and the others taken; the first is %w", n, receipt.Refused[0])
		}
		return w.answer(receipt, err)
	}
}

func checkUpload(c *call) (wire.Params, func() (*wire.Checked, error)) {
	var u upload
	var record bool
	recordParam := wire.Flag("record", &record, "Also append the results and the decision, whatever it is. It needs the role write")
	return u.params(recordParam), func() (*wire.Checked, error) {
		if err := c.require(ledger.RoleWrite); err != nil && record {
			return nil, err
		}
		r, err := c.read(&u)
		if err != nil {
			return nil, err
		}
		var checked workflow.Checked
		w := c.writer(!record)
		if record {
			checked, err = workflow.RecordAndCheck(c.ctx, w, r, u.checking)
		} else {
			checked, err = workflow.Check(c.ctx, w, r, u.checking)
		}
		receipt, err := w.answer(checked.Receipt, err)
		if err != nil {
			return nil, err
		}
		return &wire.Checked{Result: *checked.Result, Recorded: record, Receipt: receipt}, nil
	}
}
