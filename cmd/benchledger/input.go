package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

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
func (a *app) readOutput(ctx context.Context, args []string, isCommand, count bool, o runners.Options) (m *measured, err error) {
	m = &measured{reading: o}
	switch {
	case isCommand:
		err = a.readCommand(ctx, m, args, count)
	case count:
		err = errors.New(`--instrument counts what a command does, so give "--" and the command in place of files`)
	default:
		m.Recording, err = a.readFiles(ctx, args, o)
	}
	return m, err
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
