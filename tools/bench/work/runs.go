// Package work makes up what every side of the benchmark stores, and times and
// checks every side in the same way.
package work

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/benchledger/benchledger/events"
)

// Samples is how many each result has.
const Samples = 8

// Shape says how results fall into runs. Runs take turns among the suites, and
// each has every benchmark of its suite.
type Shape struct{ Suites, PerRun int }

// Main is the shape on which the sides are compared.
var Main = Shape{Suites: 10, PerRun: 1000}

func object(v map[string]any) events.Object {
	o, err := events.NewObject(v)
	if err != nil {
		panic(err) // the values are constants
	}
	return o
}

// Epoch is when the first run started.
var Epoch = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

var (
	parameters = object(map[string]any{"pkg": "example.org/codec", "gomaxprocs": 8})
	machine    = events.Environment{SchemaVersion: "benchledger/machine/v1", Identity: object(map[string]any{"name": "m1"})}
)

// RunKey names the nth run.
func RunKey(n int) string { return fmt.Sprintf("run-%06d", n) }

// Commit returns the revision of the nth run, which is the child of the one before.
func Commit(n int) string {
	if n < 0 {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, n)))[:40]
}

// BenchmarkName names the ith benchmark of a suite.
func BenchmarkName(suite, i int) string { return fmt.Sprintf("BenchmarkSuite%d/case=%d", suite, i) }

// Run returns the nth run as a harness's reader leaves it: parsed, and nothing more.
// Samples are random in all their bits, which is the worst case for the log.
func (s Shape) Run(n int) []events.Body {
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	suite, at := n%s.Suites, events.At(Epoch.Add(time.Duration(n)*time.Minute))
	revision := Commit(n)
	ancestry := &events.AncestryDeclared{Chains: []events.Chain{{Commits: []string{revision}, Parent: Commit(n - 1)}}}
	bodies := []events.Body{ancestry, &events.PartOpened{Run: RunKey(n)}, &events.Context{
		Producer: events.Producer{Name: "benchledger/go", Version: "1", MappingVersion: "go/v1"},
		Source:   events.Source{URI: "https://example.org/codec.git", Type: "git"},
		Revision: events.Revision{Key: revision, NativeTime: at},
		Subject:  events.Subject{Name: fmt.Sprint("suite-", suite), Components: []events.Component{{Role: events.PrimaryRole}}},
		Protocol: object(map[string]any{}), Environment: machine,
		Provenance: events.Provenance{
			StartedAt: at, SubjectDirty: events.Clean, SubjectTree: revision, BenchmarkDirty: events.Clean, BenchmarkTree: revision,
		},
	}}
	for i := range s.PerRun {
		values := make([]float64, Samples)
		for j := range values {
			values[j] = 1e-7 * float64(1+i%977) * math.Exp(0.02*rng.NormFloat64())
		}
		bodies = append(bodies, &events.Result{
			Workload: events.Workload{Name: BenchmarkName(suite, i), Parameters: parameters},
			Measurement: events.Measurement{
				Quantity: events.Quantity{Name: "wall-time", Unit: "s", Direction: events.LowerIsBetter},
				Status:   events.StatusSuccess, Observations: events.Observations{Values: values},
			},
			Trace: events.Trace{OriginalUnit: "ns/op"},
		})
	}
	return append(bodies, &events.RunSealed{Run: RunKey(n)})
}

// Events returns how many events some runs have.
func (s Shape) Events(runs int) uint64 { return uint64(runs * len(s.Run(0))) }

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
