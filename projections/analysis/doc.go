// Package analysis has the arithmetic and the rules of benchledger. Neither it nor any
// package below it imports storage: each takes plain values and returns plain values.
//
// A verdict is reached in three steps:
//
//  1. An [Estimator] makes one value of a result's samples.
//  2. A method, in package methods, sets that value against earlier ones or against the
//     other side of a paired run. It gives each series an [Outcome].
//  3. Package gate holds the outcomes to the rules of package policy, and decides.
//
// Package comparator finds the values in a ledger for step 2, and package checks
// joins the steps. Three more questions are answered here without those: diff compares two
// files, changepoint searches a whole history, and bootstrap holds a run to a pinned one.
// Package pattern says which benchmarks a user means, for all of them.
package analysis
