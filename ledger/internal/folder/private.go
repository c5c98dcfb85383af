package folder

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/atomicfile"
)

// Private is the folder, in a store or a backup, of the files that events name by their hash and that not every reader may see.
const Private = "private"

// ErrNoFile is wrapped when a private file is missing or damaged.
var ErrNoFile = errors.New("missing or damaged")

// PutPrivate stores a file durably, unless it is there and sound. It may run beside itself.
func PutPrivate(dir string, data []byte) error {
	hash := events.Digest(sha256.Sum256(data))
	if _, err := ReadPrivate(dir, hash); err == nil {
		return atomicfile.SyncDir(filepath.Join(dir, Private)) // whoever wrote it may not have got that far
	}
	path := filepath.Join(dir, Private, hash.String())
	err := errors.Join(os.MkdirAll(filepath.Dir(path), DirMode), atomicfile.SyncDir(dir))
	if err == nil {
		err = writeThrough(path+"."+rand.Text()+tempSuffix, path, data, FileMode)
	}
	return Unwritable(dir, err)
}

// ReadPrivate returns the file with a hash.
func ReadPrivate(dir string, hash events.Digest) ([]byte, error) {
	path := filepath.Join(dir, Private, hash.String())
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && sha256.Sum256(data) != hash) {
		return nil, fmt.Errorf("%s is %w", path, ErrNoFile)
	}
	return data, err
}

// PrivateHashes lists the files by their names.
func PrivateHashes(dir string) (all []events.Digest, _ error) {
	entries, err := os.ReadDir(filepath.Join(dir, Private))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		var hash events.Digest
		if hash.UnmarshalText([]byte(entry.Name())) == nil {
			all = append(all, hash)
		}
	}
	return all, nil
}
