package runners

import (
	"cmp"
	"errors"
	"iter"
	"path/filepath"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// Recording is harness output that has been read and found valid.
type Recording struct {
	// Runs are oldest first.
	Runs []Run
	// Warnings are for the user. Most start with a file and a line.
	Warnings []string
	// Faults are failures that no result stands for, such as a package that did not build. A caller that
	// ran the harness adds its own. They are logged with the last run.
	Faults []error
	// Attachments are files to keep with the last run, whose key is filled in.
	Attachments []events.RunAttached
	// Confirmed, if set, is logged with the last run, and Rounds is the paired run that it cites, which is logged first.
	Confirmed *events.RunConfirmed
	Rounds    *Recording
	// Settings are what the runs are sealed with. Imported runs take the defaults.
	Settings events.Settings
	// Keyed says that some results are benchx documents, each of which is a
	// delivery of its own; see [events.Batch.Independent].
	Keyed bool
	// NotRun counts the cases of [Options.Plan] that have no result.
	NotRun int
	// Imports lists the suites that came from another tracker's history.
	Imports []Import

	parts    []*part
	ancestry ancestry
	spend    func(bytes int) error
}

// Run describes one run of a recording. Suite and Revision are tokens. They and
// Machine are those of its first result.
type Run struct {
	Key, Project, Suite, Revision string
	Machine                       string
	Tree                          events.TreeState
	// Time is when the run started.
	Time events.Time
	// Results counts all results. Failed counts the errors among them, and Skipped the skips.
	Results, Failed, Skipped int
}

func (r *Run) count(status events.Status) {
	r.Results++
	if status == events.StatusError {
		r.Failed++
	}
	if status == events.StatusSkipped {
		r.Skipped++
	}
}

// part is what a recording delivers to one run.
type part struct {
	project  string
	opened   events.PartOpened
	sections []section
	// salt is what tells the run from another with the same results; see defaultKey.
	salt []string
	// unnamed says that no file named the revision.
	unnamed bool
}

// section is a context and its results, each with its line.
type section struct {
	origin  events.Origin
	context *events.Context
	results iter.Seq2[int, events.Result]
}

func (p *part) started() events.Time {
	earliest := p.sections[0].context.Provenance.StartedAt
	for _, s := range p.sections {
		if t := s.context.Provenance.StartedAt; t.Compare(earliest) < 0 {
			earliest = t
		}
	}
	return earliest
}

// Emit writes the ancestry that has been read (see [Recording.NeedsAncestry]), and
// then each run as a [events.PartOpened], its contexts, results, faults and attachments,
// and a [events.RunSealed]. It may be called more than once. The sink may keep the
// events, but must not change them.
func (r *Recording) Emit(sink events.Sink) error {
	if err := r.ancestry.emit(sink); err != nil {
		return err
	}
	if r.Rounds != nil {
		if err := r.Rounds.Emit(sink); err != nil {
			return err
		}
	}
	for i, p := range r.parts {
		var notes []events.Body
		if i == len(r.parts)-1 {
			notes = r.notes(p.opened.Run)
		}
		if err := p.emit(sink, r.Settings, notes); err != nil {
			return err
		}
	}
	return nil
}

// notes returns the events that come just before the last run's seal.
func (r *Recording) notes(run string) (notes []events.Body) {
	for _, fault := range r.Faults {
		notes = append(notes, faultEvent(run, fault))
	}
	for _, file := range r.Attachments {
		file.Run = run
		notes = append(notes, &file)
	}
	if r.Confirmed != nil {
		confirmed := *r.Confirmed
		confirmed.Run = run
		notes = append(notes, &confirmed)
	}
	return notes
}

// Batch returns what [Recording.Emit] writes, ready to be appended.
func (r *Recording) Batch() (*events.Batch, error) {
	batch := events.NewBatch()
	batch.Independent = true
	if r.spend == nil {
		return batch, r.Emit(batch)
	}
	return batch, r.Emit(meteredBatch{batch, r.spend})
}

// meteredBatch pays for each event's bytes, since a label or a policy is copied into every run of a file.
type meteredBatch struct {
	*events.Batch
	spend func(bytes int) error
}

func (b meteredBatch) Add(e events.Event) error {
	before := b.Size()
	if err := b.Batch.Add(e); err != nil {
		return err
	}
	return b.spend(b.Size() - before)
}

func (p *part) emit(sink events.Sink, settings events.Settings, notes []events.Body) error {
	add := func(body events.Body, origin events.Origin) error {
		return sink.Add(events.Event{Project: p.project, Body: body, Origin: origin})
	}
	if err := add(&p.opened, p.sections[0].origin); err != nil {
		return err
	}
	for _, s := range p.sections {
		if err := add(s.context, s.origin); err != nil {
			return err
		}
		for line, result := range s.results {
			if err := add(&result, events.Origin{File: s.origin.File, Line: line}); err != nil {
				return err
			}
		}
	}
	for _, note := range notes {
		if err := add(note, p.sections[0].origin); err != nil {
			return err
		}
	}
	if p.opened.Imported {
		settings = events.Settings{}
	}
	base := cmp.Or(p.sections[0].context.Placement.Base, &events.Base{})
	return add(settings.Seal(p.opened.Run, base.Revision), p.sections[0].origin)
}

// faultEvent keeps a fault's place apart, so that the same output under another name has the same faults.
func faultEvent(run string, fault error) *events.RunFaulted {
	var place events.Origin
	if located, ok := errors.AsType[*events.InputError](fault); ok {
		place, fault = events.Origin{File: filepath.Base(located.Origin.File), Line: located.Origin.Line}, located.Err
	}
	safe := func(text string) string { return events.SafeText(strings.ToValidUTF8(text, "\uFFFD")) }
	return &events.RunFaulted{RunNote: events.RunNote{Run: run}, Message: safe(fault.Error()), Place: safe(place.String())}
}
