package predict

import (
	"math"

	"github.com/benchledger/benchledger/projections/internal/stats"
)

const (
	// A point's weight relative to the next halves in ten runs for the noise, and in three for the level.
	noiseDecay, levelDecay = 0.933, 0.8
	// Noise mostly makes things worse, so a point above its level counts for 1+lean, and one below for 1-lean.
	lean = 0.5
	// A fit tries usualMoves steps and spikes, and up to mostMoves while the points
	// are much farther from their levels than from each other. More than mostSpikes
	// spikes are how the series behaves, and so are noise.
	usualMoves, mostMoves, mostSpikes = 4, 16, 2
	// A move of plainMove deviations is made however few the points that show it.
	plainMove = 10
	// The chance that noise alone passes for a step, or for a spike, in a window.
	stepChance, spikeChance = 1e-3, 1e-5
	// Points that are all equal but one may just be rounded, so that one is held against this much noise.
	roundingNoise = 0.01
)

// fit describes a series as levels, with noise and a few spikes around them.
type fit struct {
	values []float64
	// starts marks the first point of each level, and spikes what belongs to none.
	starts, spikes []bool
	// ends marks the last point, and each one before a known break. Such a point may be the start of a level that was cut short.
	ends []bool

	// level is the latest level, of which since points are known. uncertainty is its
	// variance as a share of that of one point.
	level, uncertainty float64
	since              int
	// variance is that of one point about its level, recent points counting for more.
	variance, df float64
	// residuals, squares and plainDF are unweighted.
	residuals        []float64
	squares, plainDF float64
}

// move is a step or a spike, and what allowing for it takes off the sum of squares.
type move struct {
	at    int
	spike bool
	gain  float64
}

// newFit fits values, oldest first. A level is known to start at each of breaks.
func newFit(values []float64, breaks []int) *fit {
	n := len(values)
	marks := make([]bool, 3*n)
	f := &fit{values: values, starts: marks[:n], spikes: marks[n : 2*n], ends: marks[2*n:], residuals: make([]float64, n)}
	f.ends[n-1] = true
	for _, at := range breaks {
		f.starts[at], f.ends[at-1] = true, true
	}
	f.segment(n - 1 - len(breaks))
	f.estimate()
	return f
}

// segment makes the best move several times over, and keeps all up to the last
// that is beyond chance: one step or spike can mask another until both are out.
func (f *fit) segment(df int) {
	moves := make([]move, 0, mostMoves)
	kept, spikes := 0, 0
	for df--; len(moves) < mostMoves && df >= 2; df-- {
		squares, m := f.bestMove(spikes < mostSpikes)
		if m.gain == 0 || (len(moves) >= usualMoves && f.isNoise(squares, df)) {
			break
		}
		chance, rest := stepChance, squares-m.gain
		if m.spike && !f.ends[m.at] {
			chance, spikes = spikeChance, spikes+1
			if rest < squares*1e-9 {
				rest = float64(df) * square(roundingNoise)
			}
		}
		f.mark(m, true)
		moves = append(moves, m)
		if m.gain*float64(df) > square(plainMove)*rest || beyondChance(m.gain, rest, df, chance/float64(len(f.values))) {
			kept = len(moves)
		}
	}
	for _, m := range moves[kept:] {
		f.mark(m, false)
	}
}

// isNoise reports whether the points are not much farther from their levels than from each other.
func (f *fit) isNoise(squares float64, df int) bool {
	// If most jumps are large enough so is their median, and counting is quicker than finding that.
	large, enough := 0, 1.001*math.Sqrt(squares/float64(df))/3
	for i, v := range f.values[1:] {
		large += count(math.Abs(v-f.values[i]) > enough)
	}
	return (2*large > len(f.values) && squares > 1e-100) || squares < square(3*f.medianJump())*float64(df)
}

// medianJump is about the noise's standard deviation, whatever the steps.
func (f *fit) medianJump() float64 {
	jumps := make([]float64, 0, 64)
	for i, v := range f.values[1:] {
		jumps = append(jumps, math.Abs(v-f.values[i]))
	}
	sortMiddle(jumps)
	return stats.Median(jumps)
}

func (f *fit) mark(m move, made bool) {
	if m.spike {
		f.spikes[m.at] = made
	} else {
		f.starts[m.at] = made
	}
}

// stretch is the points of one level.
type stretch struct {
	from, to    int
	mean, count float64
}

func (f *fit) stretches(yield func(stretch) bool) {
	for from := 0; from < len(f.values); {
		s := f.stretchFrom(from)
		from = s.to
		if !yield(s) {
			return
		}
	}
}

func (f *fit) stretchFrom(from int) stretch {
	values := f.values
	starts, spikes := f.starts[:len(values)], f.spikes[:len(values)]
	to, count, sum, origin := from, 0, 0.0, 0.0
	for ; to < len(values) && (to == from || !starts[to]); to++ {
		if spikes[to] {
			continue
		}
		if count == 0 { // so that equal values have exactly their own mean
			origin = values[to]
		}
		count, sum = count+1, sum+(values[to]-origin)
	}
	return stretch{from, to, origin + sum/float64(count), float64(count)}
}

func (f *fit) bestMove(anySpike bool) (squares float64, best move) {
	for s := range f.stretches {
		squares = f.tryMoves(s, anySpike, squares, &best)
	}
	return squares, best
}

// tryMoves improves on the best move within one stretch, and adds to the sum of squares.
func (f *fit) tryMoves(s stretch, anySpike bool, squares float64, best *move) float64 {
	// Few moves come near the best, and the others are spared their divisions.
	near := best.gain * 0.999 / s.count
	values := f.values[:s.to]
	spikes, sum, before := f.spikes[:len(values)], 0.0, 0.0
	for i := s.from; i < len(values); i++ {
		if spikes[i] {
			continue
		}
		d, after := values[i]-s.mean, s.count-before
		if square(sum) > near*before*after && before >= 2 && after >= 2 {
			if gain := square(sum) * s.count / (before * after); gain > best.gain {
				*best, near = move{i, false, gain}, gain*0.999/s.count
			}
		}
		if square(d) > near*(s.count-1) && s.count > 2 && (anySpike || f.ends[i]) {
			if gain := square(d) * s.count / (s.count - 1); gain > best.gain && f.standsAlone(i, d) {
				*best, near = move{i, true, gain}, gain*0.999/s.count
			}
		}
		squares, sum, before = squares+square(d), sum+d, before+1
	}
	return squares
}

// standsAlone reports whether a point is no nearer to a neighbour than a quarter of the way to its level.
func (f *fit) standsAlone(i int, fromLevel float64) bool {
	near := func(j int) bool {
		return j >= 0 && j < len(f.values) && !f.ends[min(i, j)] && math.Abs(f.values[j]-f.values[i]) < math.Abs(fromLevel)/4
	}
	return !near(i-1) && !near(i+1)
}

func (f *fit) estimate() {
	noiseWeights, levelWeights := forNoise.last(len(f.values)), forLevel.last(len(f.values))
	var squares, total, totalOfSquares float64
	for s := range f.stretches {
		var sum, weight, weightSquares float64
		free := (s.count - 1) / s.count // what fitting the mean leaves of each point
		for i := s.from; i < s.to; i++ {
			d, w, l := f.values[i]-s.mean, noiseWeights[i], levelWeights[i]
			f.residuals[i] = d
			if f.spikes[i] {
				continue
			}
			if free > 0 {
				f.residuals[i] = d / math.Sqrt(free)
			}
			f.squares, squares = f.squares+square(d), squares+float64(w*square(d)*(1+math.Copysign(lean, d)))
			total, totalOfSquares = total+float64(w*free), totalOfSquares+float64(square(w)*free)
			sum, weight, weightSquares = sum+float64(l*d), weight+l, weightSquares+square(l)
		}
		f.level, f.uncertainty, f.since = s.mean+sum/weight, weightSquares/square(weight), s.to-s.from
		f.plainDF += s.count - 1
	}
	if total > 0 {
		f.variance, f.df = squares/total, math.Round(square(total)/totalOfSquares)
	}
}

// weights fall by a factor from each point to the one before it.
type weights struct {
	decay float64
	usual []float64
}

var forNoise, forLevel = newWeights(noiseDecay, 128), newWeights(levelDecay, 128)

func newWeights(decay float64, n int) weights {
	w := make([]float64, n)
	for i, next := n-1, 1.0; i >= 0; i-- {
		w[i], next = next, max(next*decay, 1e-100)
	}
	return weights{decay, w}
}

// last returns those of n points, oldest first. They are shared.
func (w weights) last(n int) []float64 {
	if n > len(w.usual) {
		w = newWeights(w.decay, n)
	}
	return w.usual[len(w.usual)-n:]
}

// noise is the standard deviation of the next point about the estimated level.
func (f *fit) noise(extraVariance float64) float64 {
	return math.Sqrt(float64(f.variance*(1+f.uncertainty)) + extraVariance)
}

// latest is the last point if it stands apart, as a spike or the start of a step, and else the level.
func (f *fit) latest() float64 {
	if last := len(f.values) - 1; f.spikes[last] {
		return f.values[last]
	}
	return f.level
}

// reference picks the level to judge now against, and says whether it passes over
// the last point. One worse point is the new level, so that nobody else is blamed
// for it. One better point blames nobody yet, unless it is a return to an earlier level.
func (f *fit) reference(now, threshold float64) (level float64, passedOver bool) {
	latest := f.latest()
	if latest >= f.level || now-latest <= threshold {
		return latest, false
	}
	for s := range f.stretches {
		if s.to < len(f.values) && math.Abs(latest-s.mean) <= threshold {
			return latest, false
		}
	}
	return f.level, true
}
