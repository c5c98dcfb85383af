package runners

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/benchledger/benchledger/events"
)

// CheckAttachments refuses files for [Options.Attach] before a harness runs. It may yet write those that are absent.
func CheckAttachments(paths []string) error {
	_, err := readAttachments(slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		info, err := os.Stat(path)
		return errors.Is(err, fs.ErrNotExist) || (err == nil && info.Mode()&fs.ModeNamedPipe != 0) // a pipe can be read only once
	}))
	return err
}

func readAttachments(paths []string) (files []events.RunAttached, _ error) {
	if len(paths) > events.MaxAttachments {
		return nil, fmt.Errorf("--attach: %d files are given, and a run keeps at most %d", len(paths), events.MaxAttachments)
	}
	total := 0
	for _, path := range paths {
		data, err := readAttachment(path)
		total += len(data)
		if err == nil && total > events.MaxAttachedBytes {
			err = fmt.Errorf("with this file, the attachments pass a run's limit of %d MiB", events.MaxAttachedBytes>>20)
		}
		if err != nil {
			return nil, fmt.Errorf("--attach: %w", fileError(path, err))
		}
		files = append(files, events.RunAttached{Name: events.FileName(filepath.Base(path)), Data: data})
	}
	return files, nil
}

func readAttachment(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, events.MaxAttachmentBytes+1))
	err = cmp.Or(err, file.Close())
	if len(data) > events.MaxAttachmentBytes {
		return nil, fmt.Errorf("the file is larger than an attachment's limit of %d MiB", events.MaxAttachmentBytes>>20)
	}
	return data, err
}
