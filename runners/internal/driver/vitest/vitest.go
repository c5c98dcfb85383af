// Package vitest drives vitest bench, through a reporter that watches what is loaded and a runner that chooses one benchmark.
package vitest

import (
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/semver"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/support"
)

// Driver is the driver "vitest".
var Driver = driver.Driver{Name: "vitest", Drives: drives, Build: build, Whole: whole, Borrows: borrows}

//go:embed hooks
var hooks embed.FS

// launchers are the ways to start a project's own Vitest, but for its path.
var launchers = [][]string{
	{}, {"npx"}, {"npx", "--no-install"}, {"npx", "--no"}, {"npx", "--yes"}, {"npx", "-y"},
	{"npm", "exec", "--"}, {"pnpm"}, {"pnpm", "exec"}, {"yarn"}, {"yarn", "run"}, {"yarn", "exec"},
}

var flags = support.Flags{
	Switches: "--run --no-watch --watch --silent --globals --dom --isolate --no-isolate --fileParallelism --no-file-parallelism --no-color " +
		"--passWithNoTests --allowOnly --hideSkippedTests --disableConsoleIntercept --no-cache",
	Options: "--outputJson --outputFile --compare --reporter -r --root -c --config -t --testNamePattern --dir --mode --pool --execArgv " +
		"--maxWorkers --minWorkers --environment --exclude --project --testTimeout --hookTimeout --bail --configLoader",
}

// replaced are the flags whose part the driver takes.
const replaced = "--run --no-watch --watch --no-cache --outputJson --outputFile --compare --reporter"

// parse returns the flags, and the filters for files.
func parse(argv []string) (options support.Args, filters []string, ok bool) {
	at := slices.IndexFunc(argv, func(word string) bool { return support.Program(word) == "vitest" })
	if at < 0 {
		return nil, nil, false
	}
	launcher := slices.Clone(argv[:at])
	if at > 0 {
		launcher[0] = support.Program(launcher[0])
	}
	args, known := flags.Split(argv[at+1:])
	options, values := args.Parts()
	if !known || len(values) == 0 || values[0] != "bench" || !slices.ContainsFunc(launchers, func(l []string) bool { return slices.Equal(l, launcher) }) {
		return nil, nil, false
	}
	return options.Without(replaced), values[1:], true
}

// drives declines version 5, whose benchmarks are tests and have no --outputJson.
func drives(argv []string, dir string) bool {
	_, _, ok := parse(argv)
	return ok && semver.Compare("v"+readManifest(findVitest(dir)).Version, "v5.0.0-0") < 0
}

// findVitest returns the folder of the package that Node.js finds from dir, or "".
func findVitest(dir string) string {
	for last := ""; dir != last; last, dir = dir, filepath.Dir(dir) {
		if path := filepath.Join(dir, "node_modules", "vitest"); support.Exists(path) {
			return support.Real(path)
		}
	}
	return ""
}

func borrows(t *driver.Tree) []string {
	if own := findVitest(t.Dir); own != "" && support.Within(t.Top, own) {
		return nil
	}
	return []string{"package.json", "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock*"}
}

// task is what the hooks are told.
type task struct {
	Top  string `json:"top"`
	Home string `json:"home"`
	Out  string `json:"out"`
	// List has each benchmark reported without being run.
	List bool `json:"list,omitzero"`
	// Only is the id of the one to run, for about Milliseconds.
	Only         string `json:"only,omitzero"`
	Milliseconds int64  `json:"milliseconds,omitzero"`
}

// prepare gives a tree its packages and the hooks.
func prepare(t *driver.Tree) error {
	if err := linkModules(t); err != nil {
		return err
	}
	vitest := findVitest(t.Dir)
	if vitest == "" {
		return fmt.Errorf("no node_modules has Vitest; install the project's packages, or %s", support.BuildAdvice)
	}
	if support.Exists(filepath.Join(t.Out, "hooks")) {
		return nil
	}
	if err := os.CopyFS(t.Out, hooks); err != nil {
		return err
	}
	return link(vitest, filepath.Join(t.Out, "hooks", "node_modules", "vitest"))
}

// command starts Vitest without a launcher, which would take as long again.
func command(t *driver.Tree, job task, filters ...string) driver.Command {
	options, _, _ := parse(support.InTree(t, t.Argv))
	job.Top, job.Home, job.Out = support.Real(t.Top), support.Real(t.HomeTop), support.Real(t.Out)
	told, _ := json.Marshal(job) // the hooks fail without it
	results := filepath.Join(t.Out, "results.json")
	return driver.Command{
		Argv: slices.Concat([]string{"node", filepath.Join(findVitest(t.Dir), "vitest.mjs"), "bench"}, filters, options.Words(), []string{
			"--run", "--no-cache", "--reporter=default", "--reporter=" + filepath.Join(job.Out, "hooks", "reporter.mjs"), "--outputJson=" + results,
		}),
		Env:    []string{"VITEST_BENCHLEDGER=" + string(told), "NODE_COMPILE_CACHE=" + filepath.Join(t.Out, "bytecode")},
		Output: results,
	}
}

// report is as much of --outputJson as names the benchmarks.
type report struct {
	Files []struct {
		Path   string `json:"filepath"`
		Groups []struct {
			Name       string `json:"fullName"`
			Benchmarks []struct {
				ID   string `json:"id"`
				Name string `json:"name"`
			} `json:"benchmarks"`
		} `json:"groups"`
	} `json:"files"`
}

// shortest keeps two sides that start together measuring at the same time, though Vitest is slow to start.
const shortest = 400 * time.Millisecond

func build(ctx context.Context, t *driver.Tree) ([]driver.Benchmark, error) {
	if err := prepare(t); err != nil {
		return nil, err
	}
	_, filters, _ := parse(support.InTree(t, t.Argv))
	list := command(t, task{List: true}, filters...)
	file := list.Output
	list.Output = ""
	if _, err := t.Run(ctx, list); err != nil {
		return nil, fmt.Errorf("%w\nif the project must be built first, %s", err, support.BuildAdvice)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var listed report
	if err := json.Unmarshal(text, &listed); err != nil {
		return nil, fmt.Errorf("the list of Vitest's benchmarks: %w", err)
	}
	var found []driver.Benchmark
	// Files of different projects may give the same name, and come in any order.
	files := map[string]int{}
	for i, file := range listed.Files {
		for _, group := range file.Groups {
			for _, b := range group.Benchmarks {
				name := events.Token(group.Name + " > " + b.Name)
				if first, seen := files[name]; seen && first != i {
					files[name] = -1
				} else {
					files[name] = i
				}
				found = append(found, driver.Benchmark{Name: name, Format: "vitest", Command: func(r driver.Request) driver.Command {
					return command(t, task{Only: b.ID, Milliseconds: max(r.Time, shortest).Milliseconds()}, file.Path)
				}})
			}
		}
	}
	for i := range found {
		if files[found[i].Name] < 0 {
			found[i].Command = nil
		}
	}
	return support.Number(t, found)
}

func whole(_ context.Context, t *driver.Tree) (driver.Command, error) {
	if err := prepare(t); err != nil {
		return driver.Command{}, err
	}
	_, filters, _ := parse(support.InTree(t, t.Argv))
	return command(t, task{}, filters...), nil
}
