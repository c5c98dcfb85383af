package child

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// leastPerFile is what an empty file counts as, so that a bound on bytes also bounds the files.
const leastPerFile = 16 << 10

// diskMeter bounds the room that a folder takes. Counting it would disturb what is being timed, so
// that is done only once the file system has lost as much room as the folder had left.
type diskMeter struct {
	folder string
	limit  int64
	// used is the folder's at the last count, and free the file system's.
	used int64
	free room
}

type room struct{ bytes, files int64 }

// newDiskMeter returns nil for a limit of 0.
func newDiskMeter(folder string, limit int64) *diskMeter {
	if limit == 0 {
		return nil
	}
	m := &diskMeter{folder: folder, limit: limit}
	m.count(nil)
	return m
}

func (m *diskMeter) freeRoom() room {
	var s syscall.Statfs_t
	_ = syscall.Statfs(m.folder, &s)                             // zero looks like a full disk, which has the folder counted
	return room{int64(s.Bfree) * int64(s.Bsize), int64(s.Ffree)} //nolint:unconvert // 32 bits on some systems
}

func (m *diskMeter) check(processes []process) error {
	if m == nil {
		return nil
	}
	now := m.freeRoom()
	m.free = room{max(m.free.bytes, now.bytes), max(m.free.files, now.files)} // or room that others free would hide as much
	if m.used+m.free.bytes-now.bytes+(m.free.files-now.files)*leastPerFile > m.limit {
		m.count(processes)
	}
	if m.used > m.limit {
		return Excess(fmt.Sprintf("used too much disk (the limit is %d MiB)", m.limit>>20))
	}
	return nil
}

// count includes the files that were deleted while the processes have them open. A folder that cannot be read could hold anything.
func (m *diskMeter) count(processes []process) {
	m.free, m.used = m.freeRoom(), 0
	seen := map[[2]uint64]bool{}
	add := func(info fs.FileInfo) {
		s := info.Sys().(*syscall.Stat_t)
		if id := [2]uint64{uint64(s.Dev), s.Ino}; !seen[id] { //nolint:unconvert // 32 bits on some systems
			seen[id], m.used = true, m.used+max(s.Blocks*512, leastPerFile)
		}
	}
	_ = filepath.WalkDir(m.folder, func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil {
			add(info)
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			m.used += m.limit + 1
		}
		if m.used > m.limit {
			return fs.SkipAll
		}
		return nil
	})
	for _, p := range processes {
		open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.pid)) // the pattern is sound
		for _, link := range open {
			if info, err := os.Stat(link); err == nil && info.Mode().IsRegular() && info.Sys().(*syscall.Stat_t).Nlink == 0 {
				add(info)
			}
		}
	}
}
