// Command bench measures the ledger, beside PostgreSQL, SQLite and benchstat on the same work,
// and prints the figures. Run it from tools/, on a Unix system. Every section checks the answers that it times.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/benchledger/benchledger/tools/bench/work"
)

type settings struct {
	binary, postgres         string
	results, rounds, repeats int
	sections, keep, profile  string
}

func (s *settings) runs() int { return s.results / work.Main.PerRun }

type bench struct {
	settings
	// dir has what -keep keeps, and scratch what no later run can use. Without -keep they are one.
	dir, scratch string
	// peers and benchstat are programs, built if a section needs them.
	peers, benchstat string
	table            *tabwriter.Writer
}

func main() {
	var s settings
	flag.StringVar(&s.binary, "bin", "../bin/benchledger", "the built `binary`")
	flag.StringVar(&s.postgres, "postgres", "", "the `folder` with initdb and postgres (default: on PATH, else Debian's newest)")
	flag.IntVar(&s.results, "results", 1_000_000, "how many results to store; files have 100 bytes for each")
	flag.IntVar(&s.rounds, "rounds", 3, "how often the sides take turns")
	flag.IntVar(&s.repeats, "repeats", 21, "how often to time each command and page")
	flag.StringVar(&s.sections, "sections", "", "the `names` to run, with commas between (default: "+strings.Join(sectionNames(), ",")+")")
	flag.StringVar(&s.keep, "keep", "", "work in `folder`, use the stores and files that are there, and leave them")
	flag.StringVar(&s.profile, "cpuprofile", "", "write a CPU profile of this process to `file`, and those of scale's processes beside it")
	alone := flag.String("alone", "", "do only this `job`, for the section scale")
	counted := flag.Bool("usage", false, "run the arguments and print what that took, for the section growth")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	switch {
	case *alone != "":
		err = profiled(s.profile, func() error { return workAlone(ctx, job(*alone), flag.Arg(0), s.runs()) })
	case *counted && flag.NArg() > 0:
		err = printUsage(ctx, flag.Args())
	default:
		err = run(ctx, s)
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, s settings) (err error) {
	switch series := work.Main.Suites * work.Main.PerRun; {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; -sections picks sections", flag.Arg(0))
	case s.results < 2*series || s.results%(2*series) != 0:
		return fmt.Errorf("-results must be a multiple of %d, so that half the log has every series equally often", 2*series)
	case s.rounds < 1 || s.repeats < 1:
		return errors.New("-rounds and -repeats must be at least 1")
	}
	chosen, err := chooseSections(s.sections)
	if err != nil {
		return err
	}
	b := &bench{settings: s, table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	if b.binary, err = filepath.Abs(s.binary); err != nil {
		return err
	}
	temporary, err := b.makeFolders()
	defer func() { err = errors.Join(err, os.RemoveAll(temporary)) }()
	if err != nil {
		return err
	}
	fmt.Printf("%d results of %d samples; medians of %d rounds; %d cores, %s/%s, %s\n",
		s.results, work.Samples, s.rounds, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	if err := b.findPeers(ctx, chosen); err != nil {
		return err
	}
	return profiled(s.profile, func() error {
		for _, section := range chosen {
			fmt.Printf("\n== %s\n", section.name)
			if err := errors.Join(section.measure(b, ctx), b.table.Flush()); err != nil {
				return fmt.Errorf("%s: %w", section.name, err)
			}
		}
		return nil
	})
}

// makeFolders returns the one to remove afterwards. Others may pass through them, as PostgreSQL's user must.
func (b *bench) makeFolders() (temporary string, err error) {
	if b.keep != "" {
		if b.dir, err = filepath.Abs(b.keep); err != nil {
			return "", err
		}
		if err := os.MkdirAll(b.dir, 0o755); err != nil {
			return "", err
		}
	}
	if b.scratch, err = os.MkdirTemp(b.dir, "benchledger-bench-"); err != nil {
		return "", err
	}
	if b.keep == "" {
		b.dir = b.scratch
	}
	return b.scratch, os.Chmod(b.scratch, 0o711)
}

func profiled(path string, do func() error) (err error) {
	if path == "" {
		return do()
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { pprof.StopCPUProfile(); err = errors.Join(err, file.Close()) }()
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	return do()
}

type section struct {
	name    string
	measure func(*bench, context.Context) error
	needs   []peer
}

var sections = []section{
	{"ingest", (*bench).ingest, []peer{postgres, sqlite}},
	{"verdicts", (*bench).verdicts, []peer{postgres}},
	{"rebuild", (*bench).rebuild, []peer{postgres}},
	{"shapes", (*bench).shapes, nil},
	{"queries", (*bench).queries, []peer{sqlite}},
	{"files", (*bench).files, []peer{benchstat}},
	{"commands", (*bench).commands, nil},
	{"pages", (*bench).pages, nil},
	{"repositories", (*bench).repositories, nil},
	{"branch", (*bench).branch, nil},
	{"serving", (*bench).serving, nil},
	{"growth", (*bench).growth, nil},
	{"scale", (*bench).scale, nil},
}

func sectionNames() (names []string) {
	for _, s := range sections {
		names = append(names, s.name)
	}
	return names
}

func chooseSections(list string) (chosen []section, _ error) {
	if list == "" {
		return sections, nil
	}
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(sectionNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("%q is not a section; there are %s", name, strings.Join(sectionNames(), ", "))
		}
		chosen = append(chosen, sections[i])
	}
	return chosen, nil
}
