package torture

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// posixDisk is a file system that promises no more than POSIX does. A file's bytes are safe once the file
// is synced, and its name once its folder is. Of the rest, any name and any sector may survive a cut.
type posixDisk struct {
	root *inode
	// unsynced are the changes of names that are not safe yet, in order. Each happens whole or not at all.
	unsynced [][]naming
}

type inode struct {
	// now and safe have a folder's names.
	now, safe map[string]*inode
	// content is a file's as it was last synced, and pending what has happened to it since.
	content []byte
	pending []call
	size    int64
}

// naming gives a name in a folder to a file, or to nothing.
type naming struct {
	in   *inode
	name string
	file *inode
}

func newFolder() *inode { return &inode{now: map[string]*inode{}, safe: map[string]*inode{}} }

// loadDisk takes a folder as it is, and as safe.
func loadDisk(dir string) (*posixDisk, error) {
	d := &posixDisk{root: newFolder()}
	return d, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		file, in := newFolder(), d.find(filepath.Dir(path))
		if !entry.IsDir() {
			file = &inode{}
			file.content, err = os.ReadFile(filepath.Join(dir, path))
			file.size = int64(len(file.content))
		}
		in.now[entry.Name()], in.safe[entry.Name()] = file, file
		return err
	})
}

func (d *posixDisk) find(path string) *inode {
	at := d.root
	for name := range strings.SplitSeq(path, "/") {
		if at != nil && name != "." {
			at = at.now[name]
		}
	}
	return at
}

func (d *posixDisk) name(path string, file *inode) naming {
	return naming{d.find(filepath.Dir(path)), filepath.Base(path), file}
}

func assign(names map[string]*inode, n naming) {
	delete(names, n.name)
	if n.file != nil {
		names[n.name] = n.file
	}
}

func (d *posixDisk) change(all ...naming) {
	for _, n := range all {
		assign(n.in.now, n)
	}
	d.unsynced = append(d.unsynced, all)
}

func (d *posixDisk) apply(c call) {
	switch file := d.find(c.path); {
	case c.kind == makesFolder:
		d.change(d.name(c.path, newFolder()))
	case c.kind == creates && file == nil:
		d.change(d.name(c.path, &inode{}))
	case file == nil || c.kind == creates || c.kind == answers:
	case c.kind == renames:
		d.change(d.name(c.path, nil), d.name(c.to, file))
	case c.kind == links:
		d.change(d.name(c.to, file))
	case c.kind == removes:
		d.change(d.name(c.path, nil))
	case c.kind == syncs:
		d.sync(file)
	case c.kind == truncates:
		file.pending, file.size = append(file.pending, c), c.offset
	default:
		if c.offset < 0 {
			c.offset = file.size
		}
		file.pending, file.size = append(file.pending, c), max(file.size, c.offset+int64(len(c.data)))
	}
}

func (d *posixDisk) sync(file *inode) {
	file.content, file.pending = survivor{share: 1}.bytesOf(file, file.content), nil
	d.unsynced = slices.DeleteFunc(d.unsynced, func(change []naming) bool {
		if !slices.ContainsFunc(change, func(n naming) bool { return n.in == file }) {
			return false
		}
		for _, n := range change {
			assign(n.in.safe, n)
		}
		return true
	})
}

// survivor decides what outlives a cut, of all that was not synced: each thing with a probability of share.
type survivor struct {
	rng   *rand.Rand
	share float64
}

func (s survivor) keeps() bool { return s.share >= 1 || (s.share > 0 && s.rng.Float64() < s.share) }

// bytesOf applies what survives of a file's pending calls to its content. A write may make the file longer and still not arrive.
func (s survivor) bytesOf(file *inode, content []byte) []byte {
	const sector = 512
	resize := func(size int64) {
		content = append(content, make([]byte, max(0, size-int64(len(content))))...)[:size]
	}
	for _, c := range file.pending {
		switch end := c.offset + int64(len(c.data)); {
		case !s.keeps():
		case c.kind == truncates:
			resize(c.offset)
		default:
			whole := s.keeps()
			if !whole && s.keeps() { // cut short
				end = min(end, (c.offset+s.rng.Int64N(end-c.offset+1))/sector*sector)
			}
			resize(max(end, int64(len(content))))
			for at, next := c.offset, int64(0); at < end; at = next {
				next = min(end, (at/sector+1)*sector)
				if whole || s.keeps() {
					copy(content[at:next], c.data[at-c.offset:])
				}
			}
		}
	}
	return content
}

// cut writes into a new folder what a loss of power leaves.
func (d *posixDisk) cut(dir string, s survivor) error {
	names := map[*inode]map[string]*inode{}
	namesOf := func(folder *inode) map[string]*inode {
		if names[folder] == nil {
			names[folder] = maps.Clone(folder.safe)
		}
		return names[folder]
	}
	for _, change := range d.unsynced {
		if s.keeps() {
			for _, n := range change {
				assign(namesOf(n.in), n)
			}
		}
	}
	var write func(path string, file *inode) error
	write = func(path string, file *inode) error {
		if file.now == nil {
			return os.WriteFile(path, s.bytesOf(file, slices.Clone(file.content)), 0o600)
		}
		err := os.Mkdir(path, 0o700)
		for _, name := range slices.Sorted(maps.Keys(namesOf(file))) {
			err = errors.Join(err, write(filepath.Join(path, name), namesOf(file)[name]))
		}
		return err
	}
	return errors.Join(os.RemoveAll(dir), write(dir, d.root))
}

// matches fails unless a folder has just what the disk would with no loss, which shows that the trace missed nothing.
func (d *posixDisk) matches(dir string) error {
	real, err := loadDisk(dir)
	var compare func(path string, ours, theirs *inode) error
	compare = func(path string, ours, theirs *inode) (err error) {
		if ours == nil || theirs == nil || !slices.Equal(survivor{share: 1}.bytesOf(ours, slices.Clone(ours.content)), theirs.content) {
			return fmt.Errorf("the trace does not explain %s", path)
		}
		for _, name := range slices.Concat(slices.Collect(maps.Keys(ours.now)), slices.Collect(maps.Keys(theirs.now))) {
			if err := compare(filepath.Join(path, name), ours.now[name], theirs.now[name]); err != nil {
				return err
			}
		}
		return nil
	}
	return errors.Join(err, compare(dir, d.root, real.root))
}
