package journal

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// A stamp describes JetStream's block files as they were when a sound log was
// last closed. If they still match it at the next start, checking the head is
// enough; if not, something stopped uncleanly or touched them, and the whole
// chain is checked.
type stamp struct {
	// Suspect asks for the whole check even if the files match.
	Suspect bool `json:"suspect,omitzero"`
	// Blocks are keyed by their paths within the log's folder.
	Blocks map[string]blockStamp `json:"blocks"`
}

type blockStamp struct {
	blockFile
	blockContent
}

// blockFile is what can be known of a block without reading it.
type blockFile struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
}

type blockContent struct {
	// First is the sequence number of the block's first message, or 0 if it has none.
	First uint64 `json:"first"`
	CRC   uint32 `json:"crc"`
}

// listBlocks lists the blocks of the log, and not those of the streams beside it.
func listBlocks(logDir string) (map[string]blockFile, error) {
	found := map[string]blockFile{}
	err := filepath.WalkDir(logDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".blk" || filepath.Base(filepath.Dir(filepath.Dir(path))) != streamName {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		name, err := filepath.Rel(logDir, path)
		found[filepath.ToSlash(name)] = blockFile{info.Size(), info.ModTime().UnixNano()}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return found, err
}

func readBlock(path string) (content blockContent, err error) {
	file, err := os.Open(path)
	if err != nil {
		return content, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	var start [recordStart]byte
	if n, _ := file.ReadAt(start[:], 0); n == len(start) {
		_, content.First = parseRecordStart(start[:])
	}
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	_, err = io.Copy(sum, file)
	content.CRC = sum.Sum32()
	return content, err
}

// loadStamp returns an empty stamp for an unreadable one, which then matches no log.
func loadStamp(path string) (s stamp) {
	text, _ := os.ReadFile(path)
	if json.Unmarshal(text, &s) != nil {
		return stamp{}
	}
	return s
}

func (s stamp) save(path string) error {
	text, err := json.Marshal(s, json.Deterministic(true))
	if err != nil {
		return err
	}
	return folder.WriteFile(path, text)
}
