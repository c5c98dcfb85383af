// Package projections folds the log into read models, kept in Pebble. Each read
// model is a package below this one. Programs that embed a ledger meet those
// packages only for their types; package ledger runs the queries. The engine, which
// is all that works on a [View], a [Tx] or a [Worker], is exported for that package alone.
//
// A projection is a pure function of a prefix of the log: it reads no clock, git
// repository, config file or random source, and nothing depends on map order.
//
// Nothing is overwritten once its batch has ended, which makes a [View] of the
// past as cheap as one of the present. There are two kinds of row:
//
//   - A fact is written once, and remembers the position of its event.
//   - A version supersedes the earlier ones of its key, which ends in the
//     position at which its batch began.
package projections
