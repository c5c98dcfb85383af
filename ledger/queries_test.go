package ledger_test

import (
	"encoding/csv"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger/server"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestOpenRegressionsAsCSV(t *testing.T) {
	s := NewStore(t)
	b := NewBench(s, 2, 0)
	b.Next(10, nil)
	b.Next(2, Costs{1: 2})
	open, err := s.OpenRegressions(Background, s.Scope)
	require.NoError(t, err)
	address, _ := s.Serve(server.Options{})
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+"/api/v1/projects/"+s.Scope.Project+"/regressions", nil)
	require.NoError(t, err)
	request.Header.Set("Accept", "text/csv")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { require.NoError(t, response.Body.Close()) }()
	rows, err := csv.NewReader(response.Body).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 2)
	for column, want := range map[string]string{"name": "b1", "run": "r11", "age": "1", "series": open[0].Series} {
		assert.Equal(t, want, rows[1][slices.Index(rows[0], column)], column)
	}
}
