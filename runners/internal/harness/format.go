// Package harness is the contract between the recorder and the readers of
// harness output. A reader says only what its file says. The recorder adds the
// machine, the revision and the user's options, and makes the runs.
package harness

import (
	"bufio"
	"errors"
	"fmt"
	"regexp"

	"github.com/benchledger/benchledger/events"
)

// Format is one kind of harness output.
type Format struct {
	Name string
	// Detect reports whether head, a stretch of clean text, is in this format.
	// It is the start of the file, unless InLogs is set.
	Detect func(head []byte) bool
	// InLogs says that any amount of other text may come first.
	InLogs bool
	// Markers are texts of which the start of any results has one. They find results in a log that is read as another format.
	Markers []string
	// Includes names the formats whose results this one reads too.
	Includes []string
	// Prefers is the JSON of the same harness, which is read instead if the log has both.
	Prefers *Format
	// WholeFile says that no log text may come first, since it could be a damaged result.
	WholeFile bool
	// Signs are texts that suggest this harness in a file that no format can read.
	Signs []string
	// Hint says how to make the harness write a file that can be read, such as "hyperfine --export-json FILE".
	Hint string
	// Read reads f to its end and adds what it finds to f. Its errors are of type [*events.InputError].
	Read func(f *File) error
}

// ErrCompanion marks a file that a harness writes beside its results. It is
// passed over if other files have results.
var ErrCompanion = errors.New("not a file of results")

// BufferBytes is the size of a File's Text, and so the most that Detect sees at a time.
const BufferBytes = 128 << 10

// File is one input, and what a format has found in it.
type File struct {
	// Text is UTF-8 with "\n" line ends, and without colour codes or CI timestamps.
	Text *bufio.Reader
	// Start is the place of Text's first line.
	Start events.Origin
	// Path is where the file is on disk, or empty for a pipe.
	Path string
	// Spend, unless nil, is told of the memory that results take, and may refuse it.
	Spend func(bytes int) error
	// Zoneless says that the file gives a time without its zone.
	Zoneless bool

	Reports   []*Report
	Documents []Document

	// Failures lists what [File.Failf] was told.
	Failures []error
	warnings []string
	unlisted int
	results  int
	// paidReports counts the reports that Spend has been told of.
	paidReports int
}

// Document is a result that came with its own context and keys.
type Document struct {
	Line    int
	Project string
	// Context is shared by neighbours that have the same one.
	Context *events.Context
	Result  *events.Result
}

// At returns the place of a line of the file.
func (f *File) At(line int) events.Origin { return events.Origin{File: f.Start.File, Line: line} }

var namesZone = regexp.MustCompile(`(?i)z$|utc|gmt|:[\d.]+ ?[+-]\d|^\d{10,13}$`)

// NoteTime is told each time of a run as the file writes it.
func (f *File) NoteTime(written string) { f.Zoneless = f.Zoneless || !namesZone.MatchString(written) }

const maxWarnings = 50

// Warnf tells the user of a doubt about a line, or about the whole file if line is 0.
func (f *File) Warnf(line int, format string, args ...any) {
	if len(f.warnings) == maxWarnings {
		f.unlisted++
		return
	}
	f.warnings = append(f.warnings, f.At(line).String()+": "+fmt.Sprintf(format, args...))
}

// Failf is [File.Warnf] for a failure of the harness that no result stands for.
func (f *File) Failf(line int, format string, args ...any) {
	f.Warnf(line, format, args...)
	if len(f.Failures) < maxWarnings {
		f.Failures = append(f.Failures, f.At(line).Errorf(format, args...))
	}
}

// Warnings returns the first warnings, and a count of the rest.
func (f *File) Warnings() []string {
	if f.unlisted == 0 {
		return f.warnings
	}
	return append(f.warnings[:maxWarnings:maxWarnings], fmt.Sprintf("%s: and %d more warnings", f.Start.File, f.unlisted))
}

// AddDocument adds a document.
func (f *File) AddDocument(d Document) error {
	f.Documents = append(f.Documents, d)
	return f.count(d.Line, d.Result.Workload, documentBytes)
}

// About what each takes in memory, with the contexts and runs that are made of it.
const resultBytes, documentBytes, reportBytes = 512, 4 << 10, 8 << 10

// count bounds memory, by refusing early what no batch could hold.
func (f *File) count(line int, w events.Workload, bytes int) error {
	f.results++
	if f.results > events.MaxBatchEvents {
		return f.At(line).Errorf("more than %d results; split the file", events.MaxBatchEvents)
	}
	if f.Spend == nil {
		return nil
	}
	reports := len(f.Reports) - f.paidReports
	f.paidReports += reports
	if err := f.Spend(bytes + len(w.Name) + len(w.Parameters.String()) + reports*reportBytes); err != nil {
		return f.At(line).Errorf("%w", err)
	}
	return nil
}
