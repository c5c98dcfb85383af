// Package driver says what benchledger must know of a harness to measure one benchmark at a time.
//
// A driver is a package below this one, and a line in runners/drivers.go. It starts no process and reads no
// results itself: it describes commands, which its caller runs, and names the format of their output.
package driver

import (
	"context"
	"slices"
	"time"

	"github.com/benchledger/benchledger/events"
)

// Driver knows one harness.
type Driver struct {
	Name string
	// Drives reports whether a command, as typed in a folder of the user's checkout, is the harness's.
	// It declines one with a flag that it could not honour, which is then run whole.
	Drives func(argv []string, dir string) bool
	// Build builds a tree once, and lists the benchmarks that the command would run in it. It lists none
	// unless their commands are sure to measure this tree's code, and not the user's checkout.
	// An error beside benchmarks says why others are lacking.
	Build func(context.Context, *Tree) ([]Benchmark, error)
	// Whole returns the user's command as it must be run to measure a tree. It is nil if the command does so as it is.
	Whole func(context.Context, *Tree) (Command, error)
	// Borrows, if set, is asked before a tree is built. If the tree would run with the packages that
	// the user has installed, it returns patterns for the files that say which those should be.
	Borrows func(*Tree) []string
}

// Tree is one revision's files, in which a driver may write.
type Tree struct {
	// Argv is the user's command.
	Argv []string
	// Top is the top of the worktree, and Dir the folder in it where the command would run.
	// It has the tracked and the untracked files, but not the ignored ones.
	Top, Dir string
	// HomeTop and HomeDir are the same two folders in the user's checkout, which a driver only reads.
	// They are Top and Dir themselves if the checkout is what is measured; it is then built as its user builds it.
	HomeTop, HomeDir string
	// Out is an empty folder for what is built. It is removed afterwards.
	Out string
	// Built says that the project's own build line has run in Dir.
	Built bool
	// Wanted, unless it is nil, has all the benchmarks that matter. Others need not be built or listed.
	Wanted []events.Workload

	// Run runs a command to its end and returns its standard output. The error of one that fails has its last lines.
	Run func(context.Context, Command) ([]byte, error)
	// Workloads reads the output of a harness, and returns its benchmarks in order.
	Workloads func(ctx context.Context, format string, output []byte) ([]events.Workload, error)
}

// Wants reports whether a benchmark of this name may matter.
func (t *Tree) Wants(name string) bool {
	return t.Wanted == nil || slices.ContainsFunc(t.Wanted, func(w events.Workload) bool { return w.Name == name })
}

// Command is a program to run.
type Command struct {
	Argv []string
	// Dir is by default the tree's. Env has variables to add, as NAME=VALUE.
	Dir string
	Env []string
	// Output is the file in which it leaves its results, unless it prints them.
	Output string
}

// Benchmark is the least that a harness can run alone.
type Benchmark struct {
	// Name is the token that the format's reader gives its results. Variant tells apart those of one
	// name, by package, file or parameters. Both are the same in every tree.
	Name, Variant string
	// Parameters, if set, replace those of its results, so that these are named as the user's command names them.
	Parameters events.Object
	// Format is that of its output, which has the time of one iteration.
	Format string
	// Command returns how to run it.
	Command func(Request) Command
	// Exact says that it makes just the iterations that are asked for, so that their instructions can be counted.
	Exact bool
	// Profiles says that it can write a processor profile.
	Profiles bool
}

// Request is one brief run of a benchmark, with as little warming up and analysis as the harness allows.
type Request struct {
	// Time is about how long to measure. A harness that is slow to start may take longer.
	Time time.Duration
	// Iterations, unless it is zero, is how many take that long. A harness that can is told this in place of Time.
	Iterations int
	Purpose    Purpose
	// Profile, if set, is the file for a processor profile in pprof's format.
	Profile string
}

// Purpose is what a run is for.
type Purpose int

// The purposes.
const (
	// Alone has the machine to itself, as the user's command does.
	Alone Purpose = iota
	// Probe is watched to see how many threads the benchmark keeps busy, so a runtime's own should rest.
	Probe
	// Shared is pinned to one core, beside the other side.
	Shared
	// Count has its instructions counted, so it should repeat as exactly as it can.
	Count
)
