package bundle

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The Go files end in .txt, so that they are no part of this module.
//
//go:embed starters
var starters embed.FS

// StarterLanguages lists the languages that [WriteStarter] has.
func StarterLanguages() []string { return []string{"python", "go"} }

// WriteStarter writes a working "bundle" or "solution" into a folder, and returns the names
// of its files. Any starter solution passes any starter bundle. It overwrites nothing.
func WriteStarter(kind, language, dir string) (names []string, _ error) {
	if !slices.Contains(StarterLanguages(), language) {
		return nil, fmt.Errorf("there is no starter in %.40q; choose %s", language, strings.Join(StarterLanguages(), " or "))
	}
	from := path.Join("starters", kind+"-"+language)
	entries, err := starters.ReadDir(from)
	if err != nil {
		return nil, fmt.Errorf("there is no starter for a %.40q; choose bundle or solution", kind)
	}
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".txt"))
	}
	for _, name := range append([]string{bundleName, solutionName}, names...) {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return nil, fmt.Errorf("%s already exists; name a new folder", filepath.Join(dir, name))
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for i, entry := range entries {
		content, err := fs.ReadFile(starters, path.Join(from, entry.Name()))
		if err := errors.Join(err, os.WriteFile(filepath.Join(dir, names[i]), content, 0o666)); err != nil {
			return nil, err
		}
	}
	return names, nil
}
