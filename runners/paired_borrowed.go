package runners

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// findBorrowed notes if the sides would run with the user's installed packages, though they ask for different ones.
// An upgrade that slows the code would then look like no change.
func (x *experiment) findBorrowed() {
	a, b := x.sides[0], x.sides[1]
	d := findDriver(b.Argv, b.homeDir)
	if d == nil || d.Borrows == nil || a.top == b.top {
		return
	}
	var patterns []string
	for _, s := range x.sides {
		patterns = append(patterns, d.Borrows(s.driverTree(s.Argv, x.Build != "", &x.opts))...)
	}
	subfolder, _ := filepath.Rel(b.top, b.dir) // it lies below
	if file := firstDifference(os.DirFS(a.top), os.DirFS(b.top), filepath.ToSlash(subfolder), patterns); file != "" {
		x.borrowed = "the sides differ in " + file + ", but both ran with the packages that you have installed; give a build that installs each side's own"
	}
}

// firstDifference looks in a folder and those above it. It returns "" if the files that fit are the same.
func firstDifference(a, b fs.FS, dir string, patterns []string) string {
	for last := ""; dir != last; last, dir = dir, path.Dir(dir) {
		for _, pattern := range patterns {
			for _, name := range slices.Concat(matches(a, dir, pattern), matches(b, dir, pattern)) {
				before, _ := fs.ReadFile(a, path.Join(dir, name)) // one that is absent asks for nothing
				after, _ := fs.ReadFile(b, path.Join(dir, name))
				if !bytes.Equal(before, after) {
					return path.Join(dir, name)
				}
			}
		}
	}
	return ""
}

// matches does not take the folder's name for a pattern.
func matches(tree fs.FS, dir, pattern string) (names []string) {
	if folder, err := fs.Sub(tree, dir); err == nil {
		names, _ = fs.Glob(folder, pattern) // a driver's patterns are valid
	}
	return names
}
