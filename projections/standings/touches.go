package standings

import (
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/projections/runs"
)

// touches says whose rows each event may have changed, so that a kept board need look at no others.
const touches projections.Table = "standings/touch" // project, spec, contest, position, implementation → implementation

// everyone stands for all of a contest's entrants.
const everyone = ""

func touchesOf(project, spec, contest string) projections.Key {
	return touches.Key().Text(project).Text(spec).Text(contest)
}

func touch(tx *projections.Tx, r *events.Record, spec, contest, implementation string) {
	tx.SetFact(touchesOf(r.Project, spec, contest).Uint(r.Position).Text(implementation), []byte(implementation))
}

func touchRun(tx *projections.Tx, r *events.Record, number uint64) {
	if run := runs.At(&tx.View, number); run.Spec != "" {
		touch(tx, r, run.Spec, run.Contest, run.Implementation)
	}
}

func touchEntrant(tx *projections.Tx, r *events.Record, contest, entrant string) {
	if c, ok := contests.Find(&tx.View, r.Project, contest); ok {
		touch(tx, r, c.Spec, contest, entrant)
	}
}

func entrantOf(event events.ContestEvent) string {
	switch e := event.(type) {
	case *events.SubmissionReceived:
		return e.Entrant
	case *events.JobReported:
		return e.Entrant
	case *events.EntrantDisqualified:
		return e.Entrant
	}
	return everyone
}

// touched returns the implementations whose rows may have changed after a position, up to the view's.
// It gives up, with all set, if that is everyone, or if more than most events are to be read.
func touched(v *projections.View, project string, b *Board, after uint64, most int) (names map[string]bool, all bool) {
	names = map[string]bool{}
	from := func(position uint64) projections.Key { return touchesOf(project, b.Spec, b.Contest).Uint(position) }
	for row := range v.FactsFrom(from(after+1), from(v.Position()+1)) {
		if most == 0 || string(row.Value) == everyone {
			return nil, true
		}
		names[string(row.Value)] = true
		most--
	}
	return names, false
}
