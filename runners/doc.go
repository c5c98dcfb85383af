// Package runners produces events. [Read] turns the output of benchmark
// harnesses into runs, and [Recording.Emit] writes those to an [events.Sink]:
//
//	input, err := runners.FileInput("bench.txt")
//	recording, err := runners.Read(ctx, []runners.Input{input}, runners.Options{Project: "codec"})
//	err = recording.Emit(batch)
//
// Each input goes through the same steps:
//
//  1. Clean. It is unpacked and decoded to UTF-8, and loses colour codes and CI timestamps.
//  2. Detect. Each format looks at the text, unless [Options] name one (detect.go).
//  3. Parse. The format's reader, under internal/format, reports only what the file says.
//  4. Complete. The machine, the revision and its branch come from the options, the file, CI and git,
//     alike for all formats. The results are grouped into runs, and each run gets its key.
//
// [Alternate] makes a recording by itself, from two sides that it runs in turn. Packages bundle and
// timing judge solutions. None of them opens a ledger.
package runners
