// Package bundle measures a solution and judges it with a testing bundle.
//
// A bundle is a folder whose commands make inputs and know the right answers. A solution is a folder
// with an entrant's code. docs/leaderboards.md gives their files and protocols. A run has four steps:
//
//  1. [Open] and [OpenSolution] read and check the two folders. Nothing runs yet.
//  2. [Bundle.Plan] lists the cases: each point that the solution claims, with each seed.
//  3. [Plan.Run] copies both folders, hashes the copies for their ids (freeze.go) and builds them.
//  4. For each point, the bundle generates inputs, the solution answers and the bundle judges the
//     answers (judge.go). The point's events then go to [Options.Append].
//
// In step 4 a solution either times itself and writes files (self_timed.go), or is timed by package
// timing, call by call over a pipe and on a fresh input each time (timed.go, remote.go, stopwatch.go).
//
// A solution's faults become verdicts. A bundle's faults are errors, and leave the run
// unfinished, so that they never count against an entrant. Builds and runs use only temporary folders.
package bundle
