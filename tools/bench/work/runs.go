// Package work makes up what every side of the benchmark stores, and times and
// checks every side in the same way.
package work

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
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
