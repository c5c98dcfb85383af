package runners

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/format/flaggems"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/text"
)

const maxFileBytes = 2 << 30

var (
	errNoResults = errors.New("no benchmark results found")
	errEmptyJSON = errors.New("an empty JSON object or list, which a harness writes if nothing ran")
	errLargeFile = fmt.Errorf("the file is larger than %d GiB; split it", maxFileBytes>>30)
)

// parsedFile is an input that a format has read.
type parsedFile struct {
	*harness.File
	format string
	sha256 string
	// modified is the file's time, or for a pipe the time of reading.
	modified events.Time
	// protocol is that of results which we measured ourselves.
	protocol events.Object
}

// timeOf returns when a report's benchmarks ran. East of Greenwich, a local time that is read
// as UTC lies up to 14 hours after the file was written, and the ledger takes no run from the future.
func (f *parsedFile) timeOf(rep *harness.Report) events.Time {
	if ahead := rep.Time.Std().Sub(f.modified.Std()); f.Zoneless && ahead > 0 && ahead <= 14*time.Hour {
		return f.modified
	}
	return rep.Time
}

// parser reads inputs one after another.
type parser struct {
	opts *Options
	// format is nil if each input's is to be detected.
	format *harness.Format
	total  int64
	// recognised says that some input was taken to be in a format, even if it was malformed.
	recognised bool
}

func (p *parser) parse(ctx context.Context, in Input) (*parsedFile, error) {
	if in.Size > maxFileBytes {
		return nil, errLargeFile
	}
	source, err := in.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }() // only read
	raw := &meter{in: source, hash: sha256.New(), advance: func(n int) error {
		p.total += int64(n)
		if p.opts.Progress != nil {
			p.opts.Progress(p.total)
		}
		return ctx.Err()
	}}
	decoded, err := text.Decode(raw)
	if errors.Is(err, text.ErrEncoding) {
		return nil, fmt.Errorf("%w: %w", errNoResults, err)
	} else if err != nil {
		return nil, err
	}
	cleaned := text.Clean(decoded, in.Name)
	watched := &watcher{in: cleaned}
	f := &harness.File{
		Text:  bufio.NewReaderSize(watched, harness.BufferBytes),
		Start: events.Origin{File: in.Name, Line: 1},
		Path:  in.path,
		Spend: p.opts.Spend,
	}
	format := p.format
	if format == nil {
		format, err = detect(f)
	} else {
		format, err = choose(f, format)
	}
	// Under a plan, a run in which nothing ran is a run of errors.
	planned := p.opts.Plan != nil
	if planned && errors.Is(err, errEmptyJSON) {
		format = &flaggems.Format
	} else if err != nil {
		return nil, err
	}
	p.recognised, watched.off = true, format.WholeFile
	if err := format.Read(f); err != nil {
		return nil, p.withHint(err, f, format)
	}
	if err := watched.requireOnly(format, f); err != nil && p.format == nil {
		return nil, err
	}
	if err := requireResults(f, format); err != nil && !planned {
		return nil, err
	}
	if cleaned.Guessed {
		f.Warnf(0, "the file is not UTF-8, and was read as Windows-1252")
	}
	if in.ModTime.IsZero() {
		in.ModTime = p.opts.Now()
	}
	f.Text = nil // many files would otherwise keep many buffers
	return &parsedFile{File: f, format: format.Name, sha256: hex.EncodeToString(raw.hash.Sum(nil)), modified: events.At(in.ModTime)}, nil
}

// withHint helps a user whose --format failed at once, as it does on a harness's console output.
func (p *parser) withHint(err error, f *harness.File, format *harness.Format) error {
	if in, ok := errors.AsType[*events.InputError](err); ok && p.format != nil && !format.InLogs && in.Origin == f.Start {
		return in.Origin.Errorf("%w%s", in.Err, hint(format))
	}
	return err
}

func requireResults(f *harness.File, format *harness.Format) error {
	f.Reports = slices.DeleteFunc(f.Reports, (*harness.Report).Empty)
	if len(f.Reports)+len(f.Documents) > 0 {
		return nil
	}
	if warnings := f.Warnings(); len(warnings) > 0 { // such as a failed build
		return fmt.Errorf("%w in the format %s (%s)", errNoResults, format.Name, warnings[0])
	}
	return fmt.Errorf("%w in the format %s%s", errNoResults, format.Name, hint(format))
}

// meter hashes and bounds an input's raw bytes.
type meter struct {
	in      io.Reader
	hash    hash.Hash
	read    int64
	advance func(n int) error
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.in.Read(p)
	m.hash.Write(p[:n])
	m.read += int64(n)
	if m.read > maxFileBytes {
		return 0, errLargeFile
	}
	if stop := m.advance(n); stop != nil {
		return 0, stop
	}
	return n, err
}
