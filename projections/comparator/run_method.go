package comparator

import (
	"fmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/internal/stats"
	"github.com/benchledger/benchledger/projections/series"
)

// RunMethods lists the methods of run mode, the default first.
func RunMethods() []string { return []string{pairedLogName, pairedRelativeName} }

type runMethod interface {
	configurable
	needs(series.Traits) int
	// judgeAll gives each unit an outcome from its rounds.
	judgeAll([]*pairedUnit)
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

func (m rounds) needs(t series.Traits) int {
	if t.Deterministic {
		return 1
	}
	return m.MinRounds
}

func newRunMethod(o Options) (runMethod, Method, error) {
	name, err := chooseMethod(o.Method, RunMethods())
	if err != nil {
		return nil, Method{}, err
	}
	var m runMethod = &pairedLog{standard{FalseAlarms: 0.015, MinEffect: 0.02}, rounds{3}}
	if name == pairedRelativeName {
		m = &pairedRelative{3, rounds{3}}
	}
	configuration, err := configure(m, events.Object{}, o.Set)
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return m, Method{name, methodVersion, "relative", configuration}, err
}

func newRound(name string, baseline, contender float64) Round {
	r := Round{Round: name, Baseline: baseline, Contender: contender}
	switch {
	case baseline != 0:
		r.Effect = new(stats.Finite(contender/baseline - 1))
	case contender == 0:
		r.Effect = new(0.0)
	}
	return r
}
