package regressions

import (
	"cmp"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
)

// Projection registers the read model. Its version also covers what [Update] writes.
var Projection = projections.Projection{Name: "regressions", Version: 3, New: func() projections.Folder { return folder{} }}

const touches projections.Table = "regressions/touch" // position → touch

// Queries read these.
var (
	openLists = projections.OutboxTable("regressions/open")    // project → versions of list
	nodes     = projections.OutboxTable("regressions/run")     // run → versions of node
	contents  = projections.OutboxTable("regressions/entries") // digest → the digests of a list's entries
	items     = projections.OutboxTable("regressions/entry")   // digest → entry
)

// Only [Update] reads these, and so they keep no past.
var (
	followers = projections.OutboxTable("regressions/follower") // project, anchor, run → whether the run has landed
	landings  = projections.OutboxTable("regressions/landed")   // project, line, order of the run's revision → run
	openLines = projections.OutboxTable("regressions/line")     // project, a line in which anything is open
	windows   = projections.OutboxTable("regressions/window")   // project → the widest window of its runs' methods
)

// Tables lists those that [Update] writes.
func Tables() []projections.Table {
	return []projections.Table{openLists, nodes, contents, items, followers, landings, openLines, windows}
}

// entry is a regression with what it takes to follow it.
type entry struct {
	analysis.Regression
	// Number is its stored series in the latest run that measured it.
	Number    uint64
	StartedAt events.Time
	// Old and New are Reference and Value as a usual runner would have measured them.
	Old, New float64
	// NewCode says that the run before the one that brought it had another revision.
	NewCode bool
	// Young says that it was judged on few points, and Processor is the model that measured it.
	Young     bool
	Processor string
	// Unseen says that only measuring beside the base showed it, and history did not.
	Unseen bool
	Muted  bool
	// Accepted, like Fixed, says that the latest run ended it. Latest is that run's value, if it has one.
	Accepted bool     `json:"-"`
	Latest   *float64 `json:"-"`
	// void says that the latest run shows it to be noise, or part of a drift.
	void bool
	// was is how it stood in the list that it was read from, if any.
	was *item
}

// id tells regressions apart, as subscribers do.
type id struct{ run, series string }

func (e *entry) id() id { return id{e.Run, e.Series} }

func compareEntries(a, b entry) int {
	return cmp.Or(a.Compare(&b.Subject), cmp.Compare(a.Series, b.Series), cmp.Compare(a.Run, b.Run))
}

// node is a run's place in history, and what is open after it.
type node struct {
	Open list
	// Anchors name what it follows. A run that arrives late has an anchor of each run that it comes just before.
	Anchors []string
	// Landings are its places on the default branch, one for each of its lines.
	Landings []landing
}

// landing is a line, and the order of a revision in it.
type landing struct{ Line, Order string }

// touch is what an event may change.
type touch struct {
	Project string
	Run     uint64
	// Linked are series that get or lose a past, and Commits some whose parents become known.
	Linked  []events.SeriesRef
	Commits []string
	// All says that the project's series are now other ones, and Accepts that a new level starts at Run.
	All, Accepts bool
}

// Touches reports whether the event at a position can change what is open.
func Touches(v *projections.View, position uint64) bool {
	_, ok := v.Fact(touches.Key().Uint(position))
	return ok
}

type folder struct{}

func (folder) Fold(tx *projections.Tx, r *events.Record) {
	t, v := touch{Project: r.Project}, &tx.View
	var c corrections.Correction
	switch e := r.Body.(type) {
	case *events.Result: // by far the most, and spared the search for an interface
		return
	case *events.RunSealed:
		c.Run = e.Run
	case *events.RunConfigured:
		c.Run = e.Run
	case *events.RunConfirmed:
		c.Run = e.Run
	case *events.PartOpened:
		if e.Shard.Count > 0 { // the seal may never come
			c.Run = e.Run
		}
	case *events.AncestryDeclared:
		for _, chain := range e.Chains {
			t.Commits = append(t.Commits, chain.Commits[0])
		}
	case events.Correction:
		c = corrections.Of(r, e)
		t.Accepts = c.Type.IsBoundary()
	case *events.CorrectionRevoked:
		c, _ = corrections.Find(v, e.Correction)
	}
	if c.Run != "" {
		t.Run = runs.Number(v, r.Project, c.Run)
	}
	if confirmed, ok := runs.Confirms(v, t.Run); ok { // a paired run matters only to that one
		t.Run, t.Accepts = confirmed, false
	}
	for _, link := range c.Links {
		t.Linked = append(t.Linked, link.To)
	}
	t.All = c.Type == events.TypeIdentityDeclared
	if t.Run != 0 || t.Linked != nil || t.Commits != nil || t.All {
		projections.SetFact(tx, touches.Key().Uint(r.Position), t)
	}
}
