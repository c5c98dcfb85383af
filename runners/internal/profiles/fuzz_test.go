package profiles

import (
	"bytes"
	"compress/gzip"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
)

// oneSample is an unpacked profile of processor time.
func oneSample(f *testing.F, name, comment string, weight int64) []byte {
	function := &profile.Function{ID: 1, Name: name}
	location := &profile.Location{ID: 1, Line: []profile.Line{{Function: function}}}
	file := profile.Profile{
		SampleType: []*profile.ValueType{{Type: "cpu", Unit: "nanoseconds"}}, Period: 10, Comments: []string{comment},
		Function: []*profile.Function{function}, Location: []*profile.Location{location},
		Sample: []*profile.Sample{{Location: []*profile.Location{location, location}, Value: []int64{weight}}},
	}
	var plain bytes.Buffer
	require.NoError(f, file.WriteUncompressed(&plain))
	return plain.Bytes()
}

// FuzzProfile takes bytes for an attached profile and for a harness's. A cost must be one that can be drawn, and a name one that can be logged.
func FuzzProfile(f *testing.F) {
	f.Add(oneSample(f, "main.scan", "100 iterations", 5000))
	f.Add(oneSample(f, "main.scan", oneIteration, 5000))
	f.Add(oneSample(f, "main.scan", "100 iterations", -5000))
	f.Add(oneSample(f, "main.scan", "1e-320 iterations", 5000))
	f.Add(oneSample(f, "a"+strings.Repeat("é", events.MaxNameBytes/2), "1 iterations", 5000))
	f.Fuzz(func(t *testing.T, plain []byte) {
		var packed bytes.Buffer
		w, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
		_, _ = w.Write(plain)
		require.NoError(t, w.Close())
		if root, _, err := Calls(packed.Bytes(), packed.Bytes()); err == nil {
			checkFrame(t, root, math.MaxFloat64)
		}
		p, err := Read(packed.Bytes(), 3)
		if err != nil {
			return
		}
		require.Empty(t, Growth(p, p).Functions)
		for _, grown := range Growth(&Profile{unit: p.unit}, p).Functions {
			checkName(t, grown.Name)
		}
		kept, err := p.Bytes(1 << 22)
		require.NoError(t, err)
		if root, _, err := Calls(kept, kept); err == nil {
			checkFrame(t, root, math.MaxFloat64)
		}
	})
}

func checkFrame(t *testing.T, f *Frame, caller float64) {
	checkName(t, f.Name)
	require.True(t, f.Baseline >= 0 && f.Baseline <= caller, "%v of %v", f.Baseline, caller)
	require.False(t, f.Sure, "a profile differs from itself")
	for _, callee := range f.Callees {
		checkFrame(t, callee, f.Baseline)
	}
}

func checkName(t *testing.T, name string) {
	require.True(t, name != "" && utf8.ValidString(name), "%q", name)
}
