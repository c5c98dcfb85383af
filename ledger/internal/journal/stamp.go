package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// A stamp lists the size and modification time of JetStream's block files, one
// to a line. It is saved when a sound log is closed. If the files still match it
// at the next start, checking the head is enough; if not, something stopped
// uncleanly or touched them, and the whole chain is checked.
type stamp []string

func takeStamp(logDir string) (stamp, error) {
	var s stamp
	err := filepath.WalkDir(logDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".blk" {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		name, err := filepath.Rel(logDir, path)
		s = append(s, fmt.Sprintf("%s\t%d\t%d", filepath.ToSlash(name), info.Size(), info.ModTime().UnixNano()))
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return s, err
}

// loadStamp returns nothing for an unreadable stamp, which then matches no log.
func loadStamp(path string) stamp {
	text, _ := os.ReadFile(path)
	return strings.FieldsFunc(string(text), func(c rune) bool { return c == '\n' })
}

func (s stamp) save(path string) error {
	return folder.WriteFile(path, []byte(strings.Join(s, "\n")+"\n"))
}

// rescue copies the block files that differ from saved. JetStream's recovery cuts
// a block at its first bad record, and with it the good ones that follow. An
// earlier rescue is kept: it is closer to the original.
func (s stamp) rescue(saved stamp, logDir, to string) error {
	if _, err := os.Stat(to); err == nil {
		return nil
	}
	partial := to + ".tmp"
	if err := errors.Join(os.RemoveAll(partial), os.Mkdir(partial, 0o777)); err != nil {
		return err
	}
	for _, line := range s {
		if name, _, _ := strings.Cut(line, "\t"); !slices.Contains(saved, line) {
			if err := copyFile(filepath.Join(logDir, name), filepath.Join(partial, filepath.Base(name))); err != nil {
				return errors.Join(err, os.RemoveAll(partial))
			}
		}
	}
	return os.Rename(partial, to)
}

func copyFile(from, to string) (err error) {
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, src.Close()) }()
	dst, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Sync(), dst.Close())
}
