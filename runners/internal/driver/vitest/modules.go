package vitest

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/support"
)

// manifest is a package.json.
type manifest struct {
	Version     string            `json:"version"`
	Needs       map[string]string `json:"dependencies"`
	NeedsToTest map[string]string `json:"devDependencies"`
}

// readManifest returns what it can. Node.js will say what is wrong with the rest.
func readManifest(dir string) (m manifest) {
	if text, err := os.ReadFile(filepath.Join(dir, "package.json")); err == nil && dir != "" {
		_ = json.Unmarshal(text, &m)
	}
	return m
}

// linkModules gives a worktree a node_modules wherever the user's checkout has one and it has none.
// Each is a folder of links, so that caches are written in the tree and the project's own packages are the tree's.
func linkModules(t *driver.Tree) error {
	if support.IsHome(t) {
		return nil
	}
	var lacking []string
	// A package manager may copy a dependency on a folder, where it links a workspace's package.
	local := map[string]string{}
	err := filepath.WalkDir(t.Top, func(dir string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case entry.Name() == "node_modules" || entry.Name() == ".git":
			return fs.SkipDir
		}
		rel, err := filepath.Rel(t.Top, filepath.Join(dir, "node_modules"))
		if support.Exists(filepath.Join(t.HomeTop, rel)) && !support.Exists(filepath.Join(t.Top, rel)) {
			lacking = append(lacking, rel)
		}
		m := readManifest(dir)
		for _, needs := range []map[string]string{m.Needs, m.NeedsToTest} {
			for name, version := range needs {
				path, isFile := strings.CutPrefix(version, "file:")
				path = support.From(dir, path)
				if isFile && support.Within(t.Top, path) && support.Exists(filepath.Join(path, "package.json")) {
					local[name] = path
				}
			}
		}
		return err
	})
	for _, rel := range lacking {
		if err == nil {
			err = linkPackages(t, rel, "", local)
		}
	}
	return err
}

// linkPackages links the packages of one node_modules, or of one scope in it.
func linkPackages(t *driver.Tree, modules, scope string, local map[string]string) error {
	entries, err := os.ReadDir(filepath.Join(t.HomeTop, modules, scope))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := filepath.Join(scope, entry.Name())
		target := support.Real(filepath.Join(t.HomeTop, modules, name))
		if rel, inside := support.Below(t.HomeTop, target); inside && !slices.Contains(strings.Split(rel, string(filepath.Separator)), "node_modules") {
			target = filepath.Join(t.Top, rel)
		} else if path := local[filepath.ToSlash(name)]; path != "" {
			target = path
		}
		switch {
		case name[0] == '.' && name != ".bin": // caches, and a package manager's own
		case name[0] == '@' && scope == "":
			err = linkPackages(t, modules, name, local)
		default:
			err = link(target, filepath.Join(t.Top, modules, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func link(target, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.Symlink(target, path)
}
