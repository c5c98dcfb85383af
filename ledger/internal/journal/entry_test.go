package journal

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
)

func TestTheLayoutOfAnEntry(t *testing.T) {
	e := entry{kind: packed, previous: events.Digest{0xaa}, time: 5, first: 7, count: 2, sequence: 3, body: packOf("ab", "c").open().plain}
	zeros := strings.Repeat("00", 31)
	assert.Equal(t, "424c4752"+"0002"+"01"+"aa"+zeros+"0000000000000005"+"0000000000000007"+"00000002"+
		"0000000000000003"+"00000026"+"a5a96d75"+
		"046162"+"0363"+"02"+"01"+zeros, hex.EncodeToString(e.marshal()))
}

func framed(plain []byte) []byte { return compressor().EncodeAll(plain, nil) }

func TestMalformedBlocks(t *testing.T) {
	sound := packOf("ab", "c").open().plain
	for name, b := range map[string]block{
		"not compressed":                  {[]byte{0xff}, 1},
		"a false length":                  {[]byte{0xff, 0xff, 0xff, 0xff, 0x0f, 0}, 1},
		"fewer events than listed":        {s2.Encode(nil, sound), 3},
		"more events than listed":         {s2.Encode(nil, sound), 1},
		"a frame cut short":               {framed(sound)[:12], 2},
		"a frame beyond the limit":        {framed(make([]byte, maxBlock+1)), 1},
		"fewer events in a frame":         {framed(sound), 3},
		"a leaf cut short":                {s2.Encode(nil, sound[:2]), 1},
		"a batch's end cut short":         {s2.Encode(nil, sound[:len(sound)-1]), 2},
		"a batch that starts before time": {s2.Encode(nil, sound[3:]), 1},
	} {
		_, err := b.items(1)
		assert.Error(t, err, name)
	}
}

// resealed makes a changed entry's length and checksum right, as a forger would.
func resealed(raw []byte) []byte {
	if len(raw) >= headerSize {
		binary.BigEndian.PutUint32(raw[lengthAt:], uint32(len(raw)-headerSize))
		binary.BigEndian.PutUint32(raw[checksumAt:], checksum(raw))
	}
	return raw
}

func FuzzEntry(f *testing.F) {
	f.Add([]byte(magic + "\x00\x00\x01" + strings.Repeat("0", headerSize))) // there is no format 0
	for _, kind := range []entryKind{packed, fragment, closing} {
		f.Add((&entry{kind: kind, first: 1, count: 1, sequence: 1, body: make([]byte, fragmentRefSize)}).marshal())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, data := range [][]byte{data, resealed(bytes.Clone(data))} {
			if e, err := parseEntry(data); err == nil {
				require.Equal(t, data, e.marshal())
			}
		}
	})
}

func FuzzBlock(f *testing.F) {
	f.Add(packOf("ab", "", "c").open().plain, uint32(3))
	f.Fuzz(func(t *testing.T, plain []byte, count uint32) {
		for _, data := range [][]byte{plain, s2.Encode(nil, plain), framed(plain), append([]byte(frameMagic), plain...)} {
			if items, err := (block{data, count}).items(1); err == nil {
				require.Len(t, items, int(count))
			}
		}
		leaves := bytes.Split(plain, []byte{0})
		p := packOf(strings.Split(string(plain), "\x00")...)
		p.endBlock()
		var position uint64
		for _, b := range p.blocks {
			items, err := b.items(position + 1)
			require.NoError(t, err)
			for _, item := range items {
				require.Equal(t, string(leaves[position]), string(item.Leaf))
				position++
			}
		}
		require.EqualValues(t, len(leaves), position)
	})
}
