package runners

import (
	"errors"

	"github.com/benchledger/benchledger/runners/internal/format/flaggems"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// readPlan returns nil if no plan was given.
func (r *recorder) readPlan() (*flaggems.Plan, error) {
	in := r.opts.Plan
	if in == nil {
		if len(r.opts.CaseIDs) > 0 {
			return nil, errors.New("--case-id narrows a plan; give --plan too")
		}
		return nil, nil
	}
	source, err := in.Open()
	if err != nil {
		return nil, fileError(in.Name, err)
	}
	defer func() { _ = source.Close() }() // only read
	decoded, err := text.Decode(source)
	if err != nil {
		return nil, fileError(in.Name, err)
	}
	plan, err := flaggems.ReadPlan(text.Clean(decoded, in.Name), in.Name)
	if err != nil || len(r.opts.CaseIDs) == 0 {
		return plan, err
	}
	r.opts.Partial = true
	return plan, plan.Narrow(r.opts.CaseIDs)
}

// holdToPlan refuses results outside the plan, and adds an error for each case without one.
func (r *recorder) holdToPlan(plan *flaggems.Plan, files []*parsedFile) error {
	for _, f := range files {
		if f.format != flaggems.Format.Name {
			return f.At(0).Errorf("--plan is for the results of FlagGems, and this file is in the format %s", f.format)
		}
		if err := plan.Check(f.File); err != nil {
			return err
		}
	}
	missing, err := plan.AddMissing(files[0].File)
	r.NotRun = missing
	if missing > 0 {
		r.warnf("%s: planned cases with no result are recorded as errors: %d", r.opts.Plan.Name, missing)
	}
	return err
}
