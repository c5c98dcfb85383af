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
	// off is for a format that allows no other text.
	off bool
	in  io.Reader
	// window is the latest read after the end of the one before, since results may start in one and show in the next.
	window []byte
	// lines counts those before the window, and slid says that any text is.
	lines int
	slid  bool
	seen  []sighting
}

const overlapBytes = 16 << 10

type sighting struct {
	format *harness.Format
	line   int
}

func (w *watcher) Read(p []byte) (int, error) {
	n, err := w.in.Read(p)
	if w.off || n == 0 {
		return n, err
	}
	old := max(len(w.window)-overlapBytes, 0)
	w.lines, w.slid = w.lines+bytes.Count(w.window[:old], newline), w.slid || old > 0
	w.window = append(slices.Delete(w.window, 0, old), p[:n]...)
	text, line := w.window, w.lines+1
	if w.slid { // the middle of a line may look like the start of a document
		_, text, _ = bytes.Cut(text, newline)
		line++
	}
	for _, format := range formats {
		if slices.ContainsFunc(w.seen, func(s sighting) bool { return s.format == format }) {
			continue
		}
		if at := findResults(text, format); at >= 0 {
			w.seen = append(w.seen, sighting{format, line + bytes.Count(text[:at], newline)})
		}
	}
	return n, err
}

// findResults returns where a stretch of a log has results in a format, or -1.
func findResults(text []byte, format *harness.Format) int {
	marked := -1
	for _, marker := range format.Markers {
		marked = max(marked, bytes.Index(text, []byte(marker)))
	}
	if marked < 0 || format.InLogs && format.Detect(text) {
		return marked
	} else if format.InLogs {
		return -1
	}
	d := detector{formats: []*harness.Format{format}}
	found, at := d.findJSON(text, len(text))
	if found == nil && !format.Detect(text) {
		return -1
	}
	// A document that fits two formats is in the surer one.
	for _, surer := range formats[:slices.Index(formats, format)] {
		if !surer.InLogs && surer.Detect(firstDocument(text[at:], surer)) {
			return -1
		}
	}
	return at
}

// requireOnly refuses a file that has results which its format passed over.
func (w *watcher) requireOnly(format *harness.Format, f *harness.File) error {
	for _, s := range w.seen {
		if s.format != format && !slices.Contains(format.Includes, s.format.Name) && s.format.Prefers != format && !w.off {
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
	type measure struct {
		events.Workload
		quantity string
	}
	firsts := map[measure]*parsedFile{}
	for _, rep := range g {
		warned := false
		for result := range rep.Results() {
			m := measure{result.Workload, result.Unit.Quantity.Name}
			switch first := firsts[m]; {
			case first == nil:
				firsts[m] = rep.file
			case first != rep.file && !warned:
				warned = true
				r.warnf("%s: %.80q is also in %s, and counts as another attempt at it; if they differ, record each file with its own --suite",
					rep.file.At(result.Line), events.Untoken(result.Workload.Name), first.Start.File)
			}
		}
	}
}
