package runs

import (
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

const (
	confirmations projections.Table = "runs/confirmed" // number, position → Confirmation
	confirms      projections.Table = "runs/confirms"  // a paired run's number → that of the run that it confirms
)

// Confirmation is what came of measuring a run's code again.
type Confirmation struct {
	events.RunConfirmed
	Position uint64      `json:"position"`
	Time     events.Time `json:"time"`
	// Retracted says that the paired run is, so that the findings do not count.
	Retracted bool `json:"retracted,omitzero"`
}

// Confirmations returns those of a run, oldest first.
func Confirmations(v *projections.View, run *Run) (found []Confirmation) {
	for row := range v.Facts(confirmations.Key().Uint(run.Position)) {
		c := projections.Decode[Confirmation](v, row.Value)
		rounds, _ := Find(v, run.Project, c.By)
		c.Retracted = rounds.Retraction != nil
		found = append(found, c)
	}
	slices.SortStableFunc(found, func(a, b Confirmation) int { return a.Time.Compare(b.Time) })
	return found
}

// Confirms returns the number of the run that a paired one confirms, if it does.
func Confirms(v *projections.View, paired uint64) (uint64, bool) {
	return projections.Fact[uint64](v, confirms.Key().Uint(paired))
}

func (f *folder) confirm(tx *projections.Tx, r *events.Record, e *events.RunConfirmed) {
	projections.SetFact(tx, confirmations.Key().Uint(f.run.Position).Uint(r.Position), Confirmation{RunConfirmed: *e, Position: r.Position, Time: r.Time})
	rounds := Number(&tx.View, r.Project, e.By)
	if _, cited := Confirms(&tx.View, rounds); rounds != 0 && !cited {
		projections.SetFact(tx, confirms.Key().Uint(rounds), f.run.Position)
	}
}
