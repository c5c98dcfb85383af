package runners

import (
	"iter"

	"github.com/benchledger/benchledger/events"
)

// Recording is harness output that has been read and found valid.
type Recording struct {
	// Runs are oldest first.
	Runs []Run
	// Warnings are for the user. Most start with a file and a line.
	Warnings []string
	// Faults repeats those that tell of a failure which no result stands for, such as a package that did not build.
	Faults []string
	// Keyed says that some results are benchx documents, each of which is a
	// delivery of its own; see [events.Batch.Independent].
	Keyed bool
	// Imports lists the suites that came from another tracker's history.
	Imports []Import

	parts    []*part
	ancestry ancestry
	seal     events.RunSealed
}

// Run describes one run of a recording. Suite and Revision are tokens, and
// are those of its first result.
type Run struct {
	Key, Project, Suite, Revision string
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
// then each run as a [events.PartOpened], its contexts and results, and a
// [events.RunSealed]. It may be called more than once. The sink may keep the
// events, but must not change them.
func (r *Recording) Emit(sink events.Sink) error {
	if err := r.ancestry.emit(sink); err != nil {
		return err
	}
	for _, p := range r.parts {
		if err := p.emit(sink, r.seal); err != nil {
			return err
		}
	}
	return nil
}

func (p *part) emit(sink events.Sink, sealed events.RunSealed) error {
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
	if p.opened.Imported {
		sealed = events.RunSealed{}
	}
	sealed.Run = p.opened.Run
	if base := p.sections[0].context.Placement.Base; base != nil {
		sealed.Base = base.Revision
	}
	return add(&sealed, p.sections[0].origin)
}
