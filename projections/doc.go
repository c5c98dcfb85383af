// Package projections folds the log into read models, kept in Pebble. Each read
// model is a package below this one. Programs that embed a ledger meet those
// packages only for their types; package ledger runs the queries. The engine, which
// is all that works on a [View], a [Tx] or a [Worker], is exported for that package alone.
//
// A projection is a pure function of a prefix of the log: it reads no clock, git
// repository, config file or random source, and nothing depends on map order.
//
// # From an event to an answer
//
//  1. The ledger opens a [Worker] with its list of [Projection] values.
//  2. For each write, or to catch up, it begins a [Tx]. [Tx.Fold] hands each event to every
//     projection's [Folder], in the order of the list, and each writes rows under its own tables.
//  3. [Tx.Commit] stores the rows together with a checkpoint, which says how far the log is folded.
//  4. A query takes a [View], may rewind it to a past position, and reads rows from it.
//
// Rows that cost too much for a write to wait for are derived later, through an [Outbox].
//
// # Rows
//
// Nothing is overwritten once its batch has ended, which makes a [View] of the
// past as cheap as one of the present. There are two kinds of row:
//
//   - A fact is written once, and remembers the position of its event.
//   - A version supersedes the earlier ones of its key, which ends in the
//     position at which its batch began.
package projections
