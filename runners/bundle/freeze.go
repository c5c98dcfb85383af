package bundle

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	maxFrozenFiles = 200_000
	maxFrozenBytes = 16 << 30
)

// leftOut names what is no part of a bundle or a submission.
var leftOut = []string{".git", ".benchledger", "__pycache__", ".DS_Store"}

// buildMarkers are the files by which Cargo's and CMake's output folders are known.
var buildMarkers = []string{"CACHEDIR.TAG", "CMakeCache.txt"}

// freezer copies a folder and hashes the copy, so that the id names exactly what is
// built, and building leaves the original alone.
type freezer struct {
	from, to string
	// markers are files whose presence leaves a subfolder out.
	markers []string
	// excluded are files and folders that are left out wherever they are.
	excluded []fs.FileInfo

	maxFiles, maxBytes int64

	hash         hash.Hash
	files, bytes int64
}

// freezer leaves out the solutions that lie within the bundle.
func (b *Bundle) freezer(excluded []fs.FileInfo) freezer {
	return freezer{from: b.dir, excluded: excluded, markers: []string{solutionName}, maxFiles: maxFrozenFiles, maxBytes: maxFrozenBytes}
}

// freezer leaves out what the solution's build makes again.
func (s *Solution) freezer(excluded []fs.FileInfo) freezer {
	f := freezer{from: s.dir, excluded: excluded, maxFiles: maxFrozenFiles, maxBytes: maxFrozenBytes}
	if s.build != "" {
		f.markers = buildMarkers
	}
	return f
}

// statAll passes over the paths that do not exist.
func statAll(paths []string) (found []fs.FileInfo) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			found = append(found, info)
		}
	}
	return found
}

func (f *freezer) freeze() (id string, err error) {
	f.hash = sha256.New()
	f.from, err = filepath.EvalSymlinks(f.from)
	if err == nil {
		err = filepath.WalkDir(f.from, f.visit)
	}
	return hex.EncodeToString(f.hash.Sum(nil)), err
}

func (f *freezer) visit(path string, entry fs.DirEntry, err error) error {
	if err != nil {
		return err
	}
	info, infoErr := entry.Info()
	name, err := filepath.Rel(f.from, path)
	if err := errors.Join(infoErr, err); err != nil {
		return err
	}
	if name != "." && f.skips(path, info) {
		if info.IsDir() {
			return fs.SkipDir
		}
		return nil
	}
	f.files, f.bytes = f.files+1, f.bytes+info.Size()
	if f.files > f.maxFiles || f.bytes > f.maxBytes {
		return fmt.Errorf("%s: has more than %d files or %d MiB", f.from, f.maxFiles, f.maxBytes>>20)
	}
	copied := filepath.Join(f.to, name)
	switch {
	case info.IsDir():
		return os.Mkdir(copied, 0o755)
	case info.Mode().IsRegular():
		kind, mode := "file", fs.FileMode(0o644)
		if info.Mode()&0o100 != 0 {
			kind, mode = "program", 0o755
		}
		content := sha256.New()
		err := copyFile(path, copied, mode, content)
		fmt.Fprintf(f.hash, "%s\x00%s\x00%x\x00", kind, filepath.ToSlash(name), content.Sum(nil))
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		if err != nil {
			return err
		}
		if !filepath.IsAbs(target) && !filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
			return fmt.Errorf("%s: is a link to %s, outside the folder, so a copy would lack it", path, target)
		}
		fmt.Fprintf(f.hash, "link\x00%s\x00%s\x00", filepath.ToSlash(name), target)
		return os.Symlink(target, copied)
	}
	return nil // a pipe, socket or device has no content
}

func (f *freezer) skips(path string, info fs.FileInfo) bool {
	has := func(marker string) bool {
		_, err := os.Lstat(filepath.Join(path, marker))
		return err == nil
	}
	return slices.Contains(leftOut, info.Name()) || (info.IsDir() && slices.ContainsFunc(f.markers, has)) ||
		slices.ContainsFunc(f.excluded, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
}

// copyFile makes a new file, and writes its content to seen as well.
func copyFile(from, to string, mode fs.FileMode, seen io.Writer) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // only read
	return writeFile(to, mode, io.TeeReader(source, seen))
}

func writeFile(path string, mode fs.FileMode, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
