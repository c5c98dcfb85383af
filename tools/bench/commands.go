package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/benchledger/benchledger/tools/bench/work"
)

// smallRun is the number of results in a small file.
const smallRun = 20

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
	dir := filepath.Join(b.scratch, "commands")
	if err := copyStore(ctx, filepath.Join(dir, "copy"), store); err != nil {
		return err
	}
	return errors.Join(b.timeCommands(ctx, store, wide, dir), os.RemoveAll(dir))
}

func (b *bench) timeCommands(ctx context.Context, store, wide, dir string) error {
	const once = 1 // for the commands that read the whole log
	name, last, points := work.BenchmarkName(0, 7), work.RunKey(b.runs()-1), b.runs()/work.Main.Suites
	half, events := work.Main.Events(b.runs()/2), contestEnd(b.runs(), work.Standings.Runs())
	fmt.Fprintln(b.table, "Whole process, on a full store\tMedian\tSlowest\tRuns")
	for _, c := range []struct {
		title, store, args string
		repeats            int
		check              check
		input              func(repeat int) (string, error)
	}{
		{"runs", store, "runs", b.repeats, shows(last), nil},
		{"series", store, "series", b.repeats, shows(work.BenchmarkName(0, 0)), nil},
		{"history of one series", store, "history -o json " + name, b.repeats, hasPoints(points), nil},
		{"the same, as of half the log", store, fmt.Sprint("history -o json ", name, " --as-of ", half), b.repeats, hasPoints(points / 2), nil},
		{"results of a run of 1,000", store, "results last", b.repeats, occurs("\n", work.Main.PerRun), nil},
		{"compare history of 1,000 series", store, "compare history -o json", b.repeats, compared(work.Main.PerRun), nil},
		{"compare history of 5,000 series", wide, "compare history -o json", b.repeats, compared(b.wideLoad().PerRun), nil},
		{"check of 1,000 series", store, "check --policy permissive", b.repeats, judgedInText(work.Main.PerRun), nil},
		{"checkpoint", "copy", "checkpoint -o json", once, hasEvents(events), nil},
		{"prove a run of 1,000", "copy", "prove last", once, proves(last, work.Main.PerRun), nil},
		{"verify", "copy", "verify -o json", once, hasEvents(events), nil},
		{"first backup", "copy", "backup backup -o json", once, hasEvents(events), nil},
		{"restore into a new store", "restored", "restore backup -o json", once, hasEvents(events), nil},
		{"first runs, after that", "restored", "runs", once, shows(last), nil},
		{"record 20 results", "copy", "record - --suite suite-0 --machine m1 -o json", b.repeats, recorded(smallRun), smallFile},
		{"runs, after those writes", "copy", "runs", b.repeats, shows("suite-0"), nil},
	} {
		args := append(strings.Fields(c.args), "--store", c.store, "--project", project)
		times, err := b.time(ctx, command{dir: dir, args: args, input: c.input, check: c.check}, c.repeats)
		if err != nil {
			return err
		}
		fmt.Fprintf(b.table, "%s\t%s\t%s\t%d\n", c.title, span(work.Median(times)), span(slices.Max(times)), c.repeats)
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

// repositories times record after each new commit, to show that it does not
// depend on the length of the history.
func (b *bench) repositories(ctx context.Context) error {
	fmt.Fprintln(b.table, "record 20 results in a git repository\tFirst\tLater: median\tSlowest")
	for _, commits := range []int{10, 100_000} {
		dir := filepath.Join(b.scratch, fmt.Sprint("repository-", commits))
		if err := newRepository(ctx, dir, commits); err != nil {
			return err
		}
		commitFirst := func(repeat int) (string, error) {
			if err := runGit(ctx, dir, "", "commit", "--allow-empty", "--no-verify", "-m", "next"); err != nil {
				return "", err
			}
			return smallFile(repeat)
		}
		record := command{dir: dir, args: []string{"record", "-", "-o", "json"}, input: commitFirst, check: recorded(smallRun)}
		times, err := b.time(ctx, record, 1+b.repeats)
		if err != nil {
			return err
		}
		fmt.Fprintf(b.table, "%d commits\t%s\t%s\t%s\n", commits, span(times[0]), span(work.Median(times[1:])), span(slices.Max(times[1:])))
	}
	return nil
}

// The files are as 'go test -benchmem -count 10' prints them: 1,000 bytes for each benchmark.
const (
	repetitions, quantities, perPackage = 10, 3, 1000
	lineFormat                          = "BenchmarkDecode/case=%06d/size=4096-8    \t%8d\t%12.1f ns/op\t%8d B/op\t%4d allocs/op\n"
	// One benchmark in slowedEvery is slower by half in the new file.
	slowedEvery = 100
)

// files times whole processes. Both sides print CSV, since the ledger cuts long text short and benchstat does not.
func (b *bench) files(ctx context.Context) error {
	benchmarks := b.results / repetitions
	dir, err := b.kept("files", func(dir string) error {
		return errors.Join(writeGoText(filepath.Join(dir, "old.txt"), benchmarks, 1, 1), writeGoText(filepath.Join(dir, "new.txt"), benchmarks, 2, 1.5))
	})
	if err != nil {
		return err
	}
	size, err := diskUse(dir)
	if err != nil {
		return err
	}
	before, after, results := filepath.Join(dir, "old.txt"), filepath.Join(dir, "new.txt"), benchmarks*quantities
	theirs := func(files ...string) func() (time.Duration, error) {
		return func() (time.Duration, error) {
			return b.timeOnce(ctx, command{path: b.benchstat, args: append([]string{"-format", "csv"}, files...), check: occurs("\nDecode/case=", results)})
		}
	}
	all, err := takeTurns(b.rounds, func() (time.Duration, error) {
		return inNewFolder(b, func(store string) (time.Duration, error) {
			return b.timeOnce(ctx, command{args: []string{"record", before, "--store", store, "-o", "json"}, check: recorded(results)})
		})
	}, theirs(before), func() (time.Duration, error) {
		return b.timeOnce(ctx, command{args: []string{"diff", before, after, "-o", "csv", "--min-effect", "10%"}, check: func(out []byte) error {
			return errors.Join(occurs("BenchmarkDecode/case=", results)(out), occurs("\nregressed,", benchmarks/slowedEvery)(out))
		}})
	}, theirs(before, after))
	if err != nil {
		return err
	}
	fmt.Fprintf(b.table, "Go text of %.0f MB, %d benchmarks\tWhole process\tbenchstat\tRatio\n", float64(size)/2e6, benchmarks)
	row := func(title string, ours, theirs time.Duration) {
		fmt.Fprintf(b.table, "%s\t%s\t%s\t%s\n", title, span(ours), span(theirs), ratio(ours, theirs))
	}
	row("record of one file", work.Median(all[0]), work.Median(all[1]))
	row("diff of two", work.Median(all[2]), work.Median(all[3]))
	return nil
}

func writeGoText(path string, benchmarks int, seed uint64, slowdown float64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, rng := bufio.NewWriter(file), rand.New(rand.NewPCG(3, seed))
	for i := range benchmarks {
		if i%perPackage == 0 {
			fmt.Fprintf(out, "goos: linux\ngoarch: amd64\npkg: example.org/codec/p%d\ncpu: Example CPU @ 2.00GHz\n", i/perPackage)
		}
		typical := 100 * float64(1+i%977)
		if i%slowedEvery == 0 {
			typical *= slowdown
		}
		for range repetitions {
			fmt.Fprintf(out, lineFormat, i, int(1e9/typical), typical*math.Exp(0.02*rng.NormFloat64()), 64*(1+i%50), 1+i%9)
		}
		if i%perPackage == perPackage-1 {
			fmt.Fprintf(out, "PASS\nok  \texample.org/codec/p%d\t1.000s\n", i/perPackage)
		}
	}
	return errors.Join(out.Flush(), file.Close())
}
