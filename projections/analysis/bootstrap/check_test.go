package bootstrap_test

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis/bootstrap"
)

type series = bootstrap.Series

// steady repeats values up to ten samples.
func steady(name string, values ...float64) *series {
	return bootstrap.Timing(name, "rack", "tsc", slices.Repeat(values, 10)[:10])
}

func with(s *series, change func(*series)) *series {
	change(s)
	return s
}

func count(s *series)   { s.Unit = "1" }
func rate(s *series)    { s.Unit, s.Direction = "1/s", events.HigherIsBetter }
func aimless(s *series) { s.Direction = "" }

func source(all ...*series) *bootstrap.Source { return &bootstrap.Source{Series: all} }

func gate(t *testing.T, saved, current *series, o bootstrap.Options) bootstrap.Gate {
	r, err := bootstrap.Check(t.Context(), source(saved), source(current), o)
	require.NoError(t, err)
	require.Len(t, r.Gates, 1)
	return r.Gates[0]
}

func TestStatuses(t *testing.T) {
	o := bootstrap.Defaults()
	o.Threshold = 25
	for name, c := range map[string]struct {
		saved, current *series
		status         bootstrap.Status
		reason         string
	}{
		"slower":                {steady("a", 100), steady("a", 126), bootstrap.Regression, "worse"},
		"at the threshold":      {steady("a", 100), steady("a", 125), bootstrap.Equivalent, "within"},
		"at the lower one":      {steady("a", 2), steady("a", 1.5), bootstrap.Equivalent, "within"},
		"faster":                {steady("a", 100), steady("a", 74), bootstrap.Improvement, "better"},
		"noisy":                 {steady("a", 100), steady("a", 100, 100, 100, 100, 100, 150, 150, 150, 150, 150), bootstrap.Inconclusive, "partly"},
		"a rate falls":          {with(steady("a", 100), rate), with(steady("a", 70), rate), bootstrap.Regression, "worse"},
		"a rate rises":          {with(steady("a", 100), rate), with(steady("a", 140), rate), bootstrap.Improvement, "better"},
		"a rate stops":          {with(steady("a", 100), rate), with(steady("a", 0), rate), bootstrap.Regression, "worse"},
		"no direction":          {with(steady("a", 100), aimless), with(steady("a", 50), aimless), bootstrap.Inconclusive, "direction"},
		"no direction or move":  {with(steady("a", 100), aimless), with(steady("a", 100), aimless), bootstrap.Equivalent, "within"},
		"a count stays zero":    {with(steady("a", 0), count), with(steady("a", 0), count), bootstrap.Equivalent, "within"},
		"a count leaves zero":   {with(steady("a", 0), count), with(steady("a", 1), count), bootstrap.Regression, "worse"},
		"a count reaches zero":  {with(steady("a", 3), count), with(steady("a", 0), count), bootstrap.Improvement, "better"},
		"a count flickers":      {with(steady("a", 0), count), with(steady("a", 1, 0, 0, 0, 0, 0, 0, 0, 0, 0), count), bootstrap.Inconclusive, "partly"},
		"a time of zero":        {steady("a", 1), steady("a", 1, 0), bootstrap.Failed, "has 0 as sample 2"},
		"a negative count":      {with(steady("a", -1), count), with(steady("a", 1), count), bootstrap.Invalid, "has -1 as sample 1"},
		"not a number":          {steady("a", 1), steady("a", math.NaN()), bootstrap.Failed, "has NaN"},
		"few saved samples":     {with(steady("a", 1), func(s *series) { s.Samples = s.Samples[:9] }), steady("a", 1), bootstrap.Invalid, "9 of the 10"},
		"few current samples":   {steady("a", 1), with(steady("a", 1), func(s *series) { s.Samples = nil }), bootstrap.Failed, "0 of the 10"},
		"mismatch before range": {steady("a", 1), steady("b", 0), bootstrap.Incompatible, "name"},
		"another unit":          {steady("a", 1), with(steady("a", 1), count), bootstrap.Incompatible, "unit"},
		"an unstated clock":     {steady("a", 1), with(steady("a", 1), func(s *series) { s.Clock = "" }), bootstrap.Equivalent, "within"},
	} {
		g := gate(t, c.saved, c.current, o)
		assert.Equal(t, c.status, g.Status, name)
		assert.Contains(t, g.Reason, c.reason, name)
		assert.Equal(t, c.status == bootstrap.Regression, g.Rejected, name)
	}
}

func TestIssuesComeInOrder(t *testing.T) {
	for want, current := range map[bootstrap.Issue]*series{
		bootstrap.OtherBenchmark:    bootstrap.Timing("b", "desk", "hpet", nil),
		bootstrap.OtherEnvironment:  bootstrap.Timing("a", "desk", "hpet", nil),
		bootstrap.OtherClockBackend: bootstrap.Timing("a", "rack", "hpet", nil),
		bootstrap.NoIssue:           bootstrap.Timing("a", "rack", "tsc", nil),
	} {
		g := gate(t, steady("a", 1), current, bootstrap.Defaults())
		assert.Equal(t, want, g.Issue)
		assert.Equal(t, want == bootstrap.NoIssue, g.Compatible)
	}
}

func TestEachActionRejectsItsOwnStatuses(t *testing.T) {
	elsewhere := func(s *series) { s.Fingerprint = "desk" }
	saved := source(steady("slow", 1), steady("fast", 2), steady("same", 1), steady("noisy", 2), steady("gone", 1), steady("bad", 0), with(steady("moved", 1), elsewhere))
	current := source(steady("slow", 2), steady("fast", 1), steady("same", 1), steady("noisy", 1, 1, 1, 1, 1, 3, 3, 3, 3, 3), steady("new", 1), steady("bad", 1), steady("moved", 1))
	rejected := func(change func(*bootstrap.Policy)) (names []string) {
		o := bootstrap.Defaults()
		change(&o.Policy)
		r, err := bootstrap.Check(t.Context(), saved, current, o)
		require.NoError(t, err)
		for _, g := range r.Gates {
			if g.Rejected {
				names = append(names, g.Series().Name)
			}
		}
		return names
	}
	assert.Equal(t, []string{"slow"}, rejected(func(*bootstrap.Policy) {}))
	assert.Equal(t, []string{"slow", "new"}, rejected(func(p *bootstrap.Policy) { p.OnMissing = bootstrap.Reject }))
	assert.Equal(t, []string{"slow", "bad", "gone"}, rejected(func(p *bootstrap.Policy) { p.OnInvalid = bootstrap.Reject }))
	assert.Equal(t, []string{"slow", "moved"}, rejected(func(p *bootstrap.Policy) { p.OnIncompatible = bootstrap.Reject }))
	assert.Equal(t, []string{"slow", "noisy"}, rejected(func(p *bootstrap.Policy) { p.OnInconclusive = bootstrap.Reject }))
	assert.Equal(t, []string{"slow", "noisy", "new", "bad", "moved", "gone"}, rejected(func(p *bootstrap.Policy) { *p = bootstrap.FailClosed() }))
}

func TestSeriesOfOneNameMeetTheirOwn(t *testing.T) {
	on := func(suite, machine string, value float64) *series {
		return with(steady("a", value), func(s *series) { s.Suite, s.Fingerprint = suite, machine })
	}
	r, err := bootstrap.Check(t.Context(), source(on("x", "m1", 1), on("x", "m2", 2), on("y", "m1", 3)),
		source(on("x", "m3", 9), on("renamed", "m1", 3), on("x", "m2", 2), on("x", "m1", 1)), bootstrap.Defaults())
	require.NoError(t, err)
	var statuses []bootstrap.Status
	for _, g := range r.Gates {
		statuses = append(statuses, g.Status)
	}
	assert.Equal(t, []bootstrap.Status{bootstrap.Missing, bootstrap.Equivalent, bootstrap.Equivalent, bootstrap.Equivalent}, statuses)
}

func TestWorkIsBounded(t *testing.T) {
	large := source(bootstrap.Timing("a", "rack", "tsc", slices.Repeat([]float64{1}, 100_000)))
	_, err := bootstrap.Check(t.Context(), large, large, bootstrap.Defaults())
	assert.ErrorContains(t, err, "ask for at most 500")
}

// The figures are from a separate implementation, in Python, of the method in docs/methods.md.
func TestKnownInterval(t *testing.T) {
	o := bootstrap.Defaults()
	o.Seed, o.Confidence, o.Resamples = 9, 90, 333
	saved := steady("a", 101, 99, 104, 97, 100, 103, 98, 102, 96, 105)
	current := bootstrap.Timing("a", "rack", "tsc", []float64{108, 111, 104, 109, 115, 103, 107, 110, 106, 112, 105, 113, 109, 108, 102, 114, 107})
	assert.Equal(t, bootstrap.Estimate{Value: 0.9270211611502984, Low: 0.9183340446459975, High: 0.9366365264470674}, gate(t, saved, current, o).Statistics.Speedup)
}

func TestIntervalProperties(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		require.NoError(t, seed.Value.Set("1"))
	}
	rapid.Check(t, func(r *rapid.T) {
		samples := rapid.SliceOfN(rapid.Float64Range(1, 1000), 10, 30)
		saved, current := samples.Draw(r, "saved"), samples.Draw(r, "current")
		o := bootstrap.Defaults()
		o.Seed, o.Resamples = rapid.Int64Min(0).Draw(r, "seed"), 100
		speedup := func(slowdown, confidence float64) bootstrap.Estimate {
			slowed := slices.Clone(current)
			for i := range slowed {
				slowed[i] *= slowdown
			}
			o.Confidence = confidence
			return gate(t, bootstrap.Timing("a", "m", "c", saved), bootstrap.Timing("a", "m", "c", slowed), o).Statistics.Speedup
		}
		wide, narrow := speedup(1, 99), speedup(1, 60)
		const rounding = 1 + 1e-12
		assert.IsNonDecreasing(r, []float64{
			slices.Min(saved) / slices.Max(current) / rounding, wide.Low, narrow.Low, narrow.High, wide.High, slices.Max(saved) / slices.Min(current) * rounding,
		})
		assert.Equal(r, bootstrap.Estimate{Value: wide.Value / 2, Low: wide.Low / 2, High: wide.High / 2}, speedup(2, 99))
	})
}
