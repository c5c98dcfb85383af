package admission

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// partState follows the part whose contexts and results are being admitted.
type partState struct {
	*events.PartOpened
	// known says that the ledger has the whole part.
	known bool
	// firstContext is then the position of its first context, until that has been compared.
	firstContext uint64
	// copied says that harness output first came as documents, perhaps under another run key.
	copied bool
	// waiting holds the part and its latest context until a result needs them, so
	// that neither is stored for results that all turn out to be duplicates.
	waiting []*events.Draft
	keys    keyer
	count   int
	// run is the part's run if that exists and is of the other sort, keyed or not.
	// The part can then only be its results again, in another form.
	run    *runs.Run
	stored map[events.ResultRef]events.Digest
	// foundIn is the run in which a result was last found under its own key.
	foundIn string
	// joins is the run of which this is a shard, if that has begun.
	joins *runs.Run
}

func (s *Session) partOpened(d *events.Draft, e *events.PartOpened) error {
	s.batch.part = partState{PartOpened: e, waiting: []*events.Draft{d}}
	s.receipt.DuplicateEvents++ // until a result shows otherwise
	if ref := (runRef{d.Project, e.Run}); !s.batch.hasPart[ref] {
		s.batch.hasPart[ref], s.batch.measured = true, append(s.batch.measured, ref)
	}
	run, exists := runs.Find(&s.Tx.View, d.Project, e.Run)
	switch {
	case !exists:
		return nil
	case run.Keyed != e.Keyed:
		s.batch.part.run = &run
		return nil
	case run.Kind == runs.Judged:
		return refuse(d, "run key %q belongs to a judged run", e.Run)
	case len(run.Shards) != e.Shard.Count:
		return refuse(d, "run %s was begun %s, and this part is sent %s", e.Run, inShards(len(run.Shards)), inShards(e.Shard.Count))
	case e.Keyed:
		return nil
	}
	for _, part := range runs.Parts(&s.Tx.View, run.Position) {
		if part.Shard == e.Shard && part.Digest == e.Digest {
			s.batch.part.known, s.batch.part.firstContext = true, part.Position+1
			s.receipt.DuplicateEvents--
			s.mention(e.Run)
			return s.duplicate(part.Position)
		}
	}
	if e.Shard.Count == 0 {
		return refuse(d, "run key %q was used at position %d with other results; give this run a new key, or send one run in shards", e.Run, run.Position)
	}
	s.batch.part.joins = &run
	if earlier := run.Shards[e.Shard.Index-1]; earlier != 0 {
		s.notBefore(d, runs.PartAt(&s.Tx.View, run.Position, earlier).RecordedAt)
		s.warn("shard %s of run %s was sent before with other results: the newer attempt counts, and both stay visible", e.Shard, e.Run)
	}
	return nil
}

func inShards(count int) string {
	if count == 0 {
		return "without shards"
	}
	return fmt.Sprintf("in %d shards", count)
}

func (s *Session) warn(format string, args ...any) {
	s.receipt.Warnings = append(s.receipt.Warnings, fmt.Sprintf(format, args...))
}

func (s *Session) context(d *events.Draft, e *events.Context) {
	part := &s.batch.part
	if n := len(part.waiting); n > 0 && part.waiting[n-1].Body.Type() == events.TypeContextDeclared {
		part.waiting = part.waiting[:n-1]
	}
	if part.firstContext != 0 {
		s.warnOfDropped(d.Project, part.firstContext, e)
		part.firstContext = 0
	}
	part.waiting = append(part.waiting, d)
	part.keys = keyer{project: d.Project, context: e, content: d.Content}
	s.receipt.DuplicateEvents++
}

// warnOfDropped tells a user who sends known results again to add something that it is not added.
func (s *Session) warnOfDropped(project string, position uint64, sent *events.Context) {
	reader := series.NewReader(&s.Tx.View, project)
	stored := reader.Context(reader.Origin(position))
	for _, fact := range []struct {
		name string
		new  bool
	}{
		{"time", stored.Revision.NativeTime.IsZero() && !sent.Revision.NativeTime.IsZero()},
		{"labels", !sent.Provenance.Labels.IsZero() && stored.Provenance.Labels != sent.Provenance.Labels},
		{"base", stored.Placement.Base == nil && sent.Placement.Base != nil},
	} {
		if fact.new && !s.batch.Merged() {
			s.warn("run %s is stored already, without the %s given now; to change that, retract it and record it under a new run key", s.batch.part.Run, fact.name)
		}
	}
}

func (s *Session) result(d *events.Draft, e *events.Result) error {
	part := &s.batch.part
	part.count++
	known, err := s.checkResult(d, e)
	var refusal *events.InputError
	switch {
	case part.Keyed && s.batch.Independent && errors.As(err, &refusal):
		s.receipt.Refused = append(s.receipt.Refused, refusal)
		return nil
	case err != nil:
		return err
	case known:
		s.receipt.DuplicateResults++
		return nil
	}
	for _, waiting := range part.waiting {
		s.mention(part.Run)
		s.batch.grown[runRef{d.Project, part.Run}] = true
		s.receipt.DuplicateEvents--
		if err := s.store(waiting); err != nil {
			return err
		}
	}
	part.waiting = nil
	s.receipt.Results++
	return s.store(d)
}

// checkResult reports whether the ledger has a result, or why it cannot take it.
func (s *Session) checkResult(d *events.Draft, e *events.Result) (known bool, err error) {
	part := &s.batch.part
	if part.known {
		return true, s.duplicate(0)
	}
	if part.count == 1 && !part.Keyed {
		_, part.copied = findResult(&s.Tx.View, part.keys.resultKey(events.DerivedKey(part.KeyPrefix(), 1)))
	}
	if part.Keyed || part.copied || part.run != nil {
		if known, err := s.checkKeys(d, e); known || err != nil {
			return known, err
		}
	}
	if part.waiting != nil { // or else the context has passed
		if err := cmp.Or(s.checkDates(d, part.keys.context), s.checkRevision(d, part.keys.context)); err != nil {
			return false, err
		}
	}
	return false, s.checkUnit(d, e.Measurement.Quantity)
}

// checkRevision holds the shards of a run to one revision. Outside a checkout, each has only the hash
// of its file for one. A merge brings what another ledger has taken.
func (s *Session) checkRevision(d *events.Draft, c *events.Context) error {
	run := s.batch.part.joins
	switch {
	case run == nil, run.Paired, run.Revision.Key == c.Revision.Key, s.batch.Merged():
	case run.Tree == events.UnknownState && c.Provenance.SubjectDirty == events.UnknownState:
	default:
		return refuse(d, "run key %q was used at position %d for revision %.40s, and this shard is of %.40s; give this run a new key",
			run.Key, run.Position, run.Revision.Key, c.Revision.Key)
	}
	return nil
}

// checkDates refuses a result from the future, which would stay the latest of its
// series whatever is measured next. A merge brings what another ledger has taken.
func (s *Session) checkDates(d *events.Draft, c *events.Context) error {
	const advice = "more than five minutes in the future; check the clock and its time zone, or give the time with --time"
	switch run := s.batch.part.Run; {
	case s.batch.Merged():
	case s.ahead(c.Provenance.StartedAt):
		return refuse(d, "run %s starts at %s, %s", run, c.Provenance.StartedAt, advice)
	case s.ahead(c.Provenance.EndedAt):
		return refuse(d, "run %s ends at %s, %s", run, c.Provenance.EndedAt, advice)
	case s.ahead(c.Revision.NativeTime):
		return refuse(d, "the revision of run %s is dated %s, more than five minutes in the future", run, c.Revision.NativeTime)
	}
	return nil
}

func (s *Session) checkUnit(d *events.Draft, q events.Quantity) error {
	if s.knownUnit == [3]string{d.Project, q.Name, q.Unit} {
		return nil
	}
	unit, ok := s.units[[2]string{d.Project, q.Name}]
	if !ok {
		unit, ok = catalog.Unit(&s.Tx.View, d.Project, q.Name)
		if !ok {
			return nil
		}
		if s.units == nil {
			s.units = map[[2]string]string{}
		}
		s.units[[2]string{d.Project, q.Name}] = unit
	}
	s.knownUnit = [3]string{d.Project, q.Name, unit}
	if unit != q.Unit {
		return refuse(d, "quantity %s has the unit %q in project %s, not %q; convert it, or give it another name", q.Name, unit, d.Project, q.Unit)
	}
	return nil
}
