package torture

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// call is a system call that changed or synced something below the traced folder. Paths are relative to that.
type call struct {
	kind     callKind
	path, to string
	// offset is where data goes, or the size that a file is cut to.
	offset int64
	data   []byte
}

type callKind int

const (
	creates callKind = iota
	makesFolder
	writes
	truncates
	syncs
	renames
	links
	removes
	// answers is a write to standard output, by which a command acknowledges its work.
	answers
)

const tracedCalls = "openat,write,pwrite64,ftruncate,fsync,fdatasync,renameat,renameat2,linkat,unlinkat,mkdirat"

// trace runs a command under strace, and returns what it did to the files below root.
func (t *torture) trace(ctx context.Context, root string, cmd *exec.Cmd) ([]call, error) {
	file := filepath.Join(t.dir, "trace")
	traced := exec.CommandContext(ctx, "strace", append([]string{"-f", "--seccomp-bpf", "-qq", "-z", "-y", "-xx", "-s", "67108864", "-e", "signal=none",
		"-e", "trace=" + tracedCalls, "-o", file}, cmd.Args...)...)
	traced.Dir, traced.Env, traced.Stdin = cmd.Dir, cmd.Env, cmd.Stdin
	out, err := os.Create(filepath.Join(t.dir, "answer"))
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	traced.Stdout, traced.Stderr = out, &stderr
	if err := errors.Join(traced.Run(), out.Close()); err != nil {
		return nil, fmt.Errorf("%q: %w: %s", cmd.Args, err, &stderr)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	r := &traceReader{root: root, cwd: cmd.Dir, answer: out.Name(), offsets: map[string]int64{}, synchronous: map[string]bool{}}
	lines := bufio.NewScanner(bytes.NewReader(text))
	for lines.Buffer(nil, len(text)+1); lines.Scan(); {
		r.read(lines.Text())
	}
	return r.calls, lines.Err()
}

type traceReader struct {
	root, cwd, answer string
	// offsets has where each open descriptor writes next, by its number; -1 is the end. synchronous has those that sync each write.
	offsets     map[string]int64
	synchronous map[string]bool
	calls       []call
}

var descriptor = regexp.MustCompile(`^(\w+)<([^>]*)>`)

// unescape reads a string of \xNN.
func unescape(text string) []byte {
	data, _ := hex.DecodeString(strings.ReplaceAll(strings.Trim(text, `"`), `\x`, "")) // anything else is no path of ours
	return data
}

// pathOf returns the path behind a descriptor. A file that has lost its name has none.
func pathOf(argument string) string {
	if m := descriptor.FindStringSubmatch(argument); m != nil && !strings.HasSuffix(argument, "(deleted)") {
		return string(unescape(m[2]))
	}
	return ""
}

func (r *traceReader) resolve(folder, name string) string {
	if path := string(unescape(name)); filepath.IsAbs(path) {
		return path
	} else if dir := pathOf(folder); dir != "" {
		return filepath.Join(dir, path)
	}
	return filepath.Join(r.cwd, string(unescape(name)))
}

func (r *traceReader) add(c call) {
	inRoot := func(path string) (string, bool) {
		rel, err := filepath.Rel(r.root, path)
		return rel, err == nil && filepath.IsLocal(rel)
	}
	var inside bool
	c.to, _ = inRoot(c.to)
	c.path, inside = inRoot(c.path)
	if inside {
		r.calls = append(r.calls, c)
	}
}

func (r *traceReader) read(line string) {
	_, line, _ = strings.Cut(line, " ")
	name, rest, _ := strings.Cut(strings.TrimSpace(line), "(")
	end := strings.LastIndex(rest, " = ")
	if end < 0 {
		return
	}
	args, result := strings.Split(strings.TrimSuffix(strings.TrimSpace(rest[:end]), ")"), ", "), rest[end+3:]
	number := func(text string) int64 {
		n, _ := strconv.ParseInt(text, 10, 64) // strace writes numbers
		return n
	}
	switch name {
	case "openat":
		r.opened(result, args[2])
	case "write":
		r.wrote(args[0], unescape(args[1])[:number(result)])
	case "pwrite64":
		r.add(call{kind: writes, path: pathOf(args[0]), offset: number(args[3]), data: unescape(args[1])[:number(result)]})
	case "ftruncate":
		r.add(call{kind: truncates, path: pathOf(args[0]), offset: number(args[1])})
	case "fsync", "fdatasync":
		r.add(call{kind: syncs, path: pathOf(args[0])})
	case "renameat", "renameat2":
		r.add(call{kind: renames, path: r.resolve(args[0], args[1]), to: r.resolve(args[2], args[3])})
	case "linkat":
		r.add(call{kind: links, path: r.resolve(args[0], args[1]), to: r.resolve(args[2], args[3])})
	case "unlinkat":
		r.add(call{kind: removes, path: r.resolve(args[0], args[1])})
	case "mkdirat":
		r.add(call{kind: makesFolder, path: r.resolve(args[0], args[1])})
	}
}

func (r *traceReader) opened(file, flags string) {
	number, _, _ := strings.Cut(file, "<")
	r.offsets[number] = 0
	if strings.Contains(flags, "O_APPEND") {
		r.offsets[number] = -1
	}
	if strings.Contains(flags, "O_CREAT") {
		r.add(call{kind: creates, path: pathOf(file)})
	}
	if strings.Contains(flags, "O_TRUNC") {
		r.add(call{kind: truncates, path: pathOf(file)})
	}
	r.synchronous[number] = strings.Contains(flags, "SYNC")
}

func (r *traceReader) wrote(file string, data []byte) {
	if pathOf(file) == r.answer {
		r.calls = append(r.calls, call{kind: answers})
		return
	}
	number, _, _ := strings.Cut(file, "<")
	r.add(call{kind: writes, path: pathOf(file), offset: r.offsets[number], data: data})
	if r.offsets[number] >= 0 {
		r.offsets[number] += int64(len(data))
	}
	if r.synchronous[number] {
		r.add(call{kind: syncs, path: pathOf(file)})
	}
}
