package baselinefile

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// Parse reads a file of version 1 or 2 as strictly as Flyology_Bench does: a copy
// with other line ends or another encoding is refused. Its errors are of type
// [*events.InputError], in the named file.
func Parse(data []byte, name string) (*File, error) { return parse(data, name, true) }

// ParseMeasurement is [Parse] for a file that stands for the current measurement.
// It lets too few samples and those out of range through, since a gate has a status for them.
func ParseMeasurement(data []byte, name string) (*File, error) { return parse(data, name, false) }

type parser struct {
	File
	lines []string
	// line is the number of the last line taken.
	line         int
	checkSamples bool
}

func parse(data []byte, name string, checkSamples bool) (*File, error) {
	// The last LF is optional, and so is one empty line after it.
	text := strings.TrimSuffix(strings.TrimSuffix(string(data), "\n"), "\n")
	p := parser{lines: strings.Split(text, "\n"), checkSamples: checkSamples}
	var err error
	switch first, _ := p.next(); {
	case len(data) > MaxBytes:
		p.line, err = 0, fmt.Errorf("the file is larger than %d MiB, which no baseline is", MaxBytes>>20)
	case len(data) == 0:
		p.line, err = 0, errors.New("the file is empty")
	case first == Magic:
		err = p.version2()
	case first == firstLineV1:
		err = p.version1()
	default:
		err = wrongFirstLine(first)
	}
	if err == nil && p.line < len(p.lines) {
		extra, _ := p.next()
		err = fmt.Errorf("%.40q follows the end of the baseline", extra)
	}
	if err != nil {
		return nil, &events.InputError{Origin: events.Origin{File: name, Line: p.line}, Err: err}
	}
	return &p.File, nil
}

func (p *parser) next() (string, bool) {
	if p.line == len(p.lines) {
		return "", false
	}
	p.line++
	return p.lines[p.line-1], true
}

func wrongFirstLine(line string) error {
	const cure = "; 'benchledger baseline export FILE FILE' writes it anew, and '-text' in .gitattributes stops git from converting it"
	switch {
	case strings.HasPrefix(line, "\ufeff") || strings.HasPrefix(line, "\x1f\x8b") || strings.Contains(line, "\x00"):
		return errors.New("the file has a byte-order mark, or is UTF-16 or compressed, and a baseline must be as it was written" + cure)
	case strings.HasPrefix(line, Magic+"\r") || strings.HasPrefix(line, firstLineV1+"\r"):
		return errors.New("lines end in CR or CRLF, and a baseline's must end in LF" + cure)
	case strings.HasPrefix(line, Magic+" v"):
		return fmt.Errorf("the version in %.60q is not supported; versions 1 and 2 are", line)
	}
	return fmt.Errorf("the first line is %.60q, not %q", line, Magic)
}

func (p *parser) count(text string) (int, error) {
	count, ok := parseCount(text)
	switch {
	case !ok:
		return 0, fmt.Errorf("the sample count %.40q is not a whole number", text)
	case p.checkSamples || count > maxSamples:
		return count, checkCount(count)
	}
	return count, nil
}

func (p *parser) sample(number int, text string) (float64, error) {
	value, ok := parseReal(text)
	switch {
	case !ok:
		return 0, fmt.Errorf("sample %d, %.40q, is not a number", number, text)
	case p.checkSamples:
		return value, checkSample(number, value)
	}
	return value, nil
}

func (p *parser) version1() error {
	for _, field := range p.texts() {
		var ok bool
		*field.value, ok = p.next()
		if !ok {
			return fmt.Errorf("the file is cut short before its %s", field.key)
		}
		if *field.value == "" && field.value != &p.Clock { // this version needs no name or fingerprint
			continue
		}
		if err := field.check(); err != nil {
			return err
		}
	}
	line, ok := p.next()
	if !ok {
		return errors.New("the file is cut short before its sample count")
	}
	count, err := p.count(line)
	for err == nil && len(p.Samples) < count {
		line, ok = p.next()
		if !ok {
			return fmt.Errorf("the file is cut short after %d of its %d samples", len(p.Samples), count)
		}
		var value float64
		value, err = p.sample(len(p.Samples)+1, line)
		p.Samples = append(p.Samples, value)
	}
	return err
}

const countKey = "sample_count"

// fields is what the lines of version 2 have said so far.
type fields struct {
	seen    map[string]bool
	count   int
	samples map[int]float64
}

func (p *parser) version2() error {
	found := fields{seen: map[string]bool{}, samples: map[int]float64{}}
	for {
		line, ok := p.next()
		key, value, isField := strings.Cut(line, "=")
		switch {
		case !ok || line == footer:
			return errors.New("the file ends before its checksum")
		case !isField:
			return fmt.Errorf("%.60q is not KEY=VALUE", line)
		case key == "checksum":
			return p.finish(&found, value)
		case found.seen[key]:
			return fmt.Errorf("%.60s is given twice", key)
		}
		found.seen[key] = true
		if err := p.field(&found, key, value); err != nil {
			return err
		}
	}
}

func (p *parser) field(found *fields, key, value string) (err error) {
	if index, ok := strings.CutPrefix(key, "sample."); ok {
		number, ok := parseCount(index)
		if !ok || number < 1 || number > maxSamples {
			return fmt.Errorf("%.60q does not number a sample from 1 to %d", key, maxSamples)
		}
		if _, twice := found.samples[number]; twice {
			return fmt.Errorf("sample.%d is given twice", number)
		}
		found.samples[number], err = p.sample(number, value)
		return err
	}
	if key == countKey {
		found.count, err = p.count(value)
		return err
	}
	for _, field := range p.texts() {
		if field.key == key {
			*field.value = value
			return field.check()
		}
	}
	for _, c := range constants {
		if c.key == key && c.value != value {
			return fmt.Errorf("%s is %.60q, and only %q is supported", key, value, c.value)
		} else if c.key == key {
			return nil
		}
	}
	return fmt.Errorf("%.60q is not a field of a baseline", key)
}

// finish takes over at the checksum line.
func (p *parser) finish(found *fields, stated string) error {
	required := []string{countKey}
	for _, c := range constants {
		required = append(required, c.key)
	}
	for _, field := range p.texts() {
		required = append(required, field.key)
	}
	for _, key := range required {
		if !found.seen[key] {
			return fmt.Errorf("%s is missing before the checksum", key)
		}
	}
	for number := 1; number <= found.count; number++ {
		value, ok := found.samples[number]
		if !ok {
			return fmt.Errorf("sample.%d is missing, and %s is %d", number, countKey, found.count)
		}
		p.Samples = append(p.Samples, value)
	}
	if len(found.samples) > found.count {
		return fmt.Errorf("there are %d samples, and %s is %d", len(found.samples), countKey, found.count)
	}
	if strings.ToLower(stated) != checksum([]byte(strings.Join(p.lines[:p.line-1], "\n")+"\n")) {
		return errors.New("the checksum does not match, so the file was edited or damaged; restore it, or save it again")
	}
	switch line, ok := p.next(); {
	case !ok:
		return errors.New("the file is cut short before its footer")
	case line != footer:
		return fmt.Errorf("the footer is %.60q, not %q", line, footer)
	}
	return nil
}

// Numbers are Ada literals: 1_000.5E-2, or in another base 16#3E.8#E1, between any spaces.

const (
	decimalDigits = `\d(?:_?\d)*`
	basedDigits   = `[[:xdigit:]](?:_?[[:xdigit:]])*`
	exponent      = `(?:[eE]([+-]?` + decimalDigits + `))?`
	// These two keep the exact arithmetic of a based literal cheap.
	maxNumberBytes, maxExponent = 400, 2000
)

var (
	decimal = regexp.MustCompile(`^[+-]?(?:` + decimalDigits + `(?:\.(?:` + decimalDigits + `)?)?|\.` + decimalDigits + `)` + exponent + `$`)
	based   = regexp.MustCompile(`^([+-]?)(\d\d?)#(` + basedDigits + `)(?:\.(` + basedDigits + `))?#` + exponent + `$`)
)

func parseReal(text string) (float64, bool) {
	text = strings.Trim(text, " \t")
	if len(text) > maxNumberBytes {
		return 0, false
	}
	plain := strings.ReplaceAll(text, "_", "")
	if decimal.MatchString(text) {
		value, err := strconv.ParseFloat(plain, 64)
		return value, err == nil
	}
	if !based.MatchString(text) {
		return 0, false
	}
	m := based.FindStringSubmatch(plain)
	base, _ := strconv.Atoi(m[2])  // two digits at most
	power, _ := strconv.Atoi(m[5]) // 0 if absent, and the extreme if too long
	if base < 2 || base > 16 || power < -maxExponent || power > maxExponent {
		return 0, false
	}
	digits, ok := new(big.Int).SetString(m[1]+m[3]+m[4], base)
	if !ok {
		return 0, false
	}
	raised := func(n int) *big.Int {
		return new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(max(n, 0))), nil)
	}
	power -= len(m[4])
	value, _ := new(big.Rat).SetFrac(digits.Mul(digits, raised(power)), raised(-power)).Float64()
	return value, !math.IsInf(value, 0)
}

// parseCount reads an integer literal, which has no point and no negative exponent.
func parseCount(text string) (int, bool) {
	value, ok := parseReal(text)
	if !ok || strings.ContainsAny(text, ".-") || value > math.MaxInt32 {
		return 0, false
	}
	return int(value), true
}
