package folder

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/benchledger/benchledger/events/atomicfile"
)

// Move renames a store once no other process has it. The error wraps [fs.ErrExist] if the new name is taken.
func Move(ctx context.Context, from, to string, p LockWait) (err error) {
	f, err := Open(ctx, from, false, p)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if runtime.GOOS == "windows" { // it renames no folder with an open file, which also keeps others' stores in place
		err = f.Close()
	}
	if err := errors.Join(err, MakeDir(filepath.Dir(to))); err != nil {
		return err
	}
	if _, err := os.Readlink(from); err == nil {
		err = moveLink(from, to)
		return errors.Join(err, atomicfile.SyncDir(filepath.Dir(to)))
	}
	err = os.Rename(from, to)
	if errors.Is(err, syscall.EXDEV) {
		err = moveAcrossDisks(from, to)
	}
	if err != nil {
		return err
	}
	return errors.Join(atomicfile.SyncDir(filepath.Dir(to)), atomicfile.SyncDir(filepath.Dir(from)))
}

// moveLink leaves the store where its owner put it. A relative link would not survive a rename.
func moveLink(from, to string) error {
	target, err := filepath.EvalSymlinks(from)
	if err != nil {
		return err
	}
	if target, err = filepath.Abs(target); err != nil {
		return err
	}
	if !sameFolder(target, to) {
		if err := os.Symlink(target, to); err != nil {
			return err
		}
	}
	return os.Remove(from)
}

// moveAcrossDisks gives the copy its name only when all of it is durable.
func moveAcrossDisks(from, to string) (err error) {
	staging, err := os.MkdirTemp(filepath.Dir(to), filepath.Base(to)+".partial-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staging)) }()
	if err := os.CopyFS(staging, os.DirFS(from)); err != nil {
		return err
	}
	if err := SyncTree(staging); err != nil {
		return err
	}
	if err := os.Rename(staging, to); err != nil {
		return err
	}
	if err := atomicfile.SyncDir(filepath.Dir(to)); err != nil {
		return err
	}
	// Under another name, what an interrupted removal leaves is not taken for a damaged store.
	if err := os.Rename(from, from+".moved"); err != nil {
		return err
	}
	return os.RemoveAll(from + ".moved")
}
