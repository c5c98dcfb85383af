package cargo

import (
	"bytes"
	"context"
	"crypto/rand"
	"math"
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

// Each harness is known by a line of its help. Any other may take --list for a filter, and is not run.
const (
	criterionSign = "This executable is a Criterion.rs benchmark"
	libtestSign   = "Run benchmarks instead of tests"
)

var listedLine = regexp.MustCompile(`(?m)^(.+): bench(?:mark)?\r?$`)

// list returns the names of the benchmarks that the user's filters choose.
func list(ctx context.Context, t *driver.Tree, run driver.Command, user support.Args) (names []string, err error) {
	flags, filters := user.Parts()
	run.Argv = slices.Concat(run.Argv, []string{"--bench", "--list"}, flags.Only("--exact --skip").Words(), filters)
	out, err := t.Run(ctx, run)
	for _, m := range listedLine.FindAllSubmatch(out, -1) {
		names = append(names, string(m[1]))
	}
	return names, err
}

// libtest lists the benchmarks of the built-in harness, which cannot be told how long to measure.
func libtest(ctx context.Context, t *driver.Tree, e executable, user support.Args) (found []driver.Benchmark, err error) {
	names, err := list(ctx, t, e.command(), user)
	if err != nil || len(names) == 0 {
		return nil, err
	}
	ignored, err := list(ctx, t, e.command("--ignored"), user)
	for _, name := range names {
		if !slices.Contains(ignored, name) {
			found = append(found, driver.Benchmark{Name: events.Token(name), Format: "cargo", Command: func(driver.Request) driver.Command {
				return e.command("--bench", "--color", "never", "--exact", name)
			}})
		}
	}
	return found, err
}

func criterion(ctx context.Context, t *driver.Tree, e executable, user support.Args) (found []driver.Benchmark, err error) {
	// In a new folder there is no baseline to compare with.
	command := func(args ...string) driver.Command {
		run := e.command(args...)
		run.Env = append(run.Env, "CRITERION_HOME="+filepath.Join(t.Out, "criterion", rand.Text()))
		return run
	}
	help, err := t.Run(ctx, command("--help"))
	if err != nil {
		return nil, err
	}
	// This flag came in version 0.4, as did times of less than a second.
	recent := bytes.Contains(help, []byte("--discard-baseline"))
	seconds := func(d time.Duration) string {
		s := max(d, time.Millisecond).Seconds()
		if !recent {
			s = math.Ceil(s)
		}
		return strconv.FormatFloat(s, 'f', -1, 64)
	}
	titles, err := list(ctx, t, command("--noplot"), user)
	for _, title := range titles {
		b := driver.Benchmark{Name: events.Token(strings.TrimSpace(title)), Format: "criterion"}
		if filter, ok := criterionFilter(title, titles); ok {
			b.Command = func(r driver.Request) driver.Command {
				return command("--bench", "--noplot", "--color", "never", "--sample-size", "10", "--nresamples", "1001",
					"--warm-up-time", seconds(r.Time/5), "--measurement-time", seconds(r.Time), filter)
			}
		}
		found = append(found, b)
	}
	return found, err
}

var numbered = regexp.MustCompile(` #\d+$`)

// criterionFilter returns the pattern of one benchmark. Criterion matches ids but lists titles, which it cuts
// at 100 bytes and then numbers if they are the same; those that it numbers cannot be chosen alone.
func criterionFilter(title string, titles []string) (string, bool) {
	plain := numbered.ReplaceAllString(title, "")
	if slices.Contains(titles, plain) && slices.Contains(titles, plain+" #2") {
		return "", false
	}
	if start, cut := strings.CutSuffix(title, "..."); cut && len(title) >= 100 {
		return "^" + regexp.QuoteMeta(start) + ".", true
	}
	return "^" + regexp.QuoteMeta(title) + "$", true
}
