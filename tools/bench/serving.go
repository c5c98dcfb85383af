package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/feed"
	"github.com/benchledger/benchledger/tools/bench/work"
)

const (
	writers, writersTarget   = 64, 30_000 // results a second
	subscribers, runsASecond = 100, 50
	latencyTarget            = 20 * time.Millisecond
)

// serving measures the built binary's server from this process, over loopback.
func (b *bench) serving(ctx context.Context) error {
	fmt.Fprintln(b.table, "Through serve\tMeasured\tTarget")
	return errors.Join(b.withServer(ctx, "written", b.manyWriters),
		b.withServer(ctx, "judged", b.judgedLatency), b.withServer(ctx, "measured", b.measuredLatency))
}

func (b *bench) withServer(ctx context.Context, store string, use func(context.Context, *ledger.Client) error) error {
	return b.serve(ctx, filepath.Join(b.scratch, store), func(address string) error {
		client, err := ledger.Dial(ctx, address, ledger.DialOptions{Author: "bench"})
		if err != nil {
			return err
		}
		return errors.Join(use(ctx, client), client.Close())
	})
}

// manyWriters gives each writer a suite. Their time includes making up the results.
func (b *bench) manyWriters(ctx context.Context, client *ledger.Client) error {
	shape := work.Shape{Suites: writers, PerRun: 100}
	each := max(1, b.results/2/writers/shape.PerRun)
	errs, start := make([]error, writers), time.Now()
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			for n := 0; n < each && errs[w] == nil; n++ {
				errs[w] = send(ctx, client, project, shape.Run(n*writers+w))
			}
		})
	}
	group.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}
	rate := float64(writers*each*shape.PerRun) / time.Since(start).Seconds()
	fmt.Fprintf(b.table, "%d writers of runs of 100\t%.0f results/s\t%d %s\n", writers, rate, writersTarget, outcome(rate >= writersTarget))
	return nil
}

// judgedLatency writes runs of five cases by ten implementations, each of which moves the board.
func (b *bench) judgedLatency(ctx context.Context, client *ledger.Client) error {
	if err := send(ctx, client, project, work.Spec()); err != nil {
		return err
	}
	contest := work.Contest{Entrants: 10, Points: 1}
	return b.latency(ctx, client, "judged runs of 5 cases", feed.RunJudged, 0, contest.Run)
}

// measuredLatency writes runs of 100 results, each with a full window of history and one new regression.
func (b *bench) measuredLatency(ctx context.Context, client *ledger.Client) error {
	const history = 50
	shape := work.Shape{Suites: 1, PerRun: 100}
	run := func(n int) []events.Body {
		bodies := shape.Run(n)
		for _, body := range bodies {
			if context, ok := body.(*events.Context); ok && n >= history { // as pull requests, all on the same base
				context.Placement = events.Placement{Branch: work.RunKey(n), Base: &events.Base{Revision: work.Commit(history - 1), Branch: "main", Trunk: true}}
			}
		}
		if n >= history {
			values := bodies[3+n%shape.PerRun].(*events.Result).Measurement.Observations.Values
			for i := range values {
				values[i] *= 2
			}
		}
		return bodies
	}
	for n := range history {
		if err := send(ctx, client, project, run(n)); err != nil {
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
				received[s][e.Run] = time.Now()
				if len(received[s]) == timed {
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
		if err := send(ctx, client, project, bodies); err != nil {
			return err
		}
		acknowledged[work.RunKey(first+i)] = time.Now()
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
