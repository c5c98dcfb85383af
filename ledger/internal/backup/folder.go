// Package backup keeps a copy of the log in a folder of segment files, which are never changed once
// written.
//
// Beside them, a head file says how far the copy goes, so that a lost last segment shows.
package backup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/internal/journal"
)

const (
	headFile = "head"
	// asideSuffix marks a damaged segment that has been written again.
	asideSuffix = ".damaged"
)

// Fault is a file of a backup that is damaged, or entries that no file has.
type Fault struct {
	// File is empty for missing entries.
	File  string `json:"file,omitzero"`
	Cause string `json:"cause"`
}

func (f Fault) String() string { return strings.TrimSpace(f.File + " " + f.Cause) }

// Folder is a backup as it was last looked at.
type Folder struct {
	dir string
	// segments are the sound ones, by their starts.
	segments []segment
	// head is the furthest that any file names.
	head journal.Head
	// saved is what the head file says, if it is sound.
	saved   *journal.Head
	damaged []Fault
	// files lists whatever may hold entries.
	files []string
}

var errNone = errors.New("holds no backup")

// Read checks the checksum of every file of a backup.
func Read(ctx context.Context, dir string) (*Folder, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w: there is no such folder", dir, errNone)
	}
	if err != nil {
		return nil, err
	}
	f := &Folder{dir: dir}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == "format" || name == "projections":
			return nil, fmt.Errorf("%s is a store, not a backup; 'benchledger backup DIR' makes one", dir)
		case name == headFile:
			err = f.readHead()
		case segmentName.MatchString(name):
			err = f.readSegment(name)
		case segmentName.MatchString(strings.TrimSuffix(name, asideSuffix)):
			f.files = append(f.files, f.path(name))
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	if f.saved == nil && len(f.damaged)+len(f.files) == 0 {
		return nil, fmt.Errorf("%s %w", dir, errNone)
	}
	slices.SortFunc(f.segments, func(a, b segment) int { return cmp.Compare(a.from.Sequence, b.from.Sequence) })
	f.dropMisfits()
	return f, nil
}

// dropMisfits counts as damaged the segments that do not join a neighbour or the head.
func (f *Folder) dropMisfits() {
	all := slices.Concat([]segment{{}}, f.segments, []segment{{f.head, f.head}})
	clash := func(a, b segment) bool { return a.to.Sequence == b.from.Sequence && a.to != b.from }
	f.segments = nil
	for i := 1; i < len(all)-1; i++ {
		if s := all[i]; clash(all[i-1], s) || clash(s, all[i+1]) {
			f.damaged = append(f.damaged, Fault{f.path(s.name()), "does not join the file beside it: one of them is another ledger's"})
		} else {
			f.segments = append(f.segments, s)
		}
	}
}

func (f *Folder) path(name string) string { return filepath.Join(f.dir, name) }

// read returns nil for a file that is larger than any of a backup.
func (f *Folder) read(name string) ([]byte, error) {
	info, err := os.Stat(f.path(name))
	if err != nil || info.Size() > maxSize || !info.Mode().IsRegular() {
		return nil, err
	}
	return os.ReadFile(f.path(name))
}

func (f *Folder) reach(h journal.Head) {
	if h.Sequence > f.head.Sequence {
		f.head = h
	}
}

func (f *Folder) readHead() error {
	line, err := f.read(headFile)
	if h, ok := journal.ParseHead(line); ok {
		f.saved = &h
		if h.Sequence >= f.head.Sequence {
			f.head = h
		}
	} else {
		f.damaged = append(f.damaged, Fault{f.path(headFile), "fails its checksum"})
	}
	return err
}

func (f *Folder) readSegment(name string) error {
	data, err := f.read(name)
	if err != nil {
		return err
	}
	if data == nil {
		f.damaged = append(f.damaged, Fault{f.path(name), "is no file of a segment's size"})
		return nil
	}
	f.files = append(f.files, f.path(name))
	s, err := parseSegment(data)
	switch {
	case errors.Is(err, events.ErrNewer):
		return fmt.Errorf("%s %w: upgrade benchledger", f.path(name), err)
	case err != nil:
		f.damaged = append(f.damaged, Fault{f.path(name), err.Error()})
	case name != s.name():
		f.damaged = append(f.damaged, Fault{f.path(name), "holds what " + s.name() + " should"})
	default:
		f.segments = append(f.segments, s)
		f.reach(s.to)
	}
	return nil
}

// Head returns how far the backup goes, or once went.
func (f *Folder) Head() journal.Head { return f.head }

// Segments returns the number of sound segments.
func (f *Folder) Segments() int { return len(f.segments) }

// gaps lists the stretches up to the head that no sound segment has.
func (f *Folder) gaps() (gaps []segment) {
	var reached journal.Head
	for _, s := range append(slices.Clip(f.segments), segment{f.head, f.head}) {
		if s.from.Sequence > reached.Sequence {
			gaps = append(gaps, segment{reached, s.from})
		}
		if s.to.Sequence > reached.Sequence {
			reached = s.to
		}
	}
	return gaps
}

// Survey finds all entries that the files hold, damaged files too, and lists what is wrong with the backup.
func (f *Folder) Survey(ctx context.Context) (*journal.Survey, []Fault, error) {
	s := journal.NewSurvey(f.head)
	if err := s.AddFiles(ctx, f.files...); err != nil {
		return nil, nil, err
	}
	s.EndUnknown = f.saved == nil
	faults := slices.Clone(f.damaged)
	for _, gap := range f.gaps() {
		faults = append(faults, Fault{Cause: fmt.Sprintf("no sound segment has entries %d to %d, which %s would hold", gap.from.Sequence+1, gap.to.Sequence, gap.name())})
	}
	if at := s.Sound(); len(faults) == 0 && !s.Whole() {
		faults = append(faults, Fault{Cause: fmt.Sprintf("the hash chain breaks at entry %d, after position %d: the segments were changed, or are of different ledgers", at.Sequence+1, at.Position)})
	}
	if len(faults) == 0 && f.saved == nil {
		faults = append(faults, Fault{f.path(headFile), "is missing, so nothing shows whether later segments are missing too"})
	}
	return s, faults, nil
}

// A segment is consecutive entries of the log, byte for byte. Integers are big-endian.
//
//	size
//	8     "BLBACKUP"
//	2     store format
//	56    the head before the first entry: sequence, position, time, SHA-256
//	      the entries
//	56    the head after the last
//	4     CRC-32C of all before it
const (
	magic       = "BLBACKUP"
	headSize    = 56
	headerSize  = len(magic) + 2 + headSize
	trailerSize = headSize + 4
	// A segment is ended once it has targetSize bytes, so none passes maxSize.
	targetSize = 16 << 20
	maxSize    = targetSize + 2<<20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// segment is where a file starts and ends in the log.
type segment struct{ from, to journal.Head }

const nameLayout = "%012d-%012d.seg"

var segmentName = regexp.MustCompile(`^\d{12}-\d{12}\.seg$`)

func (s segment) name() string { return fmt.Sprintf(nameLayout, s.from.Sequence+1, s.to.Sequence) }

func appendHead(b []byte, h journal.Head) []byte {
	for _, n := range []uint64{h.Sequence, h.Position, uint64(h.Time)} {
		b = binary.BigEndian.AppendUint64(b, n)
	}
	return append(b, h.Hash[:]...)
}

func parseHead(b []byte) journal.Head {
	return journal.Head{
		Sequence: binary.BigEndian.Uint64(b), Position: binary.BigEndian.Uint64(b[8:]),
		Time: int64(binary.BigEndian.Uint64(b[16:])), Hash: events.Digest(b[24:headSize]),
	}
}

func beginSegment(from journal.Head) []byte {
	return appendHead(binary.BigEndian.AppendUint16([]byte(magic), folder.Format), from)
}

func endSegment(data []byte, to journal.Head) []byte {
	data = appendHead(data, to)
	return binary.BigEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
}

// parseSegment checks the file's checksum, which is quick, and not its entries.
func parseSegment(data []byte) (segment, error) {
	end := len(data) - trailerSize
	switch {
	case end < headerSize:
		return segment{}, errors.New("is cut short")
	case !bytes.HasPrefix(data, []byte(magic)):
		return segment{}, errors.New("does not start as a segment does")
	case crc32.Checksum(data[:end+headSize], castagnoli) != binary.BigEndian.Uint32(data[end+headSize:]):
		return segment{}, errors.New("fails its checksum: it was changed or cut short")
	}
	if format := binary.BigEndian.Uint16(data[len(magic):]); format > folder.Format {
		return segment{}, fmt.Errorf("has store format %d and was %w", format, events.ErrNewer)
	}
	s := segment{parseHead(data[headerSize-headSize:]), parseHead(data[end:])}
	if s.to.Sequence <= s.from.Sequence || binary.BigEndian.Uint16(data[len(magic):]) == 0 {
		return segment{}, errors.New("has a malformed header")
	}
	return s, nil
}
