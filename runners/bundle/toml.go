package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// readText reads a small file in whatever encoding, with LF line ends.
func readText(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: is not a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }() // only read
	var data []byte
	decoded, err := text.Decode(file)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(decoded, events.MaxTextBytes+1))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(data) > events.MaxTextBytes {
		return nil, fmt.Errorf("%s: is larger than 1 MiB", path)
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")), nil
}

// unknownKey is a key of a TOML file that means nothing to us.
type unknownKey struct {
	table string
	error
}

// readTOML fills in v, and returns the keys that have no place in it. kind names the
// starter that would write such a file.
func readTOML(path, kind string, v any) (unknown []unknownKey, _ error) {
	data, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; a %s is a folder with this file, such as 'benchledger init %[2]s' makes", err, kind)
	} else if err != nil {
		return nil, err
	}
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(v)
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, e := range strict.Errors {
			line, _ := e.Position()
			unknown = append(unknown, unknownKey{e.Key()[0], fmt.Errorf("%s:%d: %.80q is not a setting", path, line, strings.Join(e.Key(), "."))})
		}
		return unknown, nil
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		cause := strings.TrimPrefix(malformed.Error(), "toml: ")
		if strings.HasPrefix(cause, "cannot ") { // the rest names Go types
			cause = "the value has the wrong type"
		}
		return nil, fmt.Errorf("%s:%d: %s", path, line, cause)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return nil, nil
}

// settings reads values that TOML has no type for, and keeps the first that is wrong.
type settings struct{ err error }

func (s *settings) failf(key, format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("%s: %s", key, fmt.Sprintf(format, args...))
	}
}

func (s *settings) check(key string, err error) {
	if err != nil {
		s.failf(key, "%v", err)
	}
}

const maxDuration = 30 * 24 * time.Hour

func (s *settings) duration(key string, value any, fallback time.Duration) time.Duration {
	if value == nil {
		return fallback
	}
	d, err := time.ParseDuration(fmt.Sprint(value))
	if err != nil || d < 0 || d > maxDuration {
		s.failf(key, `%.40q is not a time of up to 30 days with its unit, such as "500ms" or "2m"`, fmt.Sprint(value))
	}
	return d
}

func (s *settings) limit(key string, value any, fallback time.Duration) time.Duration {
	d := s.duration(key, value, fallback)
	if d == 0 {
		s.failf(key, "must be above zero")
	}
	return d
}

var byteUnits = map[string]float64{"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40}

func (s *settings) bytes(key string, value any, fallback int64) int64 {
	if value == nil {
		return fallback
	}
	written := strings.ToLower(fmt.Sprint(value))
	digits := strings.TrimRight(written, "kmgtib")
	n, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	n *= byteUnits[written[len(digits):]]
	if err == nil && n >= 1<<20 && n <= 1<<50 {
		return int64(n)
	}
	s.failf(key, `%.40q is not a size of at least 1 MiB with its unit, such as "512MiB" or "4GB"`, fmt.Sprint(value))
	return 0
}

// number takes a string too, since TOML's integers end at 2^63 − 1.
func (s *settings) number(key string, value any) events.Number {
	n, err := events.ParseNumber(fmt.Sprint(value))
	s.check(key, err)
	return n
}
