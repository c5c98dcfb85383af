// Package units maps the units that harnesses print to quantities in canonical units, and converts
// values without adding rounding error.
package units

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/benchledger/benchledger/events"
)

// Unit is a unit as a harness wrote it, and the quantity that it measures.
type Unit struct {
	Original string
	Quantity events.Quantity
	scale
}

// scale is 10^shift × factor. A zero factor stands for 1.
type scale struct {
	shift  int
	factor float64
}

// The quantities that known units measure.
var (
	WallTime = events.Quantity{Name: "wall-time", Unit: "s", Direction: events.LowerIsBetter}
	Size     = events.Quantity{Name: "size", Unit: "By", Direction: events.LowerIsBetter}

	allocatedBytes = events.Quantity{Name: "allocated-bytes", Unit: "By", Direction: events.LowerIsBetter}
	allocations    = events.Quantity{Name: "allocations", Unit: "1", Direction: events.LowerIsBetter}
	byteRate       = events.Quantity{Name: "throughput-bytes", Unit: "By/s", Direction: events.HigherIsBetter}
	flopRate       = events.Quantity{Name: "throughput-flops", Unit: "1/s", Direction: events.HigherIsBetter}
	itemRate       = events.Quantity{Name: "throughput-items", Unit: "1/s", Direction: events.HigherIsBetter}
)

// Times are matched in lower case. Sizes are not, since Mb is not MB.
var (
	times = spellings(map[string]scale{
		"ps picosecond picoseconds":              {shift: -12},
		"ns nsec nanosecond nanoseconds":         {shift: -9},
		"us µs μs usec microsecond microseconds": {shift: -6},
		"ms msec millisecond milliseconds":       {shift: -3},
		"s sec secs second seconds":              {},
		"min minute minutes":                     {factor: 60},
	})
	sizes = spellings(map[string]scale{
		"B By byte bytes Bytes": {}, "kB KB": {shift: 3}, "MB": {shift: 6}, "GB": {shift: 9}, "TB": {shift: 12},
		"KiB": {factor: 1 << 10}, "MiB": {factor: 1 << 20}, "GiB": {factor: 1 << 30}, "TiB": {factor: 1 << 40},
	})
	flops = spellings(map[string]scale{"flop": {}, "mflop": {shift: 6}, "gflop": {shift: 9}, "tflop": {shift: 12}})
	items = spellings(map[string]scale{"1 op ops it iter iters item items": {}})
)

func spellings(groups map[string]scale) map[string]scale {
	table := map[string]scale{}
	for group, s := range groups {
		for word := range strings.FieldsSeq(group) {
			table[word] = s
		}
	}
	return table
}

// Lookup returns the unit written as text. An unknown one is kept as it is, with
// no direction, and names its own quantity so that it conflicts with no other.
func Lookup(text string) *Unit {
	u := &Unit{Original: text}
	var known bool
	u.Quantity, u.scale, known = find(strings.TrimSuffix(norm.NFKC.String(text), "."))
	if known {
		return u
	}
	u.Quantity = events.Quantity{Name: "value:" + events.Token(text), Unit: text}
	if text == "" || text == "1" {
		u.Quantity = events.Quantity{Name: "value", Unit: "1"}
	}
	return u
}

func find(text string) (events.Quantity, scale, bool) {
	top, bottom, divided := strings.Cut(text, "/")
	top, bottom = strings.TrimSpace(top), strings.ToLower(strings.TrimSpace(bottom))
	duration, isTime := times[strings.ToLower(top)]
	size, isSize := sizes[top]
	_, isItem := items[strings.ToLower(top)]
	work, isWork := flops[strings.ToLower(top)]
	_, perItem := items[bottom]
	interval, perTime := times[bottom]
	perTime = perTime && interval.factor == 0
	switch {
	case isTime && (!divided || perItem):
		return WallTime, duration, true
	case isSize && !divided:
		return Size, size, true
	case isSize && perItem:
		return allocatedBytes, size, true
	case isSize && perTime:
		return byteRate, scale{size.shift - interval.shift, size.factor}, true
	case isWork && perTime:
		return flopRate, scale{shift: work.shift - interval.shift}, true
	case isItem && perTime:
		return itemRate, scale{shift: -interval.shift}, true
	case top == "allocs" && (!divided || perItem):
		return allocations, scale{}, true
	}
	return events.Quantity{}, scale{}, false
}

var (
	// garbledMicro is a µ that went through the wrong code page, as "┬╡s", "Âµs" or "?s".
	garbledMicro = regexp.MustCompile(`^(?:[^[:ascii:]]|\?)+s(/\w+)?$`)
	// otherMeasure is a word such as "cycles". One as short as a time's unit may be a damaged one.
	otherMeasure = regexp.MustCompile(`^(?:[[:alpha:]][\w-]{2,}s|[[:alpha:]][\w-]*[^s\W]|[^s\W])(?:/\w+)?$`)
)

// Time is [Lookup] for where a harness prints a time, unless its user plugged in another
// measure. Of the units of time only µs can be garbled. It reports false for what is neither.
func Time(text string) (*Unit, bool) {
	if m := garbledMicro.FindStringSubmatch(text); m != nil && Lookup(text).Quantity != WallTime {
		text = "µs" + m[1]
	}
	u := Lookup(text)
	return u, u.Quantity.Direction != "" || otherMeasure.MatchString(text)
}

// spelledRate splits "ops_per_sec", "tokens-per-second" or "MB_s" into what is counted and the time.
var spelledRate = regexp.MustCompile(`^(?:(?:(.*)[-_])?(?i:per)[-_]([^-_]+)|((?:.*[-_])?(?:ops|[kKMGT]i?B))[-_](s|sec|second))$`)

var metricKinds = map[string]string{"s": "time", "By": "size", "By/s": "rate", "1/s": "rate", "1": "count"}

// GoMetric returns a unit of Go's benchmark format, where the unit is all that
// tells a benchmark's metrics apart. So a custom one, such as "p99-ns", is
// converted by its last word and always has a quantity of its own.
func GoMetric(text string) *Unit {
	u := Lookup(text)
	if text == "ns/op" || text == "MB/s" || text == "B/op" || text == "allocs/op" {
		return u
	}
	top, bottom, divided := strings.Cut(text, "/")
	other := events.Quantity{Name: "value:" + events.Token(text), Unit: text}
	if m := spelledRate.FindStringSubmatch(top); m != nil {
		if _, perTime := times[strings.ToLower(m[2]+m[4])]; perTime {
			top, bottom, divided = m[1]+m[3], m[2]+m[4], true
			other.Direction = events.Quantity{Unit: top + "/s"}.Better()
		}
	}
	word := top[strings.LastIndexAny(top, "-_")+1:]
	if _, perTime := times[strings.ToLower(bottom)]; divided && perTime {
		word += "/" + bottom
	}
	quantity, s, known := find(word)
	if !known || word == "min" { // "latency-min" is a minimum
		return &Unit{Original: text, Quantity: other}
	}
	quantity.Name = metricKinds[quantity.Unit] + ":" + events.Token(text)
	u.Quantity, u.scale = quantity, s
	return u
}

// Named returns u as a measure of another quantity of the same unit and direction, such as "cpu-time".
func (u *Unit) Named(quantity string) *Unit {
	named := *u
	named.Quantity.Name = events.Token(quantity)
	return &named
}

// Directed returns u with the given direction, or u itself if that is empty.
func (u *Unit) Directed(direction events.Direction) *Unit {
	if direction == "" || direction == u.Quantity.Direction {
		return u
	}
	directed := *u
	directed.Quantity.Direction = direction
	return &directed
}

// The ways in which text fails to be a value. Each completes a sentence that starts with the text.
var (
	// ErrNotFinite is for NaN and the infinities, which harnesses do print.
	ErrNotFinite  = errors.New("is not finite")
	errNotNumber  = errors.New("is not a number")
	errOutOfRange = errors.New("is out of range")
)

// Value converts a decimal number to the canonical unit. It moves the decimal
// exponent before rounding, so 55.76 ns is the float64 nearest to 5.576e-08.
func (u *Unit) Value(number string) (float64, error) {
	if value, ok := plainValue(number, u.shift); ok && u.factor == 0 {
		return value, nil
	}
	mantissa, exponent := number, 0
	for i := range len(number) {
		c := number[i]
		if c == 'e' || c == 'E' {
			given, err := strconv.ParseInt(number[i+1:], 10, 16)
			if err != nil {
				return 0, errNotNumber
			}
			mantissa, exponent = number[:i], int(given)
			break
		}
		if (c < '0' || c > '9') && c != '.' && c != '-' && c != '+' {
			return 0, classify(number)
		}
	}
	var scratch [32]byte
	shifted := strconv.AppendInt(append(append(scratch[:0], mantissa...), 'e'), int64(exponent+u.shift), 10)
	value, err := strconv.ParseFloat(string(shifted), 64)
	if u.factor != 0 {
		value *= u.factor
	}
	switch {
	case math.IsInf(value, 0):
		return 0, errOutOfRange
	case err != nil:
		return 0, errNotNumber
	}
	return value, nil
}

// plainValue is a short cut for digits with at most a point. If they and the power of
// ten are both exact as float64s, one operation rounds as ParseFloat would.
func plainValue(number string, exponent int) (float64, bool) {
	const exactDigits, exactPower = 15, 22
	var whole int64
	digits, fractional := 0, false
	for _, c := range []byte(number) {
		switch {
		case c >= '0' && c <= '9' && digits < exactDigits:
			whole, digits = 10*whole+int64(c-'0'), digits+1
			if fractional {
				exponent--
			}
		case c == '.' && !fractional:
			fractional = true
		default:
			return 0, false
		}
	}
	if exponent < 0 {
		return float64(whole) / math.Pow10(-exponent), digits > 0 && -exponent <= exactPower
	}
	return float64(whole) * math.Pow10(exponent), digits > 0 && exponent <= exactPower
}

func classify(word string) error {
	word = strings.TrimLeft(word, "+-")
	if strings.EqualFold(word, "nan") || strings.EqualFold(word, "inf") || strings.EqualFold(word, "infinity") {
		return ErrNotFinite
	}
	return errNotNumber
}
