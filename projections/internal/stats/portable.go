package stats

import "math"

// The standard library's Log and Exp differ between processors in their last
// bits. These are a few bits less exact, and the same everywhere.

// ln2High has few bits, so its product with an exponent is exact.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

// Log returns the natural logarithm.
func Log(x float64) float64 {
	if !(x > 0) || math.IsInf(x, 1) {
		return math.Log(x) // exact for these
	}
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	// log f = 2 atanh s, whose series in s² gains five bits a term.
	s := (fraction - 1) / (fraction + 1)
	square, sum := float64(s*s), 0.0
	for _, term := range [...]float64{1.0 / 23, 1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11, 1.0 / 9, 1.0 / 7, 1.0 / 5, 1.0 / 3} {
		sum = float64((sum + term) * square)
	}
	e := float64(exponent)
	return float64(e*ln2High) + (float64(2*s) + (float64(2*s*sum) + float64(e*ln2Low)))
}

// Exp returns e to the power x.
func Exp(x float64) float64 {
	if !(math.Abs(x) < 800) {
		return math.Exp(x) // 0, infinity or NaN
	}
	e := math.Round(x / math.Ln2)
	rest, sum := x-float64(e*ln2High)-float64(e*ln2Low), 1.0
	for n := 15.0; n > 0; n-- {
		sum = 1 + float64(sum*rest)/n
	}
	return math.Ldexp(sum, int(e))
}
