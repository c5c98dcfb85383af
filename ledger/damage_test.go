package ledger_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// blocks returns the paths of JetStream's block files.
func blocks(s *Store, t *testing.T) []string { return files(t, s.Path("log"), "*.blk") }

// offsetOf finds the entry that starts at a position in a block file.
func offsetOf(t *testing.T, block []byte, position uint64) int {
	for offset := 0; ; offset++ {
		next := bytes.Index(block[offset:], []byte("BLGR\x00\x02"))
		require.GreaterOrEqual(t, next, 0)
		offset += next
		if binary.BigEndian.Uint64(block[offset+47:]) == position {
			return offset
		}
	}
}

// reportsDamage opens the store twice, since the first start must not hide
// from the second what it found.
func reportsDamage(s *Store, t *testing.T, position uint64) {
	t.Helper()
	for range 2 {
		s.Open()
		require.NotNil(t, s.Damage())
		assert.Equal(t, position, s.Damage().Position, s.Damage().Cause)
		v, err := s.Verify(t.Context(), ledger.VerifyOptions{Projections: true})
		require.NoError(t, err)
		assert.False(t, v.OK)
		assert.Equal(t, position, v.Damage.Position, v.Damage.Cause)

		var last uint64
		err = s.Log(t.Context(), ledger.LogFilter{}, func(r *events.Record) error { last = r.Position; return nil })
		assert.ErrorContains(t, err, fmt.Sprint("damaged at position ", position))
		assert.Equal(t, position-1, last, "what precedes the damage can be read")
		_, err = s.Try(Retract("m1"))
		assert.ErrorAs(t, err, new(*ledger.Damage))
		_, err = s.Rebuild(t.Context())
		assert.ErrorAs(t, err, new(*ledger.Damage))
		s.MustClose()
	}
}

func resumes(s *Store, t *testing.T, events uint64) {
	t.Helper()
	s.Open()
	require.Nil(t, s.Damage())
	s.Add(Measured{Key: "resumed"}.With(Timed("a", 1)))
	assert.Equal(t, events+4, s.MustVerify().Events)
}

func TestAFlippedBit(t *testing.T) {
	sound := filled(t) // entries start at positions 1, 7, 12, 17, 22 and 27
	boards := sound.Boards()
	sound.MustClose()
	// JetStream's own record begins with its length and sequence number, before the subject and headers.
	inLength := func(block []byte, entry int) int {
		return bytes.LastIndex(block[:entry], []byte("benchledger.log")) - 20
	}
	inSequence := func(block []byte, entry int) int { return inLength(block, entry) + 8 }
	inBody := func(_ []byte, entry int) int { return entry + 100 }
	inTime := func(block []byte, entry int) int { return inLength(block, entry) + 12 }
	for _, c := range []struct {
		name                  string
		position              uint64
		where                 func([]byte, int) int
		rot, headless, healed bool
	}{
		{name: "in the first entry", position: 1, where: inBody},
		{name: "in a middle entry", position: 12, where: inBody},
		{name: "in the last entry", position: 27, where: inBody},
		{name: "with no head file", position: 12, where: inBody, headless: true},
		{name: "in the last entry, with no head file", position: 27, where: inBody, headless: true},
		{name: "by rot", position: 12, where: inBody, rot: true},
		{name: "by rot in the last entry", position: 27, where: inBody, rot: true},
		{name: "in a record's length", position: 12, where: inLength, healed: true},
		{name: "in a record's sequence number", position: 12, where: inSequence, healed: true},
		{name: "in a record's time", position: 27, where: inTime, healed: true},
		{name: "in the first record's length", position: 1, where: inLength, healed: true},
		{name: "by rot in a record's length", position: 12, where: inLength, rot: true, healed: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cloned(t, sound)
			block := blocks(s, t)[0]
			offset := c.where(read(t, block), offsetOf(t, read(t, block), c.position))
			if c.rot {
				rot(t, block, offset)
			} else {
				flip(t, block, offset)
			}
			flipped := read(t, block)
			if c.headless {
				remove(t, s.Path("head"))
			}
			if c.healed {
				resumes(s, t, 31)
				assert.Contains(t, s.Notices.Text, "no event is lost")
				assert.Equal(t, flipped, read(t, files(t, s.Path("damaged"), "*.blk")[0]), "the evidence is kept")
				return
			}
			reportsDamage(s, t, c.position)
			s.Open()
			assert.Equal(t, boards, s.Boards(), "the projections still answer")
			s.MustClose()

			require.True(t, bytes.Equal(flipped, read(t, block)), "the file is left as it is")
			flip(t, block, offset)
			resumes(s, t, 31)
		})
	}
}

func TestLostFiles(t *testing.T) {
	sound := filled(t)
	sound.MustClose()
	older := cloned(t, sound)
	sound.Open()
	sound.Add(Retract("m2"))
	sound.Add(Retract("m3"))
	sound.MustClose()
	putBack := func(t *testing.T, s *Store) { replace(t, s.Path("log"), older.Path("log")) }
	deleteLog := func(t *testing.T, s *Store) { remove(t, s.Path("log")) }
	for _, c := range []struct {
		name     string
		position uint64
		harm     func(*testing.T, *Store)
		without  string
	}{
		{"a cut block", 17, func(t *testing.T, s *Store) {
			block := read(t, blocks(s, t)[0])
			write(t, blocks(s, t)[0], block[:offsetOf(t, block, 17)+10])
		}, ""},
		{"the only block", 1, func(t *testing.T, s *Store) { remove(t, blocks(s, t)...) }, ""},
		{"the log folder", 1, deleteLog, ""},
		{"the log folder and the head", 1, deleteLog, "head"},
		{"an older log", 32, putBack, ""},
		{"an older log and no head", 32, putBack, "head"},
		{"an older log and no projections", 32, putBack, "projections"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cloned(t, sound)
			c.harm(t, s)
			if c.without != "" {
				remove(t, s.Path(c.without))
			}
			reportsDamage(s, t, c.position)
			replace(t, s.Path("log"), sound.Path("log"))
			resumes(s, t, 33)
		})
	}
	t.Run("a gap shows though nothing else knows how long the log was", func(t *testing.T) {
		s := cloned(t, sound)
		block := blocks(s, t)[0]
		flip(t, block, offsetOf(t, read(t, block), 12)+100)
		remove(t, append(files(t, s.Path("log"), "index.db"), s.Path("head"), s.Path("projections"))...)
		reportsDamage(s, t, 12)
	})
	for _, name := range []string{"meta.inf", "meta.sum", "index.db"} {
		t.Run("JetStream's own "+name+" is made again", func(t *testing.T) {
			for _, harm := range []func(string){func(path string) { remove(t, path) }, func(path string) { rot(t, path, 5) }} {
				s := cloned(t, sound)
				harm(files(t, s.Path("log"), name)[0])
				resumes(s, t, 33)
			}
		})
	}
	t.Run("a write that a crash tore is no damage", func(t *testing.T) {
		s := cloned(t, older)
		write(t, blocks(s, t)[0], read(t, blocks(sound, t)[0])[:len(read(t, blocks(s, t)[0]))+50])
		resumes(s, t, 31)
	})
	t.Run("the head and the stamp are made again", func(t *testing.T) {
		s := cloned(t, sound)
		write(t, s.Path("head"), []byte("torn"))
		remove(t, s.Path("stamp"))
		resumes(s, t, 33)
	})
	t.Run("entries that were stored but never acknowledged count", func(t *testing.T) {
		s := cloned(t, older)
		replace(t, s.Path("log"), sound.Path("log"))
		resumes(s, t, 33)
		assert.NotNil(t, s.MustRun("m3").Retraction)
	})
}

func TestOneBlockAmongSeveral(t *testing.T) {
	sound := filled(t)
	sound.Add(bulky("big", 6, 400_000))
	sound.Add(Retract("m2"))
	sound.MustClose()
	require.Len(t, blocks(sound, t), 3)

	for i, position := range []uint64{1, 32} {
		t.Run(fmt.Sprint("block ", i+1, " deleted"), func(t *testing.T) {
			s := cloned(t, sound)
			block := blocks(s, t)[i]
			remove(t, block)
			reportsDamage(s, t, position)
			write(t, block, read(t, blocks(sound, t)[i]))
			resumes(s, t, 41)
		})
	}
	readBig := func(t *testing.T, s *Store) error {
		return s.Results(t.Context(), s.Scope, "big", func(*events.Document) error { return nil })
	}
	t.Run("rotten, and found by the first read", func(t *testing.T) {
		s := cloned(t, sound)
		block := blocks(s, t)[1]
		rot(t, block, 1000)
		rotten := read(t, block)
		s.Open()
		require.Nil(t, s.Damage())
		assert.ErrorAs(t, readBig(t, s), new(*ledger.Damage))
		s.MustClose()
		reportsDamage(s, t, 32)

		require.True(t, bytes.Equal(rotten, read(t, block)), "the file is left as it is")
		flip(t, block, 1000)
		resumes(s, t, 41)
	})
	t.Run("rotten between entries, and healed by the next write", func(t *testing.T) {
		s := cloned(t, sound)
		rot(t, blocks(s, t)[1], 10) // in the sequence number of its first record
		s.Open()
		require.NoError(t, readBig(t, s))
		s.Add(Retract("m3"))
		assert.DirExists(t, s.Path("damaged"))
		s.MustClose()
		resumes(s, t, 42)
	})
}

func TestProjectionsAreRebuiltUnasked(t *testing.T) {
	sound := filled(t)
	sound.Add(bulky("wide", 150, 1)) // so that tables have several blocks
	answers := func(s *Store) string {
		return s.JSON([]any{s.MustRuns(), s.Boards(), s.MustHistory(), s.MustResults("m1")})
	}
	want := answers(sound)
	sound.MustClose()
	garble := func(glob string, fraction float64) func(*testing.T, *Store) {
		return func(t *testing.T, s *Store) {
			paths := files(t, s.Path("projections"), glob)
			require.NotEmpty(t, paths)
			for _, path := range paths {
				if size := len(read(t, path)); size > 0 {
					flip(t, path, int(float64(size-1)*fraction))
				} else {
					write(t, path, []byte("what a crash left of a record"))
				}
			}
		}
	}
	harms := map[string]func(*testing.T, *Store){
		"deleted":          func(t *testing.T, s *Store) { remove(t, s.Path("projections")) },
		"a table deleted":  func(t *testing.T, s *Store) { remove(t, files(t, s.Path("projections"), "*.sst")...) },
		"manifest deleted": func(t *testing.T, s *Store) { remove(t, files(t, s.Path("projections"), "*[mM][aA][nN]*")...) },
		"manifest":         garble("MANIFEST-*", 0.5),
		"manifest's end":   garble("MANIFEST-*", 1),
		"options":          garble("OPTIONS-*", 0.02),
		"write-ahead log":  garble("*.log", 0.5),
		"a file in their place": func(t *testing.T, s *Store) {
			remove(t, s.Path("projections"))
			write(t, s.Path("projections"), nil)
		},
		"another ledger's": func(t *testing.T, s *Store) {
			other := filled(t)
			other.Add(bulky("longer", 200, 1))
			other.MustClose()
			replace(t, s.Path("projections"), other.Path("projections"))
		},
		"outdated": func(t *testing.T, s *Store) {
			defer ledger.RaiseAProjectionVersion()()
			s.Open()
			assert.Equal(t, want, answers(s))
			s.MustClose()
		},
	}
	for eighth := range 9 {
		harms[fmt.Sprint("table at ", eighth, " eighths")] = garble("*.sst", float64(eighth)/8)
	}
	for i, name := range slices.Sorted(maps.Keys(harms)) {
		t.Run(name, func(t *testing.T) {
			s := cloned(t, sound)
			harms[name](t, s)
			s.Open()
			require.Nil(t, s.Damage())
			if i%2 == 0 { // some meet the harm in a query, and the others in a write
				assert.Equal(t, want, answers(s))
			}
			assert.Zero(t, s.Add(bulky("wide", 150, 1)).Events)
			assert.Equal(t, want, answers(s))
			// Rows that nothing above has read may be found out only now.
			v, err := s.Verify(t.Context(), ledger.VerifyOptions{Projections: true})
			require.NoError(t, err)
			require.Nil(t, v.Damage)
			s.MustClose()
			resumes(s, t, 184)
		})
	}
}

func TestACopyOfAnOpenStoreRecoversAsAfterACrash(t *testing.T) {
	running := filled(t)
	want := running.Everything()
	for name, harm := range map[string]func([]byte) []byte{
		"as it is":                  func(wal []byte) []byte { return wal },
		"a cut write-ahead log":     func(wal []byte) []byte { return wal[:len(wal)/2] },
		"a garbled write-ahead log": func(wal []byte) []byte { return bytes.ReplaceAll(wal, []byte("print"), []byte("paint")) },
	} {
		t.Run(name, func(t *testing.T) {
			s := cloned(t, running)
			for _, path := range files(t, s.Path("projections"), "*.log") {
				write(t, path, harm(read(t, path)))
			}
			s.Open()
			assert.Equal(t, want, s.Everything())
			s.MustClose()
			resumes(s, t, 31)
		})
	}
}
