package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const pageTarget = 100 * time.Millisecond

// pages times the dashboard's HTML, from the request to the last byte. The server
// keeps comparisons by position, so a cold page is one as of a position that it has not seen.
func (b *bench) pages(ctx context.Context) (err error) {
	serve := exec.CommandContext(ctx, b.binary, "serve", "--store", mainStore, "--listen", "127.0.0.1:0", "--log-level", "error")
	serve.Dir, serve.Stderr = b.dir, os.Stderr
	out, err := serve.StdoutPipe()
	if err != nil {
		return err
	}
	if err := serve.Start(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, serve.Process.Signal(os.Interrupt), serve.Wait()) }()
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return fmt.Errorf("serve printed no address: %w", err)
	}
	base := strings.TrimSpace(line[strings.LastIndex(line, " "):]) + "/"

	// A server derives verdict events as runs arrive. This store was filled without one.
	start := time.Now()
	for waiting := true; waiting; time.Sleep(time.Second) {
		_, page, err := get(ctx, base)
		if err != nil {
			return err
		}
		waiting = strings.Contains(page, "data-behind")
	}
	fmt.Fprintf(b.table, "Pages, after %s of deriving verdict events\tCold\tWarm\tTarget, cold\n", time.Since(start).Round(time.Second))
	return b.timePages(ctx, base)
}

func (b *bench) timePages(ctx context.Context, base string) error {
	var head int
	_, text, err := get(ctx, base+"position.json")
	if err == nil {
		_, err = fmt.Sscan(text, &head)
	}
	if err != nil {
		return err
	}
	perRun := len(shape{10, 1000}.run(0))
	head = min(head, b.results/1000*perRun) // other steps may have added small runs
	series := "series?name=" + url.QueryEscape(benchmarkName(0, 7))
	// Each cold request steps one run further back. No two of these pages share a comparison.
	for _, p := range []struct {
		title, path string
	}{
		{"overview", "overview?"},
		{"list of series", "search?"},
		{"search of series", "search?q=Suite9/case%3D99"},
		{"series, at first without its noise band", series},
		{"the same, with eight overlaid", series + "&overlay=parameters"},
		{"series, as its script then fetches it with the band", series + "&band=1"},
		{"list of runs", "runs?"},
		{"run of 1,000", "run?run=last"},
		{"comparison of 1,000 series", "compare?run=last"},
		{"the same, with the policy applied", "compare?run=last&decide=1"},
		{"standings (this store has none)", "standings?"},
	} {
		var cold, warm []time.Duration
		for repeat := range b.repeats {
			address := fmt.Sprintf("%s%s&as_of=%d", base, p.path, max(head-repeat*perRun, perRun))
			for _, times := range []*[]time.Duration{&cold, &warm} {
				took, _, err := get(ctx, address)
				if err != nil {
					return err
				}
				*times = append(*times, took)
			}
		}
		slices.Sort(cold)
		slices.Sort(warm)
		middle := b.repeats / 2
		fmt.Fprintf(b.table, "%s\t%d ms\t%d ms\t%v %s\n", p.title, cold[middle].Milliseconds(), warm[middle].Milliseconds(), pageTarget, outcome(cold[middle] < pageTarget))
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
	if err = errors.Join(err, response.Body.Close()); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", address, response.Status)
	}
	return time.Since(start), string(text), err
}
