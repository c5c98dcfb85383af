package runners

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/driver"
)

// task is what a round measures: a benchmark that a driver runs alone, or else the whole command. It is timed or counted.
type task struct {
	// benchmarks has each side's, or nil for a side that lacks it.
	benchmarks [2]*driver.Benchmark
	counted    bool

	// prepared says that the next three are settled. iterations take about [window], if a probe could tell.
	prepared   bool
	together   bool
	iterations int
	// models has what each side's probe printed.
	models [2]resultSet

	attempts []*attempt
	rounds   int
	spent    time.Duration
	// ended says that it can have no more rounds.
	ended bool

	series []*Rounds
	// state is the referee's, given that there were among series in all. worse is one of its own that regressed.
	state State
	among int
	worse *Rounds
}

func (t *task) isWhole() bool { return t.benchmarks == [2]*driver.Benchmark{} }

func (t *task) oneSided() bool { return (t.benchmarks[0] == nil) != (t.benchmarks[1] == nil) }

// name is the benchmark's token, as the contender has it. That of a whole command is empty.
func (t *task) name() (name string) {
	for _, b := range t.benchmarks {
		if b != nil {
			name = b.Name
		}
	}
	return name
}

func (t *task) title() string {
	if t.isWhole() {
		return "the command"
	}
	return fmt.Sprintf("%.80s", events.Untoken(t.name()))
}

// command returns how a side runs it. A line of shell has no arguments.
func (t *task) command(side *side, index int, r driver.Request) driver.Command {
	if t.isWhole() {
		return side.whole
	}
	return t.benchmarks[index].Command(r)
}

// driver returns the one to use. Fixed rounds of times, one side after the other, need none.
func (x *experiment) driver() *driver.Driver {
	a, b := x.sides[0], x.sides[1]
	briefly := x.pairing.Profile == events.Revisions && (x.Referee != nil || x.Schedule == Together)
	if x.opts.Format == NoFormat || !slices.Equal(a.Argv, b.Argv) || (!briefly && !x.Count) {
		return nil
	}
	return findDriver(b.Argv, b.homeDir)
}

// plan builds the sides, and makes the tasks.
func (x *experiment) plan(ctx context.Context) error {
	for _, s := range x.sides {
		x.status("building %s", s.title())
		if err := s.build(ctx, x.Build, "the build of "+s.title()); err != nil {
			return err
		}
	}
	x.findBorrowed()
	if d := x.driver(); d != nil {
		listed, err := x.list(ctx, d)
		if err == nil {
			return x.planBenchmarks(d, listed)
		} else if ctx.Err() != nil || x.Wanted != nil || x.Count { // otherwise the command may still get somewhere
			return err
		}
		x.buildFailures = nil
	}
	for _, s := range x.sides {
		var err error
		s.whole, err = s.wholeCommand(ctx, s.Argv, x.Build != "", &x.opts)
		if err != nil {
			return s.blame(err)
		}
	}
	x.addTasks([2]*driver.Benchmark{})
	return nil
}

// list has a driver build each side. An error means that one has nothing to show for it.
func (x *experiment) list(ctx context.Context, d *driver.Driver) (listed [2][]driver.Benchmark, err error) {
	for i, s := range x.sides {
		x.status("building %s", s.title())
		tree := s.driverTree(s.Argv, x.Build != "", &x.opts)
		for _, w := range x.Wanted {
			for _, name := range x.namesOf(w.Workload) {
				tree.Wanted = append(tree.Wanted, events.Workload{Name: name, Parameters: w.Parameters})
			}
		}
		listed[i], err = d.Build(ctx, tree)
		switch {
		case ctx.Err() != nil:
			return listed, ctx.Err()
		case err != nil && len(listed[i]) == 0:
			return listed, s.blame(err)
		case err != nil:
			x.buildFailures = append(x.buildFailures, s.blame(err))
		}
	}
	return listed, nil
}

// namesOf returns the names that the baseline may have for a benchmark of the contender.
func (x *experiment) namesOf(name string) []string {
	if x.Referee == nil {
		return []string{name}
	}
	return append([]string{name}, x.Referee.FormerNames(name)...)
}

func (x *experiment) planBenchmarks(d *driver.Driver, listed [2][]driver.Benchmark) error {
	unmatched := map[[2]string]*driver.Benchmark{}
	for i, b := range listed[0] {
		unmatched[[2]string{b.Name, b.Variant}] = &listed[0][i]
	}
	for i, b := range listed[1] {
		pair := [2]*driver.Benchmark{1: &listed[1][i]}
		for _, name := range x.namesOf(b.Name) {
			if key := [2]string{name, b.Variant}; pair[0] == nil {
				pair[0] = unmatched[key]
				delete(unmatched, key)
			}
		}
		x.addTasks(pair)
	}
	for _, b := range listed[0] {
		if lone := unmatched[[2]string{b.Name, b.Variant}]; lone != nil {
			x.addTasks([2]*driver.Benchmark{lone})
		}
	}
	if i := slices.IndexFunc(x.Wanted, func(w events.WorkloadID) bool {
		return !slices.ContainsFunc(listed[1], func(b driver.Benchmark) bool { return b.Name == w.Workload })
	}); i >= 0 && x.buildFailures == nil { // it would pass for a new one
		x.buildFailures = []*Failure{{Message: fmt.Sprintf("%s has no %.80s in a worktree, which lacks ignored files", x.sides[1].title(), events.Untoken(x.Wanted[i].Workload))}}
	}
	switch {
	case x.Count && len(listed[1]) > 0 && !slices.ContainsFunc(listed[1], func(b driver.Benchmark) bool { return b.Exact }):
		return errNotExact(d)
	case len(x.tasks) == 0:
		return ErrNothingToPair
	}
	return nil
}

// ErrNothingToPair says that the sides have no benchmark that was asked for.
var ErrNothingToPair = errors.New("the two sides have no such benchmark in common")

func (x *experiment) addTasks(pair [2]*driver.Benchmark) {
	exact := !slices.ContainsFunc(pair[:], func(b *driver.Benchmark) bool { return b != nil && !b.Exact })
	for _, counted := range []bool{false, true} {
		t := &task{benchmarks: pair, counted: counted, state: Unknown}
		if x.Referee != nil {
			t.state = x.Referee.Before(t.name(), counted)
		}
		if (!counted || (x.Count && exact)) && t.state != Settled && (!t.oneSided() || x.Wanted == nil) {
			x.tasks = append(x.tasks, t)
		}
	}
}
