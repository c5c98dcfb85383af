package runners

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/benchledger/benchledger/events"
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
}

// FileInput describes the file at path, without opening it.
func FileInput(path string) (Input, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Input{}, fileError(path, err)
	}
	if info.IsDir() {
		return Input{}, fileError(path, errors.New("is a folder; name the files in it"))
	}
	in := Input{Name: path, Open: func() (io.ReadCloser, error) { return os.Open(path) }}
	if info.Mode().IsRegular() {
		in.Size, in.ModTime = info.Size(), info.ModTime()
	}
	return in, nil
}

func fileError(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == name {
		err = pathErr.Err
	}
	return text.Locate(events.Origin{File: name}, err)
}

// Text returns r as UTF-8 without a byte-order mark. It reads gzip, UTF-16,
// UTF-32 and Windows-1252, and changes nothing else.
func Text(r io.Reader) (io.Reader, error) {
	decoded, err := text.Decode(r)
	if err != nil {
		return nil, err
	}
	return decoded, nil
}
