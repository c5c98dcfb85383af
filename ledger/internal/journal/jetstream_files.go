package journal

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/minio/highwayhash"

	"github.com/benchledger/benchledger/events/atomicfile"
	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// This file has all that the journal knows of JetStream's private files.

func blocksDir(logDir string) string {
	return filepath.Join(logDir, "jetstream", "$G", "streams", streamName, "msgs")
}

type blockFile struct {
	path  string
	index uint64
}

// listBlocks lists a log's block files in order.
func listBlocks(logDir string) (blocks []blockFile, err error) {
	entries, err := os.ReadDir(blocksDir(logDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		number, isBlock := strings.CutSuffix(entry.Name(), ".blk")
		if index, err := strconv.ParseUint(number, 10, 32); isBlock && err == nil {
			blocks = append(blocks, blockFile{filepath.Join(blocksDir(logDir), entry.Name()), index})
		}
	}
	slices.SortFunc(blocks, func(a, b blockFile) int { return cmp.Compare(a.index, b.index) })
	return blocks, nil
}

// numbers returns the sequence numbers that a block's records claim first and last, if it is sound.
func (b blockFile) numbers() (first, last uint64, sound bool) {
	data, err := os.ReadFile(b.path) // at most 8 MiB
	state, last := checkBlock(b.index, data)
	return firstSequence(data), last, err == nil && state == blockSound
}

// claimedFirst is the first of [blockFile.numbers], unchecked and cheap.
func (b blockFile) claimedFirst() uint64 {
	file, err := os.Open(b.path)
	if err != nil {
		return 0
	}
	defer func() { _ = file.Close() }() // it was only read
	var start [recordHeader]byte
	n, _ := file.ReadAt(start[:], 0)
	return firstSequence(start[:n])
}

func (b blockFile) empty() bool {
	info, err := os.Stat(b.path)
	return err == nil && info.Size() == 0
}

// checkValidFor is how long a look at a block counts. JetStream keeps a block that it
// has read in memory for longer, so it loads none that was not just checked.
const checkValidFor = 5 * time.Second

// checker checks each block file just before JetStream reads it. The stamp is not enough, since bit rot
// changes neither a file's size nor its time, and checking all files at the start would slow every command.
type checker struct {
	logDir, stampFile string
	// opened is the stamp that the files matched at the start, or nil.
	opened stamp
	// newest is the number of the last block file whose name is durable. Only the writer uses it.
	newest uint64

	mu sync.Mutex
	// checked holds the sequence numbers of the blocks that were found sound since.
	checked [][2]uint64
	since   time.Time
}

func openChecker(logDir, stampFile string) (*checker, error) {
	k := &checker{logDir: logDir, stampFile: stampFile, opened: loadStamp(stampFile)}
	found, err := takeStamp(logDir)
	if !maps.Equal(found, k.opened) || !k.isSound(math.MaxUint64) { // a start reads the last block
		k.opened = nil
	}
	return k, err
}

// isSound reports whether the block file that holds a message is undamaged, so that JetStream may
// read it. While a write is under way, the last file may look torn.
func (k *checker) isSound(sequence uint64) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.since) > checkValidFor {
		k.checked, k.since = nil, time.Now()
	}
	covered := func() bool {
		return slices.ContainsFunc(k.checked, func(r [2]uint64) bool { return r[0] <= sequence && sequence <= r[1] })
	}
	if covered() {
		return true
	}
	blocks, err := listBlocks(k.logDir)
	if n := len(blocks); n > 0 && blocks[n-1].empty() { // a crash came just after it was made
		blocks = blocks[:n-1]
	}
	if err != nil || len(blocks) == 0 {
		return err == nil
	}
	// The search trusts unchecked numbers. If one is damaged it finds a block without the message, and the answer is no.
	i := sort.Search(len(blocks)-1, func(i int) bool { return blocks[i+1].claimedFirst() > sequence })
	first, last, sound := blocks[i].numbers()
	if i == len(blocks)-1 { // it takes what is written from now on
		last = math.MaxUint64
	}
	if sound {
		k.checked = append(k.checked, [2]uint64{first, last})
	}
	return covered()
}

// syncStart makes durable what JetStream has just started on: its folders, which it does not sync,
// and the last block, whose writer may have died before it could. A matching stamp shows that this was done.
func (k *checker) syncStart() error {
	blocks, err := listBlocks(k.logDir)
	if n := len(blocks); n > 0 {
		k.newest = blocks[n-1].index
		if k.opened == nil {
			err = folder.SyncFile(blocks[n-1].path)
		}
	}
	for dir := blocksDir(k.logDir); k.opened == nil && err == nil; dir = filepath.Dir(dir) {
		err = atomicfile.SyncDir(dir)
		if dir == filepath.Dir(k.logDir) {
			break
		}
	}
	return err
}

// syncNewBlock follows each write, for which JetStream may have made a block file. It syncs that file's bytes, but not its name.
func (k *checker) syncNewBlock() error {
	dir := blocksDir(k.logDir)
	if _, err := os.Stat(filepath.Join(dir, fmt.Sprint(k.newest+1, ".blk"))); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	k.newest++
	return atomicfile.SyncDir(dir)
}

// close saves the stamp, after JetStream has stopped. Without one, the next start checks all of the log.
func (k *checker) close(suspect bool) {
	found, err := takeStamp(k.logDir)
	switch {
	case suspect || err != nil:
		_ = os.Remove(k.stampFile) // or else the damage is found again when it is next read
	case k.opened == nil || !maps.Equal(found, k.opened):
		_ = found.save(k.stampFile) // the old one matches no longer
	}
}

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

// A JetStream block file, N.blk, is a run of records, which are little-endian:
//
//	size
//	4     length of the whole record; the top bit says that it has headers
//	8     sequence number
//	8     time
//	2     length of the subject, and then the subject
//	4     length of the headers, and then the headers; only if it has any
//	      the message
//	8     HighwayHash-64 of all but the lengths, keyed by the SHA-256 of "STREAM-N"
//
// We rely on this only to tell whether JetStream can be trusted with a file.
// Should it change, files look damaged and are written anew from their entries.
const (
	recordHeader = 22
	recordHash   = 8
	hasHeaders   = 1 << 31
)

type blockState int

const (
	blockSound blockState = iota
	// blockTorn ends in part of a record, as a crash leaves it.
	blockTorn
	blockBad
)

func firstSequence(block []byte) uint64 {
	if len(block) < 12 {
		return 0
	}
	return binary.LittleEndian.Uint64(block[4:])
}

// checkBlock says whether JetStream would find fault with the content of a block
// file, and returns the sequence number of the last record before any.
func checkBlock(index uint64, block []byte) (_ blockState, last uint64) {
	key := sha256.Sum256(fmt.Appendf(nil, "%s-%d", streamName, index))
	hash, _ := highwayhash.New64(key[:]) // which fails only for a key of another size
	for rest := block; len(rest) > 0; {
		if len(rest) < recordHeader {
			return blockTorn, last
		}
		length := int(binary.LittleEndian.Uint32(rest) &^ hasHeaders)
		if length > len(rest) {
			if holdsEntry(rest) { // then it is the length that is wrong
				return blockBad, last
			}
			return blockTorn, last
		}
		subjectEnd := recordHeader + int(binary.LittleEndian.Uint16(rest[20:]))
		if length < subjectEnd+headerSize+recordHash {
			return blockBad, last
		}
		content := rest[subjectEnd : length-recordHash]
		message := content
		if binary.LittleEndian.Uint32(rest)&hasHeaders != 0 {
			headers := binary.LittleEndian.Uint32(content)
			content = content[4:]
			message = content[min(uint64(headers), uint64(len(content))):]
		}
		hash.Reset()
		hash.Write(rest[4:20])
		hash.Write(rest[recordHeader:subjectEnd])
		hash.Write(content)
		if len(message) == 0 || entrySize(message) != len(message) || !bytes.Equal(hash.Sum(nil), rest[length-recordHash:length]) {
			return blockBad, last
		}
		last, rest = firstSequence(rest), rest[length:]
	}
	return blockSound, last
}

func holdsEntry(data []byte) bool {
	for range intactEntries(data) {
		return true
	}
	return false
}
