package render

import (
	"math"
	"math/big"
	"strconv"
)

// Decimal writes a finite number with a fixed number of decimals. An exact half
// is rounded away from zero, and a negative zero keeps its sign.
func Decimal(v float64, places int) string {
	text := new(big.Rat).SetFloat64(math.Abs(v)).FloatString(places)
	if math.Signbit(v) {
		return "-" + text
	}
	return text
}

// Written returns a CSV field for a number in a spelling of the caller's. Any other text stays text.
func Written(number string) Field {
	_, err := strconv.ParseFloat(number, 64)
	return Field{number, err == nil}
}
