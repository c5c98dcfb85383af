package bundle

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/timing"
)

// input is the dataset of a seed, with the folder of each of its samples.
type input struct {
	*timing.Dataset
	seed    uint64
	samples []string
	// judged says that the first sample's folder has been given an answer.
	judged bool
}

// answer is what a solution stored for an input. call counts the calls on that input, from 1.
type answer struct {
	*input
	call    int
	results [][]byte
}

// inputs generates the dataset of each seed.
func (j *judge) inputs(ctx context.Context, seeds []uint64, category events.Category, counts []int) (made []*input, _ error) {
	each := slices.Max(append([]int{1}, counts...))
	var sampleSeeds []uint64
	for _, seed := range seeds {
		for i := range each {
			sampleSeeds = append(sampleSeeds, sampleSeed(seed, i))
		}
	}
	dirs, err := j.generate(ctx, sampleSeeds)
	if err != nil {
		return nil, err
	}
	constants := map[string][]byte{}
	for _, t := range j.layout.Constants {
		constant, readErr := os.ReadFile(tensorPath(j.work, "point", t))
		constants[t.Name], err = constant, cmp.Or(err, readErr)
	}
	for n, seed := range seeds {
		in := &input{seed: seed, samples: dirs[n*each : (n+1)*each], Dataset: &timing.Dataset{
			Point: j.point, Derived: j.layout.Derived, Category: category, Counts: counts,
			Arguments: j.layout.Arguments, Results: j.layout.Results, Constants: constants,
		}}
		for i, t := range in.Arguments {
			data := make([]byte, 0, t.Size()*int64(counts[i]))
			for _, dir := range in.samples[:counts[i]] {
				sample, readErr := os.ReadFile(tensorPath(dir, "in", t))
				data, err = append(data, sample...), cmp.Or(err, readErr)
			}
			in.Inputs = append(in.Inputs, data)
		}
		made = append(made, in)
	}
	return made, err
}

// rule judges every combination in each of the answers, and leaves no right answer on disk. The
// ruling of an answer is that of its first wrong combination, or else of its last.
func (j *judge) rule(ctx context.Context, answers []answer) ([]ruling, error) {
	rulings, dirs := make([]ruling, len(answers)), []string(nil)
	for i, a := range answers {
		if note := a.misshapen(); note != "" {
			rulings[i] = ruling{Passed: new(false), Note: note}
			continue
		}
		for n, picked := range a.Combinations() {
			dir, err := j.combination(a, n, picked)
			if err != nil {
				return nil, err
			}
			dirs = append(dirs, dir)
		}
	}
	if err := j.expect(ctx, dirs); err != nil {
		return nil, err
	}
	each, err := j.verify(ctx, dirs)
	if err != nil {
		return nil, err
	}
	for i, a := range answers {
		if rulings[i].Passed == nil {
			rulings[i], each = a.ruling(each[:a.Size()]), each[a.Size():]
		}
	}
	for _, dir := range dirs {
		err = cmp.Or(err, os.RemoveAll(filepath.Join(dir, "expected")))
	}
	return rulings, err
}

func (a answer) misshapen() string {
	if len(a.results) != len(a.Results) {
		return fmt.Sprintf("wrong answer: store gave %d results, not %d", len(a.results), len(a.Results))
	}
	for i, t := range a.Results {
		if size := int(t.Size()); len(a.results[i]) != size*a.Size() {
			return fmt.Sprintf("wrong answer: %s should have %d bytes, which is %d for each combination", fileName(t), size*a.Size(), size)
		}
	}
	return ""
}

// combination makes the case folder of an answer's result number n.
func (j *judge) combination(a answer, n int, picked []int) (dir string, err error) {
	if a.judged {
		dir, err = j.newCase(a.seed)
		for i, t := range a.Arguments {
			err = cmp.Or(err, os.Link(tensorPath(a.samples[picked[i]], "in", t), tensorPath(dir, "in", t)))
		}
	} else { // the first sample's folder has just these inputs, and making folders is most of what a quick call costs
		dir, a.judged = a.samples[0], true
	}
	for i, t := range a.Results {
		size := int(t.Size())
		err = cmp.Or(err, os.WriteFile(tensorPath(dir, "out", t), a.results[i][n*size:(n+1)*size], 0o644))
	}
	return dir, err
}

func (a answer) ruling(each []ruling) ruling {
	for n, picked := range a.Combinations() {
		if r := each[n]; !*r.Passed {
			if len(each) > 1 {
				r.Note += fmt.Sprintf(", in result %d of %d, from the samples %v", n, len(each), picked)
			}
			return r
		}
	}
	return each[len(each)-1]
}
