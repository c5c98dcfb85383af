package ledger_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

func ExampleOpen() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "ledger")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()

	l, err := ledger.Open(ctx, dir, ledger.Options{Create: true, Author: "ada"})
	check(err)
	defer func() { check(l.Close()) }()

	batches, err := events.ReadJSON(strings.NewReader(`
{"type":"spec.declared","spec":"sum@1.0.0","signature":"spec sum 1.0.0 \"prefix sums\" { kernel sum<N: u32>(%a: tensor<N x i64>) -> %b: tensor<N x i64> }"}
{"type":"implementation.declared","spec":"sum@1.0.0","implementation":"loop"}
{"type":"run.started","run":"r1","spec":"sum@1.0.0","implementation":"loop","submission":"c0de","machine":"m1","started_at":"2025-06-01T08:00:00Z","bundle":{"id":"b1"},"plan":[{"point":{"N":64},"seeds":[1]}]}
{"type":"case.finished","run":"r1","point":{"N":64},"seed":1,"verdict":"passed","seconds":0.25}
{"type":"run.finished","run":"r1","finished_at":"2025-06-01T08:00:01Z"}
`), "example.jsonl", "demo")
	check(err)
	receipt, err := l.Append(ctx, batches...)
	check(err)
	fmt.Println("stored", receipt.Events, "events")

	boards, err := l.Standings(ctx, ledger.Scope{Project: "demo"}, ledger.SpecFilter{Spec: "sum"})
	check(err)
	for _, place := range boards[0].Ranked {
		fmt.Println(boards[0].Point, place.Rank, place.Implementation, place.Seconds)
	}
	// Output:
	// stored 5 events
	// N64 1 loop 0.25
}
