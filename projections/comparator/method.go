package comparator

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/policy"
	"github.com/benchledger/benchledger/projections/series"
)

const (
	methodVersion = "v1"
	maxWindow     = 100_000
)

// HistoryMethods lists the methods of history mode, the default first.
func HistoryMethods() []string { return []string{predictionName, dispersionScaledName} }

// Options choose how to compare. What is empty comes from the run's seal, or
// else from the defaults.
type Options struct {
	Method    string
	Estimator string
	// Set overrides entries of the method's configuration. A value that is not JSON is a string.
	Set map[string]string
	// Policy, in history mode, takes the place of all that the run's seal logged.
	// Method, Estimator and Set override it.
	Policy *policy.Policy

	// Base, in history mode, replaces the run's own: the run is judged against that
	// revision and what precedes it. BaseChain, if given, is the revision and its
	// first-parent ancestors, for those that the log lacks. A base with only a
	// Branch, or a Revision that is really a branch's name, is looked for in the log.
	Base      *events.Base
	BaseChain []string
	// Explain fills in the sources of each [Detail], and Only leaves out other series.
	Explain bool
	Only    series.Selector
	// Open fills in [Report.Open], for which all of each series' history is read.
	Open bool
	// Brief gives verdicts without their sources: the document lists no references, inputs,
	// exclusions or missing series, and so is not valid.
	Brief bool
}

// configurable is a method's configuration, which is its own JSON.
type configurable interface{ check() error }

type historyMethod interface {
	configurable
	// judgeAll gives an outcome to each target whose evidence is enough. All have a value and a point.
	judgeAll(c *comparison, targets []*target)
}

// reach is what the methods of history mode all configure.
type reach struct {
	Window    int `json:"window"`
	MinPoints int `json:"min_points"`
	// Duplicates is "median", which makes one point of a run's attempts, or "refuse".
	Duplicates string `json:"duplicates"`
	// ZeroReferenceEffect is the effect reported for any move away from zero.
	ZeroReferenceEffect float64 `json:"zero_reference_effect"`
}

func (m *reach) check() error {
	switch {
	case m.MinPoints < 2:
		return fmt.Errorf("min_points is %d; a standard deviation needs at least 2", m.MinPoints)
	case m.Window < m.MinPoints || m.Window > maxWindow:
		return fmt.Errorf("window is %d; it must be from min_points (%d) to %d", m.Window, m.MinPoints, maxWindow)
	case m.Duplicates != "median" && m.Duplicates != "refuse":
		return fmt.Errorf(`duplicates is %.40q; it must be "median" or "refuse"`, m.Duplicates)
	case m.ZeroReferenceEffect <= 0:
		return fmt.Errorf("zero_reference_effect is %v; it must be above zero", m.ZeroReferenceEffect)
	}
	return nil
}

// needs returns how many reference points a quantity takes, at least and at most.
func (m *reach) needs(t series.Traits) (least, most int) {
	if t.Deterministic {
		return 1, 1
	}
	return m.MinPoints, m.Window
}

// plan is options resolved.
type plan struct {
	method historyMethod
	*reach
	// keepsNoise says that the method uses the noise from before an accepted change.
	keepsNoise bool
	declared   Method
	estimator  series.Estimator
	policy     *policy.Policy
}

func resolve(o Options, seal *events.RunSealed) (p plan, err error) {
	if p.policy = o.Policy; p.policy == nil {
		p.policy = policy.Logged(seal)
	} else {
		seal = &events.RunSealed{Method: p.policy.Method, Estimator: p.policy.Estimator}
	}
	seal = cmp.Or(seal, &events.RunSealed{})
	sealed, err := chooseMethod(seal.Method, HistoryMethods())
	if err != nil {
		return p, err
	}
	name, err := chooseMethod(cmp.Or(o.Method, sealed), HistoryMethods())
	if err != nil {
		return p, err
	}
	configuration, set := seal.Configuration, map[string]string{}
	if name != sealed { // one method's settings mean nothing to another
		configuration = events.Object{}
	} else if o.Policy != nil {
		maps.Copy(set, o.Policy.Set)
	}
	maps.Copy(set, o.Set)
	switch overrides := overridesOf(p.policy); {
	case name == predictionName:
		m := newPrediction(overrides)
		p.method, p.reach, p.keepsNoise = m, &m.reach, true
	case o.Policy != nil && len(overrides) > 0:
		return p, errors.New(name + " is fixed by BenchX, and so takes no min_effect or direction from a rule")
	default:
		m := &dispersionScaled{K: 3, reach: reach{Window: 20, MinPoints: 4, Duplicates: "median", ZeroReferenceEffect: 1}}
		p.method, p.reach = m, &m.reach
	}
	if configuration, err = configure(p.method, configuration, set); err != nil {
		return p, fmt.Errorf("%s: %w", name, err)
	}
	p.declared = Method{name, methodVersion, "relative", configuration}
	p.estimator, err = series.ParseEstimator(cmp.Or(o.Estimator, seal.Estimator, series.Typical.String()))
	return p, err
}

// chooseMethod accepts a method's name with or without its namespace and version. None means the first.
func chooseMethod(given string, names []string) (string, error) {
	for _, name := range names {
		_, short, _ := strings.Cut(name, "/")
		if bare := strings.TrimSuffix(given, "/"+methodVersion); given == "" || bare == name || bare == short {
			return name, nil
		}
	}
	return "", fmt.Errorf("%.80q is not a method for this mode; choose %s", given, strings.Join(names, " or "))
}

// configure lays the sealed configuration and then the overrides over a method's
// defaults, and returns the whole.
func configure(method configurable, sealed events.Object, set map[string]string) (events.Object, error) {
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
	if err := method.check(); err != nil {
		return defaults, err
	}
	return events.NewObject(method)
}

var defaultPlan = sync.OnceValues(func() (plan, error) { return resolve(Options{}, nil) })

func (p *plan) fill(seal *events.RunSealed) {
	seal.Method, seal.Configuration = p.declared.Name+"/"+p.declared.Version, p.declared.Configuration
	seal.Estimator = p.estimator.String()
}

// CompleteSeal fills in a seal's method, configuration and estimator, and checks them.
func CompleteSeal(seal *events.RunSealed) error {
	p, err := defaultPlan()
	if *seal != (events.RunSealed{Run: seal.Run, Base: seal.Base, Tally: seal.Tally}) {
		p, err = resolve(Options{}, seal)
	}
	p.fill(seal)
	return err
}

// Seal checks the options, and returns a seal, for no run yet, that logs them with their policy.
func (o Options) Seal() (seal events.RunSealed, err error) {
	logged := *cmp.Or(o.Policy, &policy.Policy{})
	if err := logged.Check(); err != nil {
		return seal, err
	}
	o.Policy, logged.Preset = &logged, cmp.Or(logged.Preset, policy.Default)
	p, err := resolve(o, nil)
	if err != nil {
		return seal, err
	}
	p.fill(&seal)
	seal.Policy, err = events.NewObject(&logged)
	return seal, err
}

func zeroReference(effect float64) string {
	return fmt.Sprintf("The reference is zero, so no ratio exists; the effect is reported as %+g.", effect)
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
