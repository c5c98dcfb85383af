package bundle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchledger/benchledger/runners/internal/child"
)

// Sandbox keeps a solution and its build from the network, from other processes, and from every file but their own
// and the system's programs. It is made by bubblewrap, and the bundle's limits on disk and processes hold in it.
type Sandbox struct {
	// Name says what it is, as in "bubblewrap 0.8.0".
	Name string

	program string
	shared  []string
}

// systemPaths are what compilers and runtimes need. The rest of /etc has the machine's secrets.
var systemPaths = strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /libx32 /sys/devices/system/cpu /sys/devices/system/node
	/etc/alternatives /etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d /etc/os-release /etc/localtime`)

// cacheVariables name folders to write in, which the sandbox lacks. Without them, tools use its HOME.
var cacheVariables = strings.Fields(`TMPDIR TMP TEMP XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR CCACHE_DIR SCCACHE_DIR
	GOCACHE GOTMPDIR CARGO_TARGET_DIR PIP_CACHE_DIR UV_CACHE_DIR CUDA_CACHE_PATH TRITON_CACHE_DIR`)

// NewSandbox finds bubblewrap and tries it. The solution may also read the paths in shared, and use those that are devices.
// No path in hidden, and no temporary file, may lie in what it is shown.
func NewSandbox(ctx context.Context, shared, hidden []string) (*Sandbox, error) {
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("the sandbox needs Linux and the program bwrap, from the package bubblewrap")
	}
	version, err := exec.CommandContext(ctx, program, "--version").Output()
	if err != nil {
		return nil, fmt.Errorf("%s --version: %w", program, err)
	}
	s := &Sandbox{Name: strings.TrimSpace(string(version)), program: program}
	for _, path := range shared {
		path, err := filepath.Abs(path)
		if err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return nil, fmt.Errorf("share with the sandbox: %w", err)
		}
		s.shared = append(s.shared, path)
	}
	if err := s.checkHides(append(slices.Clone(hidden), os.TempDir())); err != nil {
		return nil, err
	}
	return s, s.try(ctx)
}

func (s *Sandbox) checkHides(paths []string) error {
	for _, shown := range slices.Concat(systemPaths, s.shared) {
		info, err := os.Stat(shown)
		if err != nil {
			continue // this system lacks it
		}
		for _, path := range paths {
			at, _ := filepath.Abs(path) // either fails only for what is not there to see
			for at, _ = filepath.EvalSymlinks(at); at != ""; at = parentOf(at) {
				if here, err := os.Stat(at); err == nil && os.SameFile(info, here) {
					return fmt.Errorf("%s lies within %s, which the sandbox shows to solutions; move it, or share less", path, shown)
				}
			}
		}
	}
	return nil
}

// parentOf returns "" for the root.
func parentOf(path string) string {
	if parent := filepath.Dir(path); parent != path {
		return parent
	}
	return ""
}

func (s *Sandbox) try(ctx context.Context) error {
	dir, remove, err := child.TempDir()
	if err != nil {
		return err
	}
	defer remove()
	trial := &shell{dir: dir, env: []string{}}
	s.enclose(trial, dir, limits{disk: 1 << 20, threads: 64})
	err = trial.run(ctx, s.Name, time.Minute, ":")
	if failure, ok := errors.AsType[*CommandError](err); ok {
		return fmt.Errorf("the sandbox needs bubblewrap 0.8 or later, and a system that lets it make namespaces; %s said: %s", s.Name, strings.Join(failure.Output, " "))
	}
	return err
}

// enclose has a shell's commands run in the sandbox, where they can write in root and in memory alone.
func (s *Sandbox) enclose(sh *shell, root string, l limits) {
	const leastForBuilds, ownProcesses = 4 << 30, 4
	sh.limits = child.Limits{Memory: max(l.memory, leastForBuilds), Threads: l.threads + ownProcesses, Disk: l.disk, Folder: root}
	sh.env = append(slices.DeleteFunc(slices.Clone(sh.env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(cacheVariables, name)
	}), "HOME=/tmp")
	scratch := strconv.FormatInt(min(l.disk, 1<<30), 10)
	words := []string{
		s.program, "--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--die-with-parent", "--new-session", "--hostname", "sandbox",
		"--proc", "/proc", "--dev", "/dev", "--size", scratch, "--tmpfs", "/dev/shm", "--size", scratch, "--tmpfs", "/tmp",
	}
	toolSettings, _ := filepath.Glob("/etc/java*") // the pattern is sound
	for _, path := range slices.Concat(systemPaths, toolSettings) {
		words = append(words, "--ro-bind-try", path, path)
	}
	for _, path := range s.shared {
		bind := "--ro-bind"
		if strings.HasPrefix(path, "/dev/") {
			bind = "--dev-bind"
		}
		words = append(words, bind, path, path)
	}
	words = append(words, "--bind", root, root, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", root, "--")
	sh.wrap = "exec"
	for _, word := range words {
		sh.wrap += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
}
