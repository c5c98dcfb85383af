package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/benchledger/benchledger/tools/bench/work"
)

const (
	smallCommand = 100 * time.Millisecond
	smallRun     = 20 // results
)

// commands times whole processes. Those that write get a copy of the store.
func (b *bench) commands(ctx context.Context) error {
	store, err := b.mainStore(ctx)
	if err != nil {
		return err
	}
	wide, err := b.kept("wide", func(dir string) error {
		_, err := b.wideLoad().fill(ctx, dir)
		return err
	})
	if err != nil {
		return err
	}
	if err := errors.Join(settle(ctx, store), settle(ctx, wide)); err != nil {
		return err
	}
	_, err = inNewFolder(b, func(dir string) (none struct{}, _ error) {
		if err := copyStore(ctx, filepath.Join(dir, "copy"), store); err != nil {
			return none, err
		}
		return none, b.timeCommands(ctx, store, wide, dir)
	})
	return err
}

func (b *bench) timeCommands(ctx context.Context, store, wide, dir string) error {
	// once stands for the target of a command that reads the whole log, and is timed only once.
	const once time.Duration = 0
	name, last, points := work.BenchmarkName(0, 7), work.RunKey(b.runs()-1), b.runs()/work.Main.Suites
	half, events := work.Main.Events(b.runs()/2), contestEnd(b.runs(), work.Standings.Runs())
	fmt.Fprintln(b.table, "Whole process, on a full store\tMedian\tSlowest\tTarget")
	for _, c := range []struct {
		title, store, args string
		target             time.Duration
		check              check
		input              func(repeat int) (string, error)
	}{
		{"runs", store, "runs", smallCommand, shows(last), nil},
		{"series", store, "series", smallCommand, shows(work.BenchmarkName(0, 0)), nil},
		{"history of one series", store, "history -o json " + name, smallCommand, hasPoints(points), nil},
		{"the same, as of half the log", store, fmt.Sprint("history -o json ", name, " --as-of ", half), smallCommand, hasPoints(points / 2), nil},
		{"results of a run of 1,000", store, "results last", smallCommand, occurs("\n", work.Main.PerRun), nil},
		{"compare history of 1,000 series", store, "compare history -o json", smallCommand, compared(work.Main.PerRun), nil},
		{"compare history of 5,000 series", wide, "compare history -o json", time.Second, compared(b.wideLoad().PerRun), nil},
		{"check of 1,000 series", store, "check --policy permissive", 2 * smallCommand, judgedInText(work.Main.PerRun), nil},
		{"checkpoint", "copy", "checkpoint -o json", once, hasEvents(events), nil},
		{"prove a run of 1,000", "copy", "prove last", once, proves(last, work.Main.PerRun), nil},
		{"verify", "copy", "verify -o json", once, hasEvents(events), nil},
		{"first backup", "copy", "backup backup -o json", once, hasEvents(events), nil},
		{"restore into a new store", "restored", "restore backup -o json", once, hasEvents(events), nil},
		{"first runs, after that", "restored", "runs", once, shows(last), nil},
		{"record 20 results", "copy", "record - --suite suite-0 --machine m1 -o json", smallCommand, recorded(smallRun), smallFile},
		{"runs, after those writes", "copy", "runs", smallCommand, shows("suite-0"), nil},
	} {
		repeats := b.repeats
		if c.target == once {
			repeats = 1
		}
		args := append(strings.Fields(c.args), "--store", c.store, "--project", project)
		times, err := b.time(ctx, command{dir: dir, args: args, input: c.input, check: c.check}, repeats)
		if err != nil {
			return err
		}
		if median := work.Median(times); c.target == once {
			fmt.Fprintf(b.table, "%s\t%s\t(once)\t\n", c.title, span(median))
		} else {
			fmt.Fprintf(b.table, "%s\t%s\t%s\t%s\n", c.title, span(median), span(slices.Max(times)), under(median, c.target))
		}
	}
	return nil
}

// smallFile continues twenty of the stored series, with new values each time.
func smallFile(repeat int) (string, error) {
	var text strings.Builder
	text.WriteString("pkg: example.org/codec\n")
	for i := range smallRun {
		for j := range work.Samples {
			fmt.Fprintf(&text, "%s-8\t1000\t%d.%d ns/op\n", work.BenchmarkName(0, i*50), 100+repeat, j)
		}
	}
	return text.String(), nil
}
