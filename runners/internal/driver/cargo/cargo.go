// Package cargo drives cargo bench, with Criterion and with Rust's built-in harness.
package cargo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/support"
)

// Driver is the driver "cargo".
var Driver = driver.Driver{Name: "cargo", Drives: drives, Build: build, Whole: whole}

var cargoFlags = support.Flags{
	Switches: "--workspace --all --lib --bins --examples --tests --benches --all-targets --all-features --no-default-features " +
		"--no-fail-fast --ignore-rust-version --locked --offline --frozen -q --quiet -v -vv --verbose",
	Options: "-p --package --exclude --bin --example --test --bench -F --features --profile --target --target-dir " +
		"--manifest-path -j --jobs --config -Z --color --message-format",
}

// harnessFlags are those of either harness. Only --exact and --skip change what is measured.
var harnessFlags = support.Flags{
	Switches: "--exact --nocapture --no-capture --show-output -n --noplot -v --verbose -q --quiet --quick --discard-baseline",
	Options: "--skip --test-threads -c --color -s --save-baseline -b --baseline --baseline-lenient --sample-size --warm-up-time " +
		"--measurement-time --nresamples --noise-threshold --confidence-level --significance-level --plotting-backend --output-format",
}

// command is the user's, in its parts.
type command struct {
	program string
	// toolchain is empty, or a word such as +nightly.
	toolchain []string
	flags     support.Args
	// harness is what cargo passes on to each executable.
	harness support.Args
}

func parse(argv []string) (c command, ok bool) {
	if len(argv) < 2 || support.Program(argv[0]) != "cargo" {
		return c, false
	}
	c.program, argv = argv[0], argv[1:]
	if strings.HasPrefix(argv[0], "+") {
		c.toolchain, argv = argv[:1], argv[1:]
	}
	var passed []string
	if i := slices.Index(argv, "--"); i >= 0 {
		argv, passed = argv[:i], argv[i+1:]
	}
	args, known := cargoFlags.Split(argv)
	flags, values := args.Parts()
	if !known || len(values) == 0 || values[0] != "bench" {
		return c, false
	}
	c.flags = flags
	c.harness, ok = harnessFlags.Split(slices.Concat(values[1:], passed))
	return c, ok
}

func drives(argv []string, _ string) bool {
	_, ok := parse(argv)
	return ok
}

// cargo returns a command of cargo's. A worktree has a target folder of its own, since
// cargo takes the same package at another path for the same, and would not build it again.
func (c command) cargo(t *driver.Tree, subcommand string, flags support.Args, more ...string) driver.Command {
	var env []string
	if !support.IsHome(t) {
		flags = flags.Without("--target-dir")
		target := filepath.Join(t.Out, "target")
		env = []string{"CARGO_TARGET_DIR=" + target, "CARGO_BUILD_BUILD_DIR=" + target}
	}
	return driver.Command{Argv: slices.Concat([]string{c.program}, c.toolchain, []string{subcommand}, support.InTree(t, flags.Words()), more), Env: env}
}

func build(ctx context.Context, t *driver.Tree) ([]driver.Benchmark, error) {
	c, _ := parse(t.Argv)
	executables, err := c.compile(ctx, t)
	if err != nil {
		return nil, err
	}
	// A reader numbers the namesakes in Criterion's own format last.
	inTurn := slices.ContainsFunc(c.harness.Only("--output-format"), func(a support.Arg) bool { return a.Value == "bencher" })
	var first, last []driver.Benchmark
	var others []string
	for _, e := range executables {
		sign, err := support.Holds(e.path, criterionSign, libtestSign)
		var found []driver.Benchmark
		switch sign {
		case criterionSign:
			found, err = criterion(ctx, t, e, c.harness)
		case libtestSign:
			found, err = libtest(ctx, t, e, c.harness)
		default:
			others = append(others, e.target)
		}
		if err != nil {
			return nil, err
		}
		if sign == criterionSign && !inTurn {
			last = append(last, found...)
		} else {
			first = append(first, found...)
		}
	}
	wanted, err := support.Number(t, append(first, last...))
	if len(others) > 0 {
		err = errors.Join(err, fmt.Errorf("neither Criterion nor the built-in harness runs the target %s", strings.Join(others, ", ")))
	}
	return wanted, err
}

func whole(ctx context.Context, t *driver.Tree) (driver.Command, error) {
	c, _ := parse(t.Argv)
	if _, err := c.compile(ctx, t); err != nil {
		return driver.Command{}, err
	}
	// The baselines that these name are in the user's target folder.
	passed := c.harness.Without("-b --baseline").Words()
	run := c.cargo(t, "bench", c.flags, append([]string{"--"}, passed...)...)
	run.Env = append(run.Env, "CRITERION_HOME="+filepath.Join(t.Out, "criterion", "whole"))
	return run, nil
}
