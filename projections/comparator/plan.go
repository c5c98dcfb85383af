package comparator

import (
	"cmp"
	"maps"
	"strings"
	"sync"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/analysis/policy"
)

// Plan is options resolved. M is a method of either mode.
type Plan[M any] struct {
	Method    M
	Estimator analysis.Estimator
	Policy    *policy.Policy
}

// HistoryPlan lays the options over the settings that a run logged.
func (o Options) HistoryPlan(logged events.Settings) (p Plan[methods.History], err error) {
	p.Policy = cmp.Or(o.Policy, policy.Logged(logged))
	choice := methods.Choice{Sealed: logged.Configuration, Set: map[string]string{}}
	if o.Policy != nil || ForSides(logged) {
		logged, choice.Sealed = events.Settings{Method: p.Policy.Method, Estimator: p.Policy.Estimator}, events.Object{}
		maps.Copy(choice.Set, p.Policy.Set)
	}
	sealed, err := methods.FullName(logged.Method, methods.HistoryMethods())
	if err != nil {
		return p, err
	}
	if choice.Name, err = methods.FullName(cmp.Or(o.Method, sealed), methods.HistoryMethods()); err != nil {
		return p, err
	}
	if choice.Name != sealed { // one method's settings mean nothing to another
		choice.Sealed, choice.Set = events.Object{}, map[string]string{}
	}
	maps.Copy(choice.Set, o.Set)
	if o.Policy != nil || choice.Name == methods.HistoryMethods()[0] { // a logged rule does not stand in the way of another method
		choice.Rules = p.Policy.Rules
	}
	if p.Method, err = methods.NewHistory(choice); err != nil {
		return p, err
	}
	p.Estimator, err = analysis.ParseEstimator(cmp.Or(o.Estimator, logged.Estimator))
	return p, err
}

// ForSides reports whether settings are those by which two sides were compared.
func ForSides(s events.Settings) bool {
	_, err := methods.FullName(s.Method, methods.RunMethods())
	return s.Method != "" && err == nil
}

// RunPlan is [Options.HistoryPlan] for two sides. A run that logged a method for them keeps it, with its
// configuration and estimator. Any other takes the policy's estimator and minimum effect, which BenchX's method lacks.
func (o Options) RunPlan(logged events.Settings) (p Plan[methods.Paired], err error) {
	p.Policy = cmp.Or(o.Policy, policy.Logged(logged))
	if !ForSides(logged) {
		logged = events.Settings{Estimator: p.Policy.Estimator}
	}
	choice := methods.Choice{Set: map[string]string{}}
	if choice.Name, err = methods.FullName(cmp.Or(o.Method, logged.Method), methods.RunMethods()); err != nil {
		return p, err
	}
	if methods.TakesPolicy(choice.Name) {
		choice.Rules = p.Policy.Rules
	}
	kept, _ := methods.FullName(logged.Method, methods.RunMethods())
	for _, m := range logged.Configuration.Members() {
		if kept == choice.Name && m.Name != "overrides" { // those follow the policy's rules
			choice.Set[m.Name] = m.JSON
		}
	}
	if least := p.Policy.Set["min_effect"]; methods.TakesPolicy(choice.Name) && (len(choice.Set) == 0 || least != policy.Logged(logged).Set["min_effect"]) {
		choice.Set["min_effect"] = least
		maps.DeleteFunc(choice.Set, func(_, value string) bool { return value == "" })
	}
	maps.Copy(choice.Set, o.Set)
	if p.Method, err = methods.NewPaired(choice); err != nil {
		return p, err
	}
	p.Estimator, err = analysis.ParseEstimator(cmp.Or(o.Estimator, logged.Estimator))
	return p, err
}

// SettingsOf puts a method, an estimator and a policy as the log has them.
func SettingsOf(m analysis.Method, estimator string, p *policy.Policy) (events.Settings, error) {
	named := *p
	named.Preset = cmp.Or(p.Preset, policy.Default)
	logged, err := events.NewObject(&named)
	return events.Settings{Method: m.Name + "/" + m.Version, Configuration: m.Configuration, Estimator: estimator, Policy: logged}, err
}

// HistorySettings checks the options, and returns them as a run that is compared with its history logs them.
func (o Options) HistorySettings() (events.Settings, error) {
	o.Policy = cmp.Or(o.Policy, &policy.Policy{})
	p, err := o.HistoryPlan(events.Settings{})
	if err := cmp.Or(o.Policy.Check(), err); err != nil {
		return events.Settings{}, err
	}
	return SettingsOf(p.Method.Declared, p.Estimator.String(), p.Policy)
}

// RunSettings is [Options.HistorySettings] for a run of two sides.
func (o Options) RunSettings() (events.Settings, error) {
	p, err := o.RunPlan(events.Settings{})
	if _, wrong := (Options{Policy: o.Policy}).HistorySettings(); wrong != nil || err != nil {
		return events.Settings{}, cmp.Or(wrong, err)
	}
	return SettingsOf(p.Method.Declared, p.Estimator.String(), p.Policy)
}

var defaultPlan = sync.OnceValues(func() (Plan[methods.History], error) { return Options{}.HistoryPlan(events.Settings{}) })

// Complete checks settings that are about to be logged, and fills in their method, configuration and estimator.
func Complete(s events.Settings) (events.Settings, error) {
	p, err := defaultPlan()
	if s != (events.Settings{}) {
		p, err = Options{}.HistoryPlan(s)
	}
	method, estimator := p.Method.Declared, p.Estimator
	if err == nil && ForSides(s) {
		var sides Plan[methods.Paired]
		sides, err = Options{}.RunPlan(s)
		method, estimator = sides.Method.Declared, sides.Estimator
	}
	if !strings.HasPrefix(s.Method, method.Name+"/") { // those from another ledger keep their version
		s.Method = method.Name + "/" + method.Version
	}
	s.Configuration, s.Estimator = method.Configuration, estimator.String()
	return s, err
}
