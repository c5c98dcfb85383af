package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/runners"
)

var errStdinTwice = errors.New(`"-" is given twice, and standard input can be read only once`)

// open opens a file, or standard input for "-".
func (a *app) open(path string) (input runners.Input, file io.ReadCloser, err error) {
	input = a.standardInput()
	if path != "-" {
		input, err = runners.FileInput(path)
	}
	if err == nil {
		file, err = input.Open()
	}
	return input, file, err
}

// inputs returns a file, those below a folder, or standard input for "-".
func (a *app) inputs(path string) ([]runners.Input, error) {
	if path == "-" {
		return []runners.Input{a.standardInput()}, nil
	}
	return runners.PathInputs(path)
}

func (a *app) standardInput() runners.Input {
	return runners.Input{Name: report.StandardInput, Open: func() (io.ReadCloser, error) { return io.NopCloser(a.stdin), nil }}
}

// readOutput reads files, or runs a command; see [app.readCommand].
func (a *app) readOutput(ctx context.Context, args []string, isCommand bool, o runners.Options) (r *runners.Recording, failure, err error) {
	if isCommand {
		return a.readCommand(ctx, args, o)
	}
	r, err = a.readFiles(ctx, args, o)
	return r, nil, err
}

func (a *app) readFiles(ctx context.Context, paths []string, o runners.Options) (*runners.Recording, error) {
	var inputs []runners.Input
	for i, path := range paths {
		if path == "-" && slices.Contains(paths[:i], path) {
			return nil, errStdinTwice
		}
		found, err := a.inputs(path)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, found...)
	}
	return a.read(ctx, inputs, o)
}

func (a *app) read(ctx context.Context, inputs []runners.Input, o runners.Options) (*runners.Recording, error) {
	var total int64
	for _, input := range inputs {
		total += input.Size
	}
	if total > 0 { // a pipe's writer may be drawing on the same terminal
		o.Progress = func(done int64) { a.progress.update("reading", done, total, true) }
	}
	defer a.progress.clear()
	return runners.Read(ctx, inputs, o)
}

// readCommand runs a harness, showing its output, and reads what it printed. If
// it printed results and then failed, both the recording and that failure are returned.
func (a *app) readCommand(ctx context.Context, argv []string, o runners.Options) (r *runners.Recording, failure, err error) {
	if err := a.requireNewRun(ctx, o.Project, ""); err != nil { // a shard may join a run that exists
		return nil, nil, err
	}
	var captured spool
	defer func() { err = errors.Join(err, captured.Close()) }()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = runners.HarnessEnv()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, io.MultiWriter(&captured, a.stderr), a.stderr
	cmd.WaitDelay = 2 * time.Second // for a server that the harness left holding the pipe
	started := time.Now()
	var exit *exec.ExitError
	if err := cmd.Run(); errors.As(err, &exit) && exit.Exited() {
		failure = fmt.Errorf("%s failed with %w", argv[0], err)
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, nil, fmt.Errorf("run %s: %w", argv[0], cmp.Or(errors.Unwrap(err), err))
	}
	if failure != nil { // its results are kept, even if it did not get to write its files
		o.Attach = slices.DeleteFunc(slices.Clone(o.Attach), func(path string) bool { return !namesFiles([]string{path}) })
	}
	output, err := captured.reader()
	if err != nil {
		return nil, nil, err
	}
	r, err = a.read(ctx, []runners.Input{{
		Name: "output of " + filepath.Base(argv[0]), ModTime: started,
		Open: func() (io.ReadCloser, error) { return io.NopCloser(output), nil },
	}}, o)
	if err != nil && failure != nil {
		err = fmt.Errorf("%w; %w", failure, err)
	} else if failure != nil {
		r.Faults = append(r.Faults, failure)
	}
	return r, failure, err
}

// readWhole returns a file, or standard input, as UTF-8.
func (a *app) readWhole(path string, limit int64) ([]byte, error) {
	input, file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	if input.Size > limit {
		return nil, errors.Join(tooLarge(input.Name, limit), file.Close())
	}
	return readText(file, input.Name, limit)
}

// readText closes the file.
func readText(file io.ReadCloser, name string, limit int64) (text []byte, err error) {
	defer func() { err = errors.Join(err, file.Close()) }()
	decoded, err := runners.Text(file)
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(decoded, limit+1))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case int64(len(text)) > limit:
		return nil, tooLarge(name, limit)
	}
	return text, nil
}

func tooLarge(name string, limit int64) error {
	return fmt.Errorf("%s: the file is larger than the limit of %d bytes", name, limit)
}
