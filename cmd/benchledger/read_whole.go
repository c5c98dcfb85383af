package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/benchledger/benchledger/runners"
)

// readWhole returns a file, or standard input, as UTF-8.
func (a *app) readWhole(path string, limit int64) ([]byte, error) {
	input, err := a.input(path)
	if err != nil {
		return nil, err
	}
	if input.Size > limit {
		return nil, tooLarge(input.Name, limit)
	}
	file, err := input.Open()
	if err != nil {
		return nil, err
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
