package events

import (
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Number is a parameter's value as canonical decimal text, so that 64-bit
// integers stay exact and 1024.0 equals 1024. Make one with [ParseNumber] or [Int].
type Number string

// Int returns n as a Number.
func Int(n int64) Number { return Number(strconv.FormatInt(n, 10)) }

// ParseNumber reads a finite decimal number.
func ParseNumber(s string) (Number, error) {
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return Int(n), nil
	}
	if n, err := strconv.ParseUint(s, 10, 64); err == nil {
		return Number(strconv.FormatUint(n, 10)), nil
	}
	f, err := strconv.ParseFloat(s, 64)
	if err != nil || !isFinite(f) || !jsontext.Value(s).IsValid() {
		return "", fmt.Errorf("%.40q is not a finite number", s)
	}
	if f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		return Int(int64(f)), nil
	}
	shortest := strconv.FormatFloat(f, 'g', -1, 64)
	if size := math.Abs(f); size >= 1<<53 && size <= 1<<64 {
		// Here a float64 would round a 64-bit integer written as 1e19 or with ".0".
		for _, text := range []string{s, shortest} {
			if n, ok := exactInteger(text); ok {
				return n, nil
			}
		}
	}
	return Number(shortest), nil
}

// exactInteger reads text that is, in whatever notation, a 64-bit integer.
func exactInteger(text string) (Number, bool) {
	if len(text) > 100 { // exact arithmetic is quadratic in the digits
		return "", false
	}
	r := Number(text).rat()
	if !r.IsInt() || (!r.Num().IsInt64() && !r.Num().IsUint64()) {
		return "", false
	}
	return Number(r.Num().String()), true
}

// Compare orders two numbers exactly.
func (n Number) Compare(m Number) int { return n.rat().Cmp(m.rat()) }

func (n Number) rat() *big.Rat {
	if r, ok := new(big.Rat).SetString(string(n)); ok {
		return r
	}
	return new(big.Rat)
}

func (r *rules) number(field string, n Number) {
	if canonical, err := ParseNumber(string(n)); err != nil || canonical != n {
		r.failf(field, "is %.40q, which is not a number in canonical form", n)
	}
}

// MarshalJSONTo writes a JSON number.
func (n Number) MarshalJSONTo(enc *jsontext.Encoder) error {
	return enc.WriteValue(jsontext.Value(n))
}

// UnmarshalJSONFrom reads a JSON number.
func (n *Number) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	if err != nil {
		return err
	}
	if value.Kind() != '0' {
		return fmt.Errorf("expected a number, not %.40s", value)
	}
	*n, err = ParseNumber(string(value))
	return err
}
