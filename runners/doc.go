// Package runners produces events. [Read] turns the output of benchmark
// harnesses into runs, and [Recording.Emit] writes those to an [events.Sink]:
//
//	input, err := runners.FileInput("bench.txt")
//	recording, err := runners.Read(ctx, []runners.Input{input}, runners.Options{Project: "codec"})
//	err = recording.Emit(batch)
//
// Every input is decoded and cleaned the same way, and then read by the format
// that recognises it. A format reports only what the file says. The machine,
// the revision and the run's key are settled afterwards, alike for all formats.
//
// [Alternate] makes a recording by itself, from two sides that it runs in turn.
//
// The package reads its inputs, git, the machine's facts and CI variables, and runs
// the commands that it is given. It never opens a ledger.
package runners
