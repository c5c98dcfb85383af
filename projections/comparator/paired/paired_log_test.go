package paired_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/events"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestPairedLog(t *testing.T) {
	rule := Projects(t)
	for name, c := range map[string]struct {
		values []float64
		want   string
	}{
		"a clear slowdown":           {[]float64{10, 12, 20, 24.1, 10, 11.9, 15, 18}, "regressed"},
		"under the minimum effect":   {[]float64{10, 10.1, 10, 10.1, 10, 10.1}, "no-change-detected"},
		"three rounds that disagree": {[]float64{10, 11, 10, 12, 10, 13}, "no-change-detected"},
		"one wild round":             {[]float64{10, 11, 10, 11.01, 90, 11, 10, 10.99, 10, 11.02, 10, 11}, "regressed"},
		"away from zero":             {[]float64{0, 1, 0, 1, 0, 1}, "regressed"},
		"down to zero":               {[]float64{4, 0, 4, 0, 4, 0}, "indeterminate no-time"},
		"zero throughout":            {[]float64{0, 0, 0, 0, 0, 0}, "no-change-detected"},
		"beyond any number":          {[]float64{1e-300, 1e300, 1e-300, 1e300, 1e-300, 1e300}, "regressed"},
		"two rounds":                 {[]float64{1, 2, 1, 2}, "indeterminate insufficient-rounds"},
	} {
		rule(name, func(t *testing.T, s *Store) {
			assert.Equal(t, "w "+c.want, findings(fight(s, NewDuel(events.Variants).Measure("w", c.values...))))
		})
	}
}
