package render

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
)

func TestSafeJSONKeepsTheValueHoweverWritesAreCut(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	for range 2000 {
		text := strings.ToValidUTF8(hostileText(r, 10), "?")
		encoded, err := json.Marshal(text)
		require.NoError(t, err)
		var out bytes.Buffer
		w := SafeJSON(&out)
		for piece := range slices.Chunk(encoded, 1+r.IntN(5)) {
			n, err := w.Write(piece)
			require.NoError(t, err)
			require.Len(t, piece, n)
		}
		require.Equal(t, Safe(out.String()), out.String())
		var decoded string
		require.NoError(t, json.Unmarshal(out.Bytes(), &decoded))
		require.Equal(t, text, decoded)
	}
}
