package projections

import (
	"bytes"
	"errors"
	"fmt"
)

// Compare returns the first difference between the worker's rows and those of a
// fresh replay, or nil. It leaves out those of an [Outbox].
func (w *Worker) Compare(replay *Worker) (err error) {
	have, err := w.db.NewIter(nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(have.Close(), err) }()
	want, err := replay.db.NewIter(nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(want.Close(), err) }()
	for more, wanted := have.First(), want.First(); (more && !inOutbox(have.Key())) || wanted; more, wanted = have.Next(), want.Next() {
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
