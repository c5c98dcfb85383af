package gate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/policy"
)

func named(name string) Named {
	return Named{analysis.Subject{Workload: analysis.Workload{Name: name}, Quantity: "wall-time"}, name}
}

// timing is a series that took a second before, and has a threshold of 10%.
func timing(name string, seconds float64) Series {
	o := &analysis.Outcome{ReferenceEstimate: new(1.0), Effect: new(seconds - 1), Threshold: new(0.1), Verdict: analysis.NoChangeDetected}
	if seconds > 1.1 {
		o.Verdict = analysis.Regressed
	}
	return Series{Named: named(name), Outcome: o, Unit: "s", Value: &seconds, HasPast: true}
}

func unjudged(name, reason string) Series {
	return Series{Named: named(name), Outcome: &analysis.Outcome{Verdict: analysis.Indeterminate, Reason: reason}, Unit: "s", HasPast: true}
}

func summary(r Ruling) string {
	words := []string{string(r.Decision)}
	for _, reason := range slices.Concat(r.Reasons, r.Notes) {
		words = append(words, strings.TrimSpace(fmt.Sprint(reason.Action, " ", reason.Finding, " ", reason.Series)))
	}
	return strings.Join(words, "; ")
}

func TestAPolicyHoldsAlikeInBothModes(t *testing.T) {
	onB := policy.Match{Pattern: "b"}
	accepted := timing("b", 2)
	accepted.AcceptedBy = 1
	for want, c := range map[string]struct {
		Evidence
		policy.Policy
	}{
		"pass":                       {},
		"reject; reject regressed b": {Evidence: Evidence{Series: []Series{timing("b", 2)}}},
		"pass; muted regressed b":    {Evidence{Series: []Series{timing("b", 2)}}, policy.Policy{Rules: []policy.Rule{{Match: onB, Mute: true}}}},
		"pass; accepted regressed b": {Evidence{Series: []Series{accepted}}, policy.Policy{Accept: []policy.Line{{Match: onB}}}},
		"reject; reject limit b": {
			Evidence{Series: []Series{timing("b", 1)}}, policy.Policy{Rules: []policy.Rule{{Match: onB, Max: &policy.Limit{Value: 0.5, Unit: "s"}}}},
		},
		"undecided; undecided missing b":    {Evidence: Evidence{Missing: []Named{named("b")}}},
		"pass; retired missing b":           {Evidence{Missing: []Named{named("b")}}, policy.Policy{Retire: []policy.Line{{Match: onB}}}},
		"pass; warn indeterminate b":        {Evidence: Evidence{New: []Named{named("b")}}},
		"pass; warn unused_rule":            {Policy: policy.Policy{Rules: []policy.Rule{{Match: onB, Mute: true}}}},
		"undecided; undecided absent_shard": {Evidence: Evidence{Missing: []Named{named("b")}, AbsentShards: []int{2}, Shards: 2}},
		"reject; reject regressed b; undecided missing c": {
			Evidence: Evidence{Missing: []Named{named("c")}, Series: []Series{timing("b", 2)}},
		},
	} {
		c.Series = append(c.Series, timing("a", 1))
		for _, c.Paired = range []bool{false, true} {
			assert.Equal(t, want, summary(Decide(&c.Evidence, &c.Policy)), "paired: %v", c.Paired)
		}
	}
}

func TestWhatFailsInAPairedRunMayBeTheBaselinesDoing(t *testing.T) {
	e := &Evidence{Series: []Series{timing("a", 1), unjudged("b", "target-error")}, Faults: []string{"a package failed"}}
	assert.Equal(t, "reject; reject failed b; reject failed", summary(Decide(e, &policy.Policy{})))
	e.Paired = true
	assert.Equal(t, "undecided; undecided incomparable b; undecided incomparable", summary(Decide(e, &policy.Policy{})))
	assert.Equal(t, Reject, Decide(e, &policy.Policy{Preset: policy.FailClosed}).Decision)
}

func TestARunWithNoVerdictDoesNotPass(t *testing.T) {
	e := &Evidence{Series: []Series{unjudged("a", "insufficient-history")}}
	assert.Equal(t, "undecided; undecided nothing_judged; warn indeterminate", summary(Decide(e, &policy.Policy{})))
}

func TestAnEarlierRegressionRejectsOnlyItsOwnCode(t *testing.T) {
	e := &Evidence{Series: []Series{timing("a", 1)}, Earlier: []analysis.Regression{{Subject: named("a").Subject, Series: "a", Effect: 1}}}
	assert.Equal(t, "pass; warn open a", summary(Decide(e, &policy.Policy{})))
	e.Earlier[0].SameCode = true
	assert.Equal(t, "reject; reject regressed a", summary(Decide(e, &policy.Policy{})))
}
