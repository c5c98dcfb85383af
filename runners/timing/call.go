package timing

import (
	"bytes"
	"fmt"
	"time"
)

// Times are those of the steps from an input to its answer. No time passes between them.
type Times struct{ Load, Operate, Store time.Duration }

// Call has a backend answer a dataset once, and destroys what that made. Given a dataset
// that the backend has never seen, all of the work must lie within the times.
func Call(backend Backend, data *Dataset) (results [][]byte, t Times, err error) {
	m, start := meter{backend: backend}, time.Now()
	input, err := backend.Load(data)
	loaded := time.Since(start)
	if err != nil {
		return nil, t, fmt.Errorf("load: %w", err)
	}
	result, err := backend.Operate(input)
	operated := time.Since(start)
	if err != nil {
		return nil, t, m.destroy(input, fmt.Errorf("operate: %w", err))
	}
	stored, err := backend.Store(result)
	t = Times{loaded, operated - loaded, time.Since(start) - operated}
	if err != nil {
		err = fmt.Errorf("store: %w", err)
	}
	for _, one := range stored {
		results = append(results, bytes.Clone(one))
	}
	return results, t, m.destroy(input, m.destroy(result, err))
}
