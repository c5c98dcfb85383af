package bundle

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// harness is the operator's code around a solution of one language.
type harness struct {
	// Folder is within the bundle. Its files replace the solution's of the same names.
	Folder string `toml:"folder"`
	Build  string `toml:"build"`
	// Run starts it under either protocol.
	Run string `toml:"run"`
}

func (b *Bundle) checkHarnesses(s *settings) {
	for _, language := range slices.Sorted(maps.Keys(b.harnesses)) {
		h, key := b.harnesses[language], "harness."+language
		info, err := os.Lstat(filepath.Join(b.dir, h.Folder))
		_, noSolution := os.Lstat(filepath.Join(b.dir, h.Folder, solutionName))
		switch {
		case !filepath.IsLocal(h.Folder) || filepath.Clean(h.Folder) == ".":
			s.failf(key+".folder", "must name a folder within the bundle, and one of its own, since solutions see it")
		case err != nil || !info.IsDir():
			s.failf(key+".folder", "%.200q is no folder of the bundle", h.Folder)
		case noSolution == nil:
			s.failf(key+".folder", "has a %s, which makes it a solution and no part of the bundle", solutionName)
		case strings.TrimSpace(h.Run) == "":
			s.failf(key+".run", "is required")
		}
	}
}

// harnessed returns the solution as the bundle runs it: if that has harnesses, with none of the entrant's commands.
func (b *Bundle) harnessed(s *Solution) (*Solution, error) {
	if len(b.harnesses) == 0 {
		return s, nil
	}
	languages, language := slices.Sorted(maps.Keys(b.harnesses)), s.language
	if len(languages) == 1 {
		language = cmp.Or(language, languages[0])
	}
	h, ok := b.harnesses[language]
	if !ok {
		return nil, fmt.Errorf("%s: runtime.language: is %.40q, but the bundle has a harness only for %s", s.path, language, strings.Join(languages, " or "))
	}
	with := *s
	with.harness, with.build, with.run, with.serve = h.Folder, h.Build, h.Run, h.Run
	return &with, nil
}

// overlay copies a folder over another. What is in the way is removed, so that no link there is followed.
func overlay(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		source, target := filepath.Join(from, name), filepath.Join(to, name)
		if there, err := os.Lstat(target); err == nil && there.IsDir() && entry.IsDir() {
			return nil
		}
		info, err := os.Stat(source)
		err = cmp.Or(err, os.RemoveAll(target))
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Mkdir(target, 0o755)
		}
		return copyFile(source, target, plainMode(info.Mode()), io.Discard)
	})
}
