package bundle

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
)

// Selection narrows a plan. The zero Selection is the bundle's own plan.
type Selection struct {
	// Points are names such as N1024-L2, which take the place of the bundle's.
	Points []string
	// Seeds take the place of the bundle's.
	Seeds []uint64
	// CaseIDs leaves only these cases.
	CaseIDs []string
}

// Plan is the cases that a solution is to answer.
type Plan struct {
	// Unknown lists the selected ids that name no case. NotExecuted lists them again,
	// with those whose points are not claimed and, after a failed build, all the rest. Both are sorted.
	Unknown, NotExecuted []string
	// Unclaimed names the points that are left out.
	Unclaimed []string
	Warnings  []string

	bundle   *Bundle
	solution *Solution
	samples  []events.Sample
	replay   bool
	// requested holds the selected ids, sorted.
	requested []string
}

// Plan picks the selected cases that a solution claims. With a nil solution it picks
// them all, for [Plan.CaseList]. It generates and starts nothing.
func (b *Bundle) Plan(s *Solution, pick Selection) (p *Plan, err error) {
	p = &Plan{bundle: b, solution: s, requested: slices.Sorted(slices.Values(pick.CaseIDs))}
	var coverage *events.Coverage
	if s != nil {
		if p.Warnings, err = s.fit(b); err != nil {
			return nil, err
		}
		if p.solution, err = b.harnessed(s); err != nil {
			return nil, err
		}
		coverage = s.coverage
	}
	points, err := b.pickPoints(pick.Points)
	if err != nil {
		return nil, err
	}
	seeds := b.seeds
	if pick.Seeds != nil {
		seeds = pick.Seeds
	}
	if int64(len(points))*int64(len(seeds)) > events.MaxSamples {
		return nil, fmt.Errorf("the plan has more than %d cases", events.MaxSamples)
	}
	p.replay = len(pick.CaseIDs) > 0 || b.isReplay(seeds)
	unseen := map[string]bool{}
	for _, id := range pick.CaseIDs {
		if unseen[id] {
			return nil, fmt.Errorf("the case id %.300q is given twice", id)
		}
		unseen[id] = true
	}
	for _, point := range points {
		sample, claimed := events.Sample{Point: point}, coverage.Claims(point)
		for _, seed := range seeds {
			if id := b.caseID(point, seed); len(pick.CaseIDs) == 0 || unseen[id] {
				sample.Seeds = append(sample.Seeds, seed)
				if unseen[id] && !claimed {
					p.NotExecuted = append(p.NotExecuted, id)
				}
				delete(unseen, id)
			}
		}
		if sample.Seeds != nil && claimed {
			p.samples = append(p.samples, sample)
		} else if sample.Seeds != nil {
			p.Unclaimed = append(p.Unclaimed, b.signature.PointName(point))
		}
	}
	for id := range unseen {
		p.Unknown, p.NotExecuted = append(p.Unknown, id), append(p.NotExecuted, id)
	}
	slices.Sort(p.Unknown)
	slices.Sort(p.NotExecuted)
	return p, nil
}

// Cases returns the number of cases in the plan.
func (p *Plan) Cases() (n int) {
	for _, sample := range p.samples {
		n += len(sample.Seeds)
	}
	return n
}

func (b *Bundle) pickPoints(names []string) (points []events.Point, _ error) {
	if len(names) == 0 {
		return b.points, nil
	}
	for _, name := range names {
		point, err := b.signature.ParsePoint(name)
		if err == nil {
			err = b.checkPoint(point)
		}
		if err != nil {
			return nil, fmt.Errorf("point: %w", err)
		}
		if slices.ContainsFunc(points, func(p events.Point) bool { return b.signature.ComparePoints(p, point) == 0 }) {
			return nil, fmt.Errorf("the point %s is given twice", b.signature.PointName(point))
		}
		points = append(points, point)
	}
	return points, nil
}

// isReplay reports whether these seeds could buy a rank. All of the bundle's cannot, and
// nor can so few of them that the run is measured but not judged.
func (b *Bundle) isReplay(seeds []uint64) bool {
	ours := slices.Sorted(slices.Values(b.seeds))
	for _, seed := range seeds {
		if _, found := slices.BinarySearch(ours, seed); !found {
			return true
		}
	}
	return len(seeds) != len(ours) && b.accept.Judge(0, len(seeds)) != events.Undefined
}

// caseID depends on nothing but the case, so it survives any change to the plan.
func (b *Bundle) caseID(point events.Point, seed uint64) string {
	return fmt.Sprintf("%s::%s::%d", b.spec.Spec, b.signature.PointName(point), seed)
}

// ParseSeeds reads seeds and ranges of them, such as "1-5,9".
func ParseSeeds(list string) (seeds []uint64, _ error) {
	seen := map[uint64]bool{}
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(strings.TrimSpace(from), 10, 64)
		last, lastErr := strconv.ParseUint(strings.TrimSpace(to), 10, 64)
		if firstErr != nil || lastErr != nil || first > last {
			return nil, fmt.Errorf("%.60q is not a seed from 0 to 2^64 − 1, or a range such as 1-5", item)
		}
		if last-first >= uint64(events.MaxSamples-len(seeds)) {
			return nil, fmt.Errorf("there are more than %d seeds", events.MaxSamples)
		}
		for offset := range last - first + 1 {
			seed := first + offset
			if seen[seed] {
				return nil, fmt.Errorf("seed %d is listed twice", seed)
			}
			seeds, seen[seed] = append(seeds, seed), true
		}
	}
	return seeds, nil
}

// sampleSeed returns the seed of a sample in an Offline case. The first is the case's
// own; the others have 32 bits, which every generator takes. Those below zero are for timed calls.
func sampleSeed(seed uint64, sample int) uint64 {
	if sample == 0 {
		return seed
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%d|%d", seed, sample))
	return uint64(binary.LittleEndian.Uint32(sum[:]))
}

const caseListVersion = "flaggems.benchmark-case-list/v2"

type caseList struct {
	Version    string            `json:"schema_version"`
	Benchmarks []listedBenchmark `json:"benchmarks"`
}

type listedBenchmark struct {
	Version  string       `json:"schema_version"`
	Operator string       `json:"op_name"`
	Phase    string       `json:"phase"`
	Level    string       `json:"level"`
	Cases    []listedCase `json:"cases"`
}

type listedCase struct {
	ID      string                   `json:"case_id"`
	Ordinal int                      `json:"ordinal"`
	DType   string                   `json:"dtype"`
	Shape   map[string][]*int64      `json:"shape"`
	Params  map[string]events.Number `json:"params"`
}

// CaseList returns the plan as a FlagGems case list, in JSON.
func (p *Plan) CaseList() ([]byte, error) {
	benchmark := listedBenchmark{Version: caseListVersion, Operator: p.bundle.signature.Kernel, Phase: "timing", Level: "core"}
	for _, sample := range p.samples {
		layout, err := p.bundle.signature.Layout(sample.Point, nil)
		if err != nil {
			return nil, err
		}
		shapes := map[string][]*int64{}
		for _, t := range layout.Arguments {
			shapes[t.Name] = make([]*int64, len(t.Shape))
			for i, n := range t.Shape {
				if n >= 0 { // otherwise only the bundle's code knows it
					shapes[t.Name][i] = &n
				}
			}
		}
		dtype := slices.Concat(layout.Arguments, layout.Results, []events.Tensor{{}})[0].Type
		for _, seed := range sample.Seeds {
			params := map[string]events.Number{"seed": events.Number(strconv.FormatUint(seed, 10))}
			maps.Copy(params, sample.Point)
			benchmark.Cases = append(benchmark.Cases, listedCase{p.bundle.caseID(sample.Point, seed), len(benchmark.Cases), dtype, shapes, params})
		}
	}
	list, err := json.Marshal(caseList{caseListVersion, []listedBenchmark{benchmark}}, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(list, '\n'), err
}
