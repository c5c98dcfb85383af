package bootstrap

import (
	"cmp"
	"fmt"

	"github.com/benchledger/benchledger/events"
)

// Issue is why a baseline is [Incompatible].
type Issue string

// The issues, in the order in which they are looked for.
const (
	NoIssue           Issue = "none"
	OtherBenchmark    Issue = "benchmark_identity"
	OtherEnvironment  Issue = "environment_fingerprint"
	OtherClockBackend Issue = "clock_backend"
)

// Gate is the decision on one series.
type Gate struct {
	// Baseline or Current is nil where that side lacks the series.
	Baseline, Current *Series
	Status            Status
	Rejected          bool
	// Compatible says that name, fingerprint and clock all match.
	Compatible bool
	Issue      Issue
	// Statistics is nil unless the samples were compared.
	Statistics *Statistics
	Reason     string
}

// Series returns the current series or, if there is none, the baseline's.
func (g *Gate) Series() *Series { return cmp.Or(g.Current, g.Baseline) }

// Direction returns which way the series improves, if either side knows.
func (g *Gate) Direction() events.Direction {
	if g.Baseline == nil {
		return g.Current.Direction
	}
	return cmp.Or(g.Series().Direction, g.Baseline.Direction)
}

func (g *Gate) decide(s Status, format string, args ...any) {
	g.Status, g.Reason = s, fmt.Sprintf(format, args...)
}

// screen decides a gate whose samples cannot be compared, and leaves any other without a status.
func (g *Gate) screen() {
	saved, current := g.Baseline, g.Current
	if saved == nil {
		g.decide(Missing, "the baseline does not have this series")
		if current.Unusable != "" {
			g.Reason += ", and the current measurement " + current.Unusable
		}
		return
	}
	if flaw := saved.Flaw(); flaw != "" {
		g.decide(Invalid, "the baseline %s", flaw)
		return
	}
	if current == nil {
		g.decide(Failed, "the current measurement does not have this series")
		return
	}
	differ := func(issue Issue, what, there, here string) {
		g.Issue = issue
		g.decide(Incompatible, "the baseline's %s is %.200q, and the current one is %.200q", what, there, here)
	}
	switch {
	case saved.Name != current.Name:
		differ(OtherBenchmark, "name", saved.Name, current.Name)
	case saved.Unit != current.Unit:
		differ(OtherBenchmark, "unit", saved.Unit, current.Unit)
	case saved.Fingerprint != current.Fingerprint:
		differ(OtherEnvironment, "fingerprint", saved.Fingerprint, current.Fingerprint)
	case saved.Clock != current.Clock && saved.Clock != "" && current.Clock != "":
		differ(OtherClockBackend, "clock", saved.Clock, current.Clock)
	default:
		g.Compatible = true
		if flaw := current.Flaw(); flaw != "" {
			g.decide(Failed, "the current measurement %s", flaw)
		}
	}
}

// maxWork bounds the samples that one gate draws.
const maxWork = 100_000_000

func (g *Gate) checkWork(resamples int) error {
	samples := len(g.Baseline.Samples) + len(g.Current.Samples)
	if fit := maxWork / samples; resamples > fit {
		cure := "measure fewer"
		if fit >= minResamples {
			cure = fmt.Sprintf("ask for at most %d", fit)
		}
		return fmt.Errorf("%s has %d samples, and %d resamples of them are more than %d draws; %s", g.Current.Name, samples, resamples, maxWork, cure)
	}
	return nil
}

func (g *Gate) compare(o *Options) {
	g.Statistics = bootstrap(g.Baseline.Samples, g.Current.Samples, g.Direction() == events.HigherIsBetter, o)
	low, high := g.Statistics.Change.Low, g.Statistics.Change.High
	switch {
	case low >= -o.Threshold && high <= o.Threshold:
		g.decide(Equivalent, "the whole interval is within the threshold")
	case high >= -o.Threshold && low <= o.Threshold:
		g.decide(Inconclusive, "the interval lies partly within the threshold and partly beyond it")
	case g.Direction() == "":
		g.decide(Inconclusive, "it changed by more than the threshold, and nothing says which direction is better")
	case low > o.Threshold:
		g.decide(Regression, "the whole interval is worse than the baseline by more than the threshold")
	default:
		g.decide(Improvement, "the whole interval is better than the baseline by more than the threshold")
	}
}
