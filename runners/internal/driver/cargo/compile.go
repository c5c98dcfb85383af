package cargo

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/support"
)

// executable is one that cargo bench would run, with the folder and the variables that it would have.
type executable struct {
	target, path, dir string
	env               []string
}

func (e executable) command(args ...string) driver.Command {
	return driver.Command{Argv: append([]string{e.path}, args...), Dir: e.dir, Env: slices.Clone(e.env)}
}

// message is a line of --message-format json: an artifact, or what a build script said.
type message struct {
	Reason     string `json:"reason"`
	Package    string `json:"package_id"`
	Manifest   string `json:"manifest_path"`
	Executable string `json:"executable"`
	Target     struct {
		Name string   `json:"name"`
		Kind []string `json:"kind"`
	} `json:"target"`
	Profile struct {
		Test bool `json:"test"`
	} `json:"profile"`

	LinkedPaths []string    `json:"linked_paths"`
	Env         [][2]string `json:"env"`
	OutDir      string      `json:"out_dir"`
}

// rank is the place of a kind of target among those of a package. Libraries come first.
func (m message) rank() int {
	return slices.IndexFunc([]string{"bin", "test", "bench", "example"}, func(kind string) bool { return slices.Contains(m.Target.Kind, kind) })
}

// compile builds the executables, and returns them in the order in which cargo runs them.
func (c command) compile(ctx context.Context, t *driver.Tree) ([]executable, error) {
	if err := copyLocks(t); err != nil {
		return nil, err
	}
	out, err := t.Run(ctx, c.cargo(t, "bench", c.flags.Without("--message-format"), "--no-run", "--message-format", "json-render-diagnostics"))
	if err != nil {
		return nil, err
	}
	var built, scripts []message
	for line := range bytes.Lines(out) {
		var m message
		if json.Unmarshal(line, &m) != nil {
			continue // a macro may print
		}
		runs := m.Executable != "" && m.Profile.Test
		switch {
		case m.Reason == "build-script-executed":
			scripts = append(scripts, m)
		case m.Reason != "compiler-artifact" || !strings.Contains(m.Package, "path+file:"):
			if runs {
				built = append(built, m)
			}
		case support.Strays(t, m.Manifest), runs && !support.Within(t.Top, m.Manifest):
			return nil, fmt.Errorf("cargo builds %s, which is not in the tree that is measured; name it by a relative path", m.Manifest)
		case runs:
			built = append(built, m)
		}
	}
	packages, err := c.packages(ctx, t)
	if err != nil {
		return nil, err
	}
	standard, err := t.Run(ctx, c.rustc("--print", "target-libdir"))
	if err != nil {
		return nil, err
	}
	slices.SortFunc(built, func(a, b message) int {
		return cmp.Or(cmp.Compare(packages[a.Package].Name, packages[b.Package].Name), a.rank()-b.rank(), cmp.Compare(a.Target.Name, b.Target.Name))
	})
	executables := make([]executable, len(built))
	for i, m := range built {
		env := append(environment(m, packages[m.Package], scripts, strings.TrimSpace(string(standard))), "CARGO="+c.program)
		executables[i] = executable{m.Target.Name, m.Executable, filepath.Dir(m.Manifest), append(env, c.cargo(t, "", nil).Env...)}
	}
	return executables, nil
}

// rustc returns a command of the compiler that goes with the user's cargo.
func (c command) rustc(args ...string) driver.Command {
	if own := os.Getenv("RUSTC"); own != "" {
		return driver.Command{Argv: append([]string{own}, args...)}
	}
	folder, _ := filepath.Split(c.program)
	return driver.Command{Argv: slices.Concat([]string{folder + "rustc"}, c.toolchain, args)}
}

// copyLocks gives a worktree the user's Cargo.lock where git ignores that, so that both have the same dependencies.
func copyLocks(t *driver.Tree) error {
	for dir, home := t.Dir, t.HomeDir; support.Within(t.Top, dir); dir, home = filepath.Dir(dir), filepath.Dir(home) {
		lock := filepath.Join(dir, "Cargo.lock")
		if text, err := os.ReadFile(filepath.Join(home, "Cargo.lock")); err == nil && !support.Exists(lock) {
			return os.WriteFile(lock, text, 0o600)
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return nil
}

type crate struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version string `json:"version"`
}

// packages returns the workspace's, by their ids.
func (c command) packages(ctx context.Context, t *driver.Tree) (map[string]crate, error) {
	out, err := t.Run(ctx, c.cargo(t, "metadata", c.flags.Only("--manifest-path --config -Z --offline --frozen"), "--no-deps", "--format-version", "1"))
	if err != nil {
		return nil, err
	}
	var metadata struct {
		Packages []crate `json:"packages"`
	}
	if err := json.Unmarshal(out, &metadata); err != nil {
		return nil, fmt.Errorf("cargo metadata: %w", err)
	}
	packages := map[string]crate{}
	for _, p := range metadata.Packages {
		packages[p.ID] = p
	}
	return packages, nil
}

// environment returns what cargo tells an executable of its package, and where its shared libraries are.
func environment(m message, p crate, scripts []message, standardLibrary string) []string {
	env := []string{
		"CARGO_MANIFEST_DIR=" + filepath.Dir(m.Manifest), "CARGO_MANIFEST_PATH=" + m.Manifest,
		"CARGO_PKG_NAME=" + p.Name, "CARGO_PKG_VERSION=" + p.Version,
	}
	deps := filepath.Dir(m.Executable)
	var libraries []string
	for _, script := range scripts {
		for _, path := range script.LinkedPaths {
			if _, after, hasKind := strings.Cut(path, "="); hasKind {
				path = after
			}
			if support.Within(filepath.Dir(deps), path) {
				libraries = append(libraries, path)
			}
		}
		if script.Package == m.Package {
			env = append(env, "OUT_DIR="+script.OutDir)
			for _, pair := range script.Env {
				env = append(env, pair[0]+"="+pair[1])
			}
		}
	}
	search := cmp.Or(map[string]string{"windows": "PATH", "darwin": "DYLD_FALLBACK_LIBRARY_PATH"}[runtime.GOOS], "LD_LIBRARY_PATH")
	return append(env, support.Prepend(search, append(libraries, deps, filepath.Dir(deps), standardLibrary)...))
}
