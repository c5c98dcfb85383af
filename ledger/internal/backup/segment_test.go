package backup

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/journal"
)

func FuzzSegment(f *testing.F) {
	whole := endSegment(append(beginSegment(journal.Head{}), "entries"...), journal.Head{Sequence: 1, Position: 4, Time: 5, Hash: events.Digest{6}})
	f.Add(whole[:len(whole)-4])
	f.Fuzz(func(t *testing.T, unsummed []byte) {
		data := binary.BigEndian.AppendUint32(slices.Clone(unsummed), crc32.Checksum(unsummed, castagnoli))
		s, err := parseSegment(data)
		if err != nil {
			return
		}
		require.Equal(t, data, endSegment(append(beginSegment(s.from), data[headerSize:len(data)-trailerSize]...), s.to))
		data[len(data)/2]++
		_, err = parseSegment(data)
		require.Error(t, err)
	})
}
