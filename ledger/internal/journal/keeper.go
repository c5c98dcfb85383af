package journal

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// keeper copies a doubtful block file to the rescue folder before JetStream reads
// it. JetStream cuts a block at its first bad record, and with it the good ones
// that follow, both when it starts and when it first loads the block.
//
// A block is doubtful if it differs from the stamp. Sizes and times are compared
// at the start. Rot changes neither, so contents are compared too, but each only
// before its first read: a short command must not pay for a long log.
type keeper struct {
	logDir, stampFile, rescueDir string
	// highest bounds the sequence numbers that the blocks can hold.
	highest uint64

	mu    sync.Mutex
	stamp stamp
	// doubt says that the log needs a check of the whole chain.
	doubt bool
	// seen holds the stamp's blocks that have been compared with it.
	seen map[string]bool
}

// openKeeper must run before JetStream starts.
func openKeeper(logDir, stampFile, rescueDir string, known Head) (*keeper, error) {
	k := &keeper{logDir: logDir, stampFile: stampFile, rescueDir: rescueDir, stamp: loadStamp(stampFile), seen: map[string]bool{}}
	found, err := listBlocks(logDir)
	if err != nil {
		return nil, err
	}
	k.doubt, k.highest = k.stamp.Suspect, known.Sequence
	for _, file := range found {
		k.highest += uint64(file.Size) / headerSize
	}
	for name := range k.stamp.Blocks {
		if _, ok := found[name]; !ok {
			k.seen[name], k.doubt = true, true
		}
	}
	for name, file := range found {
		if file != k.stamp.Blocks[name].blockFile {
			if err := k.rescue(name); err != nil {
				return nil, err
			}
		}
	}
	if err := k.beforeReading(math.MaxUint64); err != nil || !k.doubt { // a start reads the last block
		return k, err
	}
	for name := range found { // and a recovery may read any
		if err := k.compare(name); err != nil {
			return nil, err
		}
	}
	return k, nil
}

// beforeReading compares the block that holds a message with the stamp.
func (k *keeper) beforeReading(sequence uint64) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	var name string
	var first uint64
	for candidate, b := range k.stamp.Blocks {
		if b.First <= sequence && b.First > first {
			name, first = candidate, b.First
		}
	}
	return k.compare(name)
}

func (k *keeper) compare(name string) error {
	want, stamped := k.stamp.Blocks[name]
	if !stamped || k.seen[name] {
		return nil
	}
	content, err := readBlock(filepath.Join(k.logDir, name))
	if err == nil && content != want.blockContent {
		want.blockFile = blockFile{} // from now on it counts as changed
		k.stamp.Blocks[name] = want
		err = k.rescue(name)
	}
	k.seen[name] = err == nil
	return err
}

// rescue copies a block, and then makes it safe for JetStream to load.
func (k *keeper) rescue(name string) error {
	k.seen[name], k.doubt = true, true
	path := filepath.Join(k.logDir, name)
	block, err := os.ReadFile(path) // at most 8 MiB
	if err == nil {
		err = keep(block, k.copyOf(name))
	}
	if err != nil {
		return fmt.Errorf("keep a copy of the log before recovering it: %w", err)
	}
	if length := plausibleLength(block, k.highest); length < len(block) {
		return os.Truncate(path, int64(length))
	}
	return nil
}

// cutBlock returns the path of a copy that is longer than its block now is, or "".
func (k *keeper) cutBlock() string {
	found, _ := listBlocks(k.logDir) // an unreadable log fails its first read
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if info, err := os.Stat(k.copyOf(name)); err == nil && info.Size() > found[name].Size {
			return k.copyOf(name)
		}
	}
	return ""
}

func (k *keeper) copyOf(name string) string { return filepath.Join(k.rescueDir, filepath.Base(name)) }

// acquit records that the whole chain is sound.
func (k *keeper) acquit() error {
	k.doubt = false
	return os.RemoveAll(k.rescueDir)
}

// close saves the stamp, after JetStream has stopped. A log that is damaged or
// in doubt keeps its last sound one, and every start checks all of it until it is mended.
func (k *keeper) close(damaged bool) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	found, err := listBlocks(k.logDir)
	if err != nil {
		return err
	}
	if damaged || k.doubt {
		if err := (stamp{true, k.stamp.Blocks}).save(k.stampFile); err != nil {
			return err
		}
		return k.forgetLosses(found)
	}
	blocks := map[string]blockStamp{}
	for name, file := range found {
		b := k.stamp.Blocks[name]
		if b.blockFile != file {
			b.blockFile = file
			if b.blockContent, err = readBlock(filepath.Join(k.logDir, name)); err != nil {
				return err
			}
		}
		blocks[name] = b
	}
	if !k.stamp.Suspect && maps.Equal(blocks, k.stamp.Blocks) {
		return nil
	}
	return stamp{Blocks: blocks}.save(k.stampFile)
}

// forgetLosses removes the index and the tombstones in which JetStream lists lost
// messages as deleted. They would hide those messages when their block is put back.
func (k *keeper) forgetLosses(found map[string]blockFile) error {
	const small = 100 * tombstoneSize
	for name, file := range found {
		if path := filepath.Join(k.logDir, name); file.Size <= small {
			block, err := os.ReadFile(path)
			if err == nil && onlyTombstones(block) {
				err = os.Remove(path)
			}
			if err != nil {
				return err
			}
		}
	}
	return os.RemoveAll(filepath.Join(k.logDir, "jetstream", "$G", "streams", streamName, "msgs", "index.db"))
}

// keep writes a copy unless there is an earlier one, which is closer to the original.
func keep(block []byte, path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return folder.WriteFile(path, block)
}
