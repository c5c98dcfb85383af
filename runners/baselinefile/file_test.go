package baselinefile_test

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/baselinefile"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
)

var ramp = &baselinefile.File{Name: " sort/k=1 ", Fingerprint: "rack;gnat=14", Clock: "tsc", Samples: []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 62.5}}

const version1 = "flyology_bench baseline v1\n sort/k=1 \nrack;gnat=14\ntsc\n 10\n1\n2\n3\n4\n5\n6\n7\n8\n9\n 6.25E+01\n"

func written(t testing.TB) string {
	data, err := ramp.Marshal()
	require.NoError(t, err)
	return string(data)
}

// edited changes the fields of a sound file, and gives it the checksum that then fits.
func edited(t *testing.T, replacements ...string) string {
	body, _, _ := strings.Cut(written(t), "checksum=")
	body = strings.NewReplacer(replacements...).Replace(body)
	h := fnv.New64a()
	h.Write([]byte(body))
	return fmt.Sprintf("%schecksum=%016X\nend=flyology_bench baseline v2\n", body, h.Sum64())
}

const lastSample = " 6.25000000000000E+01"

func TestParseAccepts(t *testing.T) {
	for name, text := range map[string]string{
		"as written":        written(t),
		"no last LF":        strings.TrimSuffix(written(t), "\n"),
		"one empty line":    written(t) + "\n",
		"any order":         edited(t, "schema_version=2\n", "", lastSample, lastSample+"\nschema_version=2"),
		"underscores":       edited(t, lastSample, "+6_250.0e-2  ", "count= 10", "count=1_0"),
		"based literals":    edited(t, lastSample, "16#3.E8#E1", "count= 10", "count=2#1010#"),
		"negative exponent": edited(t, lastSample, "2#111_1101#e-1"),
		"version 1":         version1,
	} {
		got, err := baselinefile.Parse([]byte(text), "in")
		assert.NoError(t, err, name)
		assert.Equal(t, ramp, got, name)
	}
	unnamed, err := baselinefile.Parse([]byte(strings.Replace(version1, " sort/k=1 \nrack;gnat=14", "\n", 1)), "in")
	require.NoError(t, err)
	assert.Equal(t, &baselinefile.File{Clock: "tsc", Samples: ramp.Samples}, unnamed)
}

func TestParseRefuses(t *testing.T) {
	sound := written(t)
	for want, text := range map[string]string{
		"in: the file is empty":                     "",
		"in: the file is larger than 1 MiB":         sound + strings.Repeat(" ", 1<<20),
		"in:1: lines end in CR or CRLF":             strings.ReplaceAll(sound, "\n", "\r\n"),
		"in:1: the file has a byte-order mark":      "\ufeff" + sound,
		"in:1: the version in":                      strings.Replace(version1, "v1", "v3", 1),
		`in:1: the first line is ""`:                "\n" + sound,
		`in:2: schema_version is "3"`:               edited(t, "version=2", "version=3"),
		"in:3: benchmark_name is empty":             edited(t, " sort/k=1 ", ""),
		"in:3: benchmark_name is 257 bytes":         edited(t, " sort/k=1 ", strings.Repeat("x", 257)),
		`in:5: clock_backend "tsc\r" holds`:         edited(t, "tsc", "tsc\r"),
		`in:5: "clock" is not a field`:              edited(t, "clock_backend", "clock"),
		`in:6: "" is not KEY=VALUE`:                 edited(t, "tsc", "tsc\n"),
		"in:6: clock_backend is given twice":        edited(t, "tsc", "tsc\nclock_backend=tsc"),
		"in:9: a baseline file holds 10 to 1000":    edited(t, "count= 10", "count= 9"),
		`in:9: the sample count " 10.0"`:            edited(t, "count= 10", "count= 10.0"),
		`in:10: "sample.0" does not number`:         edited(t, "sample.1=", "sample.0="),
		"in:11: sample.1 is given twice":            edited(t, "sample.2=", "sample.01="),
		"in:19: sample 10 is 0 ns":                  edited(t, lastSample, "0.0"),
		"in:19: sample 10 is 2e+19 ns":              edited(t, lastSample, "2.0E19"),
		`in:19: sample 10, "NaN", is not`:           edited(t, lastSample, "NaN"),
		`in:19: sample 10, "0x1p3", is not`:         edited(t, lastSample, "0x1p3"),
		`in:19: sample 10, "8#9#", is not`:          edited(t, lastSample, "8#9#"),
		`in:19: sample 10, "2#1#E9999999", is not`:  edited(t, lastSample, "2#1#E9999999"),
		"in:19: clock_backend is missing":           edited(t, "clock_backend=tsc\n", ""),
		"in:19: the file ends before its checksum":  sound[:strings.LastIndex(sound, "checksum")],
		"in:20: sample.2 is missing":                edited(t, "sample.2=", "sample.11="),
		"in:21: there are 11 samples":               edited(t, lastSample, "1\nsample.11=1"),
		"in:20: the checksum does not match":        strings.Replace(sound, "6.25", "6.26", 1),
		"in:20: the file is cut short before its f": sound[:strings.LastIndex(sound, "end=")],
		"in:21: the footer is":                      strings.Replace(sound, "v2", "v1", 1),
		`in:22: "" follows the end`:                 sound + "\n\n",
		`in:16: "7" follows the end`:                version1 + "7\n",
		"in:15: the file is cut short after 10 of":  strings.Replace(version1, " 10", " 11", 1),
		"in:4: clock_backend is empty":              strings.Replace(version1, "tsc", "", 1),
	} {
		_, err := baselinefile.Parse([]byte(text), "in")
		assert.ErrorContains(t, err, want)
		assert.ErrorAs(t, err, new(*events.InputError), want)
	}
}

func TestMeasurementMayBeOutOfRange(t *testing.T) {
	f, err := baselinefile.ParseMeasurement([]byte(edited(t, lastSample, "-1.0")), "in")
	require.NoError(t, err)
	assert.Equal(t, -1.0, f.Samples[9])
}

func TestWrittenFilesReadBackAndShowDamage(t *testing.T) {
	harnesstest.Seed(t)
	text := rapid.StringMatching(`[^\n\r\x00]{1,16}`)
	rapid.Check(t, func(t *rapid.T) {
		f := &baselinefile.File{
			Name: text.Draw(t, "name"), Fingerprint: text.Draw(t, "fingerprint"), Clock: text.Draw(t, "clock"),
			Samples: rapid.SliceOfN(rapid.Float64Range(1e-18, 1e19), 10, 40).Draw(t, "samples"),
		}
		data, err := f.Marshal()
		require.NoError(t, err)
		read, err := baselinefile.Parse(data, "in")
		require.NoError(t, err)
		assert.InEpsilonSlice(t, f.Samples, read.Samples, 1e-14)
		f.Samples = read.Samples
		assert.Equal(t, f, read)

		at := rapid.IntRange(0, len(data)-2).Draw(t, "place")
		_, err = baselinefile.Parse(data[:at], "in")
		assert.Error(t, err, "cut")
		data[at] ^= 1 << rapid.IntRange(0, 4).Draw(t, "bit") // the next bit is only a digit's letter case
		_, err = baselinefile.Parse(data, "in")
		assert.Error(t, err, "flipped")
	})
}

func TestSaveReplacesWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.baseline")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	content := func() string {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(data)
	}
	// 2^64 is in range, but its 15 digits are not.
	edge := &baselinefile.File{Name: "a", Fingerprint: "b", Clock: "c", Samples: append([]float64{0x1p64}, ramp.Samples...)}
	assert.ErrorContains(t, edge.Save(path), "sample 1 is")
	assert.ErrorContains(t, (&baselinefile.File{Name: "a\nb", Samples: ramp.Samples}).Save(path), "line break")
	assert.ErrorContains(t, ramp.Save(dir), "not a regular file")
	assert.ErrorIs(t, ramp.Save(filepath.Join(dir, "none", "a")), os.ErrNotExist)
	assert.Equal(t, "old", content())

	require.NoError(t, ramp.Save(path))
	assert.Equal(t, written(t), content())
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}
