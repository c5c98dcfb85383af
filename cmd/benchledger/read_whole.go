package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/benchledger/benchledger/runners"
)

// readWhole returns a file, or standard input, as UTF-8.
func (a *app) readWhole(path string, limit int64) (text []byte, err error) {
	input, err := a.input(path)
	if err != nil {
		return nil, err
	}
	tooLarge := fmt.Errorf("%s: the file is larger than the limit of %d bytes", input.Name, limit)
	if input.Size > limit {
		return nil, tooLarge
	}
	file, err := input.Open()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	decoded, err := runners.Text(file)
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(decoded, limit+1))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", input.Name, err)
	case int64(len(text)) > limit:
		return nil, tooLarge
	}
	return text, nil
}
