package workflow_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// read takes Go benchmark output as a run of a revision, on a day of January.
func read(ctx context.Context, revision string, day int, output string) *runners.Recording {
	open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(output)), nil }
	recording, err := runners.Read(ctx, []runners.Input{{Name: "bench.txt", Open: open}}, runners.Options{
		Project: "demo", Run: revision, Revision: revision, Machine: "rack", Time: time.Date(2025, 1, day, 0, 0, 0, 0, time.UTC), Foreign: true,
	})
	check(err)
	return recording
}

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "ledger")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	l, err := ledger.Open(ctx, dir, ledger.Options{Create: true, Author: "nightly"})
	check(err)
	defer func() { check(l.Close()) }()

	fast := read(ctx, "v1", 1, "BenchmarkScan 9 100 ns/op\nBenchmarkScan 9 101 ns/op\nBenchmarkScan 9 99 ns/op\n")
	_, err = workflow.Record(ctx, l, fast, comparator.Options{})
	check(err)

	slow := read(ctx, "v2", 2, "BenchmarkScan 9 200 ns/op\nBenchmarkScan 9 201 ns/op\nBenchmarkScan 9 199 ns/op\n")
	checked, err := workflow.RecordAndCheck(ctx, l, slow, comparator.Options{})
	check(err)
	fmt.Println(checked.Decision, checked.Reasons[0].Workload.Name)

	proposal, err := workflow.Accept(ctx, l, workflow.Target{Project: "demo", Run: "v2"}, "it checks bounds now")
	check(err)
	_, err = proposal.Apply(ctx, l)
	check(err)
	_, err = workflow.Decide(ctx, l, "demo", "v2", comparator.Options{})
	check(err)

	run, err := l.Run(ctx, ledger.Scope{Project: "demo"}, "v2")
	check(err)
	for _, logged := range run.Checks {
		fmt.Println("logged:", logged.Decision)
	}
	// Output:
	// reject BenchmarkScan
	// logged: reject
	// logged: pass
}
