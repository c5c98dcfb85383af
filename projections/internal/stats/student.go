package stats

import "math"

// StudentTail returns the chance that Student's t with df degrees of freedom exceeds t.
func StudentTail(t, df float64) float64 {
	square := float64(t * t)
	switch {
	case t < 0:
		return 1 - StudentTail(-t, df)
	case square == 0:
		return 0.5
	case math.IsInf(square, 1):
		return 0
	}
	// The tail is half the regularised incomplete beta function I_x(df/2, 1/2).
	a, b, x, y := df/2, 0.5, df/(df+square), square/(df+square)
	front := Exp(logGamma(a+b) - logGamma(a) - logGamma(b) + float64(a*Log(x)) + float64(b*Log(y)))
	if x < (a+1)/(a+b+2) {
		return front * betaFraction(a, b, x) / df
	}
	return 0.5 - float64(front*betaFraction(b, a, y))
}

// StudentQuantile returns the t whose [StudentTail] is tail, which lies between 0 and 1.
func StudentQuantile(tail, df float64) float64 {
	if tail >= 0.5 {
		if tail == 0.5 {
			return 0
		}
		return -StudentQuantile(1-tail, df)
	}
	low, high := 0.0, 1.0
	for StudentTail(high, df) > tail {
		low, high = high, 2*high
	}
	for range 45 {
		if middle := (low + high) / 2; StudentTail(middle, df) > tail {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

// betaFraction evaluates the incomplete beta function's continued fraction by Lentz's method.
func betaFraction(a, b, x float64) float64 {
	nonzero := func(v float64) float64 { return math.Copysign(max(math.Abs(v), 1e-300), v) }
	c, d := 1.0, 1/nonzero(1-float64((a+b)*x)/(a+1))
	value := d
	step := func(term float64) float64 {
		c, d = nonzero(1+term/c), 1/nonzero(1+float64(term*d))
		factor := float64(c * d)
		value = float64(value * factor)
		return factor
	}
	for m := 1.0; m < 1000; m++ {
		n := a + (m + m)
		step(m * (b - m) * x / ((n - 1) * n))
		if math.Abs(step(-(a+m)*(a+b+m)*x/(n*(n+1)))-1) < 1e-15 {
			break
		}
	}
	return value
}

// logGamma is Stirling's series, taken where x is large enough for it.
func logGamma(x float64) float64 {
	product := 1.0
	for ; x < 16; x++ {
		product = float64(product * x)
	}
	square, series := float64(x*x), 0.0
	for _, c := range [...]float64{1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12} {
		series = series/square + c
	}
	const halfLogTwoPi = 0.91893853320467274178
	return float64((x-0.5)*Log(x)) - x + halfLogTwoPi + series/x - Log(product)
}
