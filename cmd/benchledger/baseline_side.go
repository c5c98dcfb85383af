package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/analysis/bootstrap"
	"github.com/benchledger/benchledger/runners"
	"github.com/benchledger/benchledger/runners/baselinefile"
)

// sideReader finds the file, baseline or run that an argument names.
type sideReader struct {
	*app
	options runners.Options
}

// baseline reads a gate's baseline. What is wrong with it is the gate's to report, and no error.
func (r *sideReader) baseline(ctx context.Context, arg string) (*report.GateSide, error) {
	side, err := r.find(ctx, arg, true)
	fault := &bootstrap.Fault{}
	switch _, inInput := errors.AsType[*events.InputError](err); {
	case errors.As(err, new(absentSide)):
		fault.Status, fault.Reason = bootstrap.Missing, err.Error()
	case errors.As(err, new(unreadableSide)):
		fault.Status, fault.Reason = bootstrap.Failed, err.Error()
	case inInput:
		fault.Status, fault.Reason = bootstrap.Invalid, err.Error()
	default:
		return side, err
	}
	return &report.GateSide{Source: bootstrap.Source{Fault: fault}}, nil
}

// measurement reads anything but a gate's baseline, as leniently as "record" would.
func (r *sideReader) measurement(ctx context.Context, arg string) (*report.GateSide, error) {
	return r.find(ctx, arg, false)
}

type (
	absentSide     struct{ error }
	unreadableSide struct{ error }
)

// find tries a file, a baseline's name and a run, in that order. The ledger is
// opened only if there is no such file, or the file holds no results.
func (r *sideReader) find(ctx context.Context, arg string, strict bool) (*report.GateSide, error) {
	if arg == "" || strings.ContainsAny(arg, "\n\r") {
		return nil, fmt.Errorf("%.80q cannot name a file, a baseline or a run", arg)
	}
	side, fileErr := r.file(ctx, arg, strict)
	if fileErr == nil || arg == "-" {
		return side, fileErr
	}
	absent := errors.As(fileErr, new(absentSide))
	stored, err := ask(ctx, r.app, func(ctx context.Context, s *session) (*ledger.Samples, error) {
		found, err := workflow.FindSide(ctx, anyProject{s}, s.Scope, arg)
		switch {
		case err != nil:
			return nil, err
		case found.Pin != nil:
			return s.BaselineSamples(ctx, s.Scope, arg)
		case !absent: // a file hides a run
			return nil, fileErr
		}
		return s.RunSamples(ctx, s.Scope, found.Key)
	})
	switch {
	case err != nil && !absent:
		return nil, fileErr
	case errors.Is(err, ledger.ErrNoLedger):
		return nil, absentSide{fmt.Errorf("%w, and no ledger to look in", fileErr)}
	case errors.Is(err, ledger.ErrNotFound):
		return nil, absentSide{fmt.Errorf("%w, and no baseline or run of that name", fileErr)}
	case err != nil:
		return nil, err
	case !absent: // a program or a folder may well be called main
		r.say("note", "%s means the baseline in the ledger, since no results can be read from the path of that name", arg)
	}
	r.warn(report.LacksShards(&stored.Run))
	return &report.GateSide{Source: stored.Source, Stored: stored}, nil
}

func (r *sideReader) file(ctx context.Context, path string, strict bool) (*report.GateSide, error) {
	unreadable := func(err error) error {
		return unreadableSide{fmt.Errorf("cannot read %s: %w", path, cmp.Or(errors.Unwrap(err), err))}
	}
	switch info, err := os.Stat(path); {
	case path == "-":
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG):
		return nil, absentSide{fmt.Errorf("there is no file %s", path)}
	case err != nil:
		return nil, unreadable(err)
	case info.IsDir() && strict:
		return nil, unreadable(errors.New("it is a folder; to use the results in it, record it and save the run as a baseline"))
	case info.IsDir():
		recording, err := r.readFiles(ctx, []string{path}, r.options)
		if err != nil {
			return nil, err
		}
		return r.collect(recording, path, false)
	}
	in, source, err := r.open(path)
	if err != nil {
		return nil, unreadable(err)
	}
	defer func() { _ = source.Close() }() // only read
	head, err := io.ReadAll(io.LimitReader(source, baselinefile.MaxBytes+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if isBaselineFile(head) {
		parse := baselinefile.ParseMeasurement
		if strict {
			parse = baselinefile.Parse
		}
		if f, err := parse(head, in.Name); err == nil {
			return &report.GateSide{Source: bootstrap.Source{Series: []*bootstrap.Series{bootstrap.Timing(f.Name, f.Fingerprint, f.Clock, f.Samples)}, Single: true}}, nil
		} else if strict {
			return nil, err
		}
	}
	// A pipe cannot be opened twice.
	in.Open = func() (io.ReadCloser, error) { return io.NopCloser(io.MultiReader(bytes.NewReader(head), source)), nil }
	recording, err := r.read(ctx, []runners.Input{in}, r.options)
	if err != nil {
		return nil, err
	}
	return r.collect(recording, in.Name, isBaselineFile(head))
}

// isBaselineFile also knows a Flyology file that was converted or pasted, so that it is refused for that.
func isBaselineFile(head []byte) bool {
	text, err := runners.Text(bytes.NewReader(head))
	if err != nil {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(text, 100)) // whichever reader follows meets the error again
	return bytes.Contains(start, []byte(baselinefile.Magic))
}

func (r *sideReader) collect(recording *runners.Recording, name string, single bool) (*report.GateSide, error) {
	if n := len(recording.Runs); n > 1 {
		return nil, fmt.Errorf("%s holds %d runs, and only one can be used; record it, and name one of its runs", name, n)
	}
	r.warn(recording.Warnings)
	var collector bootstrap.Collector
	err := recording.Emit(&events.Joiner{Emit: collector.Add})
	return &report.GateSide{Source: bootstrap.Source{Series: collector.Series(), Single: single}}, err
}
