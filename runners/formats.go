package runners

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/format/benchx"
	"github.com/benchledger/benchledger/runners/internal/format/csv"
	"github.com/benchledger/benchledger/runners/internal/format/gab"
	"github.com/benchledger/benchledger/runners/internal/format/gotest"
	"github.com/benchledger/benchledger/runners/internal/harness"
)

// formats lists every format in the order of detection: the surest signs first.
var formats = []*harness.Format{
	&benchx.Format,
	&gab.Format,
	&csv.Format,
	&gotest.Format,
}

// Formats returns the names of the formats, sorted.
func Formats() []string {
	names := make([]string, len(formats))
	for i, format := range formats {
		names[i] = format.Name
	}
	slices.Sort(names)
	return names
}

// findFormat returns nil for the empty name, which asks for detection.
func findFormat(name string) (*harness.Format, error) {
	for _, format := range formats {
		if strings.EqualFold(format.Name, name) {
			return format, nil
		}
	}
	if name != "" {
		return nil, fmt.Errorf("%.40q is not a format; give one of %s", name, strings.Join(Formats(), ", "))
	}
	return nil, nil
}

// eventStart finds the type of a first line such as {"type":"run.started",…}.
var eventStart = regexp.MustCompile(`\A\s*\{[^{\n]*"type" *: *"[a-z]+\.(?:declared|started|finished|opened|recorded|sealed|retracted|accepted|reset|linked|revoked)"`)

// detect looks at one buffer of text at a time, and drops each that no format
// knows, so that results are found after a build log of any length.
func detect(f *harness.File) (*harness.Format, error) {
	for atStart := true; ; atStart = false {
		head, err := f.Text.Peek(f.Text.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if atStart && eventStart.Match(head) {
			return nil, f.At(0).Errorf("%w: these are a ledger's events; add them with 'benchledger append'", errNoResults)
		}
		for _, format := range formats {
			if (atStart || format.InLogs) && format.Detect(head) {
				return format, nil
			}
		}
		switch whole := f.At(0); {
		case atStart && bytes.HasPrefix(head, []byte("PK\x03\x04")):
			return nil, whole.Errorf("%w: this is a zip archive or a workbook; unpack it, or save it as CSV", errNoResults)
		case atStart && err != nil && len(bytes.TrimSpace(head)) == 0:
			return nil, whole.Errorf("%w: the file is empty", errNoResults)
		case err != nil:
			return nil, whole.Errorf("%w in any known format (%s); if it is one of these, --format will say what is wrong",
				errNoResults, strings.Join(Formats(), ", "))
		}
		if end := bytes.LastIndexByte(head, '\n'); end >= 0 {
			head = head[:end+1]
		}
		f.Start.Line += bytes.Count(head, []byte("\n"))
		if _, err := f.Text.Discard(len(head)); err != nil {
			return nil, err
		}
	}
}
