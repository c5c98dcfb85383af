package ledger_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/corrections"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// salvaged returns what is saved of a closed store once the entries at some positions are damaged.
func salvaged(t *testing.T, sound *Store, backup string, positions ...uint64) (*Store, ledger.Salvaged) {
	t.Helper()
	damaged, saved := cloned(t, sound), unopened(t, sound)
	block := blocks(damaged, t)[0]
	for _, position := range positions {
		flip(t, block, offsetOf(t, read(t, block), position)+100)
	}
	before := read(t, block)
	done, err := ledger.Salvage(t.Context(), ledger.Remains{Store: damaged.Dir, Backup: backup}, saved.Dir, saved.Options())
	require.NoError(t, err)
	assert.Equal(t, before, read(t, block))
	assert.JSONEq(t, saved.JSON(done), string(read(t, saved.Path("salvage.json"))))
	saved.Open()
	assert.Equal(t, done.Head, saved.MustVerify().Head)
	return saved, done
}

func keysOf(s *Store) []string {
	return Each(s.MustRuns(), func(r ledger.RunSummary) string { return r.Key })
}

func TestSalvageKeepsWhatFollowsTheDamage(t *testing.T) {
	sound, backup, everything := backedUp(t) // m2 is at 12-16, and is retracted at 32; m3 at 33

	saved, done := salvaged(t, sound, "", 12, 33)
	assert.Equal(t, []string{"m5", "m4", "m3", "m1", "j1"}, keysOf(saved))
	assert.EqualValues(t, 11, done.Exact)
	assert.Equal(t, []ledger.Span{{First: 12, Last: 16}, {First: 33, Last: 33}}, done.Lost)
	assert.Equal(t, []ledger.LostRun{{Project: Project, Run: "m2", Events: 5}}, done.Runs)
	assert.Equal(t, []string{"m2", "m3"}, Each(done.Corrections, func(c corrections.Correction) string { return c.Run }))
	require.Len(t, done.LeftOut, 1)
	assert.Contains(t, done.LeftOut[0].Cause, `unknown run "m2"`)
	assert.True(t, done.Named)

	saved.Add(Measured{Key: "m2", Order: 2}.With(Timed("parse", 11)))
	saved.AddJSON(string(read(t, saved.Path("left-out.jsonl"))))
	assert.NotNil(t, saved.MustRun("m2").Retraction, "what was left out can be appended once it has its run")

	saved, done = salvaged(t, sound, backup, 12, 33)
	assert.Equal(t, everything, saved.Everything())
	assert.Equal(t, []any{uint64(33), 0}, []any{done.Exact, len(done.Lost)})
}

func TestSalvageNeverChangesAVerdict(t *testing.T) {
	sound := NewStore(t)
	run := Judged{Key: "j", By: "impl", Points: Cases("1 1 1")}
	sound.Add(SortSpec, Declare("impl"), run.Start())
	for _, c := range run.Cases() {
		sound.Add(c)
	}
	sound.Add(run.Finish())
	sound.MustClose()

	saved, done := salvaged(t, sound, "", 5)
	assert.False(t, saved.MustRun("j").Complete)
	assert.Equal(t, []ledger.LostRun{{Project: Project, Run: "j", Events: 5, Saved: 3}}, done.Runs)
	require.Len(t, done.LeftOut, 1)
	assert.Contains(t, done.LeftOut[0].Cause, "stays unfinished")
}

func TestSalvageSavesTheWholeRunsOfABrokenBatch(t *testing.T) {
	sound := NewStore(t)
	var all []events.Event
	for _, key := range []string{"a", "b", "c"} {
		all = append(all, bulky(key, 4, 40_000).Events()...)
	}
	sound.Add(all)
	want := sound.JSON(sound.MustResults("c"))
	sound.MustClose()
	damaged, saved := cloned(t, sound), unopened(t, sound)
	flip(t, blocks(damaged, t)[0], len(read(t, blocks(damaged, t)[0]))*5/12)

	done, err := ledger.Salvage(t.Context(), ledger.Remains{Store: damaged.Dir}, saved.Dir, saved.Options())
	require.NoError(t, err)
	saved.Open()
	assert.Equal(t, []string{"c", "a"}, keysOf(saved))
	assert.Equal(t, want, saved.JSON(saved.MustResults("c")))
	accounted := done.Events
	for _, s := range append(done.Lost, Each(done.LeftOut, func(l ledger.LeftOut) ledger.Span { return l.Span })...) {
		accounted += s.Len()
	}
	assert.EqualValues(t, len(all)+1, accounted, "each event is saved, lost or left out, and run a is sealed anew")
}

func TestSalvageRemovesNothingThatWasThere(t *testing.T) {
	s, dir := filled(t), Scratch(t)
	s.MustClose()
	source, file := filepath.Join(dir, "new.partial"), filepath.Join(dir, "notes")
	require.NoError(t, os.CopyFS(source, os.DirFS(s.Dir)))
	write(t, file, []byte("mine"))
	for _, taken := range []string{file, source} {
		_, err := ledger.Salvage(t.Context(), ledger.Remains{Store: source}, taken, s.Options())
		require.ErrorContains(t, err, "is not an empty folder")
	}
	done, err := ledger.Salvage(t.Context(), ledger.Remains{Store: source}, filepath.Join(dir, "new"), s.Options())
	require.NoError(t, err)
	assert.Equal(t, []any{uint64(31), false}, []any{done.Events, done.EndUnknown})
	assert.True(t, ledger.Exists(source))
	assert.Equal(t, "mine", string(read(t, file)))
}

func TestSalvageTakesABackupThatSharesNoEntryWithTheStore(t *testing.T) {
	var backups [2]string
	var s *Store
	for i := range backups {
		s, backups[i] = NewStore(t), Scratch(t)
		for _, key := range []string{"r1", "r2", "r3"} {
			s.Add(Measured{Key: key}.With(Timed("a", 1)))
			if key == "r1" {
				backUp(s, t, backups[i])
			}
		}
		s.MustClose()
	}
	saved, _ := salvaged(t, s, backups[1], 1, 5)
	assert.ElementsMatch(t, []string{"r1", "r3"}, keysOf(saved))

	block := blocks(s, t)[0]
	for _, position := range []uint64{1, 5} {
		flip(t, block, offsetOf(t, read(t, block), position)+100)
	}
	_, err := ledger.Salvage(t.Context(), ledger.Remains{Store: s.Dir, Backup: backups[0]}, Scratch(t), s.Options())
	assert.ErrorContains(t, err, "is not a backup of the ledger")
}
