// Package methods has the rules that give each series a verdict. docs/methods.md explains them.
//
// [NewHistory] and [NewPaired] choose a method by name and configure it. Its Judge then takes all the
// series of a run at once, since what counts as a change in one depends on the others. The
// caller has found each series' values; package predict does the statistics.
package methods

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/policy"
)

// versionOf returns the version of a method. There is one implementation of each, which also judges what an earlier version sealed.
func versionOf(name string) string {
	if name == predictionName {
		return "v2"
	}
	return "v1"
}

// Measure is what every method is told of a series, and what it answers.
type Measure struct {
	analysis.Subject
	Unit          string
	Direction     events.Direction
	Deterministic bool

	Outcome analysis.Outcome
	Basis   analysis.Basis
}

func (m *Measure) note(format string, values ...any) {
	m.Outcome.Caveats = append(m.Outcome.Caveats, fmt.Sprintf(format, values...))
}

// Choice names a method and says how to configure it.
type Choice struct {
	// Name may lack its namespace and version. None is the default.
	Name string
	// Sealed is a whole configuration that was logged, and Set overrides entries. A value that is not JSON is a string.
	Sealed events.Object
	Set    map[string]string
	// Rules give some series a minimum effect or a direction of their own.
	Rules []policy.Rule
}

// configurable is a method's configuration, which is its own JSON.
type configurable interface{ check() error }

// declare configures a method, and states it as documents do.
func (c *Choice) declare(name string, method configurable) (analysis.Method, error) {
	configuration, err := configure(method, c.Sealed, c.Set)
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return analysis.Method{Name: name, Version: versionOf(name), EffectMeasure: "relative", Configuration: configuration}, err
}

// FullName accepts a method's name with or without its namespace and version. None means the first.
func FullName(given string, names []string) (string, error) {
	for _, name := range names {
		_, short, _ := strings.Cut(name, "/")
		if bare := strings.TrimSuffix(strings.TrimSuffix(given, "/"+versionOf(name)), "/v1"); given == "" || bare == name || bare == short {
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

func zeroReference(effect float64) string {
	return fmt.Sprintf("The reference is zero, so no ratio exists; the effect is reported as %+g.", effect)
}
