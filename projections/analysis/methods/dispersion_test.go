package methods_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/comparator"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestDispersionScaled(t *testing.T) {
	const huge = math.MaxFloat64
	lower, higher := events.LowerIsBetter, events.HigherIsBetter
	rule := Projects(t)
	for _, c := range []struct {
		name                     string
		values                   []float64
		direction                events.Direction
		want                     analysis.Verdict
		reference, effect, noise float64
		caveats                  int
	}{
		{"within three deviations", []float64{7, 9, 8, 7, 9, 10}, lower, "no-change-detected", 8, 0.25, 0.125, 0},
		{"exactly at the threshold", []float64{7, 9, 8, 7, 9, 11}, lower, "no-change-detected", 8, 0.375, 0.125, 0},
		{"a rise where lower is better", []float64{7, 9, 8, 7, 9, 12}, lower, "regressed", 8, 0.5, 0.125, 0},
		{"a fall where lower is better", []float64{7, 9, 8, 7, 9, 4}, lower, "improved", 8, -0.5, 0.125, 0},
		{"a rise where higher is better", []float64{7, 9, 8, 7, 9, 12}, higher, "improved", 8, 0.5, 0.125, 0},
		{"a fall where higher is better", []float64{7, 9, 8, 7, 9, 4}, higher, "regressed", 8, -0.5, 0.125, 0},
		{"no direction", []float64{7, 9, 8, 7, 9, 12}, "", "changed", 8, 0.5, 0.125, 0},
		{"the reference is the median", []float64{2, 2, 2, 10, 3}, lower, "no-change-detected", 2, 0.5, 2, 0},
		{"zero spread", []float64{3, 3, 3, 3, 30}, lower, "regressed", 3, 9, 0, 1},
		{"zero spread and no move", []float64{.1, .1, .1, .1, .1, .1, .1}, lower, "no-change-detected", .1, 0, 0, 0},
		{"a zero reference", []float64{0, 0, 0, 0, 1}, lower, "regressed", 0, 1, 0, 2},
		{"a fall from zero", []float64{0, 0, 0, 0, -5}, lower, "improved", 0, -1, 0, 2},
		{"zero throughout", []float64{0, 0, 0, 0, 0}, lower, "no-change-detected", 0, 0, 0, 0},
		{"a noisy zero", []float64{-1, 1, 0, -1, 1, 2}, lower, "no-change-detected", 0, 1, 0.5, 1},
		{"a fall below a negative reference", []float64{-7, -9, -8, -7, -9, -12}, lower, "improved", -8, 0.5, 0.125, 0},
		{"a rise through zero", []float64{-7, -9, -8, -7, -9, 8}, lower, "regressed", -8, -2, 0.125, 0},
		{"the largest values", []float64{huge, huge, huge, huge, huge / 2}, lower, "improved", huge, -0.5, 0, 1},
		{"an effect beyond any number", []float64{1e-300, 1e-300, 1e-300, 1e-300, 1e300}, lower, "regressed", 1e-300, huge, 0, 1},
		{"a spread as large as any number", []float64{-huge, huge, 0, -huge, huge, huge}, lower, "no-change-detected", 0, 1, 1, 1},
	} {
		rule(c.name, func(t *testing.T, s *Store) {
			results := Times(c.values...)
			for _, r := range results {
				r.Measurement.Quantity.Direction = c.direction
			}
			s.Trend(results...)
			u, points := Only(t, s.CompareWith("target", Dispersion))
			assert.Equal(t, c.want, u.Verdict)
			assert.Equal(t, c.values[:len(c.values)-1], points)
			assert.Equal(t, []float64{c.reference, c.effect, c.noise, 3 * c.noise}, []float64{*u.ReferenceEstimate, *u.Effect, *u.Noise, *u.Threshold})
			assert.Len(t, u.Caveats, c.caveats)
		})
	}
	rule("a deterministic quantity needs one point and has no noise", func(t *testing.T, s *Store) {
		results := Times(1e9, 5, 5, 5.000001)
		for _, r := range results {
			r.Measurement.Quantity.Deterministic = new(true)
		}
		s.Trend(results...)
		for run, want := range map[string]analysis.Verdict{"r1": "indeterminate", "r2": "improved", "r3": "no-change-detected", "target": "regressed"} {
			u, _ := Only(t, s.Compare(run))
			assert.Equal(t, want, u.Verdict, run)
			assert.Nil(t, u.Noise)
		}
		assert.Equal(t, []float64{5}, s.Reference(t))
	})
}

func TestMethodConfiguration(t *testing.T) {
	s := NewStore(t)
	var values []float64
	for i := range 25 {
		values = append(values, float64(100+i))
	}
	s.Trend(Times(values...)...)

	_, window := Only(t, s.CompareWith("target", Dispersion))
	assert.Equal(t, values[4:24], window, "the window is 20")
	for run, want := range map[string]string{"r1": "insufficient-history", "r4": "insufficient-history", "r5": ""} {
		u, _ := Only(t, s.Compare(run))
		assert.Equal(t, want, u.Reason, run)
	}
	report := s.CompareWith("r4", comparator.Options{Method: "dispersion-scaled", Set: map[string]string{"k": "1.5", "window": "2", "min_points": "2"}})
	u, points := Only(t, report)
	assert.Equal(t, []float64{101, 102}, points)
	assert.Equal(t, analysis.Regressed, u.Verdict)
	assert.Equal(t, analysis.Method{
		Name: "benchx/dispersion-scaled", Version: "v1", EffectMeasure: "relative",
		Configuration: Object(`{"k":1.5,"window":2,"min_points":2,"duplicates":"median","zero_reference_effect":1,"provisional_noise":0}`),
	}, report.Document.Method)

	for want, o := range map[string]comparator.Options{
		"is not a method":           {Method: "benchx/paired-relative"},
		"is not an estimator":       {Estimator: "mode"},
		"is not a setting":          Setting("K", "1"),
		"must not be negative":      Setting("k", "-1"),
		`k cannot be "NaN"`:         Setting("k", "NaN"),
		`k cannot be "1e999"`:       Setting("k", "1e999"),
		`k cannot be "null"`:        Setting("k", "null"),
		`window cannot be "4.5"`:    Setting("window", "4.5"),
		"must be from min_points":   Setting("window", "3"),
		"needs at least 2":          Setting("min_points", "1"),
		`"median" or "refuse"`:      Setting("duplicates", "first"),
		"zero_reference_effect is ": Setting("zero_reference_effect", "0"),
	} {
		_, err := s.CompareHistory(t.Context(), s.Scope, "target", o)
		assert.ErrorContains(t, err, want)
	}
}
