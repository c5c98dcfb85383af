package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// program returns a command that may tidy up when ctx ends, as one that has started a server must.
func program(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, time.Minute
	return cmd
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%.4000s", cmd, err, &stderr)
	}
	return out, nil
}

// decoded runs a command that prints JSON.
func decoded[T any](cmd *exec.Cmd) (value T, _ error) {
	out, err := output(cmd)
	if err == nil {
		err = json.Unmarshal(out, &value)
	}
	return value, err
}

// command is a process to time, from its start to its exit.
type command struct {
	// path is by default the ledger's binary, and dir the scratch folder.
	path, dir string
	args      []string
	// env has more variables.
	env   []string
	stdin string
	// input, unless nil, returns stdin for each repeat, and is not timed.
	input func(repeat int) (string, error)
	check check
}

func (b *bench) time(ctx context.Context, c command, repeats int) (times []time.Duration, err error) {
	times = make([]time.Duration, repeats)
	for repeat := range times {
		if c.input != nil {
			if c.stdin, err = c.input(repeat); err != nil {
				return nil, err
			}
		}
		if times[repeat], err = b.timeOnce(ctx, c); err != nil {
			return nil, err
		}
	}
	return times, nil
}

func (b *bench) timeOnce(ctx context.Context, c command) (time.Duration, error) {
	cmd := program(ctx, cmp.Or(c.path, b.binary), c.args...)
	cmd.Dir, cmd.Stdin = cmp.Or(c.dir, b.scratch), strings.NewReader(c.stdin)
	cmd.Env = append(cmd.Environ(), c.env...)
	start := time.Now()
	out, err := output(cmd)
	took := time.Since(start)
	if err != nil {
		return 0, err
	}
	if err := c.check(out); err != nil {
		return 0, fmt.Errorf("%s: %w", cmd, err)
	}
	return took, nil
}

// serve runs the binary's server on loopback, for the length of use.
func (b *bench) serve(ctx context.Context, store string, use func(address string) error) (err error) {
	cmd := program(ctx, b.binary, "serve", "--store", store, "--listen", "127.0.0.1:0", "--log-level", "warn")
	cmd.Dir, cmd.Stderr = b.scratch, os.Stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cmd.Process.Signal(os.Interrupt), cmd.Wait()) }()
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return fmt.Errorf("serve printed no address: %w", err)
	}
	return use(strings.TrimSpace(line[strings.LastIndex(line, " ")+1:]))
}

// check says what is wrong with a command's output.
type check func(out []byte) error

func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %v, and not %v", what, got, want)
	}
	return nil
}

// occurs checks how often the output has some text.
func occurs(text string, times int) check {
	return func(out []byte) error {
		return expect(fmt.Sprintf("count of %q", text), bytes.Count(out, []byte(text)), times)
	}
}

// answers checks JSON output, of which T has the fields that matter.
func answers[T any](judge func(T) error) check {
	return func(out []byte) error {
		var answer T
		if err := json.Unmarshal(out, &answer); err != nil {
			return err
		}
		return judge(answer)
	}
}

func recorded(results int) check {
	return answers(func(a struct{ Recorded int }) error { return expect("results recorded", a.Recorded, results) })
}

func hasPoints(points int) check {
	return answers(func(a struct{ Series []struct{ Points []struct{} } }) error {
		if err := expect("series", len(a.Series), 1); err != nil {
			return err
		}
		return expect("points", len(a.Series[0].Points), points)
	})
}

func compared(series int) check {
	return answers(func(a struct{ Units []struct{} }) error { return expect("series compared", len(a.Units), series) })
}

var verdictCounts, digits = regexp.MustCompile(`(?m)^Against history:.*`), regexp.MustCompile(`\d+`)

// judgedInText adds up the counts of verdicts that check prints.
func judgedInText(series int) check {
	return func(out []byte) error {
		var sum int
		for _, count := range digits.FindAll(verdictCounts.Find(out), -1) {
			n, err := strconv.Atoi(string(count))
			if err != nil {
				return err
			}
			sum += n
		}
		return expect("series judged", sum, series)
	}
}

func hasEvents(events uint64) check {
	return answers(func(a struct{ Events uint64 }) error { return expect("events", a.Events, events) })
}

// proves checks that a proof has a run's results. Whether it holds is for the tests of verify.
func proves(run string, results int) check {
	return answers(func(a struct {
		Run    string
		Events []struct{}
	},
	) error {
		return errors.Join(expect("run", a.Run, run), expect("has every result", len(a.Events) > results, true))
	})
}

// shows checks text that is meant for people.
func shows(text string) check {
	return func(out []byte) error {
		if !bytes.Contains(out, []byte(text)) {
			return fmt.Errorf("the output lacks %q:\n%.1000s", text, out)
		}
		return nil
	}
}
