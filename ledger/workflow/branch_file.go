package workflow

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/runners/git"
)

// The files of a data branch, which docs/store-format.md describes.
const (
	packedFolder = "batches/"
	jsonFolder   = "runs/"
	packedMagic  = "BLBRANCH"
	packedHeader = len(packedMagic) + 2
	// packedTarget is how many bytes of events end a file, before compression.
	packedTarget = 16 << 20
)

var (
	// Neither constructor fails with these options.
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression), zstd.WithEncoderConcurrency(1))
		return e
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(events.MaxBatchBytes))
		return d
	})
)

// packFile makes the branch's nth file from leaves that [events.AppendLeaf] joined.
func packFile(n int, leaves []byte) git.NewFile {
	data := compressor().EncodeAll(leaves, binary.BigEndian.AppendUint16([]byte(packedMagic), ledger.Format))
	return git.NewFile{Path: fmt.Sprintf("%s%04d/%06d%s", packedFolder, n/100, n, nameEnd(data)), Data: data}
}

func nameEnd(data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf("-%x.bin", sum[:16])
}

// numberOf is 0 for a file of JSON Lines. Those come first: the jobs that write them see no others.
func numberOf(f git.File) int {
	digits, _, _ := strings.Cut(path.Base(f.Path), "-")
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || !strings.HasPrefix(f.Path, packedFolder) {
		return 0
	}
	return int(n)
}

// ledgerFiles picks the files that hold events, in the order of reading.
func ledgerFiles(all []git.File) []git.File {
	files := slices.DeleteFunc(slices.Clone(all), func(f git.File) bool {
		return strings.HasPrefix(path.Base(f.Path), ".") || (!strings.HasPrefix(f.Path, packedFolder) && !strings.HasPrefix(f.Path, jsonFolder))
	})
	slices.SortStableFunc(files, func(a, b git.File) int { return cmp.Compare(numberOf(a), numberOf(b)) })
	return files
}

// readFile gives events that name no project the given one. Its errors are of type [*events.InputError].
func readFile(name string, data []byte, project string) ([]*events.Batch, error) {
	if strings.HasPrefix(name, jsonFolder) {
		return events.ReadJSON(bytes.NewReader(data), name, project)
	}
	at := events.Origin{File: name}
	if len(data) < packedHeader || !bytes.HasPrefix(data, []byte(packedMagic)) {
		return nil, at.Errorf("it is cut short, or is no file of benchledger's")
	}
	if format := binary.BigEndian.Uint16(data[len(packedMagic):]); format > ledger.Format {
		return nil, at.Errorf("it has format %d, so it was %w", format, events.ErrNewer)
	}
	if !strings.HasSuffix(name, nameEnd(data)) {
		return nil, at.Errorf("it is cut short or damaged: its content does not match the checksum in its name")
	}
	leaves, err := decompressor().DecodeAll(data[packedHeader:], nil)
	if err != nil {
		return nil, at.Errorf("it is damaged: %w", err)
	}
	return events.ReadLeaves(leaves, name)
}
