// Package baselinefile reads and writes the baseline files of Flyology_Bench.
//
// Version 2 is a first line, key=value lines in any order, a checksum of all
// those and a footer; [File.Marshal] shows the layout. Version 1, which is only
// read, has one value on each line: name, fingerprint, clock, count and samples.
// Text is raw bytes that nothing escapes or trims, and lines end in LF alone.
package baselinefile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events/atomicfile"
)

// File is one benchmark's samples, and what must match for others to be compared with them.
type File struct {
	Name, Fingerprint, Clock string
	// Samples are nanoseconds per operation, in the order of measuring.
	Samples []float64
}

const (
	// Magic starts a file of any version.
	Magic = "flyology_bench baseline"
	// MaxBytes is twenty times what the largest baseline takes.
	MaxBytes = 1 << 20
	// UnknownClock stands for a clock that the harness did not name.
	UnknownClock = "unknown"

	firstLineV1 = Magic + " v1"
	footer      = "end=" + Magic + " v2"

	minSamples, maxSamples = 10, 1000
	minSample, maxSample   = 0x1p-63, 0x1p64
)

type constant struct{ key, value string }

// constants are the fields that have one possible value. The first is written before the texts.
var constants = []constant{
	{"schema_version", "2"},
	{"sample_unit", "nanoseconds_per_operation"},
	{"comparison_design", "independent_runs"},
	{"bootstrap_method", "circular_block_mean_ratio"},
}

type textField struct {
	key   string
	limit int
	value *string
}

func (f *File) texts() []textField {
	return []textField{{"benchmark_name", 256, &f.Name}, {"fingerprint", 1024, &f.Fingerprint}, {"clock_backend", 64, &f.Clock}}
}

func (t textField) check() error {
	switch text := *t.value; {
	case text == "":
		return errors.New(t.key + " is empty")
	case len(text) > t.limit:
		return fmt.Errorf("%s is %d bytes long; the limit is %d", t.key, len(text), t.limit)
	case strings.ContainsAny(text, "\n\r\x00"):
		return fmt.Errorf("%s %.80q holds a line break or NUL", t.key, text)
	}
	return nil
}

func checkCount(count int) error {
	if count < minSamples || count > maxSamples {
		return fmt.Errorf("a baseline file holds %d to %d samples, not %d", minSamples, maxSamples, count)
	}
	return nil
}

func checkSample(number int, ns float64) error {
	if ns >= minSample && ns <= maxSample {
		return nil
	}
	return fmt.Errorf("sample %d is %g ns, outside the range from 2^-63 to 2^64", number, ns)
}

// checksum is 64-bit FNV-1a, in hex.
func checksum(text []byte) string {
	h := fnv.New64a()
	h.Write(text)
	return fmt.Sprintf("%016x", h.Sum64())
}

// Marshal returns the file in version 2. Samples keep 15 significant digits.
func (f *File) Marshal() ([]byte, error) {
	if err := checkCount(len(f.Samples)); err != nil {
		return nil, err
	}
	data := fmt.Appendf(nil, "%s\n%s=%s\n", Magic, constants[0].key, constants[0].value)
	for _, field := range f.texts() {
		if err := field.check(); err != nil {
			return nil, err
		}
		data = fmt.Appendf(data, "%s=%s\n", field.key, *field.value)
	}
	for _, c := range constants[1:] {
		data = fmt.Appendf(data, "%s=%s\n", c.key, c.value)
	}
	data = fmt.Appendf(data, "%s= %d\n", countKey, len(f.Samples))
	for i, ns := range f.Samples {
		written := strconv.FormatFloat(ns, 'E', 14, 64)
		rounded, _ := strconv.ParseFloat(written, 64) // it is this that a reader holds to the range
		if err := checkSample(i+1, rounded); err != nil {
			return nil, err
		}
		data = fmt.Appendf(data, "sample.%d= %s\n", i+1, written)
	}
	return fmt.Appendf(data, "checksum=%s\n%s\n", checksum(data), footer), nil
}

// Save writes the file beside path, syncs it and renames it, so that a reader or
// a crash finds the old baseline or the new one, whole.
func (f *File) Save(path string) error {
	data, err := f.Marshal()
	if err != nil {
		return err
	}
	if err := replace(path, data); err != nil {
		return fmt.Errorf("write %s: %w", path, cmp.Or(errors.Unwrap(err), err)) // the temporary name would only confuse
	}
	return nil
}

func replace(path string, data []byte) error {
	mode := fs.FileMode(0o644)
	if old, err := os.Stat(path); err == nil {
		if !old.Mode().IsRegular() {
			return errors.New("it is not a regular file")
		}
		mode = old.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	if err := atomicfile.Replace(path, path+".tmp."+rand.Text()[:10], data, mode); err != nil {
		return err
	}
	_ = atomicfile.SyncDir(filepath.Dir(path)) // the new file is published by now, and not every system can sync a folder
	return nil
}
