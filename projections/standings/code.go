package standings

import (
	"cmp"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/runs"
)

// Both tables start with: project, spec, implementation.
const (
	newestCode projections.Table = "standings/code"  // → versions of code
	allCode    projections.Table = "standings/codes" // start, run number → code that counts, for the fold alone
)

// code is the submission of a finished run that is no replay. An implementation
// whose runs were all retracted has the zero code.
type code struct {
	Implementation string      `json:"implementation"`
	Submission     string      `json:"submission"`
	Run            string      `json:"run"`
	Number         uint64      `json:"number"`
	StartedAt      events.Time `json:"started_at"`
	// Unbuilt is why it did not build, if it did not.
	Unbuilt string `json:"unbuilt,omitzero"`
}

func newer(a, b code) code {
	if b.Number == 0 || cmp.Or(a.StartedAt.Compare(b.StartedAt), cmp.Compare(a.Number, b.Number)) > 0 {
		return a
	}
	return b
}

// updateCode brings an implementation's newest code up to date with whether a run counts.
func updateCode(tx *projections.Tx, run *runs.Run) {
	v := &tx.View
	keyIn := func(table projections.Table) projections.Key {
		return table.Key().Text(run.Project).Text(run.Spec).Text(run.Implementation)
	}
	this := code{Implementation: run.Implementation, Submission: run.Submission, Run: run.Key, Number: run.Position, StartedAt: run.StartedAt}
	if run.Unbuilt {
		this.Unbuilt = cmp.Or(run.Note, "its build failed")
	}
	was, _ := projections.Latest[code](v, keyIn(newestCode))
	newest := newer(this, was)
	if key := inOrder(keyIn(allCode), run.StartedAt, run.Position); run.Retraction == nil {
		projections.SetFact(tx, key, this)
	} else {
		tx.Delete(key)
		newest = newestUpTo[code](v, keyIn(allCode), newest.StartedAt, newest.Number)
	}
	if newest.Number != was.Number {
		projections.SetVersion(tx, keyIn(newestCode), newest)
	}
}

var sharedCode projections.Decoded[code]

// loadCode returns the newest code of each implementation of a spec.
func loadCode(v *projections.View, project, spec string) map[string]code {
	found := map[string]code{}
	for row := range v.Versions(newestCode.Key().Text(project).Text(spec)) {
		if c := sharedCode.Of(v, row); c.Number != 0 {
			found[c.Implementation] = c
		}
	}
	return found
}
