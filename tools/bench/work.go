package main

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/benchledger/benchledger/events"
)

const (
	project = "bench"
	samples = 8
)

// shape says how results fall into runs. Runs take turns among the suites, and
// each has every benchmark of its suite.
type shape struct{ suites, perRun int }

func object(v map[string]any) events.Object {
	o, err := events.NewObject(v)
	if err != nil {
		panic(err) // the values are constants
	}
	return o
}

var (
	epoch      = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	parameters = object(map[string]any{"pkg": "example.org/codec", "gomaxprocs": 8})
	machine    = events.Environment{SchemaVersion: "benchledger/machine/v1", Identity: object(map[string]any{"name": "m1"})}
)

func runKey(n int) string { return fmt.Sprintf("run-%06d", n) }

// commit returns the revision of the nth run, which is the child of the one before.
func commit(n int) string {
	if n < 0 {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, n)))[:40]
}

func benchmarkName(suite, i int) string { return fmt.Sprintf("BenchmarkSuite%d/case=%d", suite, i) }

// run returns the nth run as a harness's reader leaves it: parsed, and nothing more.
// Samples are random in all their bits, which is the worst case for the log.
func (s shape) run(n int) []events.Body {
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	suite, at := n%s.suites, events.At(epoch.Add(time.Duration(n)*time.Minute))
	revision := commit(n)
	ancestry := &events.AncestryDeclared{Chains: []events.Chain{{Commits: []string{revision}, Parent: commit(n - 1)}}}
	bodies := []events.Body{ancestry, &events.PartOpened{Run: runKey(n)}, &events.Context{
		Producer: events.Producer{Name: "benchledger/go", Version: "1", MappingVersion: "go/v1"},
		Source:   events.Source{URI: "https://example.org/codec.git", Type: "git"},
		Revision: events.Revision{Key: revision, NativeTime: at},
		Subject:  events.Subject{Name: fmt.Sprint("suite-", suite), Components: []events.Component{{Role: events.PrimaryRole}}},
		Protocol: object(map[string]any{}), Environment: machine,
		Provenance: events.Provenance{
			StartedAt: at, SubjectDirty: events.Clean, SubjectTree: revision, BenchmarkDirty: events.Clean, BenchmarkTree: revision,
		},
	}}
	for i := range s.perRun {
		values := make([]float64, samples)
		for j := range values {
			values[j] = 1e-7 * float64(1+i%977) * math.Exp(0.02*rng.NormFloat64())
		}
		bodies = append(bodies, &events.Result{
			Workload: events.Workload{Name: benchmarkName(suite, i), Parameters: parameters},
			Measurement: events.Measurement{
				Quantity: events.Quantity{Name: "wall-time", Unit: "s", Direction: events.LowerIsBetter},
				Status:   events.StatusSuccess, Observations: events.Observations{Values: values},
			},
			Trace: events.Trace{OriginalUnit: "ns/op"},
		})
	}
	return append(bodies, &events.RunSealed{Run: runKey(n)})
}
