package runners

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/machine"
	"github.com/benchledger/benchledger/runners/internal/object"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// report is a harness.Report and the file that it came from.
type report struct {
	*harness.Report
	file *parsedFile
}

// group is the reports that make one run. They agree on the revision and the suite.
type group []report

// groupReports makes a run of each imported entry, of each revision and suite
// that the files name, and of all that name none.
func groupReports(files []*parsedFile) []group {
	var groups []group
	index := map[[2]string]int{}
	for _, f := range files {
		for _, rep := range f.Reports {
			key := [2]string{rep.Revision, rep.Suite}
			i, found := index[key]
			if !found || rep.Imported {
				i, groups = len(groups), append(groups, nil)
			}
			groups[i] = append(groups[i], report{rep, f})
			if !rep.Imported {
				index[key] = i
			}
		}
	}
	return groups
}

func (r *recorder) harnessParts(groups []group, revisions *revisions) ([]*part, error) {
	suites := map[string]bool{}
	for _, g := range groups {
		suites[g[0].Suite] = true
	}
	var parts []*part
	var unordered []string
	for _, g := range groups {
		p := &part{project: r.opts.Project, opened: events.PartOpened{Imported: g[0].Imported}, unnamed: g[0].Revision == ""}
		shared := harnessContext(r.suite(g[0].Suite, len(suites) > 1))
		if err := revisions.place(&shared, g); err != nil {
			return nil, err
		}
		r.warnRepeats(g)
		if g[0].Imported {
			r.noteImport(shared.Subject.Name, g[0].Report)
		}
		if shared.Revision.NativeTime.IsZero() && !r.opts.Unplaced {
			unordered = append(unordered, shared.Revision.Key)
		}
		// A history is the same whichever job records it.
		p.salt = []string{g[0].Revision}
		if g[0].Revision == "" {
			p.salt = append(p.salt, r.job.ID)
			shared.Provenance.CIURI = r.job.URI
		}
		for _, rep := range g {
			s, err := r.section(shared, rep)
			if err != nil {
				return nil, err
			}
			p.sections, p.salt = append(p.sections, s), append(p.salt, rep.Time.String())
		}
		parts = append(parts, p)
	}
	r.warnUnordered(unordered)
	return parts, nil
}

// harnessContext starts the context of harness output, which states no protocol.
func harnessContext(suite string) events.Context {
	protocol, _ := events.ParseObject([]byte("{}")) // it is valid
	return events.Context{Protocol: protocol, Subject: events.Subject{Name: suite, Components: []events.Component{{Role: events.PrimaryRole}}}}
}

// suite puts --suite before a file's own suites, if it would otherwise merge them.
func (r *recorder) suite(own string, several bool) string {
	if r.opts.Suite != "" && own != "" && several {
		return events.Token(r.opts.Suite + "/" + own)
	}
	return cmp.Or(events.Token(cmp.Or(r.opts.Suite, own)), r.opts.Project)
}

func (r *recorder) warnUnordered(keys []string) {
	if len(keys) == 1 {
		r.warnf("revision %.80s has no time and git does not know it, so it cannot be compared with others; give --time, or a time column", keys[0])
	} else if len(keys) > 1 {
		r.warnf("%d revisions, such as %.80s, have no time and git does not know them, so they cannot be compared; add a time column", len(keys), keys[0])
	}
}

// section adds to a run's shared facts those of one report.
func (r *recorder) section(c events.Context, rep report) (s section, err error) {
	f, p := rep.file, &c.Provenance
	p.Labels, p.Runner, c.Protocol = r.labels, rep.Runner, cmp.Or(f.protocol, c.Protocol)
	p.StartedAt = cmp.Or(events.At(r.opts.Time), f.timeOf(rep.Report), f.modified)
	p.SourcePayloadURI, p.SourcePayloadSHA256 = "file:"+url.PathEscape(filepath.Base(f.Start.File)), f.sha256
	if err := r.describe(&c, f.format, rep.Machine); err != nil {
		return s, text.Locate(f.At(rep.Line), err)
	}
	if c.Environment.System, err = object.With(c.Environment.System, rep.System); err != nil {
		return s, text.Locate(f.At(rep.Line), err)
	}
	return section{f.At(rep.Line), &c, safeResults(func(yield func(int, events.Result) bool) {
		for result := range rep.Results() {
			if !yield(result.Line, result.Event()) {
				return
			}
		}
	})}, nil
}

// describe names a context's producer and machine.
func (r *recorder) describe(c *events.Context, format string, facts machine.Facts) (err error) {
	c.Producer = events.Producer{Name: "benchledger/" + format, Version: r.opts.Version, MappingVersion: format + "/v1"}
	var provider string
	if r.job.Hosted {
		provider = r.job.Provider
	}
	name := r.opts.Machine
	if !r.opts.Foreign {
		facts = facts.Complete(provider)
	} else {
		facts = facts.Tidy()
	}
	if r.opts.Foreign && name == "" && facts == (machine.Facts{}) {
		const warning = `the file does not describe its machine, so it is recorded as "unknown"; name the machine`
		name = "unknown"
		if !slices.Contains(r.Warnings, warning) {
			r.warnf(warning)
		}
	}
	c.Environment, err = facts.Environment(name)
	return err
}
