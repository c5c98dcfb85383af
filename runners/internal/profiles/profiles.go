// Package profiles says where a benchmark spends its time or its instructions, and where it grew.
package profiles

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/google/pprof/profile"
)

// Profile is the cost of one iteration of a benchmark, by function.
type Profile struct {
	unit string
	// self is what each function spends itself. step is the cost that one sample stands for, or 0 for exact counts.
	self map[string]float64
	step float64
	// scale turns a weight in the file into a cost.
	scale float64
	// file is the pprof form. Its last column weighs the samples.
	file *profile.Profile
}

// Read reads a Go CPU profile, which covers so many iterations.
func Read(pprof []byte, iterations float64) (*Profile, error) {
	file, err := profile.ParseData(pprof)
	if err != nil {
		return nil, err
	}
	file.Comments = append(file.Comments, fmt.Sprintf("%.0f iterations", iterations))
	return ofSamples(file, iterations)
}

func ofSamples(file *profile.Profile, iterations float64) (*Profile, error) {
	if !(iterations >= 1) || math.IsInf(iterations, 0) {
		return nil, fmt.Errorf("a profile cannot cover %v iterations", iterations)
	}
	last := len(file.SampleType) - 1
	if last < 0 || file.SampleType[last].Type != "cpu" || file.SampleType[last].Unit != "nanoseconds" || file.Period <= 0 {
		return nil, errors.New("the profile is not one of processor time")
	}
	scale := 1e-9 / iterations
	p := &Profile{unit: "s", self: map[string]float64{}, step: float64(file.Period) * scale, scale: scale, file: file}
	for _, s := range file.Sample {
		p.self[leaf(s)] += float64(weight(s)) * scale
	}
	return p, nil
}

const (
	// unknown is Valgrind's name for code without one.
	unknown    = "???"
	preemption = "runtime.asyncPreempt"
	// oneIteration is the comment of a file of counts.
	oneIteration = "one iteration"
)

// leaf names the function that was running. An inlined one comes before its caller.
// A sample that arrives with the signal by which Go preempts a function belongs to that function.
func leaf(s *profile.Sample) string {
	for _, location := range s.Location {
		if len(location.Line) == 0 {
			break
		}
		if name := location.Line[0].Function.Name; name != preemption {
			return name
		}
	}
	return unknown
}

func weight(s *profile.Sample) int64 { return s.Value[len(s.Value)-1] }

// FromCounts takes the instructions of one iteration. Those of a function may be the difference
// of two counts, so less than none is taken as none.
func FromCounts(functions map[string]float64) *Profile {
	p := &Profile{unit: "instructions", self: map[string]float64{}, file: &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "instructions", Unit: "count"}},
		Comments:   []string{oneIteration},
	}}
	for i, name := range slices.Sorted(maps.Keys(functions)) {
		n := functions[name]
		if !(n > 0) {
			continue
		}
		function := &profile.Function{ID: uint64(i + 1), Name: name}
		location := &profile.Location{ID: function.ID, Line: []profile.Line{{Function: function}}}
		p.self[name] = n
		p.file.Function, p.file.Location = append(p.file.Function, function), append(p.file.Location, location)
		p.file.Sample = append(p.file.Sample, &profile.Sample{Location: []*profile.Location{location}, Value: []int64{int64(math.Round(n))}})
	}
	return p
}

// Bytes returns a pprof file of at most limit bytes. If need be, it lacks the lightest samples, and says so in a comment.
func (p *Profile) Bytes(limit int) ([]byte, error) {
	whole := p.file.Compact()
	samples, comments := whole.Sample, whole.Comments
	slices.SortStableFunc(samples, func(a, b *profile.Sample) int { return cmp.Compare(weight(b), weight(a)) })
	var fitting []byte
	fits := func(dropped int) bool {
		whole.Sample = samples[:len(samples)-dropped]
		if dropped > 0 {
			whole.Comments = append(slices.Clip(comments), fmt.Sprintf("the lightest %d of %d samples were dropped", dropped, len(samples)))
		}
		var file bytes.Buffer
		_ = whole.Compact().Write(&file) // a buffer takes everything
		if file.Len() <= limit {
			fitting = file.Bytes()
		}
		return file.Len() <= limit
	}
	if !fits(0) && sort.Search(len(samples), fits) == len(samples) {
		return nil, fmt.Errorf("no part of the profile fits in %d bytes", limit)
	}
	return fitting, nil
}
