package work

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/benchledger/benchledger/events"
)

// LastPoints is how many points of a series are asked for.
const LastPoints = 100

// Stopwatch times an ingest, and stands still while runs are made up.
type Stopwatch struct {
	start  time.Time
	making time.Duration
}

// Start returns a running stopwatch.
func Start() *Stopwatch { return &Stopwatch{start: time.Now()} }

// Run is [Shape.Run], off the clock.
func (w *Stopwatch) Run(s Shape, n int) []events.Body {
	before := time.Now()
	bodies := s.Run(n)
	w.making += time.Since(before)
	return bodies
}

// Stop ends the ingest.
func (w *Stopwatch) Stop() Ingest {
	return Ingest{Took: time.Since(w.start) - w.making, Making: w.making}
}

// Ingest is what storing the work cost.
type Ingest struct {
	// Took leaves out Making, the time spent on making up runs.
	Took, Making time.Duration
	Bytes        int64
}

// Latency sums up the times of one kind of query.
type Latency struct{ Median, P99 time.Duration }

// Summarize sorts times, and returns their latency.
func Summarize(times []time.Duration) Latency {
	slices.Sort(times)
	return Latency{Median: times[len(times)/2], P99: times[len(times)*99/100]}
}

// Queries holds the latencies of the queries on which the sides are compared.
type Queries struct{ History, Board Latency }

// Median returns the middle value, or the higher of two.
func Median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// Answer is what a query found: the run of each point or place, in order.
type Answer []string

// TimeHistory times the last points of series that are picked at random, in a store of some runs of [Main].
func TimeHistory(runs int, ask func(name string) (Answer, error)) (Latency, error) {
	points := make([]Answer, Main.Suites)
	for n := max(0, runs-LastPoints*Main.Suites); n < runs; n++ {
		points[n%Main.Suites] = append(points[n%Main.Suites], RunKey(n))
	}
	return timeQueries(ask, func(rng *rand.Rand) (string, Answer) {
		suite := rng.IntN(min(runs, Main.Suites))
		return BenchmarkName(suite, rng.IntN(Main.PerRun)), points[suite]
	})
}

// TimeBoard times boards that are picked at random, after some turns of [Standings].
func TimeBoard(turns int, ask func(point string) (Answer, error)) (Latency, error) {
	ranking := Standings.ranking(turns)
	return timeQueries(ask, func(rng *rand.Rand) (string, Answer) { return PointName(rng.IntN(Standings.Points)), ranking })
}

func timeQueries(ask func(string) (Answer, error), pick func(*rand.Rand) (string, Answer)) (Latency, error) {
	const warmUp, timed = 1000, 2000
	rng, times := rand.New(rand.NewPCG(2, 0)), make([]time.Duration, 0, warmUp+timed)
	for range warmUp + timed {
		subject, want := pick(rng)
		start := time.Now()
		got, err := ask(subject)
		times = append(times, time.Since(start))
		if err != nil {
			return Latency{}, fmt.Errorf("%s: %w", subject, err)
		}
		if !slices.Equal(got, want) {
			return Latency{}, fmt.Errorf("%s: found the runs %v, and not %v", subject, got, want)
		}
	}
	return Summarize(times[warmUp:]), nil
}
