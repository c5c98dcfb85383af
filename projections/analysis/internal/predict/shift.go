package predict

import (
	"math"

	"github.com/benchledger/benchledger/projections/internal/parallel"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

// shifts says how far each job moved the series that it measured.
type shifts struct {
	// centres has each series' usual value, and votes each job's departures from those, after [sortMiddle].
	centres []float64
	votes   [][]float64
	// middles has the median of each job's votes.
	middles []float64
}

// newShifts polishes a table of series by jobs with medians. The centres end up
// as those of the last few points, so that old steps do not scatter today's votes.
func newShifts(suite []*Series) *shifts {
	const recent = 10
	var voters []int // by job
	total := 0
	enrol := func(job int) {
		for job >= len(voters) {
			voters = append(voters, 0)
		}
		voters[job]++
		total++
	}
	for _, series := range suite {
		enrol(series.Now.Job)
		for _, p := range series.Past {
			enrol(p.Job)
		}
	}
	s := &shifts{centres: make([]float64, len(suite)), votes: make([][]float64, len(voters)), middles: make([]float64, len(voters))}
	room := make([]float64, total)
	for job, n := range voters {
		s.votes[job], room = room[:0:n], room[n:]
	}
	for _, reach := range []int{0, recent} {
		parallel.Each(len(suite), func(i int) {
			points, values := suite[i].Past, make([]float64, 0, 64)
			if reach > 0 {
				points = points[max(0, len(points)-reach):]
			}
			for _, p := range points {
				values = append(values, p.Value-s.of(p.Job))
			}
			sortMiddle(values)
			s.centres[i] = stats.Median(values)
		})
		s.vote(suite)
	}
	return s
}

func (s *shifts) vote(suite []*Series) {
	for job, votes := range s.votes {
		s.votes[job] = votes[:0]
	}
	for i, series := range suite {
		centre := s.centres[i]
		for _, p := range series.Past {
			s.votes[p.Job] = append(s.votes[p.Job], p.Value-centre)
		}
		s.votes[series.Now.Job] = append(s.votes[series.Now.Job], series.Now.Value-centre)
	}
	for job, votes := range s.votes {
		sortMiddle(votes)
		s.middles[job] = (at(votes, (len(votes)-1)/2) + at(votes, len(votes)/2)) / 2
	}
}

// of returns a job's shift.
func (s *shifts) of(job int) float64 { return s.middles[job] }

// others returns the shift of a point's job without the vote of its own series.
func (s *shifts) others(series int, p Point) float64 {
	votes, own := s.votes[p.Job], p.Value-s.centres[series]
	left := len(votes) - 1
	if left == 0 {
		return 0
	}
	skipping := func(i int) float64 { return votes[i+count(votes[i] >= own)] } // a branch would be a coin toss
	return (skipping((left-1)/2) + skipping(left/2)) / 2
}

func at(votes []float64, i int) float64 {
	if len(votes) == 0 {
		return 0
	}
	return votes[i]
}

// following estimates how much of the others' shift a series shows, and the
// variance of that share. It regresses differences, which a step spoils only
// one of, and leans towards a share of one where they say little.
func following(values, shifts []float64) (share, variance float64) {
	const priorVariance, mostPoints, mostShare = 1.0 / 9, 20, 2
	var xx, xy, yy float64
	for i, w := range forNoise.last(len(values))[1:] {
		x, y := shifts[i+1]-shifts[i], values[i+1]-values[i]
		xx, xy, yy = xx+float64(w*square(x)), xy+float64(w*float64(x*y)), yy+float64(w*square(y))
	}
	if xx == 0 || len(values) < 3 {
		return 0, 0
	}
	slope := xy / xx
	// Neighbouring differences share a point, so three are worth two.
	variance = max(0, yy-float64(slope*xy)) / xx / (float64(min(len(values)-2, mostPoints)) * 2 / 3)
	share = (float64(slope*priorVariance) + variance) / (priorVariance + variance)
	if len(values) < manyPoints { // any share would fit so few, and make them look too quiet
		share = math.Round(min(slope, 1))
	}
	return max(0, min(share, mostShare)), variance * priorVariance / (priorVariance + variance)
}
