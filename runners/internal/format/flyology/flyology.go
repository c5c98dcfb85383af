// Package flyology reads a baseline file of Flyology_Bench as one result.
package flyology

import (
	"bytes"
	"errors"
	"io"
	"strconv"

	"golang.org/x/text/encoding/charmap"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/baselinefile"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/text"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Format is the format "flyology".
var Format = harness.Format{
	Name: "flyology", Detect: detect, Read: read, WholeFile: true,
	Hint:  "Flyology_Bench.Baselines.Save, or benchledger baseline export",
	Signs: []string{baselinefile.Magic, "clock_backend=", "sample_unit="},
}

var wallTime = units.Lookup("ns/op")

// info is what a gate must match. It stays with the result whatever --machine says.
type info struct {
	Fingerprint string `json:"fingerprint"`
	Clock       string `json:"clock_backend"`
}

func detect(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, "\n"), []byte(baselinefile.Magic))
}

func read(f *harness.File) error {
	data, err := io.ReadAll(io.LimitReader(f.Text, baselinefile.MaxBytes+1))
	if err != nil {
		return text.Locate(f.Start, err)
	}
	line := f.Start.Line
	if len(data) <= baselinefile.MaxBytes { // empty lines around it are left by pasting
		line += len(data) - len(bytes.TrimLeft(data, "\n"))
		data = bytes.TrimRight(bytes.TrimLeft(data, "\n"), " \t\n")
	}
	saved, err := parse(data, f.Start.File)
	if err != nil {
		if in, ok := errors.AsType[*events.InputError](err); ok && in.Origin.Line > 0 {
			in.Origin.Line += line - 1
		}
		return err
	}
	report := f.NewReport(line)
	report.Runner, report.Machine.Fingerprint = &events.Runner{Name: "flyology_bench"}, saved.Fingerprint
	r := row.New(f, report, line, saved.Name, nil)
	for _, ns := range saved.Samples {
		r.Observe(wallTime, jsonstream.Number(strconv.FormatFloat(ns, 'e', -1, 64)))
	}
	r.Describe(nil, info{saved.Fingerprint, saved.Clock})
	return r.Err()
}

// parse allows for Ada's text being Latin-1: it is UTF-8 by now, and the checksum is of the bytes as written.
func parse(data []byte, name string) (*baselinefile.File, error) {
	saved, err := baselinefile.Parse(data, name)
	if err == nil {
		return saved, nil
	}
	written, _ := charmap.Windows1252.NewEncoder().Bytes(data) // nil, if it cannot have been that
	saved, _ = baselinefile.Parse(written, name)
	if saved == nil {
		return nil, err
	}
	for _, field := range []*string{&saved.Name, &saved.Fingerprint, &saved.Clock} {
		*field, _ = charmap.Windows1252.NewDecoder().String(*field) // every byte decodes
	}
	return saved, nil
}
