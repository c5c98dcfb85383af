// Package baselines is the projection of runs pinned under a name.
package baselines

import (
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

// Projection registers the read model.
var Projection = projections.Projection{Name: "baselines", Version: 1, New: func() projections.Folder { return folder{} }}

const pins projections.Table = "baselines/pin" // project, name → versions of Pin

// Pin is a run saved under a name.
type Pin struct {
	Name     string      `json:"name"`
	Run      string      `json:"run"`
	Reason   string      `json:"reason,omitzero"`
	Author   string      `json:"author"`
	SavedAt  events.Time `json:"saved_at"`
	Position uint64      `json:"position"`
}

type folder struct{}

func (folder) Fold(tx *projections.Tx, r *events.Record) {
	e, ok := r.Body.(*events.BaselineSaved)
	if !ok {
		return
	}
	// By time, not position, so that merged ledgers agree on the newest.
	if old, ok := Find(&tx.View, r.Project, e.Name); !ok || old.SavedAt.Compare(r.Time) <= 0 {
		projections.SetVersion(tx, pins.Key().Text(r.Project).Text(e.Name), Pin{e.Name, e.Run, e.Reason, r.Author, r.Time, r.Position})
	}
}

// Find returns what a name pins.
func Find(v *projections.View, project, name string) (Pin, bool) {
	return projections.Latest[Pin](v, pins.Key().Text(project).Text(name))
}

// All lists a project's pins, by name.
func All(v *projections.View, project string) (found []Pin) {
	for row := range v.Versions(pins.Key().Text(project)) {
		found = append(found, projections.Decode[Pin](v, row.Value))
	}
	return found
}
