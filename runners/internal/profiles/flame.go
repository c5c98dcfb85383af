package profiles

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/google/pprof/profile"
)

// Frame is a function on one path of calls, with the cost of an iteration in it and in all that it calls.
type Frame struct {
	Name                string
	Baseline, Contender float64
	// Sure says that sampling does not explain the difference.
	Sure bool
	// Callees are by name.
	Callees []*Frame
}

// Calls merges the two files that [Profile.Bytes] wrote of a benchmark into one tree. Counts have no callers, so theirs is flat.
func Calls(baseline, contender []byte) (root *Frame, unit string, _ error) {
	var sides [2]*Profile
	for i, file := range [][]byte{baseline, contender} {
		var err error
		sides[i], err = reread(file)
		if err != nil {
			return nil, "", err
		}
	}
	if sides[0].unit != sides[1].unit {
		return nil, "", errors.New("the profiles are in different units")
	}
	root = &Frame{Name: "all"}
	callees := map[*Frame]map[string]*Frame{}
	for i, side := range sides {
		for _, s := range side.file.Sample {
			at := root
			for _, name := range append(stack(s), "") {
				*[]*float64{&at.Baseline, &at.Contender}[i] += float64(weight(s)) * side.scale
				if name == "" {
					break
				}
				if callees[at] == nil {
					callees[at] = map[string]*Frame{}
				}
				if callees[at][name] == nil {
					callees[at][name] = &Frame{Name: name}
					at.Callees = append(at.Callees, callees[at][name])
				}
				at = callees[at][name]
			}
		}
	}
	root.finish(sides[0].step, sides[1].step)
	return root, sides[0].unit, nil
}

func (f *Frame) finish(baselineStep, contenderStep float64) {
	const errors = 2
	f.Sure = math.Abs(f.Contender-f.Baseline) > errors*math.Sqrt(f.Baseline*contenderStep+f.Contender*baselineStep)
	slices.SortFunc(f.Callees, func(a, b *Frame) int { return cmp.Compare(a.Name, b.Name) })
	for _, callee := range f.Callees {
		callee.finish(baselineStep, contenderStep)
	}
}

// stack names a sample's outermost functions, from the outside in.
func stack(s *profile.Sample) (names []string) {
	const deepest = 40
	for _, location := range slices.Backward(s.Location) {
		for _, line := range slices.Backward(location.Line) {
			if len(names) == deepest {
				return names
			}
			if line.Function != nil && line.Function.Name != preemption {
				names = append(names, printable(line.Function.Name))
			}
		}
	}
	return names
}

// reread bounds what it unpacks, since anyone who may write can attach a file.
func reread(packed []byte) (*Profile, error) {
	const most = 8 << 20
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	plain, err := io.ReadAll(io.LimitReader(unzipped, most+1))
	if err != nil || len(plain) > most {
		return nil, cmp.Or(err, fmt.Errorf("the profile has more than %d MiB", most>>20))
	}
	file, err := profile.ParseUncompressed(plain)
	if err == nil {
		err = file.CheckValid()
	}
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(file.Sample, func(s *profile.Sample) bool { return len(s.Value) == 0 || weight(s) < 0 }) {
		return nil, errors.New("the profile has a sample of less than no cost")
	}
	for _, comment := range file.Comments {
		var iterations float64
		if _, err := fmt.Sscanf(comment, "%f iterations", &iterations); err == nil {
			return ofSamples(file, iterations)
		}
		if comment == oneIteration && len(file.SampleType) == 1 {
			return &Profile{unit: "instructions", scale: 1, file: file}, nil
		}
	}
	return nil, errors.New("the profile does not say how many iterations it covers")
}
