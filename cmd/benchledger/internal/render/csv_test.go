package render

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCSVKeepsNumbersExactAndFormulasText(t *testing.T) {
	var out strings.Builder
	c := NewCSV(&out, false, "header")
	c.Row(Int(-3), Int(uint64(math.MaxUint64)), Float(new(-0.30000000000000004)), Float(nil), Bool(true))
	c.Row(String("=1+1"), String("-3"), String(" @SUM(A1)"), String("a=b"), String(`x,"y"`))
	require.NoError(t, c.Flush())
	assert.Equal(t, `header
-3,18446744073709551615,-0.30000000000000004,,true
'=1+1,'-3,' @SUM(A1),a=b,"x,""y"""
`, out.String())
}

func TestCSVReadsBackWithoutFormulas(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	for i := range 3000 {
		text, terminal := hostileText(r, 5), i%2 == 0
		var out strings.Builder
		c := NewCSV(&out, terminal, "text", "n")
		c.Row(String(text), Int(i))
		require.NoError(t, c.Flush())
		rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		require.NoError(t, err)
		require.Len(t, rows, 2)
		require.NotRegexp(t, `^\s*[-=+@]`, rows[1][0])
		if terminal {
			text = Safe(text)
		}
		require.Equal(t, strings.ReplaceAll(text, "\r\n", "\n"), strings.TrimPrefix(rows[1][0], "'")) // the reader drops the CR
	}
}
