package journal

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// witness keeps the last acknowledged head outside JetStream, which reuses
// sequence numbers without a word when it loses its tail. The file is one line
// of fixed length, overwritten in place within one disk sector:
//
//	sequence position time hash crc32
type witness struct {
	path string
	file *os.File
}

const witnessLayout = "%020d %020d %020d %x"

func witnessLine(h Head) []byte {
	line := fmt.Appendf(nil, witnessLayout, h.Sequence, h.Position, h.Time, h.Hash[:])
	return fmt.Appendf(line, " %08x\n", crc32.ChecksumIEEE(line))
}

// read returns the head, or false if the file is absent or fails its checksum.
func (w *witness) read() (Head, bool, error) {
	line, err := os.ReadFile(w.path)
	if errors.Is(err, fs.ErrNotExist) {
		return Head{}, false, nil
	}
	if err != nil {
		return Head{}, false, err
	}
	var h Head
	var hash []byte
	_, err = fmt.Sscanf(string(line), witnessLayout, &h.Sequence, &h.Position, &h.Time, &hash)
	copy(h.Hash[:], hash)
	if ok := err == nil && bytes.Equal(line, witnessLine(h)); !ok {
		return Head{}, false, nil
	}
	return h, true, nil
}

// Witnessed returns what changes whenever a store's log grows. It needs no lock.
func Witnessed(dir string) []byte {
	line, _ := os.ReadFile(filepath.Join(dir, "head")) // whoever opens the store reports what is wrong with it
	return line
}

func (w *witness) write(h Head) error {
	line := witnessLine(h)
	if w.file == nil {
		file, err := os.OpenFile(w.path, os.O_WRONLY|os.O_CREATE, 0o666)
		if err != nil {
			return err
		}
		w.file = file
		if err := errors.Join(file.Truncate(int64(len(line))), folder.SyncDir(filepath.Dir(w.path))); err != nil {
			return err
		}
	}
	if _, err := w.file.WriteAt(line, 0); err != nil {
		return err
	}
	return w.file.Sync()
}

func (w *witness) close() error {
	if w.file == nil {
		return nil
	}
	return w.file.Close()
}
