package stats

import "math"

// The standard library's Log and Exp differ between processors in their last
// bits. These are a few bits less exact, and the same everywhere.

// ln2High has few bits, so its product with an exponent is exact.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

// log f = 2 atanh s, whose series in s² gains five bits a term.
var logTerms = [...]float64{1.0 / 23, 1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11, 1.0 / 9, 1.0 / 7, 1.0 / 5, 1.0 / 3}

// Log returns the natural logarithm.
func Log(x float64) float64 {
	values := [...]float64{x}
	LogEach(values[:])
	return values[0]
}

// LogEach replaces values by their logarithms. Each step of the series waits for the one before, so it does several side by side.
func LogEach(values []float64) {
	for ; len(values) > 0; values = values[min(4, len(values)):] {
		var s, e [4]float64
		some := values[:min(4, len(values))]
		for i, x := range some {
			fraction, exponent := x, 0
			if !(x >= math.Sqrt2/2 && x < 1.4) { // most are ratios near one
				fraction, exponent = math.Frexp(x)
			}
			if fraction < math.Sqrt2/2 {
				fraction, exponent = 2*fraction, exponent-1
			}
			s[i], e[i] = (fraction-1)/(fraction+1), float64(exponent)
		}
		square0, square1, square2, square3 := float64(s[0]*s[0]), float64(s[1]*s[1]), float64(s[2]*s[2]), float64(s[3]*s[3])
		var sum0, sum1, sum2, sum3 float64
		for _, term := range &logTerms {
			sum0, sum1 = float64((sum0+term)*square0), float64((sum1+term)*square1)
			sum2, sum3 = float64((sum2+term)*square2), float64((sum3+term)*square3)
		}
		sums := [...]float64{sum0, sum1, sum2, sum3}
		for i, x := range some {
			if x > 0 && x <= math.MaxFloat64 {
				some[i] = float64(e[i]*ln2High) + (float64(2*s[i]) + (float64(2*s[i]*sums[i]) + float64(e[i]*ln2Low)))
			} else {
				some[i] = math.Log(x) // exact for these
			}
		}
	}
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
