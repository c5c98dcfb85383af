package runs

import (
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/corrections"
)

// Touched returns the runs that an event retracts as a whole, or lets count again.
func Touched(v *projections.View, r *events.Record) []uint64 {
	var c corrections.Correction
	switch e := r.Body.(type) {
	case events.Correction:
		c = corrections.Of(r, e)
	case *events.CorrectionRevoked:
		c, _ = corrections.Find(v, e.Correction)
	}
	switch c.Type {
	case events.TypeRunRetracted:
		return []uint64{Number(v, c.Project, c.Run)}
	case events.TypeBundleRetracted:
		return JudgedBy(v, c.Project, c.Bundle)
	}
	return nil
}

// updateRetraction gives the held run the first retraction of it that still stands.
func (f *folder) updateRetraction(tx *projections.Tx) {
	var standing *Retraction
	for _, c := range corrections.OfRun(&tx.View, f.run.Project, f.run.Key, f.run.Bundle.ID) {
		if standing == nil && c.Revoked == nil && (c.Type == events.TypeRunRetracted || c.Type == events.TypeBundleRetracted) {
			standing = &Retraction{c.Position, c.Author, c.Time, c.Reason}
		}
	}
	if standing != nil || f.run.Retraction != nil {
		f.run.Retraction, f.unsaved = standing, true
		projections.SetVersion(tx, retractions.Key().Uint(f.run.Position), standing)
	}
}
