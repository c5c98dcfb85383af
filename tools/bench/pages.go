package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/benchledger/benchledger/tools/bench/work"
)

const pageTarget = 100 * time.Millisecond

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
		fmt.Fprintf(b.table, "Pages, after %s of deriving verdict events\tCold\tWarm\tTarget, cold\n", time.Since(start).Round(time.Second))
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
		{"list of series", "search?", measured, work.BenchmarkName(0, 0)},
		{"search of series", "search?q=Suite9/case%3D99", measured, work.BenchmarkName(9, 99)},
		{"series, at first without its noise band", series, measured, "run=run-"},
		{"the same, with eight overlaid", series + "&overlay=parameters", measured, name},
		{"series, as its script then fetches it with the band", series + "&band=1", measured, "run=run-"},
		{"list of runs", "runs?", measured, "run=run-"},
		{"run of 1,000", "run?run=last", measured, "/case=0"},
		{"comparison of 1,000 series", "compare?run=last", measured, "/case="},
		{"the same, with the policy applied", "compare?run=last&decide=1", measured, "/case="},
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
		fmt.Fprintf(b.table, "%s\t%s\t%s\t%s\n", p.title, span(work.Median(cold)), span(work.Median(warm)), under(work.Median(cold), pageTarget))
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
