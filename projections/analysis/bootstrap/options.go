package bootstrap

import "fmt"

// Status is the outcome of one gate.
type Status string

// The statuses. The first four come with statistics.
const (
	Improvement  Status = "improvement"
	Equivalent   Status = "practical_equivalence"
	Inconclusive Status = "inconclusive"
	Regression   Status = "regression"
	Missing      Status = "missing_baseline"
	Incompatible Status = "incompatible_baseline"
	Invalid      Status = "invalid_baseline"
	// Failed says that the baseline could not be read, or that the current measurement is unusable.
	Failed Status = "baseline_error"
)

// Judged reports whether the status says how the measurement stands to its baseline.
func (s Status) Judged() bool { return s == Improvement || s == Equivalent || s == Regression }

// Action is what a policy does about a gate that could not judge.
type Action string

// The actions.
const (
	ReportOnly Action = "report-only"
	Reject     Action = "reject"
	Undecided  Action = "undecided"
)

// Policy gives each status an action. A regression always rejects, and improvement and equivalence never do.
type Policy struct {
	// OnInvalid covers [Invalid] and [Failed].
	OnMissing, OnInvalid, OnIncompatible, OnInconclusive Action
}

// Default rejects only a regression, and passes only what was judged.
func Default() Policy { return Policy{Undecided, Undecided, Undecided, Undecided} }

// Permissive is Flyology_Bench's default, which passes all but a regression.
func Permissive() Policy { return Policy{ReportOnly, ReportOnly, ReportOnly, ReportOnly} }

// FailClosed rejects all that is not shown to be as good as the baseline.
func FailClosed() Policy { return Policy{Reject, Reject, Reject, Reject} }

func (p Policy) action(s Status) Action {
	switch s {
	case Missing:
		return p.OnMissing
	case Invalid, Failed:
		return p.OnInvalid
	case Incompatible:
		return p.OnIncompatible
	case Inconclusive:
		return p.OnInconclusive
	case Regression:
		return Reject
	}
	return ReportOnly
}

// Options configure a gate.
type Options struct {
	Policy
	// Threshold is the smallest change that matters, and Confidence the interval's coverage, both in percent.
	Threshold, Confidence float64
	Resamples             int
	Seed                  int64
}

// Defaults returns the figures of Flyology_Bench, with the [Default] policy.
func Defaults() Options {
	return Options{Policy: Default(), Threshold: 1, Confidence: 95, Resamples: 2000, Seed: 1}
}

const minResamples, maxResamples = 100, 10_000

// Validate refuses options outside the ranges in which the gate is defined.
func (o *Options) Validate() error {
	within := func(v, low, high float64) bool { return v >= low && v <= high } // false for NaN
	switch {
	case !within(o.Threshold, 0, 100) || o.Threshold == 100:
		return fmt.Errorf("the threshold is %v; give a percentage from 0 to below 100", o.Threshold)
	case !within(o.Confidence, 50, 99.9):
		return fmt.Errorf("the confidence is %v; give a percentage from 50 to 99.9", o.Confidence)
	case o.Resamples < minResamples || o.Resamples > maxResamples:
		return fmt.Errorf("the number of resamples is %d; give one from %d to %d", o.Resamples, minResamples, maxResamples)
	case o.Seed < 0:
		return fmt.Errorf("the seed is %d; give one that is not negative", o.Seed)
	}
	for _, action := range []Action{o.OnMissing, o.OnInvalid, o.OnIncompatible, o.OnInconclusive} {
		if action != ReportOnly && action != Reject && action != Undecided {
			return fmt.Errorf("%.40q is not an action; choose %s, %s or %s", action, ReportOnly, Undecided, Reject)
		}
	}
	return nil
}
