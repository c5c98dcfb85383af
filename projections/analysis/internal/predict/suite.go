package predict

import (
	"maps"
	"math"
	"slices"

	"github.com/benchledger/benchledger/projections/internal/parallel"
)

// ManySeries is the fewest in a job of which one cannot sway the others' median.
const ManySeries = 4

// manyPoints is how many it takes to tell how closely series move together.
const manyPoints = 8

// Point is a value and the job that measured it: one run, or one shard of a run.
// Older jobs have higher numbers.
type Point struct {
	Value float64
	Job   int
}

// Series is a benchmark to be judged.
type Series struct {
	// Past is oldest first, and has at least two points more than Breaks has
	// items. A level is known to start at each index in Breaks.
	Past      []Point
	Breaks    []int
	Now       Point
	MinEffect float64
	// Alike, unless 0, is how many points alone can say where the level is.
	Alike int

	// Expectation is the answer.
	Expectation
}

// Expectation is where a series should be, and how far from there is a change.
type Expectation struct {
	Level, Noise, Threshold float64
	// Points is how many of the latest points are at this level.
	Points int
	// Shift is how far the job moved the suite. If it is SuiteWide, it is beyond past
	// shifts and is put down to the code. If not, Level allows for a Share of it.
	Shift, Share float64
	SuiteWide    bool
	// Peers is how many series made that shift.
	Peers int
	// Evened is the past without its shifts, and Offset what this job's adds.
	Evened []float64
	Offset float64
	// Floored says that the threshold comes from the suite's past false alarms.
	Floored bool
	// PassedOver says that the last point was better, and is not trusted yet.
	PassedOver bool
}

func (s *Series) values() []float64 {
	values := make([]float64, len(s.Past))
	for i, p := range s.Past {
		values[i] = p.Value
	}
	return values
}

// model is a series fitted with or without the shifts.
type model struct {
	*fit
	// offset is what the shift adds now, and doubt the variance of that.
	share, offset, doubt float64
}

func (s *Series) plain() model { return model{fit: newFit(s.values(), s.Breaks)} }

func (s *Series) expect(t *Test, m model, floor float64) {
	e := &s.Expectation
	if s.Alike > 0 {
		m.uncertainty = max(m.uncertainty, 1/float64(s.Alike))
	}
	e.Noise, e.Share, e.Points = m.noise(m.doubt), m.share, m.since
	e.Threshold = max(s.MinEffect, float64(e.Noise*t.Deviations(m.df)))
	e.Floored, e.Threshold = floor > e.Threshold, max(floor, e.Threshold)
	e.Level, e.PassedOver = m.reference(s.Now.Value-m.offset, e.Threshold)
	if e.Level != m.level {
		e.Points = 1
	}
	e.Level, e.Evened, e.Offset = e.Level+m.offset, m.values, m.offset
}

func (s *Series) effect() float64 { return s.Now.Value - s.Level }

// Alone judges a series with no help from others.
func (t *Test) Alone(s *Series) { s.expect(t, s.plain(), 0) }

// Suite judges series that measure one quantity on one machine. maxFloor bounds
// what past false alarms can do to thresholds.
func (t *Test) Suite(suite []*Series, maxFloor float64) {
	shifts := newShifts(suite)
	byJob := map[int][]int{}
	for i, s := range suite {
		byJob[s.Now.Job] = append(byJob[s.Now.Job], i)
	}
	models, alarms := make([]model, len(suite)), map[int]float64{}
	for _, members := range byJob {
		shift, usual := t.judgeShift(suite, members, shifts, maxFloor)
		wide := math.Abs(shift) > usual
		parallel.Each(len(members), func(member int) {
			i := members[member]
			s := suite[i]
			s.Shift, s.SuiteWide, s.Peers = shift, wide, len(members)
			// Where nearly half of the suite changed, the median of the others can be far from that of all.
			swayed := len(members) >= ManySeries && math.Abs(shifts.others(i, s.Now)-shifts.of(s.Now.Job)) > usual
			if wide || swayed || len(members) == 1 || (len(members) < ManySeries && len(s.Past) < manyPoints) {
				models[i] = s.plain()
			} else {
				models[i] = s.adjusted(i, shifts)
			}
		})
		for _, i := range members {
			s := suite[i]
			models[i].excursions(t, s.MinEffect, maxFloor, func(at int, size float64) {
				alarms[s.Past[at].Job] = max(alarms[s.Past[at].Job], size)
			})
		}
	}
	floor := floorOf(alarms, maxFloor)
	for i, s := range suite {
		s.expect(t, models[i], floor)
		// Half the suite moved at least as far as its shift, so that half is reported.
		// Among few series, though, the shift may be one of them and its noise.
		if s.SuiteWide && len(byJob[s.Now.Job]) >= ManySeries && s.effect()*s.Shift > 0 && s.Threshold > math.Abs(s.Shift)/2 {
			s.Threshold, s.Floored = max(s.MinEffect, floor, math.Abs(s.Shift)/2), floor > math.Abs(s.Shift)/2
		}
		if floor > 0 {
			s.clearLatest(models[i])
		}
	}
	for _, members := range byJob {
		t.spareBystanders(suite, members, floor)
	}
}

// clearLatest is for a suite whose moves are known to come back. A value there must also be worse than each of the last few.
func (s *Series) clearLatest(m model) {
	const few = 3
	from := slices.Max(append([]int{0, len(m.values) - few}, s.Breaks...))
	if beyond := slices.Max(m.values[from:]) + m.offset - s.Level + s.MinEffect; beyond > s.Threshold {
		s.Threshold, s.Floored = beyond, true
	}
}

// adjusted fits what is left of a series once its share of each shift is taken out.
func (s *Series) adjusted(index int, shifts *shifts) model {
	values, past := s.values(), make([]float64, 0, 64)
	for _, p := range s.Past {
		past = append(past, shifts.others(index, p))
	}
	share, variance := following(values, past)
	for i := range values {
		values[i] -= float64(share * past[i])
	}
	return model{newFit(values, s.Breaks), share, float64(share * shifts.others(index, s.Now)), float64(variance * square(s.Shift))}
}

// judgeShift returns how far a job's shift is from the usual, and how far the
// shifts of the jobs that measured its series before would explain.
func (t *Test) judgeShift(suite []*Series, members []int, shifts *shifts, maxFloor float64) (shift, usual float64) {
	if len(members) == 1 {
		return 0, 0
	}
	longest, least := suite[members[0]], math.Inf(1)
	for _, i := range members {
		least = min(least, suite[i].MinEffect)
		if len(suite[i].Past) > len(longest.Past) {
			longest = suite[i]
		}
	}
	past := make([]float64, len(longest.Past))
	for i, p := range longest.Past {
		past[i] = shifts.of(p.Job)
	}
	f, alarms := newFit(past, sharedBreaks(suite, members, longest)), map[int]float64{}
	f.excursions(t, least, maxFloor, func(at int, size float64) { alarms[at] = size })
	threshold := max(least, floorOf(alarms, maxFloor), float64(f.noise(0)*t.Deviations(f.df)))
	now := shifts.of(longest.Now.Job)
	level, _ := f.reference(now, threshold)
	return now - level, threshold
}

// sharedBreaks returns those of one series' breaks that most of the members have.
func sharedBreaks(suite []*Series, members []int, of *Series) []int {
	count := map[int]int{}
	for _, i := range members {
		for _, at := range suite[i].Breaks {
			count[suite[i].Past[at].Job]++
		}
	}
	return slices.DeleteFunc(slices.Clone(of.Breaks), func(at int) bool { return 2*count[of.Past[at].Job] < len(members) })
}

// spareBystanders is for a job of two or three series, where a change in one looks
// like the opposite change in the others. The one that moved less is judged alone.
func (t *Test) spareBystanders(suite []*Series, members []int, floor float64) {
	if len(members) < 2 || len(members) >= ManySeries || suite[members[0]].SuiteWide {
		return
	}
	alone := map[int]Series{}
	for _, i := range members {
		s := *suite[i]
		s.expect(t, s.plain(), floor)
		alone[i] = s
	}
	spared := maps.Clone(alone)
	maps.DeleteFunc(spared, func(i int, own Series) bool {
		return math.Abs(suite[i].effect()) <= suite[i].Threshold || !slices.ContainsFunc(members, func(j int) bool {
			other := alone[j]
			return suite[j].effect()*suite[i].effect() < 0 && math.Abs(other.effect()) > math.Abs(own.effect())
		})
	})
	for i, s := range spared {
		suite[i].Expectation = s.Expectation
	}
}
