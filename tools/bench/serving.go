package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/feed"
)

const (
	writers, writersTarget   = 64, 30_000 // results a second
	subscribers, runsASecond = 100, 50
	latencyTarget            = 20 * time.Millisecond
)

// server measures the built binary's server from this process, over loopback.
func (b *bench) server(ctx context.Context) error {
	fmt.Fprintln(b.table, "Through serve\tMeasured\tTarget")
	return errors.Join(b.withServer(ctx, "written", b.manyWriters),
		b.withServer(ctx, "judged", b.judgedLatency), b.withServer(ctx, "measured", b.measuredLatency))
}

func (b *bench) withServer(ctx context.Context, store string, use func(context.Context, *ledger.Client) error) (err error) {
	cmd := exec.CommandContext(ctx, b.binary, "serve", "--listen", "127.0.0.1:0", "--store", filepath.Join(b.dir, store), "--log-level", "warn")
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cmd.Process.Signal(os.Interrupt), cmd.Wait()) }()
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return err
	}
	client, err := ledger.Dial(ctx, strings.TrimSpace(line[strings.LastIndex(line, " "):]), ledger.DialOptions{Author: "bench"})
	if err != nil {
		return err
	}
	return errors.Join(use(ctx, client), client.Close())
}

func send(ctx context.Context, client *ledger.Client, bodies []events.Body) error {
	batch := events.NewBatch()
	for _, body := range bodies {
		if err := batch.Add(events.Event{Project: project, Body: body}); err != nil {
			return err
		}
	}
	receipt, err := client.Append(ctx, batch)
	if err == nil && receipt.DuplicateResults > 0 {
		err = fmt.Errorf("run %s was a duplicate", receipt.Runs)
	}
	return err
}

// manyWriters gives each writer a suite. Their time includes making up the results.
func (b *bench) manyWriters(ctx context.Context, client *ledger.Client) error {
	work := shape{writers, 100}
	each := max(1, b.results/2/writers/work.perRun)
	errs, start := make([]error, writers), time.Now()
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			for n := 0; n < each && errs[w] == nil; n++ {
				errs[w] = send(ctx, client, work.run(n*writers+w))
			}
		})
	}
	group.Wait()
	rate := float64(writers*each*work.perRun) / time.Since(start).Seconds()
	fmt.Fprintf(b.table, "%d writers of runs of 100\t%.0f results/s\t%d %s\n", writers, rate, writersTarget, outcome(rate >= writersTarget))
	return errors.Join(errs...)
}

// judgedLatency writes runs of five cases by ten implementations, each of which moves the board.
func (b *bench) judgedLatency(ctx context.Context, client *ledger.Client) error {
	const spec, signature = "id@1.0.0", `spec id 1.0.0 "" { kernel id<N: u32>(%a: tensor<N x i8>) -> %b: tensor<N x i8> }`
	if err := send(ctx, client, []events.Body{&events.SpecDeclared{Spec: spec, Signature: signature}}); err != nil {
		return err
	}
	var point events.Point
	if err := json.Unmarshal([]byte(`{"N":1}`), &point); err != nil {
		return err
	}
	return b.latency(ctx, client, "judged runs of 5 cases", feed.RunJudged, 0, func(n int) []events.Body {
		who, at, seeds := fmt.Sprint("entrant-", n%10), events.At(epoch.Add(time.Duration(n)*time.Minute)), []uint64{1, 2, 3, 4, 5}
		bodies := []events.Body{&events.ImplementationDeclared{Spec: spec, Implementation: who}, &events.RunStarted{
			Run: runKey(n), Spec: spec, Implementation: who, Submission: commit(n), Machine: "m1", StartedAt: at,
			Bundle: events.Bundle{ID: "b"}, Plan: []events.Sample{{Point: point, Seeds: seeds}},
		}}
		for _, seed := range seeds {
			bodies = append(bodies, &events.CaseFinished{Run: runKey(n), Point: point, Seed: seed, Verdict: events.Passed, Seconds: new(float64(1 + n*7%13))})
		}
		return append(bodies, &events.RunFinished{Run: runKey(n), FinishedAt: at})
	})
}

// measuredLatency writes runs of 100 results, each with a full window of history and one new regression.
func (b *bench) measuredLatency(ctx context.Context, client *ledger.Client) error {
	const history = 50
	work := shape{1, 100}
	run := func(n int) []events.Body {
		bodies := work.run(n)
		for _, body := range bodies {
			if context, ok := body.(*events.Context); ok && n >= history { // as pull requests, all on the same base
				context.Placement = events.Placement{Branch: runKey(n), Base: &events.Base{Revision: commit(history - 1), Branch: "main", Trunk: true}}
			}
		}
		if n >= history {
			values := bodies[3+n%work.perRun].(*events.Result).Measurement.Observations.Values
			for i := range values {
				values[i] *= 2
			}
		}
		return bodies
	}
	for n := range history {
		if err := send(ctx, client, run(n)); err != nil {
			return err
		}
	}
	return b.latency(ctx, client, "measured runs of 100 series", feed.Regressed, history, run)
}

// latency times one event of each run, from the write's acknowledgement to each subscriber.
func (b *bench) latency(ctx context.Context, client *ledger.Client, title string, awaited feed.Type, first int, run func(int) []events.Body) error {
	const timed = 10 * runsASecond
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	received, errs, complete := make([]map[string]time.Time, subscribers), make([]error, subscribers), errors.New("complete")
	var ready, group sync.WaitGroup
	for s := range subscribers {
		received[s] = map[string]time.Time{}
		ready.Add(1)
		subscribed := sync.OnceFunc(ready.Done)
		group.Go(func() {
			defer subscribed()
			o := ledger.WatchOptions{Filter: feed.Filter{Types: []feed.Type{awaited}}, Reached: func(feed.Cursor) error { subscribed(); return nil }}
			errs[s] = client.Watch(ctx, o, func(e *feed.Event) error {
				if received[s][e.Run] = time.Now(); len(received[s]) == timed {
					return complete
				}
				return nil
			})
		})
	}
	ready.Wait()
	acknowledged, start := map[string]time.Time{}, time.Now()
	for i := range timed {
		bodies := run(first + i)
		time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / runsASecond)))
		if err := send(ctx, client, bodies); err != nil {
			return err
		}
		acknowledged[runKey(first+i)] = time.Now()
	}
	rate := timed / time.Since(start).Seconds()
	group.Wait()
	var delays []time.Duration
	for s, times := range received {
		if !errors.Is(errs[s], complete) {
			return fmt.Errorf("a subscriber got %d of %d runs: %w", len(times), timed, errs[s])
		}
		for key, at := range times {
			delays = append(delays, at.Sub(acknowledged[key]))
		}
	}
	slices.Sort(delays)
	median, p99 := delays[len(delays)/2], delays[len(delays)*99/100]
	fmt.Fprintf(b.table, "%s to %d subscribers, %.0f runs/s\tmedian %.1f ms, p99 %.1f ms\t%v %s\n",
		title, subscribers, rate, median.Seconds()*1000, p99.Seconds()*1000, latencyTarget, outcome(p99 < latencyTarget))
	return nil
}
