// Command dist makes the archives of a release: one for each OS/ARCH argument,
// with a static binary, shell completions and the manual, and their SHA256SUMS.
// The same commit and Go version give the same bytes.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// completions maps shells to the file names that they look for.
var completions = [][2]string{
	{"bash", "benchledger.bash"}, {"zsh", "_benchledger"}, {"fish", "benchledger.fish"}, {"powershell", "benchledger.ps1"},
}

type release struct {
	root, binary, out string
	version, commit   string
	committed         time.Time
}

func main() {
	var r release
	flag.StringVar(&r.root, "root", "..", "the checkout's `folder`")
	flag.StringVar(&r.binary, "bin", "../bin/benchledger", "a `binary` for this machine, which prints the completions")
	flag.StringVar(&r.out, "out", "../dist", "the `folder` for the archives")
	flag.Parse()
	if err := r.make(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (r *release) make(platforms []string) error {
	if len(platforms) == 0 {
		return errors.New("name at least one platform, such as linux/amd64")
	}
	if err := r.describe(); err != nil {
		return err
	}
	common, err := r.commonFiles()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.out, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		name, archive, err := r.archive(platform, common)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(r.out, name), archive, 0o666); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(name)
	}
	return os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), sums, 0o666)
}

func (r *release) describe() error {
	version, err := output(exec.Command("git", "-C", r.root, "describe", "--tags", "--match", "v[0-9]*", "--always", "--dirty"))
	if err != nil {
		return err
	}
	head, err := output(exec.Command("git", "-C", r.root, "log", "-1", "--no-show-signature", "--format=%H %ct"))
	if err != nil {
		return err
	}
	var seconds int64
	_, err = fmt.Sscan(string(version)+string(head), &r.version, &r.commit, &seconds)
	r.committed = time.Unix(seconds, 0).UTC()
	return err
}

// commonFiles returns what every archive has. Only tracked pages go in, so that no stray file is published.
func (r *release) commonFiles() (files []file, err error) {
	tracked, err := output(exec.Command("git", "-C", r.root, "ls-files", "-z", "README.md", "CHANGELOG.md", "LICENSE*", "docs"))
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(string(tracked), "\x00"), "\x00") {
		data, err := fs.ReadFile(os.DirFS(r.root), name)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name, 0o644, data})
	}
	for _, c := range completions {
		script, err := output(exec.Command(r.binary, "completion", c[0]))
		if err != nil {
			return nil, err
		}
		files = append(files, file{"completions/" + c[1], 0o644, script})
	}
	return files, nil
}

func (r *release) archive(platform string, common []file) (name string, archive []byte, err error) {
	system, arch, _ := strings.Cut(platform, "/")
	if system == "" || arch == "" {
		return "", nil, errors.New("a platform is OS/ARCH, such as linux/amd64")
	}
	binary, err := r.compile(system, arch)
	if err != nil {
		return "", nil, err
	}
	program, extension, pack := "benchledger", ".tar.gz", packTar
	if system == "windows" {
		program, extension, pack = "benchledger.exe", ".zip", packZip
	}
	folder := strings.Join([]string{"benchledger", r.version, system, arch}, "_")
	archive, err = pack(folder, r.committed, append([]file{{program, 0o755, binary}}, common...))
	return folder + extension, archive, err
}

func (r *release) compile(system, arch string) (binary []byte, err error) {
	dir, err := os.MkdirTemp("", "benchledger-dist-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "benchledger")
	linking := fmt.Sprintf("-s -w -X main.stampedVersion=%s -X main.stampedCommit=%s", r.version, r.commit)
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags", linking, "-o", path, "./cmd/benchledger")
	build.Dir, build.Env = r.root, append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	if _, err := output(build); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func output(cmd *exec.Cmd) ([]byte, error) {
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return out, nil
}

// file is a member of an archive. It has no owner or time of its own, so that archives can be reproduced.
type file struct {
	name string
	mode fs.FileMode
	data []byte
}

func packTar(folder string, modified time.Time, files []file) ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		header := &tar.Header{Name: path.Join(folder, f.name), Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: modified}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressed.Close())
	return out.Bytes(), err
}

func packZip(folder string, modified time.Time, files []file) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range files {
		header := &zip.FileHeader{Name: path.Join(folder, f.name), Method: zip.Deflate, Modified: modified}
		header.SetMode(f.mode)
		member, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := member.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
