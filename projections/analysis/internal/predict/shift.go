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
}

// newShifts polishes a table of series by jobs with medians. The centres end up
// as those of the last few points, so that old steps do not scatter today's votes.
func newShifts(suite []*Series) *shifts {
	const recent = 10
	jobs := 0
	for _, series := range suite {
		jobs = max(jobs, series.Now.Job+1)
		for _, p := range series.Past {
			jobs = max(jobs, p.Job+1)
		}
	}
	s := &shifts{centres: make([]float64, len(suite)), votes: make([][]float64, jobs)}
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
		for _, p := range series.Past {
			s.votes[p.Job] = append(s.votes[p.Job], p.Value-s.centres[i])
		}
		s.votes[series.Now.Job] = append(s.votes[series.Now.Job], series.Now.Value-s.centres[i])
	}
	for _, votes := range s.votes {
		sortMiddle(votes)
	}
}

// of returns a job's shift.
func (s *shifts) of(job int) float64 {
	votes := s.votes[job]
	return (at(votes, (len(votes)-1)/2) + at(votes, len(votes)/2)) / 2
}

// others returns the shift of a point's job without the vote of its own series.
func (s *shifts) others(series int, p Point) float64 {
	votes, own := s.votes[p.Job], p.Value-s.centres[series]
	left := len(votes) - 1
	if left == 0 {
		return 0
	}
	skipping := func(i int) float64 {
		if votes[i] >= own {
			return votes[i+1]
		}
		return votes[i]
	}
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
