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
	// input, unless nil, returns standard input, and is not timed.
	input func(repeat int) (string, error)
	check check
}

func (b *bench) time(ctx context.Context, c command, repeats int) (times []time.Duration, _ error) {
	for repeat := range repeats {
		cmd := program(ctx, cmp.Or(c.path, b.binary), c.args...)
		cmd.Dir = cmp.Or(c.dir, b.scratch)
		if c.input != nil {
			input, err := c.input(repeat)
			if err != nil {
				return nil, err
			}
			cmd.Stdin = strings.NewReader(input)
		}
		start := time.Now()
		out, err := output(cmd)
		times = append(times, time.Since(start))
		if err != nil {
			return nil, err
		}
		if err := c.check(out); err != nil {
			return nil, fmt.Errorf("%s: %w", cmd, err)
		}
	}
	return times, nil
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
