// Package workflow has the use cases that take more than one call to a ledger. The commands and
// the routes call these functions, and so can any Go program.
//
// Harness output goes this way:
//
//  1. [runners.Read] or [runners.Alternate] makes a recording, and touches no ledger.
//  2. [Record] appends it, with its faults, its settings and the ancestry that the ledger lacks.
//  3. [Decide] has the gate judge the run, and logs the decision.
//
// [RecordAndCheck] and [GatePaired] take steps 2 and 3, and [Check] gives the same answer without storing anything.
//
// A correction takes two steps, so that it can be shown first: a function such as [Accept] turns
// names and patterns into a [Proposal], and [Proposal.Apply] appends it.
//
// [Backfill] measures and records the commits of a range.
//
// [Pull] and [Push] keep a ledger on a branch of a git remote.
//
// [FindSide] and [RunOfCheckout] find the run that a user means.
//
// Each function asks for the few methods that it calls. A [ledger.API], local or remote, has them all.
package workflow
