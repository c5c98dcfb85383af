package baselinefile

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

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
