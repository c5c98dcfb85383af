package torture

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

const (
	product = "../.."
	// memoryCapKiB is each fuzzing process's limit on its heap and stacks.
	memoryCapKiB = 1 << 20
)

type target struct{ pkg, name string }

var (
	fuzzFunc   = regexp.MustCompile(`(?m)^func (Fuzz\w+)\(`)
	executions = regexp.MustCompile(`execs: (\d+)`)
)

func findTargets(only *regexp.Regexp) (targets []target, err error) {
	err = fs.WalkDir(os.DirFS(product), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := os.ReadFile(filepath.Join(product, path))
		for _, m := range fuzzFunc.FindAllStringSubmatch(string(text), -1) {
			if t := (target{filepath.Dir(path), m[1]}); only.MatchString(t.pkg + " " + t.name) {
				targets = append(targets, t)
			}
		}
		return err
	})
	return targets, err
}

// fuzz runs each of the product's fuzz targets with one worker. Go keeps an input
// that fails in the package's testdata, where it is a test from then on.
func (t *torture) fuzz(ctx context.Context) error {
	only, err := regexp.Compile(*fuzzOnly)
	if err != nil {
		return err
	}
	targets, err := findTargets(only)
	if err != nil || len(targets) == 0 {
		return errors.Join(err, errors.New("found no fuzz target"))
	}
	fmt.Printf("\nFuzzing %d targets for %v each, within %d MiB\n", len(targets), *fuzzEach, memoryCapKiB>>10)
	var running sync.WaitGroup
	failures, slots, built := make([]error, len(targets)), make(chan struct{}, *fuzzJobs), map[string]string{}
	for i, target := range targets {
		if built[target.pkg] == "" {
			built[target.pkg] = filepath.Join(t.dir, fmt.Sprint(i, ".test"))
			build := exec.CommandContext(ctx, "go", "test", "-C", product, "-c", "-fuzz", ".", "-o", built[target.pkg], "./"+target.pkg)
			if out, err := build.CombinedOutput(); err != nil {
				failures[i] = fmt.Errorf("build %s: %w\n%s", target.pkg, err, out)
				break
			}
		}
		slots <- struct{}{}
		binary := built[target.pkg]
		running.Go(func() {
			failures[i] = t.fuzzOne(ctx, binary, target)
			<-slots
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

func (t *torture) fuzzOne(ctx context.Context, binary string, of target) error {
	cmd := exec.CommandContext(ctx, "sh", "-c", `ulimit -d "$0" && exec "$@"`, fmt.Sprint(memoryCapKiB), binary,
		"-test.run=^$", "-test.fuzz=^"+of.name+"$", "-test.fuzztime="+fuzzEach.String(), "-test.parallel=1",
		"-test.fuzzminimizetime=200x", "-test.fuzzcachedir="+binary+".corpus")
	cmd.Dir = filepath.Join(product, of.pkg)
	out, err := cmd.CombinedOutput()
	counts := executions.FindAllSubmatch(out, -1)
	if err != nil || len(counts) == 0 {
		fmt.Printf("  %s %s: FAILED\n%s\n", of.pkg, of.name, out[max(0, len(out)-3000):])
		return fmt.Errorf("%s %s failed", of.pkg, of.name)
	}
	used := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	fmt.Printf("  %s %s: ok, %s inputs in %.0f s of processor time\n", of.pkg, of.name, counts[len(counts)-1][1], used.Seconds())
	return nil
}
