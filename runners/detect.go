package runners

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
)

var (
	// eventStart finds the type of a first line such as {"type":"run.started",…}.
	eventStart = regexp.MustCompile(`\A\s*\{[^{\n]*"type" *: *"[a-z]+\.(?:declared|started|finished|opened|recorded|sealed|retracted|accepted|reset|linked|revoked|saved)"`)
	jsonStart  = regexp.MustCompile(`\A\s*(?:\[\s*)?\{\s*"`)
	emptyJSON  = regexp.MustCompile(`\A\s*(?:\{\s*\}|\[\s*\])\s*\z`)
	newline    = []byte("\n")
)

// detector finds a file's format, and leaves the file where its reader must start.
type detector struct {
	file    *harness.File
	formats []*harness.Format
	// openings counts the lines tried as the start of a longer JSON document.
	// Each costs a search of the whole buffer.
	openings int
}

const maxOpenings = 200

// detect looks at one buffer of text at a time, and drops half of each that no
// format knows, so that results are found after a build log of any length.
func detect(f *harness.File) (*harness.Format, error) {
	d := detector{file: f, formats: formats}
	var start []byte
	var table error
	for atStart := true; ; atStart = false {
		head, err := f.Text.Peek(f.Text.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		atEnd := err != nil
		if atStart && eventStart.Match(head) {
			return nil, f.At(0).Errorf("%w: these are a ledger's events; add them with 'benchledger append'", errNoResults)
		}
		for _, format := range formats {
			if format.InLogs && format.Detect(head) || atStart && !format.InLogs && format.Detect(firstDocument(head, format)) {
				return preferJSON(f, format, head)
			}
		}
		searched := len(head)
		if !atEnd {
			searched /= 2
			if end := bytes.LastIndexByte(head[:searched], '\n'); end >= 0 {
				searched = end + 1
			}
		}
		if format, at := d.findJSON(head, searched); format != nil {
			return format, d.skip(head[:at])
		}
		if atStart {
			start = slices.Clone(head)
		}
		if atStart && bytes.HasPrefix(head, []byte("PK\x03\x04")) {
			return nil, f.At(0).Errorf("%w: this is a zip archive or a workbook; unpack it, or save it as CSV", errNoResults)
		}
		if table == nil {
			table = refuseUnread(head)
		}
		if atEnd && table != nil {
			return nil, f.At(0).Errorf("%w", table)
		} else if atEnd {
			return nil, unknown(f, start, atStart)
		}
		if err := d.skip(head[:searched]); err != nil {
			return nil, err
		}
	}
}

// preferJSON moves on from a harness's console to its JSON, if head has that too.
func preferJSON(f *harness.File, format *harness.Format, head []byte) (*harness.Format, error) {
	if format.Prefers != nil {
		d := detector{file: f, formats: []*harness.Format{format.Prefers}}
		if found, at := d.findJSON(head, len(head)); found != nil {
			return found, d.skip(head[:at])
		}
	}
	return format, nil
}

// choose finds which of its harness's formats a file is in, since --format jmh also stands for jmh-text and jmh-csv.
func choose(f *harness.File, chosen *harness.Format) (*harness.Format, error) {
	if err := skipToJSON(f, chosen); err != nil {
		return nil, err
	}
	head, _ := f.Text.Peek(f.Text.Size()) // an error comes again when it is read
	if chosen.Detect(head) {
		return chosen, nil
	}
	for _, format := range formats {
		if strings.HasPrefix(format.Name, chosen.Name+"-") && format.Detect(head) {
			return format, nil
		}
	}
	if table := refuseUnread(head); table != nil && !chosen.InLogs {
		return nil, f.At(0).Errorf("%w", table)
	}
	return chosen, nil
}

// firstDocument cuts head after a first line that is a whole JSON value, so
// that a line of a log is not taken for the start of the report after it.
func firstDocument(head []byte, format *harness.Format) []byte {
	if line, _, _ := bytes.Cut(head, newline); !format.WholeFile && jsontext.Value(line).IsValid() {
		return line
	}
	return head
}

// skipToJSON passes over the log text before a chosen format's JSON, within the first buffer.
func skipToJSON(f *harness.File, format *harness.Format) error {
	head, _ := f.Text.Peek(f.Text.Size()) // an error comes again when it is read
	if format.InLogs || format.Detect(firstDocument(head, format)) {
		return nil
	}
	d := detector{file: f, formats: []*harness.Format{format}}
	_, at := d.findJSON(head, len(head))
	return d.skip(head[:at])
}

func (d *detector) skip(text []byte) error {
	d.file.Start.Line += bytes.Count(text, newline)
	_, err := d.file.Text.Discard(len(text))
	return err
}

// findJSON returns the first document that starts a line of head[:limit] and is in a known format.
func (d *detector) findJSON(head []byte, limit int) (*harness.Format, int) {
	next := 0
	for line := range bytes.Lines(head) {
		at := next
		next += len(line)
		if at >= limit {
			break
		}
		// pytest-benchmark starts its JSON on the line that shows pytest's progress.
		if bytes.HasSuffix(line, []byte("{\n")) && bytes.HasPrefix(head[next:], []byte(`    "machine_info"`)) {
			at, line = next-2, line[len(line)-2:]
		}
		document := head[at:]
		if line[0] != '{' && line[0] != '[' || !jsonStart.Match(document[:min(len(document), 200)]) {
			continue
		}
		if jsontext.Value(line).IsValid() {
			document = line
		} else {
			d.openings++
			if d.openings > maxOpenings {
				continue
			}
		}
		for _, format := range d.formats {
			if !format.WholeFile && format.Detect(document) {
				return format, at
			}
		}
	}
	return nil, 0
}

// unknown explains why no format took a file, from its start, which may be the whole.
func unknown(f *harness.File, start []byte, whole bool) error {
	switch {
	case whole && len(bytes.TrimSpace(start)) == 0:
		return f.At(0).Errorf("%w: the file is empty", errNoResults)
	case whole && emptyJSON.Match(start):
		return f.At(0).Errorf("%w: the file is %w", errNoResults, errEmptyJSON)
	}
	tried := fmt.Errorf("%w in any known format (%s)", errNoResults, strings.Join(Formats(), ", "))
	trial := &harness.File{Text: bufio.NewReaderSize(bytes.NewReader(start), harness.BufferBytes), Start: f.At(1)}
	// A complaint about the last line of a part may only be about where it was cut.
	complaint := func(err error) string {
		in, ok := errors.AsType[*events.InputError](err)
		if !ok || !whole && in.Origin.Line > bytes.Count(start, newline) {
			return ""
		}
		return fmt.Sprintf("line %d: %v", max(in.Origin.Line, 1), errors.Unwrap(in))
	}
	format := likeliest(start)
	if format == nil {
		if jsonStart.Match(start) {
			if cause := complaint(jsonstream.New(trial.Text, trial.Start).Skip()); cause != "" {
				return f.At(0).Errorf("%w; as JSON it fails at %s", tried, cause)
			}
		}
		return f.At(0).Errorf("%w; if it is one of these, --format will say what is wrong", tried)
	}
	cause := "finds no results in it"
	// Text that never was JSON is not invalid JSON.
	if at := complaint(format.Read(trial)); at != "" && (jsonStart.Match(start) || !strings.Contains(at, "invalid JSON")) {
		cause = "stops at " + at
	} else if slices.ContainsFunc(trial.Reports, func(r *harness.Report) bool { return !r.Empty() }) {
		cause = "reads it if you give --format " + format.Name
	}
	return f.At(0).Errorf("%w; the likeliest is %s, which %s%s", tried, format.Name, cause, hint(format))
}

// likeliest returns the format with the most signs in text, or nil if none has any.
func likeliest(text []byte) (best *harness.Format) {
	most := 0
	for _, format := range formats {
		found := 0
		for _, sign := range format.Signs {
			if bytes.Contains(text, []byte(sign)) {
				found++
			}
		}
		if found > most {
			best, most = format, found
		}
	}
	return best
}

func hint(format *harness.Format) string {
	if format.Hint == "" {
		return ""
	}
	return "; a file that can be read comes from: " + format.Hint
}
