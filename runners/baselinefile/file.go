// Package baselinefile reads and writes the baseline files of Flyology_Bench.
//
// Version 2 is a first line, key=value lines in any order, a checksum of all
// those and a footer; [File.Marshal] shows the layout. Version 1, which is only
// read, has one value on each line: name, fingerprint, clock, count and samples.
// Text is raw bytes that nothing escapes or trims, and lines end in LF alone.
package baselinefile

import (
	"errors"
	"fmt"
	"hash/fnv"
	"strings"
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
