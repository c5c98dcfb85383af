// Command bench measures the ledger against its speed targets: how fast results
// go in, and how long the built binary takes to answer from a large store.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"text/tabwriter"
)

type settings struct {
	binary  string
	results int
	repeats int
	profile string
	// serving leaves out all else.
	serving bool
}

func main() {
	var s settings
	flag.StringVar(&s.binary, "bin", "../bin/benchledger", "the built `binary`")
	flag.IntVar(&s.results, "results", 1_000_000, "how many results to store")
	flag.IntVar(&s.repeats, "repeats", 21, "how often to time each command")
	flag.StringVar(&s.profile, "cpuprofile", "", "write a CPU profile of this process to `file`")
	flag.BoolVar(&s.serving, "serving", false, "measure only the server")
	flag.Parse()
	if err := run(context.Background(), s); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, s settings) (err error) {
	if s.binary, err = filepath.Abs(s.binary); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "benchledger-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if s.profile != "" {
		file, createErr := os.Create(s.profile)
		if createErr != nil {
			return createErr
		}
		defer func() { pprof.StopCPUProfile(); err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
	}
	fmt.Printf("%d results of %d samples; %d cores, %s/%s, %s\n\n", s.results, samples, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	b := &bench{settings: s, dir: dir, table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	steps := []func(context.Context) error{b.ingest, b.commands, b.pages, b.repositories, b.server}
	if s.serving {
		steps = []func(context.Context) error{b.server}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
		fmt.Fprintln(b.table)
		if err := b.table.Flush(); err != nil {
			return err
		}
	}
	return nil
}

type bench struct {
	settings
	dir   string
	table *tabwriter.Writer
}

func outcome(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
