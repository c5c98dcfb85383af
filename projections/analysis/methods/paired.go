package methods

import (
	"fmt"

	"github.com/benchledger/benchledger/projections/analysis"
)

// RunMethods lists the methods of run mode, the default first.
func RunMethods() []string { return []string{pairedLogName, pairedRelativeName, SequentialName} }

// TakesPolicy reports whether a method of run mode has a minimum effect, and rules of the policy apply to it.
func TakesPolicy(name string) bool { return name != pairedRelativeName }

// Pairs is a series as the two sides of a run measured it.
type Pairs struct {
	Measure
	Rounds []analysis.Round
}

// Paired is a configured method of run mode.
type Paired struct {
	Declared analysis.Method
	// Needs returns the fewest rounds that give a verdict.
	Needs func(deterministic bool) int
	// Judge gives each series an outcome.
	Judge func([]*Pairs)
	// Sequential is the method itself, if it is that one.
	Sequential *Sequential
}

// NewPaired configures a method of run mode.
func NewPaired(c Choice) (p Paired, err error) {
	name, err := FullName(c.Name, RunMethods())
	switch {
	case err != nil:
	case name == pairedLogName:
		m := &pairedLog{standard{FalseAlarms: 0.015, MinEffect: UsualMinEffect}, rounds{3}, overridesOf(c.Rules)}
		p = Paired{Needs: m.needs, Judge: m.judgeAll}
		p.Declared, err = c.declare(name, m)
	case name == SequentialName:
		m := &Sequential{standard{FalseAlarms: 0.015, MinEffect: UsualMinEffect}, rounds{5}, overridesOf(c.Rules)}
		p = Paired{Needs: m.needs, Judge: m.judgeAll, Sequential: m}
		p.Declared, err = c.declare(name, m)
	default:
		m := &pairedRelative{3, rounds{3}}
		p = Paired{Needs: m.needs, Judge: m.judgeAll}
		p.Declared, err = c.declare(name, m)
	}
	return p, err
}

// rounds is what the methods of run mode all configure.
type rounds struct {
	MinRounds int `json:"min_rounds"`
}

func (m rounds) check() error {
	if m.MinRounds < 2 {
		return fmt.Errorf("min_rounds is %d; a standard error needs at least 2", m.MinRounds)
	}
	return nil
}

func (m *rounds) needs(deterministic bool) int {
	if deterministic {
		return 1
	}
	return m.MinRounds
}
