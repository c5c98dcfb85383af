package bundle

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
)

func fileName(t events.Tensor) string { return t.Name + ".bin" }

func tensorPath(dir, folder string, t events.Tensor) string {
	return filepath.Join(dir, folder, fileName(t))
}

func makeFolders(dir string, names ...string) (err error) {
	for _, name := range names {
		err = cmp.Or(err, os.MkdirAll(filepath.Join(dir, name), 0o755))
	}
	return err
}

func writeJSON(path string, v any) error {
	text, err := json.Marshal(v, json.Deterministic(true))
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

// copyTensors copies and does not link, so that a solution cannot change what it is judged by.
func copyTensors(from, to string, tensors []events.Tensor) error {
	err := os.MkdirAll(to, 0o755)
	for _, t := range tensors {
		err = cmp.Or(err, copyFile(tensorPath(from, "", t), tensorPath(to, "", t), 0o644, io.Discard))
	}
	return err
}

// openAnswer opens what a solution wrote, if that is a plain file within its folder: a
// pipe would block us, and a link could lead to the right answer.
func openAnswer(root *os.Root, name string) (*os.File, int64, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, os.ErrNotExist) {
		return nil, 0, fmt.Errorf("%s is missing", name)
	} else if err != nil {
		return nil, 0, fmt.Errorf("%s cannot be read: %w", name, errors.Unwrap(err))
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0, errors.Join(fmt.Errorf("%s is not a plain file", name), file.Close())
	}
	return file, info.Size(), nil
}

// readAnswer reads at most one byte more than limit.
func readAnswer(root *os.Root, name string, limit int64) ([]byte, error) {
	file, size, err := openAnswer(root, name)
	if err != nil {
		return nil, err
	}
	data := make([]byte, min(size, limit+1))
	_, err = io.ReadFull(file, data)
	return data, errors.Join(err, file.Close())
}

// digest is the SHA-256 of a single tensor. Of several it covers, in name order, each
// file's name, a zero byte and its content. FHERMA's output digests are made this way.
func digest(tensors []events.Tensor, content func(i int) (io.ReadCloser, error)) (string, error) {
	order := make([]int, len(tensors))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(fileName(tensors[a]), fileName(tensors[b])) })
	hash := sha256.New()
	for _, i := range order {
		if len(tensors) > 1 {
			fmt.Fprintf(hash, "%s\x00", fileName(tensors[i]))
		}
		r, err := content(i)
		if err != nil {
			return "", err
		}
		_, err = io.Copy(hash, r)
		if err := errors.Join(err, r.Close()); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

func digestFiles(dir, folder string, tensors []events.Tensor) (string, error) {
	return digest(tensors, func(i int) (io.ReadCloser, error) { return os.Open(tensorPath(dir, folder, tensors[i])) })
}

func digestBytes(tensors []events.Tensor, contents [][]byte) string {
	sum, _ := digest(tensors, func(i int) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(contents[i])), nil }) // memory never fails
	return sum
}

// firstDifference returns the offset at which two files of one size differ, or -1.
func firstDifference(pathA, pathB string) (offset int64, err error) {
	a, errA := os.Open(pathA)
	b, errB := os.Open(pathB)
	defer func() { _, _ = a.Close(), b.Close() }() // only read
	if err := errors.Join(errA, errB); err != nil {
		return 0, err
	}
	var x, y [16 << 10]byte
	for {
		n, err := a.Read(x[:])
		if errors.Is(err, io.EOF) {
			return -1, nil
		}
		if _, errB := io.ReadFull(b, y[:n]); err != nil || errB != nil {
			return 0, errors.Join(err, errB)
		}
		if !bytes.Equal(x[:n], y[:n]) {
			for i := 0; x[i] == y[i]; i++ {
				offset++
			}
			return offset, nil
		}
		offset += int64(n)
	}
}
