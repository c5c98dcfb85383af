package runners

import (
	"cmp"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/machine"
	"github.com/benchledger/benchledger/runners/internal/object"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// keyedRun is what the benchx documents of one run agree on: a run key, or else the rest.
type keyedRun struct {
	project, key    string
	revision, suite string
	machine         events.Object
}

// keyedParts groups benchx documents into runs. Only options, and logins in its URLs, change a document.
func (r *recorder) keyedParts(files []*parsedFile, revisions *revisions) ([]*part, error) {
	var parts []*part
	byRun := map[keyedRun]*part{}
	for _, f := range files {
		for rest := f.Documents; len(rest) > 0; {
			first, n := rest[0], 1
			for n < len(rest) && rest[n].Context == first.Context && rest[n].Project == first.Project {
				n++
			}
			c := *first.Context
			secureContext(&c)
			if err := r.override(&c, revisions); err != nil {
				return nil, text.Locate(f.At(first.Line), err)
			}
			id := keyedRun{project: cmp.Or(first.Project, r.opts.Project), key: c.Provenance.RunKey}
			if r.opts.ProjectGiven {
				id.project = r.opts.Project
			}
			if id.key == "" {
				id.revision, id.suite, id.machine = c.Revision.Key, c.Subject.Name, c.Environment.Identity
			}
			p := byRun[id]
			if p == nil {
				p = &part{project: id.project, opened: events.PartOpened{Run: id.key, Keyed: true}}
				byRun[id], parts = p, append(parts, p)
			}
			p.sections = append(p.sections, documentSection(f, &c, rest[:n]))
			rest = rest[n:]
		}
	}
	return parts, nil
}

func documentSection(f *parsedFile, c *events.Context, documents []harness.Document) section {
	return section{f.At(documents[0].Line), c, func(yield func(int, events.Result) bool) {
		for _, d := range documents {
			if !yield(d.Line, safeDocument(*d.Result)) {
				return
			}
		}
	}}
}

func (r *recorder) override(c *events.Context, revisions *revisions) (err error) {
	o, p := &r.opts, &c.Provenance
	p.RunKey = cmp.Or(o.Run, p.RunKey)
	c.Subject.Name = cmp.Or(events.Token(o.Suite), c.Subject.Name)
	if !o.Time.IsZero() {
		p.StartedAt, p.EndedAt = events.At(o.Time), events.Time{}
	}
	if o.Revision != "" && events.Token(o.Revision) != c.Revision.Key {
		revisions.name(c, o.Revision, "", events.At(o.Time))
	}
	if o.Machine != "" {
		if c.Environment, err = machine.Rename(c.Environment, o.Machine); err != nil {
			return err
		}
	}
	p.Labels, err = object.Merge(p.Labels, r.labels)
	return err
}
