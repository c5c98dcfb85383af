package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/feed"
	"github.com/benchledger/benchledger/tools/bench/work"
)

const writers, subscribers, runsASecond = 64, 100, 50

// serving measures the built binary's server from this process, over loopback.
func (b *bench) serving(ctx context.Context) error {
	fmt.Fprintln(b.table, "Through serve\tMeasured")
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
	fmt.Fprintf(b.table, "%d writers of runs of 100\t%.0f results/s\n", writers, rate)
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
	delay := work.Summarize(delays)
	fmt.Fprintf(b.table, "%s to %d subscribers, %.0f runs/s\tmedian %s, p99 %s\n", title, subscribers, rate, span(delay.Median), span(delay.P99))
	return nil
}

// pages times the dashboard's HTML, from the request to the last byte. The server
// keeps comparisons by position, so a cold page is one as of a position that it has not seen.
func (b *bench) pages(ctx context.Context) error {
	store, err := b.mainStore(ctx)
	if err != nil {
		return err
	}
	return b.serve(ctx, store, func(address string) error {
		// A server derives verdict events as runs arrive. This store was filled without one.
		start := time.Now()
		for waiting := true; waiting; time.Sleep(time.Second) {
			_, page, err := get(ctx, address+"/overview?project="+project)
			if err != nil {
				return err
			}
			waiting = strings.Contains(page, "data-behind")
		}
		fmt.Fprintf(b.table, "Pages, after %s of deriving verdict events\tCold\tWarm\n", time.Since(start).Round(time.Second))
		return b.timePages(ctx, address)
	})
}

func (b *bench) timePages(ctx context.Context, base string) error {
	// Each cold request steps one run further back, while every suite has one. No two of these pages share a comparison.
	perRun := work.Main.Events(1)
	measured := func(repeat int) string {
		return fmt.Sprintf("project=%s&as_of=%d", project, uint64(max(b.runs()-repeat, work.Main.Suites+1))*perRun)
	}
	judged := func(repeat int) string {
		return fmt.Sprintf("project=%s&as_of=%d", contestProject, contestEnd(b.runs(), max(work.Standings.Runs()-repeat, work.Standings.Entrants)))
	}
	name := work.BenchmarkName(0, 7)
	series := "series?name=" + url.QueryEscape(name)
	for _, p := range []struct {
		title, path string
		scope       func(repeat int) string
		shows       string
	}{
		{"overview", "overview?", measured, "suite-0"},
		{"changes", "changes?", func(int) string { return "project=" + project }, "Changes in "},
		{"list of series", "search?", measured, work.BenchmarkName(0, 0)},
		{"search of series", "search?q=Suite9/case%3D99", measured, work.BenchmarkName(9, 99)},
		{"series, at first without its noise band", series, measured, "run=run-"},
		{"the same, with eight overlaid", series + "&overlay=parameters", measured, name},
		{"series, as its script then fetches it with the band", series + "&band=1", measured, "run=run-"},
		{"list of runs", "runs?", measured, "run=run-"},
		{"run of 1,000", "run?run=last", measured, "/case=0"},
		{"comparison of 1,000 series", "compare?run=last", measured, "/case="},
		{"the same, with the policy applied", "compare?run=last&decide=1", measured, "/case="},
		{"the same, with one verdict explained", "compare?run=last&decide=1&why=1", measured, `id="why"`},
		{"standings of 50 implementations at 4 points", "standings?", judged, work.Entrant(work.Standings.Entrants - 1)},
	} {
		var cold, warm []time.Duration
		for repeat := range b.repeats {
			address := fmt.Sprintf("%s/%s&%s", base, p.path, p.scope(repeat))
			for _, times := range []*[]time.Duration{&cold, &warm} {
				took, page, err := get(ctx, address)
				if err != nil {
					return err
				}
				if !strings.Contains(page, p.shows) {
					return fmt.Errorf("%s does not show %q", address, p.shows)
				}
				*times = append(*times, took)
			}
		}
		fmt.Fprintf(b.table, "%s\t%s\t%s\n", p.title, span(work.Median(cold)), span(work.Median(warm)))
	}
	return nil
}

func get(ctx context.Context, address string) (took time.Duration, body string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, "", err
	}
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, "", err
	}
	text, err := io.ReadAll(response.Body)
	err = errors.Join(err, response.Body.Close())
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", address, response.Status)
	}
	return time.Since(start), string(text), err
}
