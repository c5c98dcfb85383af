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
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func backUp(s *Store, t *testing.T, dir string) ledger.BackedUp {
	t.Helper()
	done, err := ledger.Backup(t.Context(), s.Ledger, dir, ledger.Options{})
	require.NoError(t, err)
	return done
}

// unopened returns a store whose folder does not exist yet.
func unopened(t *testing.T, like *Store) *Store {
	s := like.In(t, Project)
	s.Dir, s.Notices, s.Ledger = filepath.Join(Scratch(t), "new"), &Notices{}, nil
	t.Cleanup(func() {
		if s.Ledger != nil {
			s.MustClose()
		}
	})
	return s
}

func restore(s *Store, dir string) (ledger.Restored, error) {
	return ledger.Restore(Background, dir, s.Dir, s.Options())
}

// backedUp returns a closed store of 33 events, and a backup of it in three segments.
func backedUp(t *testing.T) (s *Store, dir, everything string) {
	s, dir = filled(t), Scratch(t)
	backUp(s, t, dir)
	for _, run := range []string{"m2", "m3"} {
		s.Add(Retract(run))
		backUp(s, t, dir)
	}
	everything = s.Everything()
	s.MustClose()
	return s, dir, everything
}

func copied(t *testing.T, dir string) string {
	other := Scratch(t)
	replace(t, other, dir)
	for _, path := range files(t, other, "*") {
		require.NoError(t, os.Chmod(path, 0o666))
	}
	return other
}

func TestABackupAddsOnlyWhatIsNew(t *testing.T) {
	s, dir := filled(t), Scratch(t)
	assert.EqualValues(t, 31, backUp(s, t, dir).NewEvents)
	first := files(t, dir, "*.seg")
	require.Len(t, first, 1)
	before := read(t, first[0])
	assert.Zero(t, backUp(s, t, dir).NewSegments)

	s.Add(bulky("big", 6, 400_000)) // fragments, and more than one segment takes
	done := backUp(s, t, dir)
	assert.Equal(t, []any{uint64(9), 2, s.MustVerify().Head}, []any{done.NewEvents, done.NewSegments, done.Head})
	assert.Equal(t, before, read(t, first[0]))

	restored := unopened(t, s)
	got, err := restore(restored, dir)
	require.NoError(t, err)
	assert.Equal(t, ledger.Restored{LogEnd: done.LogEnd, Restored: 40}, got)
	restored.Open()
	assert.Equal(t, done.Head, restored.MustVerify().Head)
	assert.Equal(t, s.JSON(s.MustRuns()), restored.JSON(restored.MustRuns()))
}

func TestRestoringIntoALedgerThatExists(t *testing.T) {
	behind := filled(t)
	behind.MustClose()
	s, dir := cloned(t, behind), Scratch(t)
	s.Open()
	s.Add(Retract("m2"))
	backUp(s, t, dir)
	want := s.Everything()

	for _, restored := range []uint64{1, 0} {
		got, err := restore(behind, dir)
		require.NoError(t, err)
		assert.Equal(t, restored, got.Restored)
	}
	behind.Open()
	assert.Equal(t, want, behind.Everything())
	behind.Add(Retract("m3"))
	behind.MustClose()
	got, err := restore(behind, dir)
	require.NoError(t, err)
	assert.EqualValues(t, 33, got.Events, "a ledger that is ahead keeps what it has")

	s.Add(Retract("m4"))
	backUp(s, t, dir)
	_, err = restore(behind, dir)
	assert.ErrorContains(t, err, "another history")
	behind.Open()
	_, err = ledger.Backup(t.Context(), behind.Ledger, dir, ledger.Options{})
	assert.ErrorContains(t, err, "another history")
	_, err = ledger.Backup(t.Context(), NewStore(t).Ledger, dir, ledger.Options{})
	assert.ErrorContains(t, err, "goes up to position 33, and the ledger does not")
}

func TestADamagedBackup(t *testing.T) {
	s, sound, want := backedUp(t)
	s.Open()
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
			_, err = restore(restored, dir)
			assert.ErrorContains(t, err, "the backup is damaged")
			assert.NoDirExists(t, restored.Dir)

			backUp(s, t, dir)
			_, err = restore(restored, dir)
			require.NoError(t, err, "the next backup has mended it")
			restored.Open()
			assert.Equal(t, want, restored.Everything())
		})
	}
}

func TestADamagedStoreIsMended(t *testing.T) {
	sound, dir, want := backedUp(t)
	older := copied(t, dir) // it lacks positions 32 and 33
	remove(t, append(files(t, older, "*.seg")[1:], filepath.Join(older, "head"))...)
	flipAt := func(s *Store, position uint64) {
		block := blocks(s, t)[0]
		rot(t, block, offsetOf(t, read(t, block), position)+100)
	}
	for name, c := range map[string]struct {
		harm     func(*Store)
		backup   string
		restored uint64
	}{
		"from an older backup and its own later entries": {func(s *Store) { flipAt(s, 12) }, older, 5},
		"in two places":      {func(s *Store) { flipAt(s, 1); flipAt(s, 33) }, dir, 7},
		"with no log folder": {func(s *Store) { remove(t, s.Path("log")) }, dir, 33},
		"with no head":       {func(s *Store) { flipAt(s, 33); remove(t, s.Path("head"), s.Path("projections")) }, dir, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := cloned(t, sound)
			c.harm(s)
			got, err := restore(s, c.backup)
			require.NoError(t, err)
			assert.Equal(t, []any{true, c.restored}, []any{got.Mended, got.Restored})
			s.Open()
			assert.Equal(t, want, s.Everything())
			s.MustClose()
			resumes(s, t, 33)
		})
	}
	t.Run("and says so if its end is unknown", func(t *testing.T) {
		s := cloned(t, sound)
		block := blocks(s, t)[0]
		write(t, block, read(t, block)[:offsetOf(t, read(t, block), 33)+50])
		remove(t, s.Path("head"), s.Path("projections"))
		saved, err := ledger.Salvage(t.Context(), ledger.Remains{Store: s.Dir}, Scratch(t), s.Options())
		require.NoError(t, err)
		assert.True(t, saved.EndUnknown)
		got, err := restore(s, older)
		require.NoError(t, err)
		assert.Equal(t, []any{uint64(32), true}, []any{got.Events, got.EndUnknown})
		assert.Len(t, files(t, s.Path("damaged"), "*.blk"), 1)
	})
	t.Run("when all but the stamp is gone", func(t *testing.T) {
		s := cloned(t, sound)
		remove(t, blocks(s, t)[0], s.Path("head"), s.Path("projections"))
		for range 2 {
			s.Open()
			assert.NotNil(t, s.Damage())
			s.MustClose()
		}
		_, err := restore(s, dir)
		require.NoError(t, err)
		resumes(s, t, 33)
	})
	t.Run("but not if the backup lacks the same", func(t *testing.T) {
		s := cloned(t, sound)
		flipAt(s, 32)
		before := read(t, blocks(s, t)[0])
		_, err := restore(s, older)
		assert.ErrorContains(t, err, "neither the store nor the backup has positions 32,")
		assert.Equal(t, before, read(t, blocks(s, t)[0]))
	})
	t.Run("and never from another ledger", func(t *testing.T) {
		_, foreign, _ := backedUp(t)
		s := cloned(t, sound)
		flipAt(s, 12)
		remove(t, s.Path("head"), s.Path("projections"))
		_, err := restore(s, foreign)
		assert.ErrorContains(t, err, "is not a backup of the ledger")
	})
	t.Run("a backup of it holds what precedes the damage", func(t *testing.T) {
		s, dir := cloned(t, sound), Scratch(t)
		flipAt(s, 17)
		s.Open()
		done, err := ledger.Backup(t.Context(), s.Ledger, dir, ledger.Options{})
		assert.ErrorContains(t, err, "damaged at position 17")
		assert.EqualValues(t, 11, done.Events, "nothing vouches for the entry before it")
	})
}

func TestAContinuousBackupEndsWithTheLastWrite(t *testing.T) {
	s, dir := filled(t), Scratch(t)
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
	s.Add(Retract("m2"))
	stop()
	assert.EqualValues(t, 32, <-reached)
	_, more := <-reached
	assert.False(t, more)
	v, err := ledger.VerifyBackup(t.Context(), dir)
	require.NoError(t, err)
	assert.True(t, v.OK, "what was deleted meanwhile is written again")
}

func TestABackupLeavesOtherFilesAlone(t *testing.T) {
	s, theirs, ours := filled(t), Scratch(t), Scratch(t)
	write(t, filepath.Join(theirs, "head"), []byte("mine"))
	_, err := ledger.Backup(t.Context(), s.Ledger, theirs, ledger.Options{})
	require.ErrorContains(t, err, "holds head and no backup")
	assert.Equal(t, "mine", string(read(t, filepath.Join(theirs, "head"))))

	backUp(s, t, ours)
	write(t, filepath.Join(ours, "scan.seg"), []byte("mine"))
	assert.Empty(t, backUp(s, t, ours).Mended)
	assert.FileExists(t, filepath.Join(ours, "scan.seg"))
}
