package units

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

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
