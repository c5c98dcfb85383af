package stats

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestLogAndExpAgreeWithTheLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64Range(1e-300, math.MaxFloat64).Draw(t, "x")
		require.InDelta(t, math.Log(x), Log(x), 1e-15*math.Abs(math.Log(x)))
		y := rapid.Float64Range(-700, 700).Draw(t, "y")
		require.InEpsilon(t, math.Exp(y), Exp(y), 1e-15)
	})
	require.Zero(t, Log(1))
	require.InDelta(t, 1, Exp(0), 0)
}

func TestStudentMatchesPrintedTables(t *testing.T) {
	for _, row := range []struct{ tail, df, t float64 }{
		{0.025, 1, 12.7062}, {0.025, 4, 2.77645}, {0.005, 10, 3.16927}, {0.0005, 4, 8.61030},
		{0.05, 120, 1.65765}, {0.025, 1e6, 1.95997}, {0.25, 2, 0.816497}, {0.975, 4, -2.77645},
	} {
		require.InEpsilon(t, row.t, StudentQuantile(row.tail, row.df), 1e-5, "%+v", row)
		require.InEpsilon(t, row.tail, StudentTail(row.t, row.df), 1e-4, "%+v", row)
	}
}

func TestStudentWithOneDegreeIsCauchy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64Range(0, 1e9).Draw(t, "t")
		require.InEpsilon(t, math.Atan2(1, x)/math.Pi, StudentTail(x, 1), 1e-12)
	})
}
