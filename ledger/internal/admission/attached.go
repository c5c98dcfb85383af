package admission

import (
	"cmp"
	"crypto/sha256"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/runs"
)

// runAttached knows a file by its name and its bytes. A merge brings what another ledger has taken.
func (s *Session) runAttached(d *events.Draft, e *events.RunAttached) error {
	run, err := s.notedRun(d, &e.RunNote)
	if err != nil {
		return err
	} else if run == nil {
		return s.duplicate(0)
	}
	earlier, sum, total := runs.Attachments(&s.Tx.View, run.Position), sha256.Sum256(e.Data), len(e.Data)
	for _, a := range earlier {
		if cmp.Or(a.SentAs, a.Name) == e.Name && a.SHA256 == sum {
			return s.duplicate(a.Position)
		}
		total += a.Bytes
	}
	if (len(earlier) >= events.MaxAttachments || total > events.MaxAttachedBytes) && !s.batch.Merged() {
		return refuse(d, "with %s, run %s would have %d files of %d bytes; the limits are %d and %d",
			e.Name, run.Key, len(earlier)+1, total, events.MaxAttachments, events.MaxAttachedBytes)
	}
	return s.storeInRun(d, run, e)
}
