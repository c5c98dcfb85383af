// Package standings is the projection of the current state of judged runs, and its three views:
// verdicts, coverage and ranked boards.
package standings

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/verdicts"
)

// Projection registers the read model.
var Projection = projections.Projection{Name: "standings", Version: 5, New: func() projections.Folder { return folder{} }}

// Both tables start with: project, spec, point, machine, category, timing, implementation.
const (
	cells    projections.Table = "standings/cell"    // → versions of cell
	attempts projections.Table = "standings/attempt" // verdict, start, run number → an attempt that counts, for the fold alone
)

// boardsRun has the key of a cell without its implementation → an empty cell
const boardsRun projections.Table = "standings/board"

// key returns what the keys of a board's cells start with.
func (b *Board) key(table projections.Table, project string) projections.Key {
	return table.Key().Text(project).Text(b.Spec).Text(b.Point).Text(b.Machine).Text(string(b.Category)).Text(b.Timing)
}

// attempt is how one finished run fared at one point.
type attempt struct {
	Run        string         `json:"run"`
	Number     uint64         `json:"number"`
	StartedAt  events.Time    `json:"started_at"`
	Bundle     string         `json:"bundle"`
	Outcome    verdicts.Point `json:"outcome"`
	Submission string         `json:"submission"`
	Author     string         `json:"author"`
	Clock      events.Clock   `json:"clock"`
	Image      string         `json:"image,omitzero"`
}

func attemptOf(run *runs.Run, p verdicts.Point) *attempt {
	p.Name, p.Point = "", nil
	return &attempt{run.Key, run.Position, run.StartedAt, run.Bundle.ID, p, run.Submission, run.Author, run.Clock, run.Image}
}

// after orders attempts by start, then position, whatever their order of finishing.
func (a *attempt) after(b *attempt) bool {
	return b == nil || cmp.Or(a.StartedAt.Compare(b.StartedAt), cmp.Compare(a.Number, b.Number)) > 0
}

// cell is the state of one implementation at one point on one machine. Replays
// and retracted runs have no part in it.
type cell struct {
	Name           string          `json:"name"`
	Point          events.Point    `json:"point"`
	Machine        string          `json:"machine"`
	Category       events.Category `json:"category"`
	Timing         string          `json:"timing"`
	Implementation string          `json:"implementation"`
	// Judged is the newest attempt with a verdict, and Measured a still newer one without.
	Judged   *attempt `json:"judged"`
	Measured *attempt `json:"measured"`
	// Confirmed is the newest attempt that passed, without its outcome.
	Confirmed *attempt `json:"confirmed"`
}

// board returns the one that a cell is on, without rows.
func (c *cell) board(spec string) Board {
	return Board{Spec: spec, Point: c.Name, Machine: c.Machine, Category: c.Category, Timing: c.Timing}
}

func (c *cell) absorb(a *attempt) {
	switch {
	case a.Outcome.Verdict == events.Undefined && a.after(c.Measured):
		c.Measured = a
	case a.Outcome.Verdict != events.Undefined && a.after(c.Judged):
		c.Judged = a
	}
	if c.Measured != nil && !c.Measured.after(c.Judged) {
		c.Measured = nil
	}
	if a.Outcome.Verdict == events.Passed && a.after(c.Confirmed) {
		c.Confirmed = &attempt{Run: a.Run, Number: a.Number, StartedAt: a.StartedAt}
	}
}

// refill works the cell out again from the newest attempt with each verdict. None is newer than those that it had.
func (c *cell) refill(v *projections.View, own projections.Key) {
	newest := cmp.Or(c.Measured, c.Judged)
	if newest == nil {
		return
	}
	c.Judged, c.Measured, c.Confirmed = nil, nil, nil
	for _, verdict := range []events.Verdict{events.Passed, events.Failed, events.Undefined} {
		if a := newestUpTo[*attempt](v, slices.Clip(own).Text(string(verdict)), newest.StartedAt, newest.Number); a != nil {
			c.absorb(a)
		}
	}
}

// inOrder ends a key so that runs sort as [attempt.after] has them.
func inOrder(prefix projections.Key, start events.Time, run uint64) projections.Key {
	return slices.Clip(prefix).Int(start.UnixNano()).Uint(run)
}

// newestUpTo returns the last row up to a run's, or the zero value. The bound spares it the traces of deleted rows.
func newestUpTo[T any](v *projections.View, prefix projections.Key, start events.Time, run uint64) (newest T) {
	for row := range v.FactsBefore(prefix, inOrder(prefix, start, run).End()) {
		return projections.Decode[T](v, row.Value)
	}
	return newest
}

type folder struct{}

func (folder) Fold(tx *projections.Tx, r *events.Record) {
	switch e := r.Body.(type) {
	case *events.RunFinished:
		number := runs.Number(&tx.View, r.Project, e.Run)
		if runs.At(&tx.View, number).Contest == "" {
			touchRun(tx, r, number)
			noteFinished(tx, number)
			update(tx, number)
		}
	case *events.RunRetracted, *events.BundleRetracted, *events.CorrectionRevoked:
		for _, number := range runs.Touched(&tx.View, r) {
			touchRun(tx, r, number)
			update(tx, number)
		}
		if revoked, ok := e.(*events.CorrectionRevoked); ok {
			c, _ := corrections.Find(&tx.View, revoked.Correction)
			touchEntrant(tx, r, c.Contest, c.Entrant)
		}
	case *events.ImplementationDeclared:
		touch(tx, r, e.Spec, "", e.Implementation)
	case events.ContestEvent:
		touchEntrant(tx, r, e.InContest(), entrantOf(e))
	}
}

// update brings the cells of a run up to date with whether it counts.
func update(tx *projections.Tx, number uint64) {
	v := &tx.View
	run := runs.At(v, number)
	outcome, finished := verdicts.Find(v, &run)
	if !finished || run.Replay || run.Contest != "" {
		return
	}
	updateCode(tx, &run)
	for _, p := range outcome.Points {
		c := cell{Name: p.Name, Point: p.Point, Machine: run.Machine, Category: run.Category, Timing: run.Timing}
		board := c.board(run.Spec)
		if _, known := tx.Fact(board.key(boardsRun, run.Project)); !known {
			projections.SetFact(tx, board.key(boardsRun, run.Project), c)
		}
		c.Implementation = run.Implementation
		keyIn := func(table projections.Table) projections.Key {
			return board.key(table, run.Project).Text(run.Implementation)
		}
		if old, ok := projections.Latest[cell](v, keyIn(cells)); ok {
			c = old
		}
		a := attemptOf(&run, p)
		if key := inOrder(keyIn(attempts).Text(string(p.Verdict)), a.StartedAt, a.Number); run.Retraction == nil {
			projections.SetFact(tx, key, a)
			c.absorb(a)
		} else {
			tx.Delete(key)
			c.refill(v, keyIn(attempts))
		}
		projections.SetVersion(tx, keyIn(cells), c)
	}
}

// Filter narrows a view of one spec. Empty fields match everything.
type Filter struct {
	Point   events.Point
	Machine string
}

// prefix returns what the keys of all that a filter picks start with.
func (f Filter) prefix(table projections.Table, project string, spec catalog.Spec) projections.Key {
	prefix := table.Key().Text(project).Text(spec.ID)
	if f.Point != nil {
		prefix = prefix.Text(spec.Signature.PointName(f.Point))
		if f.Machine != "" {
			prefix = prefix.Text(f.Machine)
		}
	}
	return prefix
}

var sharedCells projections.Decoded[cell]

// loadCells returns cells by point, then machine, category, timing and implementation.
func loadCells(v *projections.View, project string, spec catalog.Spec, f Filter) (found []cell) {
	for row := range v.Versions(f.prefix(cells, project, spec)) {
		if c := sharedCells.Of(v, row); f.Machine == "" || c.Machine == f.Machine {
			found = append(found, c)
		}
	}
	if f.Point == nil {
		slices.SortStableFunc(found, func(a, b cell) int { return spec.Signature.ComparePoints(a.Point, b.Point) })
	}
	return found
}

// project, spec, implementation → versions of the highest number among its finished runs that built
const lastFinished projections.Table = "standings/finished"

func finishedKey(project, spec, implementation string) projections.Key {
	return lastFinished.Key().Text(project).Text(spec).Text(implementation)
}

func noteFinished(tx *projections.Tx, number uint64) {
	run := runs.At(&tx.View, number)
	key := finishedKey(run.Project, run.Spec, run.Implementation)
	if last, _ := projections.Latest[uint64](&tx.View, key); number > last && !run.Unbuilt {
		projections.SetVersion(tx, key, number)
	}
}

// claimsInEffect lists that of each implementation, by name.
func claimsInEffect(v *projections.View, project, spec string) (found []catalog.Claim) {
	for _, newest := range catalog.Claims(v, project, spec) {
		found = appendInEffect(found, v, project, spec, newest)
	}
	return found
}

// appendInEffect appends an implementation's newest claim, if any. It passes over
// provisional claims that no finished run follows, so that a run which is cut short
// changes nothing, not even through the claim that it came with.
func appendInEffect(found []catalog.Claim, v *projections.View, project, spec string, newest catalog.Claim) []catalog.Claim {
	var finished uint64
	if newest.Provisional {
		finished, _ = projections.Latest[uint64](v, finishedKey(project, spec, newest.Implementation))
	}
	counts := func(c catalog.Claim) bool { return !c.Provisional || c.Position < finished }
	if counts(newest) {
		return append(found, newest)
	}
	var best *catalog.Claim
	for _, c := range catalog.Declarations(v, project, spec, newest.Implementation) {
		if counts(c) && (best == nil || best.DeclaredAt.Compare(c.DeclaredAt) <= 0) {
			best = &c
		}
	}
	if best == nil {
		return found
	}
	return append(found, *best)
}
