package runners

import (
	"bytes"
	"io"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
)

// watcher notes every format whose results pass through it. A file is read in
// one format, so those of a second harness in the same log would be lost.
type watcher struct {
	in    io.Reader
	lines int
	seen  []sighting
}

type sighting struct {
	format *harness.Format
	line   int
}

func (w *watcher) Read(p []byte) (int, error) {
	n, err := w.in.Read(p)
	for _, format := range formats {
		if format.Marker == "" || slices.ContainsFunc(w.seen, func(s sighting) bool { return s.format == format }) {
			continue
		}
		if at := bytes.Index(p[:n], []byte(format.Marker)); at >= 0 && hasResults(p[:n], format) {
			w.seen = append(w.seen, sighting{format, w.lines + bytes.Count(p[:at], newline) + 1})
		}
	}
	w.lines += bytes.Count(p[:n], newline)
	return n, err
}

// hasResults reports whether a stretch of a log has results in a format.
func hasResults(text []byte, format *harness.Format) bool {
	if format.InLogs {
		return format.Detect(text)
	}
	d := detector{formats: []*harness.Format{format}}
	found, _ := d.findJSON(text, len(text))
	return found != nil || format.Detect(text)
}

// requireOnly refuses a file that has results which its format passed over.
func (w *watcher) requireOnly(format *harness.Format, f *harness.File) error {
	for _, s := range w.seen {
		if s.format != format && !slices.Contains(format.Includes, s.format.Name) && s.format.Prefers != format && !format.WholeFile {
			return f.At(s.line).Errorf("the file has results of both %s and %s; give each harness a file of its own, or choose one with --format",
				format.Name, s.format.Name)
		}
	}
	return nil
}

// warnRepeats tells of benchmarks that two files of one run have in common.
// That suits repeated attempts, but would mix two that only share a name.
func (r *recorder) warnRepeats(g group) {
	if g[0].file == g[len(g)-1].file {
		return
	}
	firsts := map[events.Workload]*parsedFile{}
	for _, rep := range g {
		warned := false
		for result := range rep.Results() {
			switch first := firsts[result.Workload]; {
			case first == nil:
				firsts[result.Workload] = rep.file
			case first != rep.file && !warned:
				warned = true
				r.warnf("%s: %.80q is also in %s, and counts as another attempt at it; if they differ, record each file with its own --suite",
					rep.file.At(result.Line), events.Untoken(result.Workload.Name), first.Start.File)
			}
		}
	}
}
