package sheet

import (
	"encoding/csv"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestNumbersStayExactAndFormulasText(t *testing.T) {
	var out strings.Builder
	w := NewWriter(&out)
	w.Header("a b c d e")
	w.Row(Int(-3), Int(uint64(math.MaxUint64)), Float(new(-0.30000000000000004)), Float(nil), Bool(true))
	w.Row(Text("=1+1"), Text("-3"), Text(" @SUM(A1)"), Text("a=b"), Text(`x,"y"`))
	w.Row(Number("-1.50"), Number("-1+A1"), Nonzero(0))
	require.NoError(t, w.Flush())
	assert.Equal(t, `a,b,c,d,e
-3,18446744073709551615,-0.30000000000000004,,true
'=1+1,'-3,' @SUM(A1),a=b,"x,""y"""
-1.50,'-1+A1,,,
`, out.String())
}

func TestAnyTextReadsBackWithoutFormulas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("=+-@ \t\r\n,\"a7µ\x1b"))).Draw(t, "text")
		var out strings.Builder
		w, want := NewWriter(&out), text
		if rapid.Bool().Draw(t, "escaped") {
			w.Escape = strings.NewReplacer("\x1b", "=").Replace
			want = w.Escape(text)
		}
		w.Header("text n")
		w.Row(Text(text), Int(1))
		require.NoError(t, w.Flush())
		rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		require.NoError(t, err)
		require.Len(t, rows, 2)
		require.NotRegexp(t, `^\s*[-=+@]`, rows[1][0])
		require.Equal(t, strings.ReplaceAll(want, "\r\n", "\n"), strings.TrimPrefix(rows[1][0], "'")) // the reader drops the CR
	})
}
