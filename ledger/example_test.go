package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/server"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func ExampleOpen() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "ledger")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()

	l, err := ledger.Open(ctx, dir, ledger.Options{Create: true, Author: "nightly"})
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

func ExampleDial() {
	ctx := context.Background()
	url, token, stop := startServer(ctx)
	defer stop()

	var l ledger.API // a Client does all that an open Ledger does
	l, err := ledger.Dial(ctx, url, ledger.DialOptions{Token: token})
	check(err)
	defer func() { check(l.Close()) }()

	batch := events.NewBatch()
	check(batch.Add(events.Event{Project: "demo", Body: &events.SpecDeclared{
		Spec: "sum@1.0.0", Signature: `spec sum 1.0.0 "prefix sums" { kernel sum<N: u32>(%a: tensor<N x i64>) -> %b: tensor<N x i64> }`,
	}}))
	_, err = l.Append(ctx, batch)
	check(err)
	check(l.Log(ctx, ledger.LogFilter{}, func(r *events.Record) error {
		fmt.Println(r.Position, r.Body.Type(), "by", r.Author)
		return nil
	}))
	_, err = l.Run(ctx, ledger.Scope{Project: "demo"}, "r1")
	fmt.Println(errors.Is(err, ledger.ErrNotFound), err)
	// Output:
	// 1 spec.declared by ci
	// true project demo has no run "r1"
}

// startServer does what "benchledger token create ci" and "benchledger serve" do.
func startServer(ctx context.Context) (url, token string, stop func()) {
	dir, err := os.MkdirTemp("", "ledger")
	check(err)
	l, err := ledger.Open(ctx, dir, ledger.Options{Create: true})
	check(err)
	made, err := l.CreateToken(ctx, ledger.Grant{Name: "ci", Role: ledger.RoleWrite})
	check(err)
	s, err := server.Listen(ctx, l, server.Options{Address: "127.0.0.1:0", RequireTokens: true, Logger: slog.New(slog.DiscardHandler)})
	check(err)
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan error)
	go func() { ended <- s.Serve(ctx) }()
	return s.URL(), made.Secret, func() {
		cancel()
		check(errors.Join(<-ended, l.Close(), os.RemoveAll(dir)))
	}
}
