package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const smallCommand = 100 * time.Millisecond

// commands times whole processes, from start to exit. The writes come last, as
// they change which run is the last.
func (b *bench) commands(ctx context.Context) error {
	fmt.Fprintln(b.table, "Whole process, on a full store\tMedian\tSlowest\tTarget")
	half := fmt.Sprint(b.results / 2)
	for _, c := range []struct {
		title, store string
		target       time.Duration
		args         []string
		input        func(repeat int) string
	}{
		{"runs", mainStore, smallCommand, []string{"runs"}, nil},
		{"series", mainStore, smallCommand, []string{"series"}, nil},
		{"history of one series", mainStore, smallCommand, []string{"history", benchmarkName(0, 7), "-o", "json"}, nil},
		{"the same, as of half the log", mainStore, smallCommand, []string{"history", benchmarkName(0, 7), "-o", "json", "--as-of", half}, nil},
		{"results of a run of 1,000", mainStore, smallCommand, []string{"results", "last"}, nil},
		{"compare history of 1,000 series", mainStore, smallCommand, []string{"compare", "history", "-o", "json"}, nil},
		{"compare history of 5,000 series", wideStore, time.Second, []string{"compare", "history", "-o", "json"}, nil},
		{"record 20 results", mainStore, smallCommand, []string{"record", "-", "--suite", "suite-0", "--machine", "m1"}, smallFile},
		{"runs, after those writes", mainStore, smallCommand, []string{"runs"}, nil},
	} {
		var times []time.Duration
		for repeat := range b.repeats {
			cmd := exec.CommandContext(ctx, b.binary, append(c.args, "--store", c.store, "--project", project)...)
			var stdout, stderr bytes.Buffer
			cmd.Dir, cmd.Stdout, cmd.Stderr = b.dir, &stdout, &stderr
			if c.input != nil {
				cmd.Stdin = strings.NewReader(c.input(repeat))
			}
			start := time.Now()
			if err := cmd.Run(); err != nil {
				return fmt.Errorf("%s: %w: %s", c.title, err, &stderr)
			}
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		median := times[len(times)/2]
		fmt.Fprintf(b.table, "%s\t%d ms\t%d ms\t%v %s\n", c.title, median.Milliseconds(), times[len(times)-1].Milliseconds(), c.target, outcome(median < c.target))
	}
	return nil
}

// smallFile continues twenty of the stored series, with new values each time.
func smallFile(repeat int) string {
	var text strings.Builder
	text.WriteString("pkg: example.org/codec\n")
	for i := range 20 {
		for j := range samples {
			fmt.Fprintf(&text, "%s-8\t1000\t%d.%d ns/op\n", benchmarkName(0, i*50), 100+repeat, j)
		}
	}
	return text.String()
}
