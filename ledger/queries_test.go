package ledger_test

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestOpenRegressionsAsCSV(t *testing.T) {
	s := NewStore(t)
	b := NewBench(s, 2, 0)
	b.Next(10, nil)
	b.Next(2, Costs{1: 2})
	open, err := s.OpenRegressions(Background, s.Scope)
	require.NoError(t, err)
	var text strings.Builder
	w := sheet.NewWriter(&text)
	ledger.RegressionsCSV(w, open)
	require.NoError(t, w.Flush())
	rows, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 2)
	for column, want := range map[string]string{"name": "b1", "run": "r11", "age": "1", "series": open[0].Series} {
		assert.Equal(t, want, rows[1][slices.Index(rows[0], column)], column)
	}
}
