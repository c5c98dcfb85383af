package comparator

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/internal/stats"
	"github.com/benchledger/benchledger/projections/series"
)

const (
	dispersionScaledName = "benchx/dispersion-scaled"
	methodVersion        = "v1"
	maxWindow            = 100_000
)

// Options choose how to compare. What is empty comes from the run's seal, or
// else from the defaults.
type Options struct {
	Method    string
	Estimator string
	// Set overrides entries of the method's configuration. A value that is not JSON is a string.
	Set map[string]string

	// Base, in history mode, replaces the run's own: the run is judged against that
	// revision and what precedes it. BaseChain, if given, is the revision and its
	// first-parent ancestors, for those that the log lacks. A base with only a
	// Branch, or a Revision that is really a branch's name, is looked for in the log.
	Base      *events.Base
	BaseChain []string
	// Explain fills in the sources of each [Detail], and Only leaves out other series.
	Explain bool
	Only    series.Selector
}

// dispersionScaled is benchx/dispersion-scaled v1: a change is an effect beyond k
// standard deviations of the reference points. Its answers never change.
type dispersionScaled struct {
	K         float64 `json:"k"`
	Window    int     `json:"window"`
	MinPoints int     `json:"min_points"`
	// Duplicates is "median", which makes one point of a run's attempts, or "refuse".
	Duplicates string `json:"duplicates"`
	// ZeroReferenceEffect is the effect reported for any move away from zero.
	ZeroReferenceEffect float64 `json:"zero_reference_effect"`
	// ProvisionalNoise, unless zero, stands in for the noise of a series that has
	// some points but fewer than MinPoints.
	ProvisionalNoise float64 `json:"provisional_noise"`
}

func (m *dispersionScaled) check() error {
	switch {
	case m.K < 0:
		return fmt.Errorf("k is %v; it must not be negative", m.K)
	case m.MinPoints < 2:
		return fmt.Errorf("min_points is %d; a standard deviation needs at least 2", m.MinPoints)
	case m.Window < m.MinPoints || m.Window > maxWindow:
		return fmt.Errorf("window is %d; it must be from min_points (%d) to %d", m.Window, m.MinPoints, maxWindow)
	case m.Duplicates != "median" && m.Duplicates != "refuse":
		return fmt.Errorf(`duplicates is %.40q; it must be "median" or "refuse"`, m.Duplicates)
	case m.ProvisionalNoise < 0:
		return fmt.Errorf("provisional_noise is %v; it must not be negative", m.ProvisionalNoise)
	case m.ZeroReferenceEffect <= 0:
		return fmt.Errorf("zero_reference_effect is %v; it must be above zero", m.ZeroReferenceEffect)
	}
	return nil
}

// plan is options resolved.
type plan struct {
	method    dispersionScaled
	declared  Method
	estimator series.Estimator
}

func resolve(o Options, seal *events.RunSealed) (p plan, err error) {
	if seal == nil {
		seal = &events.RunSealed{}
	}
	for _, name := range []string{o.Method, seal.Method} {
		if err := checkMethod(name, dispersionScaledName); err != nil {
			return p, err
		}
	}
	p.method = dispersionScaled{K: 3, Window: 20, MinPoints: 4, Duplicates: "median", ZeroReferenceEffect: 1}
	configuration, err := configure(&p.method, seal.Configuration, o.Set)
	if err == nil {
		err = p.method.check()
	}
	if err != nil {
		return p, fmt.Errorf("%s: %w", dispersionScaledName, err)
	}
	p.declared = Method{dispersionScaledName, methodVersion, "relative", configuration}
	p.estimator, err = series.ParseEstimator(cmp.Or(o.Estimator, seal.Estimator, series.Typical.String()))
	return p, err
}

// checkMethod accepts a method's name with or without its namespace and version.
func checkMethod(given, name string) error {
	_, short, _ := strings.Cut(name, "/")
	if bare := strings.TrimSuffix(given, "/"+methodVersion); given == "" || bare == name || bare == short {
		return nil
	}
	return fmt.Errorf("%.80q is not a method for this mode; choose %s", given, name)
}

// configure lays the sealed configuration and then the overrides over a method's
// defaults, and returns the whole.
func configure[M any](method *M, sealed events.Object, set map[string]string) (events.Object, error) {
	defaults, err := events.NewObject(method)
	if err != nil {
		return defaults, err
	}
	var known []string
	for _, m := range defaults.Members() {
		known = append(known, m.Name)
	}
	values := map[string]string{}
	for _, m := range sealed.Members() {
		values[m.Name] = m.JSON
	}
	maps.Copy(values, set)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, key) {
			return defaults, fmt.Errorf("%.80q is not a setting; there are %s", key, strings.Join(known, ", "))
		}
		value := jsontext.Value(values[key])
		if !value.IsValid() || value.Kind() == 'n' {
			value, _ = jsontext.AppendQuote(nil, values[key]) // bad UTF-8 is replaced, and then refused below
		}
		entry, err := json.Marshal(map[string]jsontext.Value{key: value})
		if err != nil || json.Unmarshal(entry, method) != nil {
			return defaults, fmt.Errorf("%s cannot be %.40q", key, values[key])
		}
	}
	return events.NewObject(method)
}

var defaultPlan = sync.OnceValues(func() (plan, error) { return resolve(Options{}, nil) })

// CompleteSeal fills in a seal's method, configuration and estimator, and checks them.
func CompleteSeal(seal *events.RunSealed) error {
	p, err := defaultPlan()
	if seal.Method != "" || seal.Estimator != "" || !seal.Configuration.IsZero() {
		p, err = resolve(Options{}, seal)
	}
	seal.Method, seal.Configuration = p.declared.Name+"/"+p.declared.Version, p.declared.Configuration
	seal.Estimator = p.estimator.String()
	return err
}

// needs returns how many reference points a quantity takes, at least and at most.
func (m *dispersionScaled) needs(t series.Traits) (least, most int) {
	if t.Deterministic {
		return 1, 1
	}
	return m.MinPoints, m.Window
}

// judge compares a target with enough reference points for evidence or a provisional verdict, oldest first.
func (m *dispersionScaled) judge(target float64, points []float64, t series.Traits) (o Outcome) {
	reference, spread := stats.MedianOf(points), stats.StdDev(points)
	effect, scale := stats.Finite(target/reference-1), math.Abs(reference)
	switch {
	case reference == 0 && target == 0:
		effect, scale = 0, max(math.Abs(slices.Min(points)), slices.Max(points), math.SmallestNonzeroFloat64)
	case reference == 0:
		// Scaling the noise like the effect keeps the rule: a change is beyond k deviations.
		effect = math.Copysign(m.ZeroReferenceEffect, target)
		scale = max(math.Abs(target)/m.ZeroReferenceEffect, math.SmallestNonzeroFloat64)
		o.Caveats = append(o.Caveats, fmt.Sprintf("The reference is zero, so no ratio exists; the effect is reported as %+g.", effect))
	}
	noise, source := stats.Finite(spread/scale), "reference-points"
	if o.Provisional = !t.Deterministic && len(points) < m.MinPoints; o.Provisional {
		noise, source = m.ProvisionalNoise, "provisional-rule"
		o.Caveats = append(o.Caveats, "There are too few points to estimate the noise, so it is the configured provisional_noise.")
	}
	threshold := stats.Finite(m.K * noise)
	o.ReferenceEstimate, o.Effect, o.Threshold = &reference, &effect, &threshold
	changed := math.Abs(effect) > threshold
	if t.Deterministic {
		changed = target != reference
	} else if o.Noise, o.NoiseSource = &noise, source; changed && noise == 0 {
		o.Caveats = append(o.Caveats, "The reference points are all equal, so any difference is a change.")
	}
	o.Verdict = verdictOf(changed, target > reference, t.Direction)
	return o
}

func verdictOf(changed, rose bool, direction events.Direction) Verdict {
	switch {
	case !changed:
		return NoChangeDetected
	case direction == "":
		return Changed
	case rose == (direction == events.HigherIsBetter):
		return Improved
	}
	return Regressed
}
