package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// A stamp describes JetStream's files, by their paths within the log's folder, as
// they were when a sound log was last closed. If they still match it at the next
// start, checking the head is enough; if not, something stopped uncleanly or
// touched them, and all of the log is checked.
type stamp map[string]fileStamp

type fileStamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
}

func takeStamp(logDir string) (stamp, error) {
	found := stamp{}
	err := filepath.WalkDir(logDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		name, err := filepath.Rel(logDir, path)
		found[filepath.ToSlash(name)] = fileStamp{info.Size(), info.ModTime().UnixNano()}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return stamp{}, nil
	}
	return found, err
}

// loadStamp returns nil for an unreadable one.
func loadStamp(path string) (s stamp) {
	text, _ := os.ReadFile(path)
	if json.Unmarshal(text, &s) != nil {
		return nil
	}
	return s
}

func (s stamp) hadEntries() bool {
	for name, file := range s {
		if filepath.Ext(name) == ".blk" && file.Size > 0 {
			return true
		}
	}
	return false
}

func (s stamp) save(path string) error {
	text, err := json.Marshal(s, json.Deterministic(true))
	if err != nil {
		return err
	}
	return folder.WriteFile(path, text)
}
