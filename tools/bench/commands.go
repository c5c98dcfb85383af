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
		input        func(repeat int) (string, error)
	}{
		{"runs", mainStore, smallCommand, []string{"runs"}, nil},
		{"series", mainStore, smallCommand, []string{"series"}, nil},
		{"history of one series", mainStore, smallCommand, []string{"history", benchmarkName(0, 7), "-o", "json"}, nil},
		{"the same, as of half the log", mainStore, smallCommand, []string{"history", benchmarkName(0, 7), "-o", "json", "--as-of", half}, nil},
		{"results of a run of 1,000", mainStore, smallCommand, []string{"results", "last"}, nil},
		{"compare history of 1,000 series", mainStore, smallCommand, []string{"compare", "history", "-o", "json"}, nil},
		{"compare history of 5,000 series", wideStore, time.Second, []string{"compare", "history", "-o", "json"}, nil},
		{"check of 1,000 series", mainStore, 2 * smallCommand, []string{"check", "--policy", "permissive"}, nil},
		{"record 20 results", mainStore, smallCommand, []string{"record", "-", "--suite", "suite-0", "--machine", "m1"}, smallFile},
		{"runs, after those writes", mainStore, smallCommand, []string{"runs"}, nil},
	} {
		median, slowest, err := b.time(ctx, b.dir, append(c.args, "--store", c.store, "--project", project), c.input)
		if err != nil {
			return fmt.Errorf("%s: %w", c.title, err)
		}
		fmt.Fprintf(b.table, "%s\t%d ms\t%d ms\t%v %s\n", c.title, median.Milliseconds(), slowest.Milliseconds(), c.target, outcome(median < c.target))
	}
	return nil
}

// time runs the binary again and again. prepare, unless nil, is not timed, and returns standard input.
func (b *bench) time(ctx context.Context, dir string, args []string, prepare func(repeat int) (string, error)) (median, slowest time.Duration, err error) {
	var times []time.Duration
	for repeat := range b.repeats {
		cmd := exec.CommandContext(ctx, b.binary, args...)
		var stdout, stderr bytes.Buffer
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
		if prepare != nil {
			input, err := prepare(repeat)
			if err != nil {
				return 0, 0, err
			}
			cmd.Stdin = strings.NewReader(input)
		}
		start := time.Now()
		if err := cmd.Run(); err != nil {
			return 0, 0, fmt.Errorf("%w: %s", err, &stderr)
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[len(times)/2], times[len(times)-1], nil
}

// smallFile continues twenty of the stored series, with new values each time.
func smallFile(repeat int) (string, error) {
	var text strings.Builder
	text.WriteString("pkg: example.org/codec\n")
	for i := range 20 {
		for j := range samples {
			fmt.Fprintf(&text, "%s-8\t1000\t%d.%d ns/op\n", benchmarkName(0, i*50), 100+repeat, j)
		}
	}
	return text.String(), nil
}
