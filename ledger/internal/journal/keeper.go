package journal

import (
	"cmp"
	"errors"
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
)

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

// trustFor is how long a look at a block counts. JetStream keeps a block that it
// has read in memory for longer, so it loads none that was not just checked.
const trustFor = 5 * time.Second

// keeper looks at each block file just before JetStream reads it. Rot changes
// neither a file's size nor its time, and a short command must not pay for a long log.
type keeper struct {
	logDir, stampFile string
	// opened is the stamp that the files matched at the start, or nil.
	opened stamp

	mu sync.Mutex
	// checked holds the sequence numbers of the blocks that were found sound since.
	checked [][2]uint64
	since   time.Time
}

func openKeeper(logDir, stampFile string) (*keeper, error) {
	k := &keeper{logDir: logDir, stampFile: stampFile, opened: loadStamp(stampFile)}
	found, err := takeStamp(logDir)
	if !maps.Equal(found, k.opened) || !k.vouches(math.MaxUint64) { // a start reads the last block
		k.opened = nil
	}
	return k, err
}

// vouches reports whether JetStream can be trusted with the block that has a
// message. Beside a write, the last one may look torn.
func (k *keeper) vouches(sequence uint64) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.since) > trustFor {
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
	// A false claim leads the search astray, to a block that then does not cover the message.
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

// close saves the stamp, after JetStream has stopped. Without one, the next start checks all of the log.
func (k *keeper) close(suspect bool) {
	found, err := takeStamp(k.logDir)
	switch {
	case suspect || err != nil:
		_ = os.Remove(k.stampFile) // or else the damage is found again when it is next read
	case k.opened == nil || !maps.Equal(found, k.opened):
		_ = found.save(k.stampFile) // the old one matches no longer
	}
}
