package cargo_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/internal/format/cargo"
	"github.com/benchledger/benchledger/runners/internal/format/gab"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
)

func TestOutputContinuesAnImportedSeries(t *testing.T) {
	for _, unit := range []string{"ns/iter", "cycles/iter"} {
		imported, err := harnesstest.Read(gab.Format,
			`{"entries":{"s":[{"commit":{"id":"c"},"tool":"cargo","benches":[{"name":"m::a b","value":5,"unit":"`+unit+`"}]}]}}`)
		require.NoError(t, err)
		recorded, err := harnesstest.Read(cargo.Format, "test m::a b   ... bench: 5 "+unit+" (+/- 1)\n")
		require.NoError(t, err)
		before, after := slices.Collect(imported.Reports[0].Results())[0], slices.Collect(recorded.Reports[0].Results())[0]
		assert.Equal(t, before.Workload, after.Workload)
		assert.Equal(t, before.Unit.Quantity, after.Unit.Quantity)
	}
}
