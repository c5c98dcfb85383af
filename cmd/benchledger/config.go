package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const configName = "benchledger.toml"

type config struct {
	Project string          `toml:"project"`
	Check   *checkSection   `toml:"check"`
	Measure *measureSection `toml:"measure"`

	path string
}

// config reads the file of the current folder, or else of the top of the checkout.
func (a *app) config(ctx context.Context) (c config, err error) {
	found, err := c.read(configName)
	if found || err != nil {
		return c, err
	}
	checkout, err := a.findCheckout(ctx)
	if err == nil {
		_, err = c.read(filepath.Join(checkout.Root, configName))
	}
	return c, err
}

func (c *config) read(path string) (found bool, err error) {
	c.path = path
	err = readTOML(path, c)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return true, err
}

const maxTOMLBytes = 1 << 20

// readTOML refuses a key that T lacks.
func readTOML[T any](path string, into *T) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	text, err := readText(file, path, maxTOMLBytes)
	if err != nil {
		return err
	}
	return explainTOML(path, toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into))
}

func explainTOML(path string, err error) error {
	var unknown *toml.StrictMissingError
	var malformed *toml.DecodeError
	switch {
	case errors.As(err, &unknown):
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("%s:%d: %q is not a setting", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	case errors.As(err, &malformed):
		line, _ := malformed.Position()
		cause := strings.TrimPrefix(malformed.Error(), "toml: ")
		if strings.HasPrefix(cause, "cannot ") { // the rest names Go types
			cause = "the value has the wrong type"
		}
		return fmt.Errorf(`%s:%d: %s; a setting looks like project = "name"`, path, line, cause)
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
