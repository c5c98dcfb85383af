package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const layoutModule = "github.com/benchledger/benchledger"

// layoutImports lists what each top-level folder may import of ours, besides
// itself. Test files may also import layoutForTests.
var layoutImports = map[string][]string{
	"schemas":     {},
	"events":      {"schemas"},
	"projections": {"schemas", "events"},
	"ledger":      {"schemas", "events", "projections"},
	"runners":     {"schemas", "events"},
	"cmd":         {"schemas", "events", "projections", "ledger", "runners"},
	"tools":       {"schemas", "events", "projections", "ledger", "runners", "cmd"},
}

// layoutReadingOutput are the parts of the ledger that take harness output, and so may import runners.
var layoutReadingOutput = []string{"ledger/workflow", "ledger/server"}

// layoutForTests lets the tests of a projection or of admission put runs in a real ledger.
var layoutForTests = regexp.MustCompile(`^(ledger|testdata/ledgertest)$`)

// layoutOthers lists the remaining top-level entries. Dot-files are free, and
// bin is what make builds.
var layoutOthers = []string{"testdata", "docs", "README.md", "CHANGELOG.md", "action.yml", "Makefile", "go.mod", "go.sum", "bin"}

// layoutViolations checks the named files of a tree.
func layoutViolations(t *testing.T, tree fs.FS, files []string) (found []string) {
	t.Helper()
	for _, file := range files {
		top, _, _ := strings.Cut(file, "/")
		_, isCode := layoutImports[top]
		switch {
		case strings.HasPrefix(top, "."):
		case !isCode && !slices.Contains(layoutOthers, top):
			found = append(found, top+" does not belong at the top level")
		case top == "cmd" && !strings.HasPrefix(file, "cmd/benchledger/"):
			found = append(found, file+" is outside cmd/benchledger")
		case path.Ext(file) == ".go" && !slices.Contains(strings.Split(file, "/"), "testdata"):
			found = append(found, layoutSourceViolations(t, tree, file, top)...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// layoutSourceViolations reads the source itself, so that no build tag hides an import.
func layoutSourceViolations(t *testing.T, tree fs.FS, file, top string) (found []string) {
	t.Helper()
	source, err := fs.ReadFile(tree, file)
	require.NoError(t, err)
	positions := token.NewFileSet()
	parsed, err := parser.ParseFile(positions, file, source, parser.SkipObjectResolution)
	require.NoError(t, err)
	isTest := strings.HasSuffix(file, "_test.go")
	for _, spec := range parsed.Imports {
		imported, err := strconv.Unquote(spec.Path.Value)
		require.NoError(t, err)
		rest, ours := strings.CutPrefix(imported, layoutModule+"/")
		target, _, _ := strings.Cut(rest, "/")
		allowed := target == top || slices.Contains(layoutImports[top], target) || (target == "runners" && slices.Contains(layoutReadingOutput, path.Dir(file)))
		allowed = allowed || (isTest && (top == "projections" || top == "ledger") && layoutForTests.MatchString(rest))
		if imported == "C" || (ours && !allowed) {
			found = append(found, fmt.Sprintf("%s may not import %s", file, rest))
		}
		if !isTest && strings.HasPrefix(file, "projections/analysis/") && ours && target == "projections" && !layoutWithoutStorage.MatchString(rest) {
			found = append(found, fmt.Sprintf("%s may not import %s, which has storage", file, rest))
		}
	}
	ast.Inspect(parsed, func(n ast.Node) bool {
		if hidesASideEffect(n) {
			found = append(found, fmt.Sprintf("%s hides a side effect in the header of an if or a switch", positions.Position(n.Pos())))
		}
		return true
	})
	return found
}

var layoutWithoutStorage = regexp.MustCompile(`^projections/(analysis(/.*)?|internal/(stats|parallel))$`)

// hidesASideEffect allows a header to declare variables, or to make a call and test its error.
func hidesASideEffect(n ast.Node) bool {
	var header ast.Stmt
	switch s := n.(type) {
	case *ast.IfStmt:
		if _, assigns := s.Init.(*ast.AssignStmt); assigns && types.ExprString(s.Cond) == "err != nil" {
			return false
		}
		header = s.Init
	case *ast.SwitchStmt:
		header = s.Init
	}
	assignment, assigns := header.(*ast.AssignStmt)
	return header != nil && (!assigns || assignment.Tok != token.DEFINE)
}

func layoutWalk(t *testing.T, tree fs.FS) (files []string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			files = append(files, name)
		case name != "." && name[0] == '.':
			return fs.SkipDir
		}
		return nil
	}))
	return files
}

func TestLayout(t *testing.T) {
	const root = "../.."
	tree := os.DirFS(root)
	files := layoutWalk(t, tree)
	// A checkout may hold its user's own files, such as benchmark output.
	if out, err := exec.Command("git", "-C", root, "ls-files", "-z").Output(); err == nil {
		tracked := strings.Split(string(out), "\x00")
		files = slices.DeleteFunc(files, func(file string) bool { return path.Ext(file) != ".go" && !slices.Contains(tracked, file) })
	}
	require.Contains(t, files, "cmd/benchledger/layout_test.go")
	assert.Empty(t, layoutViolations(t, tree, files))
}

func TestLayoutFindsViolations(t *testing.T) {
	importing := func(imported string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("//go:build plan9\npackage p\nimport _ " + strconv.Quote(imported))}
	}
	ours := func(folder string) *fstest.MapFile { return importing(layoutModule + "/" + folder) }
	tree := fstest.MapFS{
		".editorconfig":              {},
		"README.md":                  {},
		"events/ok.go":               ours("schemas"),
		"events/other.go":            importing(layoutModule + "-extras/ledger"),
		"ledger/ok.go":               ours("ledger/internal/log"),
		"ledger/workflow/ok.go":      ours("runners"),
		"runners/testdata/ok.go":     ours("ledger"),
		"tools/bench/ok.go":          ours("ledger"),
		"NOTES.md":                   {},
		"internal/a.go":              {},
		"internal/b.go":              {},
		"cmd/other/main.go":          {},
		"cmd/benchledger/a.go":       ours("tools/bench"),
		"events/cgo.go":              importing("C"),
		"ledger/a.go":                ours("runners"),
		"projections/x/ok_test.go":   ours("ledger"),
		"projections/x/a_test.go":    ours("cmd/benchledger"),
		"projections/x/a.go":         ours("ledger"),
		"ledger/b.go":                ours("testdata/ledgertest"),
		"runners/formats/csv/a.go":   ours("projections/series"),
		"projections/analysis/a.go":  ours("projections/runs"),
		"projections/analysis/ok.go": ours("projections/internal/stats"),
		"schemas/b.go":               {Data: []byte("package p\nfunc f(n int) { if n++; n > 1 {} }")},
		"schemas/a.go":               ours("events"),
	}
	assert.Equal(t, []string{
		"NOTES.md does not belong at the top level",
		"cmd/benchledger/a.go may not import tools/bench",
		"cmd/other/main.go is outside cmd/benchledger",
		"events/cgo.go may not import C",
		"internal does not belong at the top level",
		"ledger/a.go may not import runners",
		"ledger/b.go may not import testdata/ledgertest",
		"projections/analysis/a.go may not import projections/runs, which has storage",
		"projections/x/a.go may not import ledger",
		"projections/x/a_test.go may not import cmd/benchledger",
		"runners/formats/csv/a.go may not import projections/series",
		"schemas/a.go may not import events",
		"schemas/b.go:2:17 hides a side effect in the header of an if or a switch",
	}, layoutViolations(t, tree, layoutWalk(t, tree)))
}
