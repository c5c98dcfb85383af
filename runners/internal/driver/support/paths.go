package support

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/driver"
)

// BuildAdvice ends the error of a driver that cannot make a tree ready by itself.
const BuildAdvice = "give the line that builds it as [measure] build in benchledger.toml"

// Real follows the links in as much of a path as exists.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}

// Below returns a path relative to dir, if it leads there.
func Below(dir, path string) (string, bool) {
	rel, err := filepath.Rel(Real(dir), Real(path))
	return rel, err == nil && filepath.IsLocal(rel)
}

// Within reports whether a path leads into dir.
func Within(dir, path string) bool {
	_, ok := Below(dir, path)
	return ok
}

// Exists reports whether a path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// From returns the path that is meant in dir.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// IsHome reports whether the user's checkout is itself what is measured.
func IsHome(t *driver.Tree) bool { return t.Top == t.HomeTop }

// Strays reports whether a path leads into the user's checkout, when another tree is measured.
func Strays(t *driver.Tree, path string) bool {
	return Within(t.HomeTop, path) && !Within(t.Top, path) && !Within(t.Out, path)
}

// Move is a folder, and the one that stands for it.
type Move struct{ From, To string }

// Mover returns a function that rewrites the absolute paths in a text, such as a flag or a list. The first move that fits is made.
func Mover(moves ...Move) func(string) string {
	to := map[string]string{}
	var folders []string
	for _, m := range moves {
		for _, from := range []string{m.From, Real(m.From), filepath.ToSlash(m.From)} {
			if m.From != "" && to[from] == "" { // a pattern matches a byte that is not UTF-8 as U+FFFD, and cannot hold one
				to[from], folders = m.To, append(folders, regexp.QuoteMeta(string([]rune(from))))
			}
		}
	}
	path := regexp.MustCompile(`((?:^|[\s=:;,"'])(?:-[A-Za-z]+)?)(` + strings.Join(folders, "|") + `)([/\\\s:;,"']|$)`)
	var move func(string) string
	move = func(text string) string {
		m := path.FindStringSubmatchIndex(text)
		if m == nil || folders == nil {
			return text
		}
		end := m[5]
		if end < len(text) && os.IsPathSeparator(text[end]) {
			end++ // so that the rest of the path is not taken for a whole one
		}
		found := text[m[4]:m[5]]
		return text[:m[4]] + cmp.Or(to[found], found) + text[m[5]:end] + move(text[end:])
	}
	return move
}

// InTree returns words in which paths to the user's checkout lead to the tree. Other moves come first.
func InTree(t *driver.Tree, words []string, first ...Move) []string {
	move := Mover(append(slices.Clip(first), Move{t.HomeTop, t.Top})...)
	moved := make([]string, len(words))
	for i, word := range words {
		moved[i] = move(word)
	}
	return moved
}

// Prepend returns NAME=VALUE for a list of folders, such as PATH, with others before those that it has.
func Prepend(name string, dirs ...string) string {
	return name + "=" + strings.Join(slices.Concat(dirs, filepath.SplitList(os.Getenv(name))), string(filepath.ListSeparator))
}

// Holds returns the first of some short texts that a file has, or "". It tells a program's harness without running it.
func Holds(path string, texts ...string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }() // only read
	const step, overlap = 1 << 20, 256
	buffer, best := make([]byte, step+overlap), ""
	for at := int64(0); len(texts) > 0; at += step {
		n, err := f.ReadAt(buffer, at)
		if i := slices.IndexFunc(texts, func(text string) bool { return bytes.Contains(buffer[:n], []byte(text)) }); i >= 0 {
			best, texts = texts[i], texts[:i]
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", err
		}
	}
	return best, nil
}
