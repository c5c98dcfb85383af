package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/ci"
	"github.com/benchledger/benchledger/runners/internal/harness"
)

// Read parses and validates all inputs, and groups their results into runs. It
// touches no store. An error about an input is an [*events.InputError].
func Read(ctx context.Context, inputs []Input, opts Options) (*Recording, error) {
	if len(inputs) == 0 {
		return nil, fmt.Errorf("%w: no file was given", errNoResults)
	}
	r := &recorder{Recording: Recording{spend: opts.Spend}, opts: opts.withDefaults()}
	r.job = ci.Detect(r.opts.Getenv)
	err := r.read(ctx, inputs)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return &r.Recording, nil
}

// recorder makes a Recording.
type recorder struct {
	Recording
	opts   Options
	job    ci.Job
	labels events.Object
}

func (r *recorder) warnf(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (r *recorder) read(ctx context.Context, inputs []Input) error {
	if err := r.checkOptions(); err != nil {
		return err
	}
	plan, err := r.readPlan()
	if err != nil {
		return err
	}
	files, err := r.addCounts(r.parseAll(ctx, inputs))
	if err == nil && plan != nil {
		err = r.holdToPlan(plan, files)
	}
	if err != nil {
		return err
	}
	r.direct(files)
	revisions, err := r.findRevisions(ctx, files)
	if err != nil {
		return err
	}
	parts, err := r.harnessParts(revisions.groups, revisions)
	if err != nil {
		return err
	}
	keyed, err := r.keyedParts(files, revisions)
	if err != nil {
		return err
	}
	r.Keyed, parts = len(keyed) > 0, append(parts, keyed...)
	if err := r.placeParts(ctx, parts, revisions); err != nil {
		return err
	}
	if err := r.finish(parts); err != nil {
		return err
	}
	r.describeCommits(ctx, revisions.repo, revisions.byID())
	return r.findAncestry(ctx, revisions.repo, revisions.byID())
}

// checkOptions refuses a bad option before any file is read, and without blaming one.
func (r *recorder) checkOptions() (err error) {
	o := &r.opts
	probe := events.Event{Project: o.Project, Time: events.At(o.Time), Body: &events.PartOpened{Run: cmp.Or(o.Run, "run"), Shard: o.Shard}}
	if err := probe.Validate(); err != nil {
		return errors.Unwrap(errors.Unwrap(err)) // the rule alone, without the event's place and type
	}
	if len(o.Labels) > 0 {
		if r.labels, err = events.NewObject(o.Labels); err != nil {
			return fmt.Errorf("--label: %w", err)
		}
	}
	r.Attachments, err = readAttachments(o.Attach)
	return cmp.Or(err, checkDirections(o.Directions))
}

func (r *recorder) parseAll(ctx context.Context, inputs []Input) ([]*parsedFile, error) {
	format, err := findFormat(r.opts.Format)
	if err != nil {
		return nil, err
	}
	p := parser{opts: &r.opts, format: format}
	var files []*parsedFile
	names := map[string]string{} // by digest
	var passed error
	for _, in := range inputs {
		f, err := p.parse(ctx, in)
		if err != nil {
			err = fileError(in.Name, err)
			if !r.passOver(in, err) {
				return nil, err
			}
			passed = cmp.Or(passed, err)
			continue
		}
		if first, seen := names[f.sha256]; seen {
			r.warnf("%s: passed over, since it is the same as %s", in.Name, first)
			continue
		}
		names[f.sha256] = in.Name
		files, r.Warnings = append(files, f), append(r.Warnings, f.Warnings()...)
		r.Faults = append(r.Faults, f.Failures...)
	}
	if len(files) == 0 && len(inputs) > 1 {
		return nil, fmt.Errorf("none of the %d files has results; the first is %w", len(inputs), passed)
	} else if len(files) == 0 {
		return nil, passed
	}
	return files, nil
}

// passOver reports whether the other inputs can be recorded without one that was refused.
func (r *recorder) passOver(in Input, err error) bool {
	companion := errors.Is(err, harness.ErrCompanion)
	switch {
	case companion && in.found: // expected there, and nothing is lost
	case companion || in.found && errors.Is(err, errNoResults):
		r.warnf("passed over %v", err)
	default:
		return false
	}
	return true
}

// finish validates the parts, names them, and puts them oldest first.
func (r *recorder) finish(parts []*part) error {
	if err := r.checkHistory(parts); err != nil {
		return err
	}
	slices.SortStableFunc(parts, func(a, b *part) int {
		x, y := a.sections[0].context, b.sections[0].context
		return cmp.Or(a.started().Compare(b.started()), x.Revision.NativeTime.Compare(y.Revision.NativeTime))
	})
	seen := map[[2]string]bool{}
	total, measured := 0, 0
	for _, p := range parts {
		run, err := r.seal(p)
		if err != nil {
			return err
		}
		if id := [2]string{run.Project, run.Key}; !seen[id] || p.opened.Keyed {
			seen[id], r.Runs, r.parts = true, append(r.Runs, run), append(r.parts, p)
		} else {
			r.warnf("%s: passed over, since it repeats an earlier entry exactly", p.sections[0].origin)
		}
		total += run.Results + len(p.sections) + 2
		measured += run.Results - run.Failed - run.Skipped
	}
	if total > events.MaxBatchEvents {
		return fmt.Errorf("the files make %d events, and one batch holds %d; record fewer at a time", total, events.MaxBatchEvents)
	}
	if measured == 0 {
		r.warnf("nothing was measured: every benchmark failed or was skipped")
	}
	return nil
}

// checkHistory deals with the options that are meant for one run.
func (r *recorder) checkHistory(parts []*part) error {
	if len(parts) == 1 {
		return nil
	}
	// --run has already joined the benchx documents of each project.
	hasOutput := slices.ContainsFunc(parts, func(p *part) bool { return !p.opened.Keyed })
	switch o := &r.opts; {
	case o.Shard != events.Shard{}:
		return fmt.Errorf("--shard is for a part of one run, and the input holds %d runs; leave it out", len(parts))
	case o.Run != "" && hasOutput:
		return fmt.Errorf("--run names one run, and the input holds %d; leave it out", len(parts))
	case o.Revision != "" || !o.Time.IsZero():
		r.warnf("--revision and --time apply to all %d runs of the input, which may lose their order", len(parts))
	}
	return nil
}

// seal validates a part's events, counts its results, and gives it its digest and key.
func (r *recorder) seal(p *part) (Run, error) {
	first := p.sections[0].context
	run := Run{Project: p.project, Suite: first.Subject.Name, Revision: first.Revision.Key, Tree: first.Provenance.SubjectDirty, Time: p.started()}
	var hash events.PartHash
	var result events.Result
	for _, s := range p.sections {
		e := events.Event{Project: p.project, Body: s.context, Origin: s.origin}
		if err := e.Validate(); err != nil {
			return run, err
		}
		hash.AddContext(s.context)
		e.Body = &result
		for e.Origin.Line, result = range s.results {
			if err := e.Validate(); err != nil {
				return run, err
			}
			hash.AddResult(&result)
			run.count(result.Measurement.Status)
		}
	}
	run.Machine = first.Environment.Name()
	p.opened.Shard, p.opened.Partial, p.opened.Backfill = r.opts.Shard, r.opts.Partial, r.opts.backfill
	if !p.opened.Keyed {
		p.opened.Digest = hash.Sum()
	}
	p.opened.Run = cmp.Or(r.opts.Run, p.opened.Run)
	if p.opened.Run == "" {
		p.opened.Run = r.defaultKey(p, hash.Sum())
	}
	run.Key = p.opened.Run
	opened := events.Event{Project: p.project, Body: &p.opened, Origin: p.sections[0].origin}
	return run, opened.Validate()
}
