package baselinefile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/benchledger/benchledger/events/atomicfile"
)

// Marshal returns the file in version 2. Samples keep 15 significant digits.
func (f *File) Marshal() ([]byte, error) {
	if err := checkCount(len(f.Samples)); err != nil {
		return nil, err
	}
	data := fmt.Appendf(nil, "%s\n%s=%s\n", Magic, constants[0].key, constants[0].value)
	for _, field := range f.texts() {
		if err := field.check(); err != nil {
			return nil, err
		}
		data = fmt.Appendf(data, "%s=%s\n", field.key, *field.value)
	}
	for _, c := range constants[1:] {
		data = fmt.Appendf(data, "%s=%s\n", c.key, c.value)
	}
	data = fmt.Appendf(data, "%s= %d\n", countKey, len(f.Samples))
	for i, ns := range f.Samples {
		written := strconv.FormatFloat(ns, 'E', 14, 64)
		rounded, _ := strconv.ParseFloat(written, 64) // it is this that a reader holds to the range
		if err := checkSample(i+1, rounded); err != nil {
			return nil, err
		}
		data = fmt.Appendf(data, "sample.%d= %s\n", i+1, written)
	}
	return fmt.Appendf(data, "checksum=%s\n%s\n", checksum(data), footer), nil
}

// Save writes the file beside path, syncs it and renames it, so that a reader or
// a crash finds the old baseline or the new one, whole.
func (f *File) Save(path string) error {
	data, err := f.Marshal()
	if err != nil {
		return err
	}
	if err := replace(path, data); err != nil {
		return fmt.Errorf("write %s: %w", path, cmp.Or(errors.Unwrap(err), err)) // the temporary name would only confuse
	}
	return nil
}

func replace(path string, data []byte) error {
	mode := fs.FileMode(0o644)
	if old, err := os.Stat(path); err == nil {
		if !old.Mode().IsRegular() {
			return errors.New("it is not a regular file")
		}
		mode = old.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	if err := atomicfile.Replace(path, path+".tmp."+rand.Text()[:10], data, mode); err != nil {
		return err
	}
	_ = atomicfile.SyncDir(filepath.Dir(path)) // the new file is published by now, and not every system can sync a folder
	return nil
}
