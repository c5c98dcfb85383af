package baselines_test

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/baselines"
)

type series = baselines.Series

// steady repeats values up to ten samples.
func steady(name string, values ...float64) *series {
	return baselines.Timing(name, "rack", "tsc", slices.Repeat(values, 10)[:10])
}

func with(s *series, change func(*series)) *series {
	change(s)
	return s
}

func count(s *series)   { s.Unit = "1" }
func rate(s *series)    { s.Unit, s.Direction = "1/s", events.HigherIsBetter }
func aimless(s *series) { s.Direction = "" }

func source(all ...*series) *baselines.Source { return &baselines.Source{Series: all} }

func gate(t *testing.T, saved, current *series, o baselines.Options) baselines.Gate {
	r, err := baselines.Check(t.Context(), source(saved), source(current), o)
	require.NoError(t, err)
	require.Len(t, r.Gates, 1)
	return r.Gates[0]
}

func TestStatuses(t *testing.T) {
	o := baselines.Defaults()
	o.Threshold = 25
	for name, c := range map[string]struct {
		saved, current *series
		status         baselines.Status
		reason         string
	}{
		"slower":                {steady("a", 100), steady("a", 126), baselines.Regression, "worse"},
		"at the threshold":      {steady("a", 100), steady("a", 125), baselines.Equivalent, "within"},
		"at the lower one":      {steady("a", 2), steady("a", 1.5), baselines.Equivalent, "within"},
		"faster":                {steady("a", 100), steady("a", 74), baselines.Improvement, "better"},
		"noisy":                 {steady("a", 100), steady("a", 100, 100, 100, 100, 100, 150, 150, 150, 150, 150), baselines.Inconclusive, "partly"},
		"a rate falls":          {with(steady("a", 100), rate), with(steady("a", 70), rate), baselines.Regression, "worse"},
		"a rate rises":          {with(steady("a", 100), rate), with(steady("a", 140), rate), baselines.Improvement, "better"},
		"a rate stops":          {with(steady("a", 100), rate), with(steady("a", 0), rate), baselines.Regression, "worse"},
		"no direction":          {with(steady("a", 100), aimless), with(steady("a", 50), aimless), baselines.Inconclusive, "direction"},
		"no direction or move":  {with(steady("a", 100), aimless), with(steady("a", 100), aimless), baselines.Equivalent, "within"},
		"a count stays zero":    {with(steady("a", 0), count), with(steady("a", 0), count), baselines.Equivalent, "within"},
		"a count leaves zero":   {with(steady("a", 0), count), with(steady("a", 1), count), baselines.Regression, "worse"},
		"a count reaches zero":  {with(steady("a", 3), count), with(steady("a", 0), count), baselines.Improvement, "better"},
		"a count flickers":      {with(steady("a", 0), count), with(steady("a", 1, 0, 0, 0, 0, 0, 0, 0, 0, 0), count), baselines.Inconclusive, "partly"},
		"a time of zero":        {steady("a", 1), steady("a", 1, 0), baselines.Failed, "has 0 as sample 2"},
		"a negative count":      {with(steady("a", -1), count), with(steady("a", 1), count), baselines.Invalid, "has -1 as sample 1"},
		"not a number":          {steady("a", 1), steady("a", math.NaN()), baselines.Failed, "has NaN"},
		"few saved samples":     {with(steady("a", 1), func(s *series) { s.Samples = s.Samples[:9] }), steady("a", 1), baselines.Invalid, "9 of the 10"},
		"few current samples":   {steady("a", 1), with(steady("a", 1), func(s *series) { s.Samples = nil }), baselines.Failed, "0 of the 10"},
		"mismatch before range": {steady("a", 1), steady("b", 0), baselines.Incompatible, "name"},
		"another unit":          {steady("a", 1), with(steady("a", 1), count), baselines.Incompatible, "unit"},
		"an unstated clock":     {steady("a", 1), with(steady("a", 1), func(s *series) { s.Clock = "" }), baselines.Equivalent, "within"},
	} {
		g := gate(t, c.saved, c.current, o)
		assert.Equal(t, c.status, g.Status, name)
		assert.Contains(t, g.Reason, c.reason, name)
		assert.Equal(t, c.status == baselines.Regression, g.Rejected, name)
	}
}

func TestIssuesComeInOrder(t *testing.T) {
	for want, current := range map[baselines.Issue]*series{
		baselines.OtherBenchmark:    baselines.Timing("b", "desk", "hpet", nil),
		baselines.OtherEnvironment:  baselines.Timing("a", "desk", "hpet", nil),
		baselines.OtherClockBackend: baselines.Timing("a", "rack", "hpet", nil),
		baselines.NoIssue:           baselines.Timing("a", "rack", "tsc", nil),
	} {
		g := gate(t, steady("a", 1), current, baselines.Defaults())
		assert.Equal(t, want, g.Issue)
		assert.Equal(t, want == baselines.NoIssue, g.Compatible)
	}
}

func TestEachActionRejectsItsOwnStatuses(t *testing.T) {
	elsewhere := func(s *series) { s.Fingerprint = "desk" }
	saved := source(steady("slow", 1), steady("fast", 2), steady("same", 1), steady("noisy", 2), steady("gone", 1), steady("bad", 0), with(steady("moved", 1), elsewhere))
	current := source(steady("slow", 2), steady("fast", 1), steady("same", 1), steady("noisy", 1, 1, 1, 1, 1, 3, 3, 3, 3, 3), steady("new", 1), steady("bad", 1), steady("moved", 1))
	rejected := func(change func(*baselines.Policy)) (names []string) {
		o := baselines.Defaults()
		change(&o.Policy)
		r, err := baselines.Check(t.Context(), saved, current, o)
		require.NoError(t, err)
		for _, g := range r.Gates {
			if g.Rejected {
				names = append(names, g.Series().Name)
			}
		}
		return names
	}
	assert.Equal(t, []string{"slow"}, rejected(func(*baselines.Policy) {}))
	assert.Equal(t, []string{"slow", "new"}, rejected(func(p *baselines.Policy) { p.OnMissing = baselines.Reject }))
	assert.Equal(t, []string{"slow", "bad", "gone"}, rejected(func(p *baselines.Policy) { p.OnInvalid = baselines.Reject }))
	assert.Equal(t, []string{"slow", "moved"}, rejected(func(p *baselines.Policy) { p.OnIncompatible = baselines.Reject }))
	assert.Equal(t, []string{"slow", "noisy"}, rejected(func(p *baselines.Policy) { p.OnInconclusive = baselines.Reject }))
	assert.Equal(t, []string{"slow", "noisy", "new", "bad", "moved", "gone"}, rejected(func(p *baselines.Policy) { *p = baselines.FailClosed() }))
}

func TestSeriesOfOneNameMeetTheirOwn(t *testing.T) {
	on := func(suite, machine string, value float64) *series {
		return with(steady("a", value), func(s *series) { s.Suite, s.Fingerprint = suite, machine })
	}
	r, err := baselines.Check(t.Context(), source(on("x", "m1", 1), on("x", "m2", 2), on("y", "m1", 3)),
		source(on("x", "m3", 9), on("renamed", "m1", 3), on("x", "m2", 2), on("x", "m1", 1)), baselines.Defaults())
	require.NoError(t, err)
	var statuses []baselines.Status
	for _, g := range r.Gates {
		statuses = append(statuses, g.Status)
	}
	assert.Equal(t, []baselines.Status{baselines.Missing, baselines.Equivalent, baselines.Equivalent, baselines.Equivalent}, statuses)
}

func TestWorkIsBounded(t *testing.T) {
	large := source(baselines.Timing("a", "rack", "tsc", slices.Repeat([]float64{1}, 100_000)))
	_, err := baselines.Check(t.Context(), large, large, baselines.Defaults())
	assert.ErrorContains(t, err, "ask for at most 500")
}

// The figures are from a separate implementation, in Python, of the method in docs/methods.md.
func TestKnownInterval(t *testing.T) {
	o := baselines.Defaults()
	o.Seed, o.Confidence, o.Resamples = 9, 90, 333
	saved := steady("a", 101, 99, 104, 97, 100, 103, 98, 102, 96, 105)
	current := baselines.Timing("a", "rack", "tsc", []float64{108, 111, 104, 109, 115, 103, 107, 110, 106, 112, 105, 113, 109, 108, 102, 114, 107})
	assert.Equal(t, baselines.Estimate{Value: 0.9270211611502984, Low: 0.9183340446459975, High: 0.9366365264470674}, gate(t, saved, current, o).Statistics.Speedup)
}

func TestIntervalProperties(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		require.NoError(t, seed.Value.Set("1"))
	}
	rapid.Check(t, func(r *rapid.T) {
		samples := rapid.SliceOfN(rapid.Float64Range(1, 1000), 10, 30)
		saved, current := samples.Draw(r, "saved"), samples.Draw(r, "current")
		o := baselines.Defaults()
		o.Seed, o.Resamples = rapid.Int64Min(0).Draw(r, "seed"), 100
		speedup := func(slowdown, confidence float64) baselines.Estimate {
			slowed := slices.Clone(current)
			for i := range slowed {
				slowed[i] *= slowdown
			}
			o.Confidence = confidence
			return gate(t, baselines.Timing("a", "m", "c", saved), baselines.Timing("a", "m", "c", slowed), o).Statistics.Speedup
		}
		wide, narrow := speedup(1, 99), speedup(1, 60)
		const rounding = 1 + 1e-12
		assert.IsNonDecreasing(r, []float64{
			slices.Min(saved) / slices.Max(current) / rounding, wide.Low, narrow.Low, narrow.High, wide.High, slices.Max(saved) / slices.Min(current) * rounding,
		})
		assert.Equal(r, baselines.Estimate{Value: wide.Value / 2, Low: wide.Low / 2, High: wide.High / 2}, speedup(2, 99))
	})
}
