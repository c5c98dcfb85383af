package events

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func travelling(t testing.TB) (*Batch, []byte) {
	b := NewBatch()
	b.Independent = true
	for i, body := range []Body{fullRun(), fullCase(), &PartOpened{Run: "r"}, plainContext(), plainResult("w", "q", 1, 2), someLinks()} {
		e := event(body)
		e.Origin = Origin{[]string{"a.txt", "b.txt"}[i/3], i + 1}
		require.NoError(t, b.Add(e))
	}
	return b, must(b.AppendBinary(nil))
}

func TestBatchesTravelWhole(t *testing.T) {
	b, data := travelling(t)
	merged := must(readLines(logLines(t, b)...))[0]
	got, err := ReadBinary(must(merged.AppendBinary(data)))
	require.NoError(t, err)
	require.Len(t, got, 2)
	for i, want := range []*Batch{b, merged} {
		assert.Equal(t, drafts(t, want), drafts(t, got[i]))
		assert.Equal(t, want.Digest(), got[i].Digest())
		assert.Equal(t, [2]bool{i == 0, i == 1}, [2]bool{got[i].Independent, got[i].Merged()})
	}
}

func TestACutBatchIsRefused(t *testing.T) {
	_, data := travelling(t)
	for n := 1; n < len(data); n++ {
		_, err := ReadBinary(data[:n])
		require.ErrorAs(t, err, new(*InputError), "%d bytes", n)
	}
}

func TestATravellingObjectIsCheckedAgain(t *testing.T) {
	r := plainResult("w", "q", 1)
	r.Workload.Parameters = object(`{"a":1,"b":2}`)
	data := must(must(fill(&PartOpened{Run: "r"}, plainContext(), r)).AppendBinary(nil))
	for _, text := range []string{`{"a":1,"b":2]`, `{"b":2,"a":1}`} {
		_, err := ReadBinary(bytes.Replace(data, []byte(`{"a":1,"b":2}`), []byte(text), 1))
		assert.ErrorContains(t, err, "not a JSON object in canonical form")
	}
}

// Whatever is taken in must be printable by log.
func FuzzReadBinary(f *testing.F) {
	_, data := travelling(f)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		batches, _ := ReadBinary(data)
		for _, b := range batches {
			assert.Len(t, logLines(t, b), b.Len())
		}
	})
}
