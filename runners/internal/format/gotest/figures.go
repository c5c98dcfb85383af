package gotest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/benchledger/benchledger/runners/internal/units"
)

// figure is one "301.5 ns/op" of a result line.
type figure struct {
	unit   *units.Unit
	value  float64
	finite bool
}

// cutField splits s after its first run of characters other than spaces and tabs.
func cutField(s string) (field, rest string) {
	start := 0
	for start < len(s) && (s[start] == ' ' || s[start] == '\t') {
		start++
	}
	end := start
	for end < len(s) && s[end] != ' ' && s[end] != '\t' {
		end++
	}
	return s[start:end], s[end:]
}

func isCount(field string) bool {
	return field != "" && !strings.ContainsFunc(field, func(c rune) bool { return c < '0' || c > '9' })
}

// isName applies go test's rule, by which "Benchmarking" is no benchmark.
func isName(field string) bool {
	rest, ok := strings.CutPrefix(field, "Benchmark")
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(next)
}

// parseResult reads what follows a name: the iterations, then the figures.
// The next call overwrites what it returns. There are none in the "0 NaN ns/op"
// that Go prints when a benchmark panics or skips itself after its trial run.
func (s *sink) parseResult(text string) ([]figure, error) {
	iterations, rest := cutField(text)
	if !isCount(iterations) {
		return nil, fmt.Errorf("the iteration count %.40q is not a whole number", iterations)
	}
	if iterations == "0" && strings.Contains(rest, "NaN ns/op") {
		return nil, nil
	}
	return s.parseFigures(rest)
}

func (s *sink) parseFigures(text string) ([]figure, error) {
	s.figures = s.figures[:0]
	for {
		var number, unit string
		number, text = cutField(text)
		if number == "" {
			break
		}
		unit, text = cutField(text)
		if unit == "" || isNumber(unit) {
			return nil, fmt.Errorf("the value %.40q has no unit", number)
		}
		u := s.unit(unit)
		value, err := u.Value(number)
		if err != nil && !errors.Is(err, units.ErrNotFinite) {
			return nil, fmt.Errorf("the value %.40q %w", number, err)
		}
		s.figures = append(s.figures, figure{u, value, err == nil})
	}
	if len(s.figures) == 0 {
		return nil, errors.New("no value follows the iteration count")
	}
	return s.figures, nil
}

func isNumber(field string) bool {
	return field[0] <= '9' && strings.Trim(field, "0123456789.,+-") == ""
}

// parseAfterLog finds a result behind log text that did not end in a newline.
// It relies on the tab that Go puts between the iterations and the time.
func (s *sink) parseAfterLog(text string) ([]figure, bool) {
	before, _, found := strings.Cut(text, " ns/op")
	tab := strings.LastIndexByte(before, '\t')
	if !found || tab < 1 || !isCount(before[tab-1:tab]) {
		return nil, false
	}
	figures, err := s.parseFigures(text[tab:])
	return figures, err == nil
}

// endsInCutUnit reports whether the last unit is the start of a standard one.
func endsInCutUnit(figures []figure) bool {
	last := figures[len(figures)-1].unit.Original
	return slices.ContainsFunc([]string{"ns/op", "MB/s", "B/op", "allocs/op"}, func(unit string) bool {
		return unit != last && strings.HasPrefix(unit, last)
	})
}
