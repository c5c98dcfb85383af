package projections

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"
)

// Compare returns the first difference between the worker's rows and those of a
// fresh replay, or nil. Of the rows of an [Outbox] it takes those of the given tables.
func (w *Worker) Compare(replay *Worker, derived ...Table) error {
	err := w.compare(replay, &pebble.IterOptions{UpperBound: []byte(outboxPrefix)})
	for _, t := range derived {
		if err == nil {
			err = w.compare(replay, &pebble.IterOptions{LowerBound: t.Key(), UpperBound: t.Key().End()})
		}
	}
	return err
}

func (w *Worker) compare(replay *Worker, bounds *pebble.IterOptions) (err error) {
	have, err := w.db.NewIter(bounds)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(have.Close(), err) }()
	want, err := replay.db.NewIter(bounds)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(want.Close(), err) }()
	for more, wanted := have.First(), want.First(); more || wanted; more, wanted = have.Next(), want.Next() {
		switch {
		case !more || (wanted && bytes.Compare(want.Key(), have.Key()) < 0):
			return fmt.Errorf("row %q is missing", want.Key())
		case !wanted || !bytes.Equal(want.Key(), have.Key()):
			return fmt.Errorf("row %q should not exist", have.Key())
		case !bytes.Equal(want.Value(), have.Value()):
			return fmt.Errorf("row %q has the wrong value", have.Key())
		}
	}
	return nil
}
