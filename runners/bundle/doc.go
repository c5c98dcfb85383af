// Package bundle measures a solution and judges it with a testing bundle.
//
// [Open] and [OpenSolution] read the two folders. [Bundle.Plan] picks the cases that
// the solution claims, and [Plan.Run] builds copies of both, tries each case and hands
// over the events as it goes. docs/leaderboards.md gives the files
// and the protocols.
//
// A solution's faults become verdicts. A bundle's faults are errors, and leave the run
// unfinished, so that they never count against an entrant.
//
// The package reads the two folders, and builds and runs only in temporary ones.
package bundle
