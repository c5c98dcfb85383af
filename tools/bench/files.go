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
	"time"

	"github.com/benchledger/benchledger/tools/bench/work"
)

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
	once := func(c command) (time.Duration, error) {
		times, err := b.time(ctx, c, 1)
		if err != nil {
			return 0, err
		}
		return times[0], nil
	}
	theirs := func(files ...string) func() (time.Duration, error) {
		return func() (time.Duration, error) {
			return once(command{path: b.benchstat, args: append([]string{"-format", "csv"}, files...), check: occurs("\nDecode/case=", results)})
		}
	}
	all, err := takeTurns(b.rounds, func() (time.Duration, error) {
		return inNewFolder(b, func(store string) (time.Duration, error) {
			return once(command{args: []string{"record", before, "--store", store, "-o", "json"}, check: recorded(results)})
		})
	}, theirs(before), func() (time.Duration, error) {
		return once(command{args: []string{"diff", before, after, "-o", "csv", "--min-effect", "10%"}, check: func(out []byte) error {
			return errors.Join(occurs("BenchmarkDecode/case=", results)(out), occurs("\nregressed,", benchmarks/slowedEvery)(out))
		}})
	}, theirs(before, after))
	if err != nil {
		return err
	}
	fmt.Fprintf(b.table, "Go text of %.0f MB, %d benchmarks\tWhole process\tbenchstat\tRatio\tTarget\n", float64(size)/2e6, benchmarks)
	row := func(title string, ours, theirs time.Duration, target float64) {
		fmt.Fprintf(b.table, "%s\t%s\t%s\t%s\n", title, span(ours), span(theirs), atMost(ratio(ours, theirs), target))
	}
	row("record of one file", work.Median(all[0]), work.Median(all[1]), 1.5)
	row("diff of two", work.Median(all[2]), work.Median(all[3]), 1)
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
