package projections

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// failsafe is the disk until a write to it fails, and memory on top of it from then
// on. Pebble would panic, in a goroutine of its own. This way it goes on answering,
// while the disk stays as a crash at that moment would have left it.
type failsafe struct {
	vfs.FS
	memory *vfs.MemFS
	cause  atomic.Pointer[error]
}

func newFailsafe(disk vfs.FS, dir string) *failsafe {
	f := &failsafe{FS: disk, memory: vfs.NewMem()}
	_ = f.memory.MkdirAll(dir, 0o777) // it is empty, so nothing is in the way
	return f
}

// failure returns why the disk was given up, or nil.
func (f *failsafe) failure() error {
	if cause := f.cause.Load(); cause != nil {
		return *cause
	}
	return nil
}

// onDisk makes a change, and reports whether the disk is still in use after it.
// That a file is absent is an answer, and no failure.
func (f *failsafe) onDisk(change func() error) (bool, error) {
	if f.cause.Load() != nil {
		return false, nil
	}
	err := change()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.cause.CompareAndSwap(nil, &err)
		return false, nil //nolint:nilerr // it is kept as the cause
	}
	return true, err
}

func (f *failsafe) create(name string, category vfs.DiskWriteCategory, open func() (vfs.File, error)) (vfs.File, error) {
	var file vfs.File
	done, err := f.onDisk(func() (err error) {
		file, err = open()
		return err
	})
	if !done {
		return f.memory.Create(name, category)
	}
	if err != nil {
		return nil, err
	}
	return &failsafeFile{file, f, strings.HasSuffix(name, ".sst")}, nil
}

func (f *failsafe) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return f.create(name, category, func() (vfs.File, error) { return f.FS.Create(name, category) })
}

func (f *failsafe) ReuseForWrite(old, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return f.create(name, category, func() (vfs.File, error) { return f.FS.ReuseForWrite(old, name, category) })
}

// change applies to the disk or else to memory, where what only the disk has is simply left alone.
func (f *failsafe) change(apply func(vfs.FS) error) error {
	done, err := f.onDisk(func() error { return apply(f.FS) })
	if !done {
		_ = apply(f.memory)
	}
	return err
}

func (f *failsafe) Remove(name string) error {
	return f.change(func(on vfs.FS) error { return on.Remove(name) })
}

func (f *failsafe) Rename(old, name string) error {
	return f.change(func(on vfs.FS) error { return on.Rename(old, name) })
}

func (f *failsafe) MkdirAll(dir string, perm os.FileMode) error {
	return f.change(func(on vfs.FS) error { return on.MkdirAll(dir, perm) })
}

// Lock takes none: whoever opens projections holds the store's.
func (f *failsafe) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

func (f *failsafe) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	if file, err := f.memory.Open(name); err == nil {
		return file, nil
	}
	return f.FS.Open(name, options...)
}

func (f *failsafe) Stat(name string) (vfs.FileInfo, error) {
	if f.failure() != nil {
		if info, err := f.memory.Stat(name); err == nil {
			return info, nil
		}
	}
	return f.FS.Stat(name)
}

func (f *failsafe) OpenDir(name string) (vfs.File, error) {
	if f.failure() != nil {
		return f.memory.OpenDir(name)
	}
	dir, err := f.FS.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return &failsafeFile{dir, f, false}, nil
}

func (f *failsafe) List(dir string) ([]string, error) {
	names, err := f.FS.List(dir)
	if f.failure() == nil || (err != nil && !errors.Is(err, fs.ErrNotExist)) {
		return names, err
	}
	more, err := f.memory.List(dir)
	return slices.Compact(slices.Sorted(slices.Values(append(names, more...)))), err
}

// failsafeFile is being written on the disk. Pebble writes a table again if that
// fails, and never reads back its other files, whose writes can so be dropped.
type failsafeFile struct {
	vfs.File
	fs    *failsafe
	table bool
}

func (f *failsafeFile) do(write func() error) error {
	done, err := f.fs.onDisk(write)
	if !done && f.table {
		return f.fs.failure()
	}
	return err
}

func (f *failsafeFile) Write(p []byte) (int, error) {
	err := f.do(func() error {
		_, err := f.File.Write(p)
		return err
	})
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func (f *failsafeFile) Sync() error     { return f.do(f.File.Sync) }
func (f *failsafeFile) SyncData() error { return f.do(f.File.SyncData) }

// SyncTo and Preallocate are hints. The second would take 18 MiB for each write-ahead log.
func (*failsafeFile) SyncTo(int64) (bool, error)     { return false, nil }
func (*failsafeFile) Preallocate(int64, int64) error { return nil }

func (f *failsafeFile) Close() error {
	err := f.File.Close()
	if err == nil {
		return nil
	}
	return f.do(func() error { return err })
}
