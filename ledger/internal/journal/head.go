package journal

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/benchledger/benchledger/events/atomicfile"
)

// headFile keeps the last acknowledged head outside JetStream, which reuses
// sequence numbers without a word when it loses its tail. The file is one line
// of fixed length, overwritten in place within one disk sector:
//
//	sequence position time hash crc32
type headFile struct {
	path string
	file *os.File
	// synced is when the writer last synced the file. If it has been written since, late will sync it.
	synced time.Time
	late   *time.Timer
}

// headSyncPause spares a stream of writes its second sync. The log has each of them for good, and entries
// beyond the head are taken in at the next start. Only a loss of those in the same power cut would go unnoticed.
const headSyncPause = time.Second

const headLayout = "%020d %020d %020d %x"

// Line returns the head as a head file has it.
func (h Head) Line() []byte {
	line := fmt.Appendf(nil, headLayout, h.Sequence, h.Position, h.Time, h.Hash[:])
	return fmt.Appendf(line, " %08x\n", crc32.ChecksumIEEE(line))
}

// read returns the head, or false if the file is absent or fails its checksum.
func (w *headFile) read() (Head, bool, error) {
	line, err := os.ReadFile(w.path)
	if errors.Is(err, fs.ErrNotExist) {
		return Head{}, false, nil
	}
	if err != nil {
		return Head{}, false, err
	}
	h, ok := ParseHead(line)
	return h, ok, nil
}

// ParseHead reads what [Head.Line] returned, and nothing else.
func ParseHead(line []byte) (h Head, ok bool) {
	var hash []byte
	_, err := fmt.Sscanf(string(line), headLayout, &h.Sequence, &h.Position, &h.Time, &hash)
	copy(h.Hash[:], hash)
	if err != nil || !bytes.Equal(line, h.Line()) {
		return Head{}, false
	}
	return h, true
}

// HeadLine returns what changes whenever a store's log grows. It needs no lock.
func HeadLine(dir string) []byte {
	line, _ := os.ReadFile(filepath.Join(dir, "head")) // whoever opens the store reports what is wrong with it
	return line
}

func (w *headFile) write(h Head) error {
	w.synced = time.Time{}
	return w.follow(h)
}

// follow is write for a head that has only moved on, whose sync may wait for a pause.
func (w *headFile) follow(h Head) error {
	line := h.Line()
	if w.file == nil {
		file, err := os.OpenFile(w.path, os.O_WRONLY|os.O_CREATE, 0o666)
		if err != nil {
			return err
		}
		if err := errors.Join(file.Truncate(int64(len(line))), atomicfile.SyncDir(filepath.Dir(w.path))); err != nil {
			return errors.Join(err, file.Close())
		}
		w.file = file
	}
	if _, err := w.file.WriteAt(line, 0); err != nil {
		return err
	}
	if time.Since(w.synced) >= headSyncPause {
		return w.sync()
	}
	if file := w.file; w.late == nil {
		w.late = time.AfterFunc(headSyncPause, func() { _ = file.Sync() }) // the next write, or close, syncs again and reports
	}
	return nil
}

func (w *headFile) sync() error {
	if w.late != nil {
		w.late.Stop()
	}
	w.synced, w.late = time.Now(), nil
	return w.file.Sync()
}

func (w *headFile) close() (err error) {
	if w.file == nil {
		return nil
	}
	if w.late != nil {
		err = w.sync()
	}
	defer func() { w.file = nil }()
	return errors.Join(err, w.file.Close())
}
