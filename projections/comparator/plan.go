package comparator

import (
	"cmp"
	"maps"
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

// HistoryPlan lays the options over a run's seal, which may be nil.
func (o Options) HistoryPlan(seal *events.RunSealed) (p Plan[methods.History], err error) {
	p.Policy, seal = cmp.Or(o.Policy, policy.Logged(seal)), cmp.Or(seal, &events.RunSealed{})
	choice := methods.Choice{Sealed: seal.Configuration, Set: map[string]string{}}
	if o.Policy != nil {
		seal, choice.Sealed = &events.RunSealed{Method: o.Policy.Method, Estimator: o.Policy.Estimator}, events.Object{}
		maps.Copy(choice.Set, o.Policy.Set)
	}
	sealed, err := methods.FullName(seal.Method, methods.HistoryMethods())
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
	p.Estimator, err = analysis.ParseEstimator(cmp.Or(o.Estimator, seal.Estimator))
	return p, err
}

// RunPlan is [Options.HistoryPlan] for two sides. Of the policy's choices for history mode, it
// takes the estimator and the minimum effects. BenchX's own method takes no minimum effect.
func (o Options) RunPlan(seal *events.RunSealed) (p Plan[methods.Paired], err error) {
	p.Policy = cmp.Or(o.Policy, policy.Logged(seal))
	choice := methods.Choice{Set: map[string]string{}}
	if choice.Name, err = methods.FullName(o.Method, methods.RunMethods()); err != nil {
		return p, err
	}
	if choice.Name == methods.RunMethods()[0] {
		choice.Rules = p.Policy.Rules
		if least, ok := p.Policy.Set["min_effect"]; ok {
			choice.Set["min_effect"] = least
		}
	}
	maps.Copy(choice.Set, o.Set)
	if p.Method, err = methods.NewPaired(choice); err != nil {
		return p, err
	}
	p.Estimator, err = analysis.ParseEstimator(cmp.Or(o.Estimator, p.Policy.Estimator))
	return p, err
}

var defaultPlan = sync.OnceValues(func() (Plan[methods.History], error) { return Options{}.HistoryPlan(nil) })

func fill(seal *events.RunSealed, p Plan[methods.History]) {
	declared := p.Method.Declared
	seal.Method, seal.Configuration, seal.Estimator = declared.Name+"/"+declared.Version, declared.Configuration, p.Estimator.String()
}

// CompleteSeal fills in a seal's method, configuration and estimator, and checks them.
func CompleteSeal(seal *events.RunSealed) error {
	p, err := defaultPlan()
	if *seal != (events.RunSealed{Run: seal.Run, Base: seal.Base, Tally: seal.Tally}) {
		p, err = Options{}.HistoryPlan(seal)
	}
	fill(seal, p)
	return err
}

// Seal checks the options, and returns a seal, for no run yet, that logs them with their policy.
func (o Options) Seal() (seal events.RunSealed, err error) {
	logged := *cmp.Or(o.Policy, &policy.Policy{})
	if err := logged.Check(); err != nil {
		return seal, err
	}
	o.Policy, logged.Preset = &logged, cmp.Or(logged.Preset, policy.Default)
	p, err := o.HistoryPlan(nil)
	if err != nil {
		return seal, err
	}
	fill(&seal, p)
	seal.Policy, err = events.NewObject(&logged)
	return seal, err
}
