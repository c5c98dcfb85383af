// Package gbench drives an executable of Google Benchmark.
package gbench

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/support"
)

// Driver is the driver "gbench".
var Driver = driver.Driver{Name: "gbench", Drives: drives, Build: build, Whole: whole}

// The library's flags have their values after "=", and the rest are the program's own.
const (
	outputFlags = "--benchmark_out --benchmark_out_format --benchmark_format"
	timingFlags = "--benchmark_min_time --benchmark_min_warmup_time --benchmark_repetitions --benchmark_enable_random_interleaving " +
		"--benchmark_report_aggregates_only --benchmark_display_aggregates_only"
)

func arguments(argv []string) support.Args {
	args, _ := support.Flags{}.Split(argv[1:])
	return args
}

// locate returns the file that a program's name means in dir.
func locate(program, dir string) string {
	if filepath.Base(program) != program {
		program = support.From(dir, program)
	}
	if path, err := exec.LookPath(program); err == nil {
		return path
	}
	return program
}

// drives goes by what the file holds, since a wrapper such as taskset is given the same flags.
func drives(argv []string, dir string) bool {
	if len(argv) == 0 || len(arguments(argv).Only("--benchmark_list_tests --benchmark_dry_run --help")) > 0 {
		return false
	}
	path := locate(argv[0], dir)
	// A program has the library's help, or else imports this function from it.
	sign, err := support.Holds(path, "[--benchmark_list_tests={true|false}]", "RegisterBenchmarkInternal")
	if errors.Is(err, os.ErrNotExist) { // it is yet to be built
		return filepath.IsAbs(path) && slices.ContainsFunc(argv[1:], func(arg string) bool { return strings.HasPrefix(arg, "--benchmark_") })
	}
	if sign == "" {
		return false
	}
	_, err = buildinfo.ReadFile(path) // benchledger has those texts too, and is written in Go
	return err != nil
}

// program is the tree's executable, with the user's arguments.
type program struct {
	path, dir string
	args      support.Args
	env       []string
}

func (p program) command(without string, more ...string) driver.Command {
	return driver.Command{Argv: slices.Concat([]string{p.path}, p.args.Without(without).Words(), more), Dir: p.dir, Env: slices.Clone(p.env)}
}

// measure has the results written to a file, since the program may print what it likes.
func (p program) measure(t *driver.Tree, without string, more ...string) driver.Command {
	file := filepath.Join(t.Out, "results.json")
	run := p.command(outputFlags+" "+without, append(more, "--benchmark_out="+file, "--benchmark_out_format=json")...)
	run.Output = file
	return run
}

func (p program) list(ctx context.Context, t *driver.Tree, more ...string) ([]string, error) {
	out, err := t.Run(ctx, p.command(outputFlags, append(more, "--benchmark_list_tests=true", "--benchmark_format=console", "--benchmark_out=")...))
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' || r == '\r' }), err
}

var (
	// special is what a POSIX extended pattern must escape. Some libraries refuse any other escape.
	special = regexp.MustCompile(`[.[\\()*+?{|^$]`)
	// ownCount is how a name shows that the benchmark makes other iterations than it is asked for.
	ownCount = regexp.MustCompile(`/(?:iterations|repeats|min_warmup_time|threads):\d`)
)

func build(ctx context.Context, t *driver.Tree) ([]driver.Benchmark, error) {
	p, err := prepare(ctx, t)
	if err != nil {
		return nil, err
	}
	names, err := p.list(ctx, t)
	if err != nil {
		return nil, err
	}
	// These two only refine the list, so a program with a main of its own may refuse them.
	chatter, _ := p.list(ctx, t, "--benchmark_filter=^$")
	help, _ := t.Run(ctx, p.command(outputFlags, "--help"))
	counts := bytes.Contains(help, []byte("<integer>x")) // from version 1.8
	times := map[string]int{}
	for _, name := range names {
		times[name]++
	}
	var found []driver.Benchmark
	for _, name := range names {
		if slices.Contains(chatter, name) {
			continue
		}
		if times[name] > 1 {
			found = append(found, driver.Benchmark{Name: events.Token(name)})
			continue
		}
		exact := counts && !ownCount.MatchString(name)
		found = append(found, driver.Benchmark{Name: events.Token(name), Format: "gbench", Exact: exact, Command: func(r driver.Request) driver.Command {
			length := strconv.FormatFloat(max(r.Time, time.Millisecond).Seconds(), 'f', -1, 64)
			if exact && r.Iterations > 0 {
				length = strconv.Itoa(r.Iterations) + "x"
			} else if counts {
				length += "s"
			}
			return p.measure(t, timingFlags+" --benchmark_filter",
				"--benchmark_filter=^"+special.ReplaceAllString(name, `\$0`)+"$", "--benchmark_min_time="+length, "--benchmark_repetitions=1")
		}})
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return support.Number(t, found)
}

func whole(ctx context.Context, t *driver.Tree) (driver.Command, error) {
	p, err := prepare(ctx, t)
	return p.measure(t, ""), err
}
