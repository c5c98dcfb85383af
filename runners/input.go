package runners

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/format/criterion"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// Input is a file or a pipe of harness output.
type Input struct {
	// Name is used in messages, and its last element in provenance.
	Name string
	// Open is called once.
	Open func() (io.ReadCloser, error)
	// Size is in bytes, or 0 if unknown.
	Size int64
	// ModTime is zero for a pipe.
	ModTime time.Time

	// path is empty for what is not on disk.
	path string
	// found says that the user named the file's folder, so it need not hold results.
	found bool
}

// FileInput describes the file at path, without opening it.
func FileInput(path string) (Input, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Input{}, fileError(path, err)
	}
	if info.IsDir() {
		return Input{}, fileError(path, errors.New("is a folder, not a file"))
	}
	in := Input{Name: path, Open: func() (io.ReadCloser, error) { return os.Open(path) }}
	if info.Mode().IsRegular() {
		in.Size, in.ModTime = info.Size(), info.ModTime()
		in.path = path
		in.Open = func() (io.ReadCloser, error) { return openChecked(path, info.Size()) }
	}
	return in, nil
}

func openChecked(path string, size int64) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := text.CheckUnpacked(file, size); err != nil {
		_ = file.Close() // only read
		return nil, fileError(path, err)
	}
	return file, nil
}

const maxFolderFiles = 100_000

// PathInputs describes a file, or every file below a folder in lexical order.
// Names that start with a dot are left out, as are Criterion's by-products, and links to folders not followed.
// [Read] passes over those files of a folder that are in no known format.
func PathInputs(path string) (inputs []Input, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		in, err := FileInput(path)
		return []Input{in}, err
	}
	// The separator makes the walk follow a link that the user named.
	root := filepath.Clean(path) + string(filepath.Separator)
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		hidden := name != root && strings.HasPrefix(filepath.Base(name), ".")
		switch {
		case err != nil:
			return fileError(name, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir() || criterion.ByProduct(root, name):
			return nil
		case len(inputs) == maxFolderFiles:
			return fileError(path, fmt.Errorf("the folder has more than %d files; name one inside it", maxFolderFiles))
		}
		if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
			return nil
		}
		in, err := FileInput(name)
		in.found = true
		inputs = append(inputs, in)
		return err
	})
	if err == nil && len(inputs) == 0 {
		err = fileError(path, fmt.Errorf("%w: the folder has no files", errNoResults))
	}
	return inputs, err
}

func fileError(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == name {
		err = pathErr.Err
	}
	return text.Locate(events.Origin{File: name}, err)
}

// Text unpacks gzip, and turns text with a byte-order mark (UTF-8, UTF-16 or UTF-32)
// into UTF-8 without one. It changes nothing else.
func Text(r io.Reader) (io.Reader, error) { return text.Decode(r) }
