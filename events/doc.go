// Package events is the vocabulary of the ledger: every fact that can be
// logged, the rules that each obeys on its own, and their encodings.
//
// There are two kinds of run. A judged run belongs to a leaderboard:
//
//	SpecDeclared, ImplementationDeclared, RunStarted, CaseFinished…, RunFinished
//
// A measured run holds a benchmark harness's output, delivered in parts:
//
//	PartOpened, (Context, Result…)…, RunFaulted…, RunAttached…, RunSealed
//
// While shards are missing, RunConfigured takes the seal's place. RunChecked logs what a gate decided.
// AncestryDeclared orders revisions, and a [Correction] changes how runs count.
//
// Producers add events to a [Sink], usually a [Batch], which the ledger appends
// whole or not at all. Rules that depend on what is already logged, such as
// "the seed is in the plan", are the ledger's to check. Events come back as
// [Record] values. They are msgpack in the log ([Encoder], [Decoder]) and JSON
// Lines at the edges ([ReadJSON], [AppendJSON]).
package events
