package work

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/benchledger/benchledger/events"
)

// Every judged run has this spec and machine.
const (
	SpecID  = "id@1.0.0"
	Machine = "m1"
)

// Contest says how judged runs are made. Entrants take turns, and each run has five cases at every point.
type Contest struct{ Entrants, Points, Turns int }

// Standings is the contest whose boards are queried.
var Standings = Contest{Entrants: 50, Points: 4, Turns: 10}

// Runs returns how many runs the whole contest has.
func (c Contest) Runs() int { return c.Entrants * c.Turns }

// Spec returns what must precede a contest's runs.
func Spec() []events.Body {
	const signature = `spec id 1.0.0 "" { kernel id<N: u32>(%a: tensor<N x i8>) -> %b: tensor<N x i8> }`
	return []events.Body{&events.SpecDeclared{Spec: SpecID, Signature: signature}}
}

// Entrant names the ith implementation.
func Entrant(i int) string { return fmt.Sprint("entrant-", i) }

// PointName is the name of the ith point.
func PointName(i int) string { return "N" + strconv.Itoa(i+1) }

// seconds is the nth run's pace. No two runs in 1,009 tie, and each is likely to move the board.
func seconds(n int) float64 { return float64(1 + n*389%1009) }

// Run returns the nth run. Only an entrant's first declares it.
func (c Contest) Run(n int) (bodies []events.Body) {
	who, at := Entrant(n%c.Entrants), events.At(Epoch.Add(time.Duration(n)*time.Minute))
	if n < c.Entrants {
		bodies = append(bodies, &events.ImplementationDeclared{Spec: SpecID, Implementation: who})
	}
	started := &events.RunStarted{
		Run: RunKey(n), Spec: SpecID, Implementation: who, Submission: Commit(n), Machine: Machine, StartedAt: at, Bundle: events.Bundle{ID: "b"},
	}
	bodies = append(bodies, started)
	for i := range c.Points {
		sample := events.Sample{Point: events.Point{"N": events.Int(int64(i + 1))}, Seeds: []uint64{1, 2, 3, 4, 5}}
		started.Plan = append(started.Plan, sample)
		for _, seed := range sample.Seeds {
			took := seconds(n) * float64(i+1) * (1 + float64(seed)/100)
			bodies = append(bodies, &events.CaseFinished{Run: RunKey(n), Point: sample.Point, Seed: seed, Verdict: events.Passed, Seconds: &took})
		}
	}
	return append(bodies, &events.RunFinished{Run: RunKey(n), FinishedAt: at})
}

// ranking returns the runs on every board after some whole turns, fastest first.
func (c Contest) ranking(turns int) (keys []string) {
	current := make([]int, c.Entrants)
	for i := range current {
		current[i] = (turns-1)*c.Entrants + i
	}
	slices.SortFunc(current, func(a, b int) int { return cmp.Compare(seconds(a), seconds(b)) })
	for _, n := range current {
		keys = append(keys, RunKey(n))
	}
	return keys
}
