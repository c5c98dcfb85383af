package gbench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/support"
)

// prepare finds the executable that has this tree's code, or builds it.
func prepare(ctx context.Context, t *driver.Tree) (program, error) {
	users := support.Real(locate(t.Argv[0], t.HomeDir))
	p := program{path: locate(support.InTree(t, t.Argv[:1])[0], t.Dir), dir: t.Dir}
	var moves []support.Move
	if t.Built || support.IsHome(t) {
		own := support.Within(t.Top, p.path)
		// A build folder may lie outside the user's checkout, or have been copied from it.
		if c, found := findCache(p.path); found {
			own = support.Within(t.Top, c.source()) && (own || support.IsHome(t))
		}
		if !own || !support.Exists(p.path) {
			return p, fmt.Errorf("%s is not built from the tree that is measured; run it from inside the checkout, and %s", t.Argv[0], support.BuildAdvice)
		}
	} else {
		c, found := findCache(users)
		if !found || !support.Within(t.HomeTop, c.source()) {
			return p, fmt.Errorf("%s is not in a CMake build folder of this checkout; %s", t.Argv[0], support.BuildAdvice)
		}
		folder := filepath.Join(t.Out, "build")
		if !support.Within(c.dir, c.source()) { // else it is built among its sources, which must not move there
			moves = []support.Move{{From: c.value("CMAKE_CACHEFILE_DIR"), To: folder}, {From: c.dir, To: folder}}
			if rel, inside := support.Below(c.dir, t.HomeDir); inside {
				p.dir = filepath.Join(folder, rel)
			}
		}
		rel, _ := support.Below(c.dir, users)
		p.path = filepath.Join(folder, rel)
		if err := c.build(ctx, t, folder, rel, moves); err != nil {
			return p, fmt.Errorf("%w\nif CMake alone cannot build %s, %s", err, t.Argv[0], support.BuildAdvice)
		}
	}
	p.args = arguments(support.InTree(t, t.Argv, moves...))
	// These come before the paths that the executable has to its own libraries.
	for _, name := range []string{"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"} {
		if dirs := filepath.SplitList(os.Getenv(name)); len(dirs) > 0 {
			p.env = append(p.env, support.Prepend(name, support.InTree(t, dirs, moves...)...))
		}
	}
	return p, nil
}

// cache is a CMakeCache.txt.
type cache struct {
	dir     string
	entries []entry
}

type entry struct{ name, kind, value string }

var entryLine = regexp.MustCompile(`(?m)^(?:"([^"\n]+)"|([^#/"\s][^:\n]*)):([A-Z]+)=(?:'(.*[ \t])'|(.*?))\r?$`)

// findCache reads the nearest one above an executable.
func findCache(path string) (c cache, found bool) {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if text, err := os.ReadFile(filepath.Join(dir, "CMakeCache.txt")); err == nil {
			for _, m := range entryLine.FindAllStringSubmatch(string(text), -1) {
				c.entries = append(c.entries, entry{m[1] + m[2], m[3], m[4] + m[5]})
			}
			c.dir = dir
			return c, true
		}
	}
	return c, false
}

func (c cache) value(name string) string {
	for _, e := range c.entries {
		if e.name == name {
			return e.value
		}
	}
	return ""
}

func (c cache) source() string { return c.value("CMAKE_HOME_DIRECTORY") }

// build configures the tree in folder with the user's settings, and builds the target whose file there is executable.
func (c cache) build(ctx context.Context, t *driver.Tree, folder, executable string, moves []support.Move) error {
	query := filepath.Join(folder, ".cmake", "api", "v1", "query")
	if err := os.MkdirAll(query, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(query, "codemodel-v2"), nil, 0o600); err != nil {
		return err
	}
	cmake := c.value("CMAKE_COMMAND")
	if !support.Exists(cmake) {
		cmake = "cmake"
	}
	rel, _ := support.Below(t.HomeTop, c.source())
	source := filepath.Join(t.Top, rel)
	move := support.Mover(append(moves, support.Move{From: c.source(), To: source}, support.Move{From: t.HomeTop, To: t.Top})...)
	configure := []string{cmake, "-S", source, "-B", folder}
	for _, option := range [][2]string{{"-G", "CMAKE_GENERATOR"}, {"-A", "CMAKE_GENERATOR_PLATFORM"}, {"-T", "CMAKE_GENERATOR_TOOLSET"}} {
		if value := c.value(option[1]); value != "" {
			configure = append(configure, option[0], value)
		}
	}
	for _, e := range c.entries {
		value := move(e.value)
		// Only a tool may be the user's: a library or a header could be the very code that is measured.
		if strings.HasPrefix(e.name, "CMAKE_") && e.kind != "PATH" && !support.Exists(value) && isFile(e.value) {
			value = e.value
		}
		if e.kind != "INTERNAL" && e.kind != "STATIC" {
			configure = append(configure, "-D"+e.name+":"+e.kind+"="+value)
		}
	}
	if _, err := t.Run(ctx, driver.Command{Argv: configure, Dir: source}); err != nil {
		return err
	}
	target, config, err := findTarget(folder, executable)
	if err != nil {
		return err
	}
	compile := []string{cmake, "--build", folder, "--target", target, "--parallel", strconv.Itoa(runtime.NumCPU())}
	if config != "" {
		compile = append(compile, "--config", config)
	}
	_, err = t.Run(ctx, driver.Command{Argv: compile, Dir: source})
	return err
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// findTarget asks CMake's file API, since a target need not have the name of its file.
func findTarget(folder, executable string) (name, config string, err error) {
	reply := filepath.Join(folder, ".cmake", "api", "v1", "reply")
	files, err := os.ReadDir(reply)
	if err != nil {
		return "", "", err
	}
	var model struct {
		Configurations []struct {
			Name    string `json:"name"`
			Targets []struct {
				Name string `json:"name"`
				File string `json:"jsonFile"`
			} `json:"targets"`
		} `json:"configurations"`
	}
	for _, f := range files {
		if strings.HasPrefix(f.Name(), "codemodel-v2-") {
			err = readJSON(filepath.Join(reply, f.Name()), &model)
		}
	}
	if err != nil {
		return "", "", err
	}
	for _, config := range model.Configurations {
		for _, target := range config.Targets {
			var details struct {
				Artifacts []struct {
					Path string `json:"path"`
				} `json:"artifacts"`
			}
			if err := readJSON(filepath.Join(reply, target.File), &details); err != nil {
				return "", "", err
			}
			if len(details.Artifacts) > 0 && filepath.FromSlash(details.Artifacts[0].Path) == executable {
				return target.Name, config.Name, nil
			}
		}
	}
	return "", "", fmt.Errorf("no target of this revision makes %s", executable)
}

func readJSON(path string, v any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, v)
}
