// Package figure writes quantities, percentages and counts for people. Every report, page and message uses it.
package figure

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

type scale struct {
	factor float64
	suffix string
}

// scales lists the multiples of each canonical unit, smallest first.
var scales = map[string][]scale{
	"s":    {{1e-12, " ps"}, {1e-9, " ns"}, {1e-6, " µs"}, {1e-3, " ms"}, {1, " s"}},
	"By":   {{1, " B"}, {1 << 10, " KiB"}, {1 << 20, " MiB"}, {1 << 30, " GiB"}, {1 << 40, " TiB"}},
	"By/s": {{1, " B/s"}, {1e3, " kB/s"}, {1e6, " MB/s"}, {1e9, " GB/s"}, {1e12, " TB/s"}},
	"1/s":  {{1, "/s"}, {1e3, " k/s"}, {1e6, " M/s"}, {1e9, " G/s"}},
	"1":    {{1, ""}, {1e6, " M"}, {1e9, " G"}},
}

// Quantity writes a value with four significant digits, in a multiple of its unit that suits it.
func Quantity(v float64, unit string) string {
	multiples, known := scales[unit]
	if !known {
		return digits(v) + " " + unit
	}
	best := multiples[0]
	for _, m := range multiples {
		if math.Abs(v) >= m.factor*0.99995 || (v == 0 && m.factor == 1) {
			best = m
		}
	}
	if scaled := v / best.factor; best.factor == 1 && unit != "s" && scaled == math.Trunc(scaled) && math.Abs(scaled) < 1e15 {
		return strconv.FormatFloat(scaled, 'f', 0, 64) + best.suffix // a count
	}
	return digits(v/best.factor) + best.suffix
}

func digits(v float64) string {
	size := math.Abs(v)
	if v == 0 || size >= 1e15 || size < 1e-3 {
		return strconv.FormatFloat(v, 'g', 4, 64)
	}
	return strconv.FormatFloat(v, 'f', max(0, 3-int(math.Floor(math.Log10(size*1.00005)))), 64)
}

// Percent writes a ratio as a percentage, with as many decimals as it takes to show it, or from 1,000% on as a factor.
func Percent(ratio float64) string {
	percent := math.Abs(ratio) * 100
	switch {
	case percent >= 999.95:
		return factor(math.Abs(ratio))
	case percent > 1e-9 && percent < 0.095: // anything less is rounding
		return strconv.FormatFloat(percent, 'f', -int(math.Floor(math.Log10(percent/0.95))), 64) + "%"
	}
	return fmt.Sprintf("%.1f%%", percent)
}

func factor(times float64) string {
	switch {
	case times < 99.95:
		return fmt.Sprintf("%.1f×", times)
	case times < 1e15:
		return grouped(uint64(math.Round(times))) + "×"
	}
	return "over " + factor(1e15-1)
}

// Change writes a relative effect with its sign, or a rise of 1,000% or more as the new value over the old.
func Change(ratio float64) string {
	switch {
	case ratio >= 9.9995:
		return factor(1 + ratio)
	case ratio < 0:
		return "-" + Percent(ratio)
	}
	return "+" + Percent(ratio)
}

func grouped(n uint64) string {
	text := strconv.FormatUint(n, 10)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Count writes a number and a noun in agreement, such as "1,204 runs".
func Count[T ~int | ~uint64](n T, noun string) string {
	switch text := grouped(uint64(n)); {
	case n == 1 || noun == "series":
		return text + " " + noun
	case strings.HasSuffix(noun, "y"):
		return text + " " + strings.TrimSuffix(noun, "y") + "ies"
	default:
		return text + " " + noun + "s"
	}
}

// Decimal writes a finite number with a fixed number of decimals. An exact half
// is rounded away from zero, and a negative zero keeps its sign.
func Decimal(v float64, places int) string {
	text := new(big.Rat).SetFloat64(math.Abs(v)).FloatString(places)
	if math.Signbit(v) {
		return "-" + text
	}
	return text
}
