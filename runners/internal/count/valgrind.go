package count

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/child"
)

// Valgrind returns the counter that runs a command under Cachegrind, which also counts by function.
//
// It misses what a process did before it called exec. A forked child that never calls exec is
// counted by what it did beyond its parent, line by line.
func Valgrind() (*Counter, error) {
	path, err := exec.LookPath("valgrind")
	if err != nil {
		return nil, errors.New("there is no valgrind on the PATH: on Linux, install it with `apt-get install valgrind`, " +
			"`dnf install valgrind` or `apk add valgrind`; on macOS and Windows, count in a Linux container")
	}
	return &Counter{"valgrind", valgrind(path).count}, nil
}

// valgrind is the program's path.
type valgrind string

func (v valgrind) count(ctx context.Context, cmd *exec.Cmd) (Counts, child.Outcome, error) {
	dir, remove, err := child.TempDir()
	if err != nil {
		return Counts{}, child.Outcome{}, err
	}
	defer remove()
	program := cmd.Path
	each := filepath.Join(strings.ReplaceAll(dir, "%", "%%"), "%p")
	args := []string{
		string(v), "--tool=cachegrind", "--command-line-only=yes", "--cache-sim=no", "--trace-children=yes", "--vgdb=no", "-v",
		"--log-file=" + each + ".log", "--cachegrind-out-file=" + each + ".out", "--", program,
	}
	cmd.Path, cmd.Args = string(v), append(args, cmd.Args[min(1, len(cmd.Args)):]...)
	outcome, err := child.Run(ctx, cmd)
	if err != nil {
		return Counts{}, outcome, err
	}
	processes, err := readProcesses(dir)
	if err != nil {
		return Counts{}, outcome, err
	} else if len(processes) == 0 {
		return Counts{}, outcome, fmt.Errorf("valgrind could not start %s (%v)", program, outcome.State)
	}
	return sum(processes), outcome, nil
}

// process is what Valgrind wrote of one.
type process struct {
	id, parent, command string
	// forked says that it never called exec, so that its counts start with its parent's.
	forked bool
	lines  map[line]uint64
}

var (
	logCommand = regexp.MustCompile(`== Command: (.*)`)
	logParent  = regexp.MustCompile(`== Parent PID: (\d+)`)
	// logStartUp is in the verbose log of a process in which Valgrind started, and not in that of a fork.
	logStartUp = regexp.MustCompile(`-- Reading syms from .*/cachegrind-`)
	logMessage = regexp.MustCompile(`(?m)^(?:==\d+== +|vex |valgrind: )(\S.*)`)
)

// readProcesses goes by the logs, which are opened at a process's start. Counts are written at its end.
func readProcesses(dir string) (found []process, err error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		id, isLog := strings.CutSuffix(file.Name(), ".log")
		if !isLog {
			continue
		}
		log, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return nil, err
		}
		p := process{id: id, parent: lastMatch(logParent, log), command: lastMatch(logCommand, log), forked: !logStartUp.Match(log)}
		output, err := os.ReadFile(filepath.Join(dir, id+".out"))
		if err != nil {
			return nil, fmt.Errorf("valgrind wrote no counts for `%.200s`: it was killed or left running, or Valgrind gave up on it (its last message: %q)",
				p.command, lastMatch(logMessage, log))
		}
		p.lines, err = parseCachegrind(string(output))
		if err != nil {
			return nil, fmt.Errorf("valgrind's counts for `%.200s`: %w", p.command, err)
		}
		found = append(found, p)
	}
	return found, nil
}

func lastMatch(pattern *regexp.Regexp, log []byte) (group string) {
	for _, match := range pattern.FindAllSubmatch(log, -1) {
		group = string(match[1])
	}
	return group
}

// sum adds up the processes. Cachegrind does not say what a fork inherited, but on no line can that
// be more than its source has, so that much is left out.
func sum(processes []process) Counts {
	counts := Counts{Functions: map[string]float64{}}
	for i, p := range processes {
		shared := sourceOf(processes, i)
		for at, n := range p.lines {
			if n > shared[at] {
				counts.Functions[at.function] += float64(n - shared[at])
				counts.Total += float64(n - shared[at])
			}
		}
	}
	return counts
}

// sourceOf returns the counts that hold what a process inherited: its parent's or, if exec has
// since wiped those, an earlier sibling's.
func sourceOf(processes []process, i int) (lines map[line]uint64) {
	p := &processes[i]
	for j, other := range processes {
		switch {
		case !p.forked || other.command != p.command:
		case other.id == p.parent:
			return other.lines
		case j < i && other.forked && other.parent == p.parent && lines == nil:
			lines = other.lines
		}
	}
	return lines
}
