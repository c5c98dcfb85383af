package journal

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// realBlock returns the file in which JetStream has stored three entries, and the head after them.
func realBlock(t testing.TB) ([]byte, Head) {
	dir := t.TempDir()
	j, err := Open(t.Context(), dir, nil, func(string) {})
	require.NoError(t, err)
	for range 3 {
		_, err := j.Append(t.Context(), packOf("first", "second"), 5)
		require.NoError(t, err)
	}
	require.NoError(t, j.Close())
	blocks, err := listBlocks(j.path("log"))
	require.NoError(t, err)
	data, err := os.ReadFile(blocks[0].path)
	require.NoError(t, err)
	return data, j.Head()
}

// It pins what we rely on of JetStream's files.
func TestEveryFlippedBitOfABlockShows(t *testing.T) {
	block, _ := realBlock(t)
	state, last := checkBlock(1, block)
	require.Equal(t, []any{blockSound, uint64(3)}, []any{state, last})
	for bit := range 8 * len(block) {
		block[bit/8] ^= 1 << (bit % 8)
		state, _ := checkBlock(1, block)
		require.Equal(t, blockBad, state, "bit %d", bit)
		block[bit/8] ^= 1 << (bit % 8)
	}
	state, _ = checkBlock(1, block[:len(block)-recordHash-1])
	require.Equal(t, blockTorn, state)
}

func TestASurveyLosesOnlyWhatWasHit(t *testing.T) {
	var log []byte
	var head Head
	var ends []int
	for range 12 {
		e := &entry{kind: packed, previous: head.Hash, sequence: head.Sequence + 1, first: head.Position + 1, count: 2, body: []byte(magic + magic)}
		log, head = append(log, e.marshal()...), head.after(e)
		ends = append(ends, len(log))
	}
	rapid.Check(t, func(t *rapid.T) {
		data := bytes.Clone(log)
		var want []Span
		for _, offset := range slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.IntRange(0, len(log)-1), 0, 5, rapid.ID).Draw(t, "hit"))) {
			data[offset] ^= 4
			entry, _ := slices.BinarySearch(ends, offset+1)
			want = AddSpan(want, Span{2*uint64(entry) + 1, 2*uint64(entry) + 2})
		}
		s := NewSurvey(head)
		require.NoError(t, s.addData("", data))
		s.choose()
		lost, end := s.Lost()
		require.Equal(t, []any{want, head.Position, want == nil}, []any{lost, end, s.Whole()})
	})
}

// FuzzFiles covers what reads a store's files: blocks, the entries in them, and the head.
func FuzzFiles(f *testing.F) {
	block, head := realBlock(f)
	f.Add(block, head.Line())
	f.Add((&entry{kind: closing, sequence: 2, first: 1, count: 1, body: fragmentRef{1, head.Hash, 1}.appendTo(nil)}).marshal(), []byte{})
	f.Fuzz(func(t *testing.T, data, line []byte) {
		known, ok := ParseHead(line)
		require.Equal(t, ok, bytes.Equal(line, known.Line()))
		if state, _ := checkBlock(1, data); state == blockSound && len(data) > 0 {
			require.True(t, holdsEntry(data))
		}
		s := NewSurvey(known)
		if s.addData("", append(resealed(bytes.Clone(data)), data...)) != nil {
			return
		}
		s.choose()
		lost, _ := s.Lost()
		for i, span := range lost {
			require.True(t, span.First <= span.Last && (i == 0 || lost[i-1].Last < span.First), "%v", lost)
		}
		if raw, err := ReadEntry(bytes.NewReader(data)); err == nil {
			require.True(t, bytes.HasPrefix(data, raw))
		}
	})
}
