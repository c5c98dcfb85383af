package runners

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/count"
	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/units"
)

var instructions = events.Quantity{Name: events.Instructions, Unit: events.Instructions, Direction: events.LowerIsBetter}

// CanCount returns an error that says what to install, unless instructions can be counted here.
func CanCount() error {
	_, err := count.Find()
	return err
}

func errNotExact(d *driver.Driver) error {
	return fmt.Errorf("--instrument instructions: this %s harness chooses its own number of iterations, so a count would say nothing; count a command that does a fixed amount of work", d.Name)
}

// protocolOf keeps the counts of one counter out of the other's series: Valgrind hides some vector instructions, so other code runs.
func protocolOf(c *count.Counter) events.Object {
	protocol, _ := events.NewObject(map[string]string{"counter": c.Name()}) // it is valid
	return protocol
}

// countCommand returns a [*Failure] for a command that fails.
func countCommand(ctx context.Context, c *count.Counter, cmd *exec.Cmd) (count.Counts, error) {
	streams, err := capture(cmd)
	if err != nil {
		return count.Counts{}, err
	}
	defer streams.discard()
	counts, outcome, err := c.Count(ctx, cmd)
	switch {
	case outcome.Stopped != nil:
		err = outcome.Stopped
	case outcome.State != nil && !outcome.State.Success():
		err = &Failure{Message: fmt.Sprintf("failed with %v while it was counted", outcome.State), Output: streams.tail()}
	case err != nil:
		err = &Failure{Message: fmt.Sprintf("could not be counted: %v", err), Output: streams.tail()}
	}
	return counts, err
}

// countIteration counts few iterations and many. The difference leaves out start-up, set-up and warming up.
// inWindow is about how many take a [window].
func (w *workplace) countIteration(ctx context.Context, c *count.Counter, b *driver.Benchmark, inWindow int) (count.Counts, error) {
	few := 1 << bits.Len(uint(inWindow/20)) // a power of two, so that most runs take the same
	many := 5 * few
	var counts [2]count.Counts
	for i, n := range []int{few, many} {
		var err error
		counts[i], err = countCommand(ctx, c, w.process(b.Command(driver.Request{Time: window, Iterations: n, Purpose: driver.Count})))
		if err != nil {
			return counts[i], err
		}
	}
	each := count.Counts{Total: max(0, counts[1].Total-counts[0].Total) / float64(many-few), Functions: counts[1].Functions}
	for name, n := range each.Functions {
		each.Functions[name] = (n - counts[0].Functions[name]) / float64(many-few)
	}
	return each, nil
}

// Counted is the instructions of a job, which [Options.Counted] adds to the run of its output.
type Counted struct {
	counter *count.Counter
	results []countedWorkload
	// took is the time of a command that was counted whole.
	took time.Duration
	// Failures are the benchmarks that could not be counted.
	Failures []*Failure
}

type countedWorkload struct {
	events.Workload
	count float64
}

// Count counts the instructions of each of a job's benchmarks, or of its whole command, in the user's own
// folder. The job has been built and has run there, which took so long.
func Count(ctx context.Context, job Job, took time.Duration, opts Options, progress func(status string, share float64)) (_ *Counted, err error) {
	opts = opts.withDefaults()
	c := &Counted{}
	c.counter, err = count.Find()
	if err != nil {
		return nil, err
	}
	var w workplace
	if err := w.inPlace(ctx, opts.Dir); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(w.out)) }()
	d := findDriver(job.Argv, w.dir)
	if d == nil {
		counts, err := countCommand(ctx, c.counter, w.process(driver.Command{Argv: job.Argv}))
		c.took = took
		return c, c.add(filepath.Base(job.Argv[0]), events.Workload{Name: commandName(safeCommand(job.Argv))}, counts, err)
	}
	listed, err := d.Build(ctx, w.driverTree(job.Argv, job.Build != "", &opts))
	if len(listed) == 0 && err != nil {
		return nil, err
	}
	for i := range listed {
		if !listed[i].Exact {
			continue
		}
		progress("counting "+events.Untoken(listed[i].Name), float64(i)/float64(len(listed)))
		workload, counts, err := w.countBenchmark(ctx, c.counter, &listed[i], &opts)
		if err := c.add(events.Untoken(listed[i].Name), workload, counts, err); err != nil {
			return nil, err
		}
	}
	if len(c.results)+len(c.Failures) == 0 {
		return nil, errNotExact(d)
	}
	return c, nil
}

func (c *Counted) add(what string, w events.Workload, counts count.Counts, err error) error {
	if failure, ok := errors.AsType[*Failure](err); ok {
		c.Failures = append(c.Failures, &Failure{Message: what + ": " + failure.Message, Output: failure.Output})
		return nil
	} else if err == nil {
		c.results = append(c.results, countedWorkload{w, counts.Total})
	}
	return err
}

// countBenchmark first times it, to learn its name in full and how many iterations to count.
func (w *workplace) countBenchmark(ctx context.Context, c *count.Counter, b *driver.Benchmark, opts *Options) (named events.Workload, _ count.Counts, err error) {
	command := b.Command(driver.Request{Time: window / 2})
	output, err := runToEnd(ctx, w.process(command), "it")
	if err == nil && command.Output != "" {
		output, err = os.ReadFile(command.Output)
	}
	if err != nil {
		return named, count.Counts{}, err
	}
	var sets []resultSet
	if f, err := parseAs(ctx, b.Format, readerInput("its output", bytes.NewReader(output)), opts); err == nil {
		for _, rep := range f.Reports {
			var set resultSet
			for result := range rep.Results() {
				set.results = append(set.results, result.Event())
			}
			sets = append(sets, set)
		}
	}
	sets = ownResults(sets, b)
	if !anyResult(sets, isSuccess) {
		return named, count.Counts{}, &Failure{Message: "it has no result when it is run alone"}
	}
	counts, err := w.countIteration(ctx, c, b, iterationsIn(window, iterationSeconds(sets)))
	return sets[0].results[0].Workload, counts, err
}

// file returns the counts as if a harness had printed them beside a report, which is nil if it printed none.
// The command's own time then goes with them, since a count never stands in for one.
func (c *Counted) file(beside *harness.Report, now time.Time) (*parsedFile, error) {
	f := &parsedFile{File: &harness.File{Start: events.Origin{File: events.Instructions}}, format: events.Instructions, modified: events.At(now), protocol: protocolOf(c.counter)}
	rep := f.NewReport(0)
	if beside != nil {
		rep.Suite, rep.Machine, rep.System, rep.Revision, rep.RevisionTime = beside.Suite, beside.Machine, beside.System, beside.Revision, beside.RevisionTime
		rep.Tree, rep.Source, rep.Dirty = beside.Tree, beside.Source, beside.Dirty
	}
	var text strings.Builder
	for _, r := range c.results {
		fmt.Fprintln(&text, r.Name, r.Parameters, r.count)
		_, err := rep.Observe(0, r.Workload, &units.Unit{Quantity: instructions}, r.count)
		if err == nil && beside == nil {
			_, err = rep.Observe(0, r.Workload, &units.Unit{Quantity: units.WallTime}, c.took.Seconds())
		}
		if err != nil {
			return nil, err
		}
	}
	f.sha256 = sha256Hex(text.String())
	return f, nil
}

// addCounts adds [Options.Counted] to what was read, or failed to be.
func (r *recorder) addCounts(files []*parsedFile, unread error) ([]*parsedFile, error) {
	c := r.opts.Counted
	if c == nil || (unread != nil && (c.took == 0 || len(c.results) == 0 || !errors.Is(unread, errNoResults))) {
		return files, unread
	}
	for _, failure := range c.Failures {
		r.Faults = append(r.Faults, failure)
	}
	if len(c.results) == 0 {
		return files, nil
	}
	var beside *harness.Report
	if len(files) > 0 {
		beside = append(files[0].Reports, &harness.Report{})[0]
	}
	f, err := c.file(beside, r.opts.Now())
	return append(files, f), err
}
