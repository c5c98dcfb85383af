package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
)

func TestCovers(t *testing.T) {
	parameters, err := events.ParseObject([]byte(`{"gomaxprocs":8,"pkg":"a/b"}`))
	require.NoError(t, err)
	s := &analysis.Subject{
		Workload: analysis.Workload{Name: events.Token("Scan all"), Parameters: parameters}, Quantity: "wall-time",
		Place: analysis.Place{Suite: "core", Machine: "big box"},
	}
	for _, m := range []Match{{}, {Pattern: "Scan all"}, {Pattern: "Scan*-8"}, {Pattern: "Scan all [pkg=a/b]"}, {Machine: "big *", Suite: "core"}, {Parameters: map[string]string{"pkg": "a/*", "gomaxprocs": "8"}}} {
		assert.True(t, m.Covers(s), "%+v", m)
	}
	for _, m := range []Match{{Pattern: "Scan"}, {Pattern: "Scan*-4"}, {Quantity: "wall"}, {Suite: "x"}, {Machine: "big"}, {Parameters: map[string]string{"n": "*"}}} {
		assert.False(t, m.Covers(s), "%+v", m)
	}
}
