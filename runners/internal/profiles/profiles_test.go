package profiles

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"runtime/pprof"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
)

// sampled returns a CPU profile with so many samples of 10 ms in each function, all inlined into main.
func sampled(t *testing.T, iterations float64, samples map[string]int64) *Profile {
	t.Helper()
	caller := &profile.Function{ID: 1, Name: "main"}
	file := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
		Period:     1e7, Function: []*profile.Function{caller},
	}
	for name, n := range samples {
		function := &profile.Function{ID: uint64(len(file.Function) + 1), Name: name}
		location := &profile.Location{ID: function.ID, Line: []profile.Line{{Function: function}, {Function: caller}}}
		file.Function, file.Location = append(file.Function, function), append(file.Location, location)
		file.Sample = append(file.Sample, &profile.Sample{Location: []*profile.Location{location}, Value: []int64{n, n * 1e7}})
	}
	var data bytes.Buffer
	require.NoError(t, file.Write(&data))
	p, err := Read(data.Bytes(), iterations)
	require.NoError(t, err)
	return p
}

func TestGrowthIsPerIterationAndBeyondNoise(t *testing.T) {
	baseline := sampled(t, 2000, map[string]int64{"same": 2000, "noisy": 800, "slower": 200, "gone": 100})
	contender := sampled(t, 1000, map[string]int64{"same": 1000, "noisy": 460, "slower": 200, "new": 30, "stray": 2})
	cause := Growth(baseline, contender)
	assert.Equal(t, "s", cause.Unit)
	require.Len(t, cause.Functions, 2)
	for i, want := range []events.Growth{{Name: "slower", Baseline: 1e-3, Contender: 2e-3}, {Name: "new", Contender: 3e-4}} {
		assert.Equal(t, want.Name, cause.Functions[i].Name)
		assert.InDelta(t, want.Baseline, cause.Functions[i].Baseline, 1e-12)
		assert.InDelta(t, want.Contender, cause.Functions[i].Contender, 1e-12)
	}
	assert.Empty(t, Growth(baseline, baseline).Functions)
	assert.Empty(t, Growth(baseline, FromCounts(map[string]float64{"same": 1e6})).Functions)
}

func TestGrowthOfCountsIsExact(t *testing.T) {
	baseline := FromCounts(map[string]float64{"big": 10000, "a": 10, "b": -500})
	assert.Equal(t, events.Cause{Unit: "instructions", Functions: []events.Growth{{Name: "a", Baseline: 10, Contender: 310}}},
		Growth(baseline, FromCounts(map[string]float64{"big": 10040, "a": 310, "b": 1})))
	var names []string
	for _, g := range Growth(baseline, FromCounts(map[string]float64{"b": 100, "c": 200, "d": 200, "": 400, "f\xff": 500, "g": 600})).Functions {
		names = append(names, g.Name)
	}
	assert.Equal(t, []string{"g", "f\uFFFD", "???", "c", "d"}, names)
}

func TestBytesKeepsTheHeaviestWithinTheLimit(t *testing.T) {
	functions := map[string]float64{}
	for i := 1; i <= 500; i++ {
		functions[fmt.Sprintf("%x", sha256.Sum256([]byte{byte(i), byte(i >> 8)}))] = float64(i)
	}
	p := FromCounts(functions)
	for _, limit := range []int{4000, 1 << 20} {
		data, err := p.Bytes(limit)
		require.NoError(t, err)
		assert.LessOrEqual(t, len(data), limit)
		file, err := profile.ParseData(data)
		require.NoError(t, err)
		for i, s := range file.Sample {
			assert.Equal(t, int64(500-i), weight(s))
			assert.InDelta(t, functions[leaf(s)], weight(s), 0)
		}
		if limit == 4000 {
			assert.Greater(t, len(data), 3800)
			assert.Contains(t, file.Comments, fmt.Sprintf("the lightest %d of 500 samples were dropped", 500-len(file.Sample)))
		} else {
			assert.Len(t, file.Sample, 500)
		}
	}
	_, err := p.Bytes(10)
	require.EqualError(t, err, "no part of the profile fits in 10 bytes")
}

func TestReadTakesOnlyCPUProfiles(t *testing.T) {
	var cpu, heap bytes.Buffer
	require.NoError(t, pprof.StartCPUProfile(&cpu))
	pprof.StopCPUProfile()
	p, err := Read(cpu.Bytes(), 10)
	require.NoError(t, err)
	assert.InEpsilon(t, 1e-3, p.step, 1e-9)
	_, err = Read(cpu.Bytes(), 0)
	require.EqualError(t, err, "a profile cannot cover 0 iterations")
	_, err = Read(cpu.Bytes()[:cpu.Len()/2], 1)
	require.Error(t, err)
	require.NoError(t, pprof.WriteHeapProfile(&heap))
	_, err = Read(heap.Bytes(), 1)
	require.EqualError(t, err, "the profile is not one of processor time")
}

func TestCallsComeBackFromTheFilesPerIteration(t *testing.T) {
	file := func(p *Profile) []byte {
		data, err := p.Bytes(1 << 20)
		require.NoError(t, err)
		return data
	}
	baseline := file(sampled(t, 2000, map[string]int64{"noisy": 800, "slower": 200, "gone": 100}))
	root, unit, err := Calls(baseline, file(sampled(t, 1000, map[string]int64{"noisy": 410, "slower": 200})))
	require.NoError(t, err)
	require.Len(t, root.Callees, 1)
	var got []string
	for _, f := range append(root.Callees, root.Callees[0].Callees...) {
		got = append(got, fmt.Sprintf("%s %.4f %.4f %s %t", f.Name, f.Baseline, f.Contender, unit, f.Sure))
	}
	assert.Equal(t, []string{"main 0.0055 0.0061 s true", "gone 0.0005 0.0000 s true", "noisy 0.0040 0.0041 s false", "slower 0.0010 0.0020 s true"}, got)

	counts := file(FromCounts(map[string]float64{"f": 7}))
	root, unit, err = Calls(counts, counts)
	require.NoError(t, err)
	assert.Equal(t, "7 instructions", fmt.Sprint(root.Contender, " ", unit))
	for _, other := range [][]byte{counts, []byte("text")} {
		_, _, err = Calls(baseline, other)
		assert.Error(t, err)
	}
}
