// Package rows decodes rows once for all queries.
package rows

import (
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/internal/memo"
)

// Decoded is a memo of rows. Its values are shared, so nobody may change them.
type Decoded[T any] struct{ kept memo.Memo[rowID, T] }

type rowID struct {
	key      string
	position uint64
}

// Of is [projections.Decode], done once for each row.
func (d *Decoded[T]) Of(v *projections.View, row projections.Row) T {
	return d.kept.Get(v, rowID{string(row.Key), row.Position}, row.Position, func() (T, int) {
		return projections.Decode[T](v, row.Value), len(row.Key) + 2*len(row.Value)
	})
}
