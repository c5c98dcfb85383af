package flyology_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/baselinefile"
	"github.com/benchledger/benchledger/runners/internal/format/flyology"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func saved(t testing.TB, name string) string {
	f := baselinefile.File{Name: name, Fingerprint: "rack;gnat=14", Clock: "tsc", Samples: slices.Repeat([]float64{55.76}, 10)}
	data, err := f.Marshal()
	require.NoError(t, err)
	return string(data)
}

func version1(name string) string {
	return "flyology_bench baseline v1\n" + name + "\n\ntsc\n 10\n" + strings.Repeat("16#37.C28F5C28F5C28F6#\n", 10)
}

func TestRead(t *testing.T) {
	want := []string{"a%20b wall-time [" + strings.Repeat("5.576e-08 ", 9) + "5.576e-08]"}
	harnesstest.Check(t, flyology.Format, map[string]harnesstest.Case{
		"version 2": {Text: saved(t, "a b"), Results: want},
		"version 1": {Text: version1("a b"), Results: want},
		"CRLF":      {Text: strings.ReplaceAll(saved(t, "a b"), "\n", "\r\n"), Results: want},
		"pasted":    {Text: "\n\n" + saved(t, "a b") + "\n  \n\n", Results: want},
		"edited":    {Text: "\n" + strings.Replace(saved(t, "a b"), "5.576", "5.577", 1), Err: "in:21: the checksum does not match"},
		"no name":   {Text: version1(""), Err: "in:1: the benchmark has no name"},
	})
}

func TestFingerprintIsTheMachine(t *testing.T) {
	d := rowtest.Documents(t, saved(t, "d\xe9code"))[0] // Latin-1, under the checksum
	assert.Equal(t, "décode", d.Coordinates.Workload.Name)
	assert.JSONEq(t, `{"fingerprint":"rack;gnat=14"}`, d.Coordinates.Environment.Identity.String())
	assert.JSONEq(t, `{"fingerprint":"rack;gnat=14","clock_backend":"tsc"}`, d.Provenance.Info.String())
}

func FuzzRead(f *testing.F) { rowtest.Fuzz(f, flyology.Format.Name, saved(f, "a"), version1("a")) }
