package bundle

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// MaxSubmissionBytes bounds the archive of a solution.
const MaxSubmissionBytes = 8 << 20

// archiveLimits bound a gzipped tar archive, and what it holds.
type archiveLimits struct{ packed, files, bytes int64 }

var (
	solutionLimits = archiveLimits{MaxSubmissionBytes, 10_000, 64 << 20}
	bundleLimits   = archiveLimits{64 << 20, 100_000, 1 << 30}
)

func (l archiveLimits) exceeded() error {
	return fmt.Errorf("it is beyond the limits: %d files and %d MiB, and %d MiB when packed", l.files, l.bytes>>20, l.packed>>20)
}

// Pack returns the solution as an archive for a contest, without the files that a run leaves out and those in exclude.
func (s *Solution) Pack(exclude ...string) ([]byte, error) {
	archive, _, err := pack(s.freezer(statAll(exclude)), solutionLimits)
	return archive, err
}

// Pack returns the bundle as an archive for a contest's judges, and what the contest pins of it.
func (b *Bundle) Pack(exclude ...string) (archive []byte, spec events.SpecDeclared, j events.Judging, err error) {
	archive, j.Bundle.ID, err = pack(b.freezer(statAll(exclude)), bundleLimits)
	j.Bundle.Accept = b.accept
	for _, point := range b.points {
		j.Plan = append(j.Plan, events.Sample{Point: point, Seeds: b.seeds})
	}
	return archive, b.spec, j, err
}

// pack archives a frozen copy, so that the judges' copy has the same id. The same files give the same bytes.
func pack(f freezer, limits archiveLimits) (archive []byte, id string, err error) {
	temp, err := os.MkdirTemp("", "benchledger-pack-")
	if err != nil {
		return nil, "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temp)) }()
	f.to, f.maxFiles, f.maxBytes, f.excluded = filepath.Join(temp, "copy"), limits.files, limits.bytes, append(f.excluded, statAll([]string{temp})...)
	if id, err = f.freeze(); err != nil {
		return nil, "", err
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	w, files := tar.NewWriter(zipper), os.DirFS(f.to)
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name != "." {
			err = addToArchive(w, files, name, entry)
		}
		if err == nil && int64(packed.Len()) > limits.packed {
			return limits.exceeded()
		}
		return err
	})
	err = cmp.Or(err, w.Close(), zipper.Close())
	if err == nil {
		err = walkArchive(packed.Bytes(), limits, nil)
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", f.from, err)
	}
	return packed.Bytes(), id, nil
}

func addToArchive(w *tar.Writer, files fs.FS, name string, entry fs.DirEntry) error {
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: 0o755})
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is a link, which an archive may not hold; put a copy there", name)
	}
	file, err := files.Open(name)
	if err != nil {
		return err
	}
	err = w.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: int64(plainMode(info.Mode())), Size: info.Size()})
	if err == nil {
		_, err = io.Copy(w, file)
	}
	return errors.Join(err, file.Close())
}

func plainMode(mode fs.FileMode) fs.FileMode {
	if mode&0o100 != 0 {
		return 0o755
	}
	return 0o644
}

// walkArchive checks an archive, and gives visit each file and folder unless that is nil. Names are clean, local and distinct.
func walkArchive(archive []byte, limits archiveLimits, visit func(name string, h *tar.Header, content io.Reader) error) error {
	const headerRoom, longestPath, longestName = 4 << 10, 1024, 255
	if int64(len(archive)) > limits.packed {
		return limits.exceeded()
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return fmt.Errorf("it is no gzipped tar archive: %w", err)
	}
	r := tar.NewReader(io.LimitReader(unzipped, limits.bytes+limits.files*headerRoom))
	isFolder, size := map[string]bool{".": true}, int64(0)
	for entries := int64(1); ; entries++ {
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("it is no whole tar archive: %w", err)
		}
		name, folder := path.Clean(h.Name), h.Typeflag == tar.TypeDir
		switch was, known := isFolder[name]; {
		case !filepath.IsLocal(name) || strings.Contains(name, `\`) || len(name) > longestPath:
			return fmt.Errorf("%.200q is not a path within the folder", h.Name)
		case !folder && h.Typeflag != tar.TypeReg:
			return fmt.Errorf("%.200q is neither a file nor a folder", h.Name)
		case known && (!was || !folder):
			return fmt.Errorf("%.200q is there twice", h.Name)
		}
		for at, asFolder := name, folder; !isFolder[at]; at, asFolder = path.Dir(at), true {
			if _, known := isFolder[at]; known || len(path.Base(at)) > longestName {
				return fmt.Errorf("%.200q lies within a file, or has too long a name", h.Name)
			}
			isFolder[at] = asFolder
		}
		size += min(h.Size, limits.bytes+1)
		if max(entries, int64(len(isFolder))-1) > limits.files || size > limits.bytes {
			return limits.exceeded()
		}
		if visit != nil {
			if err := visit(name, h, r); err != nil {
				return err
			}
		}
	}
}

// CheckSubmission says why an archive could not be unpacked as a solution, if it could not.
func CheckSubmission(archive []byte) error {
	found := false
	err := walkArchive(archive, solutionLimits, func(name string, h *tar.Header, content io.Reader) error {
		found = found || (name == solutionName && h.Typeflag == tar.TypeReg)
		if _, err := io.Copy(io.Discard, content); err != nil { // a sparse file's faults show only when it is read
			return fmt.Errorf("it is no whole tar archive, at %.200q: %w", h.Name, err)
		}
		return nil
	})
	if err == nil && !found {
		return fmt.Errorf("the archive has no %s at its top", solutionName)
	}
	return err
}

// Unpack writes the archive of a solution or a bundle into a new folder.
func Unpack(archive []byte, dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	return walkArchive(archive, bundleLimits, func(name string, h *tar.Header, content io.Reader) error {
		target := filepath.Join(dir, filepath.FromSlash(name))
		if h.Typeflag == tar.TypeDir {
			return os.MkdirAll(target, 0o755)
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		return writeFile(target, plainMode(h.FileInfo().Mode()), content)
	})
}
