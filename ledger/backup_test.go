package ledger_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
)

func (s *store) backUp(t *testing.T, dir string) ledger.BackedUp {
	t.Helper()
	done, err := ledger.Backup(t.Context(), s.Ledger, dir, ledger.Options{})
	require.NoError(t, err)
	return done
}

// unopened returns a store whose folder does not exist yet.
func unopened(t *testing.T, like *store) *store {
	s := like.in(t, project)
	s.dir, s.notices, s.Ledger = filepath.Join(scratch(t), "new"), &notices{}, nil
	t.Cleanup(func() {
		if s.Ledger != nil {
			s.close()
		}
	})
	return s
}

func (s *store) restore(dir string) (ledger.Restored, error) {
	return ledger.Restore(background, dir, s.dir, s.options())
}

// backedUp returns a closed store of 33 events, and a backup of it in three segments.
func backedUp(t *testing.T) (s *store, dir, everything string) {
	s, dir = filled(t), scratch(t)
	s.backUp(t, dir)
	for _, run := range []string{"m2", "m3"} {
		s.add(retract(run))
		s.backUp(t, dir)
	}
	everything = s.everything()
	s.close()
	return s, dir, everything
}

func copied(t *testing.T, dir string) string {
	other := scratch(t)
	replace(t, other, dir)
	for _, path := range files(t, other, "*") {
		require.NoError(t, os.Chmod(path, 0o666))
	}
	return other
}

func TestABackupAddsOnlyWhatIsNew(t *testing.T) {
	s, dir := filled(t), scratch(t)
	assert.EqualValues(t, 31, s.backUp(t, dir).NewEvents)
	first := files(t, dir, "*.seg")
	require.Len(t, first, 1)
	before := read(t, first[0])
	assert.Zero(t, s.backUp(t, dir).NewSegments)

	s.add(bulky("big", 6, 400_000)) // fragments, and more than one segment takes
	done := s.backUp(t, dir)
	assert.Equal(t, []any{uint64(9), 2, s.verify().Head}, []any{done.NewEvents, done.NewSegments, done.Head})
	assert.Equal(t, before, read(t, first[0]))

	restored := unopened(t, s)
	got, err := restored.restore(dir)
	require.NoError(t, err)
	assert.Equal(t, ledger.Restored{LogEnd: done.LogEnd, Restored: 40}, got)
	restored.open()
	assert.Equal(t, done.Head, restored.verify().Head)
	assert.Equal(t, s.json(s.runs()), restored.json(restored.runs()))
}

func TestRestoringIntoALedgerThatExists(t *testing.T) {
	behind := filled(t)
	behind.close()
	s, dir := cloned(t, behind), scratch(t)
	s.open()
	s.add(retract("m2"))
	s.backUp(t, dir)
	want := s.everything()

	for _, restored := range []uint64{1, 0} {
		got, err := behind.restore(dir)
		require.NoError(t, err)
		assert.Equal(t, restored, got.Restored)
	}
	behind.open()
	assert.Equal(t, want, behind.everything())
	behind.add(retract("m3"))
	behind.close()
	got, err := behind.restore(dir)
	require.NoError(t, err)
	assert.EqualValues(t, 33, got.Events, "a ledger that is ahead keeps what it has")

	s.add(retract("m4"))
	s.backUp(t, dir)
	_, err = behind.restore(dir)
	assert.ErrorContains(t, err, "another history")
	behind.open()
	_, err = ledger.Backup(t.Context(), behind.Ledger, dir, ledger.Options{})
	assert.ErrorContains(t, err, "another history")
	_, err = ledger.Backup(t.Context(), newStore(t).Ledger, dir, ledger.Options{})
	assert.ErrorContains(t, err, "goes up to position 33, and the ledger does not")
}

func TestADamagedBackup(t *testing.T) {
	s, sound, want := backedUp(t)
	s.open()
	segment := func(dir string, i int) string { return files(t, dir, "*.seg")[i] }
	_, foreign, _ := backedUp(t)
	for name, harm := range map[string]func(dir string){
		"a flipped entry":     func(dir string) { flip(t, segment(dir, 0), 400) },
		"a flipped header":    func(dir string) { flip(t, segment(dir, 1), 20) },
		"a cut":               func(dir string) { write(t, segment(dir, 2), read(t, segment(dir, 2))[:100]) },
		"no first segment":    func(dir string) { remove(t, segment(dir, 0)) },
		"no middle segment":   func(dir string) { remove(t, segment(dir, 1)) },
		"no last segment":     func(dir string) { remove(t, segment(dir, 2)) },
		"a flipped head":      func(dir string) { flip(t, filepath.Join(dir, "head"), 19) },
		"another's first":     func(dir string) { write(t, segment(dir, 0), read(t, segment(foreign, 0))) },
		"another's last":      func(dir string) { write(t, segment(dir, 2), read(t, segment(foreign, 2))) },
		"one under two names": func(dir string) { write(t, segment(dir, 1), read(t, segment(dir, 0))) },
		"no head":             func(dir string) { remove(t, filepath.Join(dir, "head")) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := copied(t, sound)
			harm(dir)
			v, err := ledger.VerifyBackup(t.Context(), dir)
			require.NoError(t, err)
			assert.False(t, v.OK)
			restored := unopened(t, s)
			_, err = restored.restore(dir)
			assert.ErrorContains(t, err, "the backup is damaged")
			assert.NoDirExists(t, restored.dir)

			s.backUp(t, dir)
			_, err = restored.restore(dir)
			require.NoError(t, err, "the next backup has mended it")
			restored.open()
			assert.Equal(t, want, restored.everything())
		})
	}
}

func TestADamagedStoreIsMended(t *testing.T) {
	sound, dir, want := backedUp(t)
	older := copied(t, dir) // it lacks positions 32 and 33
	remove(t, append(files(t, older, "*.seg")[1:], filepath.Join(older, "head"))...)
	flipAt := func(s *store, position uint64) {
		block := s.blocks(t)[0]
		rot(t, block, offsetOf(t, read(t, block), position)+100)
	}
	for name, c := range map[string]struct {
		harm     func(*store)
		backup   string
		restored uint64
	}{
		"from an older backup and its own later entries": {func(s *store) { flipAt(s, 12) }, older, 5},
		"in two places":      {func(s *store) { flipAt(s, 1); flipAt(s, 33) }, dir, 7},
		"with no log folder": {func(s *store) { remove(t, s.path("log")) }, dir, 33},
		"with no head":       {func(s *store) { flipAt(s, 33); remove(t, s.path("head"), s.path("projections")) }, dir, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := cloned(t, sound)
			c.harm(s)
			got, err := s.restore(c.backup)
			require.NoError(t, err)
			assert.Equal(t, []any{true, c.restored}, []any{got.Mended, got.Restored})
			s.open()
			assert.Equal(t, want, s.everything())
			s.close()
			s.resumes(t, 33)
		})
	}
	t.Run("and says so if its end is unknown", func(t *testing.T) {
		s := cloned(t, sound)
		block := s.blocks(t)[0]
		write(t, block, read(t, block)[:offsetOf(t, read(t, block), 33)+50])
		remove(t, s.path("head"), s.path("projections"))
		saved, err := ledger.Salvage(t.Context(), ledger.Remains{Store: s.dir}, scratch(t), s.options())
		require.NoError(t, err)
		assert.True(t, saved.EndUnknown)
		got, err := s.restore(older)
		require.NoError(t, err)
		assert.Equal(t, []any{uint64(32), true}, []any{got.Events, got.EndUnknown})
		assert.Len(t, files(t, s.path("damaged"), "*.blk"), 1)
	})
	t.Run("when all but the stamp is gone", func(t *testing.T) {
		s := cloned(t, sound)
		remove(t, s.blocks(t)[0], s.path("head"), s.path("projections"))
		for range 2 {
			s.open()
			assert.NotNil(t, s.Damage())
			s.close()
		}
		_, err := s.restore(dir)
		require.NoError(t, err)
		s.resumes(t, 33)
	})
	t.Run("but not if the backup lacks the same", func(t *testing.T) {
		s := cloned(t, sound)
		flipAt(s, 32)
		before := read(t, s.blocks(t)[0])
		_, err := s.restore(older)
		assert.ErrorContains(t, err, "neither the store nor the backup has positions 32,")
		assert.Equal(t, before, read(t, s.blocks(t)[0]))
	})
	t.Run("and never from another ledger", func(t *testing.T) {
		_, foreign, _ := backedUp(t)
		s := cloned(t, sound)
		flipAt(s, 12)
		remove(t, s.path("head"), s.path("projections"))
		_, err := s.restore(foreign)
		assert.ErrorContains(t, err, "is not a backup of the ledger")
	})
	t.Run("a backup of it holds what precedes the damage", func(t *testing.T) {
		s, dir := cloned(t, sound), scratch(t)
		flipAt(s, 17)
		s.open()
		done, err := ledger.Backup(t.Context(), s.Ledger, dir, ledger.Options{})
		assert.ErrorContains(t, err, "damaged at position 17")
		assert.EqualValues(t, 11, done.Events, "nothing vouches for the entry before it")
	})
}

func TestAContinuousBackupEndsWithTheLastWrite(t *testing.T) {
	s, dir := filled(t), scratch(t)
	ctx, stop := context.WithCancel(t.Context())
	reached := make(chan uint64, 8)
	go func() {
		defer close(reached)
		s.KeepBackup(ctx, dir, time.Hour, func(done ledger.BackedUp, err error) {
			assert.NoError(t, err)
			reached <- done.Events
		})
	}()
	assert.EqualValues(t, 31, <-reached)
	remove(t, files(t, dir, "*.seg")...)
	require.NoError(t, os.Chtimes(dir, time.Time{}, time.Now().Add(time.Minute))) // as if the pause had passed
	s.add(retract("m2"))
	stop()
	assert.EqualValues(t, 32, <-reached)
	_, more := <-reached
	assert.False(t, more)
	v, err := ledger.VerifyBackup(t.Context(), dir)
	require.NoError(t, err)
	assert.True(t, v.OK, "what was deleted meanwhile is written again")
}

func TestABackupLeavesOtherFilesAlone(t *testing.T) {
	s, theirs, ours := filled(t), scratch(t), scratch(t)
	write(t, filepath.Join(theirs, "head"), []byte("mine"))
	_, err := ledger.Backup(t.Context(), s.Ledger, theirs, ledger.Options{})
	require.ErrorContains(t, err, "holds head and no backup")
	assert.Equal(t, "mine", string(read(t, filepath.Join(theirs, "head"))))

	s.backUp(t, ours)
	write(t, filepath.Join(ours, "scan.seg"), []byte("mine"))
	assert.Empty(t, s.backUp(t, ours).Mended)
	assert.FileExists(t, filepath.Join(ours, "scan.seg"))
}
