// Package pytest drives pytest-benchmark, through a plugin that keeps imports in the tree and chooses one benchmark.
package pytest

import (
	"context"
	_ "embed" // for the plugin
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/support"
)

// Driver is the driver "pytest".
var Driver = driver.Driver{Name: "pytest", Drives: drives, Build: build, Whole: whole, Borrows: borrows}

//go:embed benchledger_plugin.py
var plugin []byte

var (
	python = regexp.MustCompile(`^(?:python|pypy)[\d.]*t?$`)
	script = regexp.MustCompile(`^py\.?test(?:-[\d.]+)?$`)
	// pythonFlags leaves out -E and -I, with which Python would not find the plugin.
	pythonFlags = support.Flags{Switches: "-B -O -OO -P -b -bb -s -u", Options: "-W -X"}
	// Any plugin may add flags to pytest, so those that are not known are passed on.
	pytestFlags = support.Flags{Options: "--benchmark-json"}
)

// refused are the flags with which pytest measures nothing, waits for the user, or goes by its last run.
const refused = "--benchmark-skip --benchmark-disable --collect-only --co -h --help --version --pdb --trace --lf --last-failed --sw --stepwise"

// parse parts the words that start pytest from its arguments.
func parse(argv []string) (start []string, args support.Args, ok bool) {
	n := 1
	switch m := slices.Index(argv, "-m"); {
	case len(argv) == 0:
		return nil, nil, false
	case script.MatchString(support.Program(argv[0])):
	case python.MatchString(support.Program(argv[0])) && m > 0 && m+1 < len(argv) && argv[m+1] == "pytest":
		own, known := pythonFlags.Split(argv[1:m])
		if _, scripts := own.Parts(); !known || len(scripts) > 0 {
			return nil, nil, false
		}
		n = m + 2
	default:
		return nil, nil, false
	}
	args, _ = pytestFlags.Split(argv[n:])
	return argv[:n], args, true
}

// drives wants a flag of pytest-benchmark's, since pytest runs other harnesses too.
func drives(argv []string, _ string) bool {
	_, args, ok := parse(argv)
	return ok && len(args.Only(refused)) == 0 &&
		slices.ContainsFunc(args, func(a support.Arg) bool { return strings.HasPrefix(a.Flag, "--benchmark-") })
}

func borrows(t *driver.Tree) []string {
	if support.Within(t.Top, filepath.Dir(support.From(t.HomeDir, program(t)))) {
		return nil
	}
	return strings.Fields("pyproject.toml setup.py setup.cfg *requirements*.txt requirements/*.txt constraints*.txt " +
		"uv.lock poetry.lock pdm.lock pixi.lock Pipfile.lock pylock*.toml environment.y*ml")
}

// program returns what starts pytest. A virtual environment is ignored by git, so a worktree has none unless its build line made one.
func program(t *driver.Tree) string {
	if filepath.Base(t.Argv[0]) == t.Argv[0] {
		return t.Argv[0]
	}
	if own := support.From(t.Dir, support.InTree(t, t.Argv)[0]); t.Built && support.Exists(own) {
		return own
	}
	return support.From(t.HomeDir, t.Argv[0])
}

// task is what the plugin is told.
type task struct {
	Top     string `json:"top"`
	Home    string `json:"home"`
	Out     string `json:"out"`
	Advice  string `json:"advice"`
	Results string `json:"results"`
	// List is the file for the benchmarks, if they are only to be listed.
	List string `json:"list,omitzero"`
	// Only is the one to run, for about Seconds.
	Only    listed  `json:"only,omitzero"`
	Seconds float64 `json:"seconds,omitzero"`
}

type listed struct {
	ID   string `json:"id"`
	File string `json:"file"`
}

// command is the user's, with the plugin, and with all that it writes in the tree's own folder.
func command(t *driver.Tree, job task, more ...string) driver.Command {
	out := func(name string) string { return filepath.Join(t.Out, name) }
	start, args, _ := parse(support.InTree(t, t.Argv))
	start[0] = program(t)
	job.Top, job.Home, job.Out, job.Advice, job.Results = t.Top, t.HomeTop, t.Out, support.BuildAdvice, out("results.json")
	told, _ := json.Marshal(job) // the plugin fails without it
	words := args.Without("--benchmark-json").Words()
	end := slices.Index(append(slices.Clip(words), "--"), "--")
	return driver.Command{
		Argv: slices.Concat(start, []string{"-p", "benchledger_plugin"}, words[:end], []string{
			"--benchmark-json=" + job.Results, "--benchmark-storage=file://" + out("storage"),
			"--override-ini=cache_dir=" + out("cache"), "--basetemp=" + out("tmp"),
		}, more, words[end:]),
		Env: []string{
			"PYTEST_BENCHLEDGER=" + string(told), support.Prepend("PYTHONPATH", out("plugin")),
			"PYTHONPYCACHEPREFIX=" + out("bytecode"), "PYTHONDONTWRITEBYTECODE=", "COVERAGE_FILE=" + out("coverage"),
		},
		Output: job.Results,
	}
}

func install(t *driver.Tree) error {
	dir := filepath.Join(t.Out, "plugin")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "benchledger_plugin.py"), plugin, 0o600)
}

// shortest keeps two sides that start together measuring at the same time, though Python is slow to start.
const shortest = 200 * time.Millisecond

func build(ctx context.Context, t *driver.Tree) ([]driver.Benchmark, error) {
	if err := install(t); err != nil {
		return nil, err
	}
	file := filepath.Join(t.Out, "list.json")
	collect := command(t, task{List: file}, "--collect-only", "--quiet")
	collect.Output = ""
	if _, err := t.Run(ctx, collect); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var tests []listed
	if err := json.Unmarshal(text, &tests); err != nil {
		return nil, fmt.Errorf("the list of pytest's benchmarks: %w", err)
	}
	found := make([]driver.Benchmark, len(tests))
	for i, test := range tests {
		found[i] = driver.Benchmark{Name: events.Token(test.ID), Format: "pytest-benchmark", Command: func(r driver.Request) driver.Command {
			return command(t, task{Only: test, Seconds: max(r.Time, shortest).Seconds()}, "--quiet")
		}}
	}
	return support.Number(t, found)
}

func whole(_ context.Context, t *driver.Tree) (driver.Command, error) {
	return command(t, task{}), install(t)
}
