package figure

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFigures(t *testing.T) {
	for want, got := range map[string]string{
		"300.0 ns": Quantity(3e-7, "s"), "1.000 µs": Quantity(999.96e-9, "s"), "-2.500 ms": Quantity(-0.0025, "s"),
		"0 s": Quantity(0, "s"), "7200 s": Quantity(7200, "s"),
		"512 B": Quantity(512, "By"), "1.500 KiB": Quantity(1536, "By"), "12.00 MB/s": Quantity(12e6, "By/s"),
		"3": Quantity(3, "1"), "2.500": Quantity(2.5, "1"), "45.00 k/s": Quantity(45e3, "1/s"), "1.235 req": Quantity(1.23456, "req"),
		"+4.1%": Change(0.041), "-50.0%": Change(-0.5), "+0.0%": Change(0), "+0.002%": Change(2e-5), "100,001×": Change(1e5),
		"358×": Change(357), "11.0×": Change(10), "+999.0%": Change(9.99), "-0.00009%": Change(-9e-7), "+0.01%": Change(0.000096),
		"1 run": Count(1, "run"), "0 runs": Count(0, "run"), "1,234,567 entries": Count(1234567, "entry"), "2 series": Count(2, "series"),
	} {
		assert.Equal(t, want, got)
	}
}

func TestTimesKeepFourDigits(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 0))
	factors := map[string]float64{"ps": 1e-12, "ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1}
	for range 5000 {
		seconds := math.Pow(10, r.Float64()*24-18)
		number, unit, _ := strings.Cut(Quantity(seconds, "s"), " ")
		shown, err := strconv.ParseFloat(number, 64)
		require.NoError(t, err)
		require.InEpsilon(t, seconds, shown*factors[unit], 5.1e-4)
	}
}

func TestDecimal(t *testing.T) {
	for want, v := range map[string]float64{
		"95.000000000": 95, "0.333333333": 1.0 / 3, "0.000976563": 0x1p-10, "-0.000976563": -0x1p-10, "-0.000000000": math.Copysign(0, -1),
	} {
		assert.Equal(t, want, Decimal(v, 9))
	}
}
