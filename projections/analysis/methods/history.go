package methods

import (
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/projections/analysis"
)

// UsualWindow is how many points the default method uses.
const UsualWindow = 50

const maxWindow = 100_000

// HistoryMethods lists the methods of history mode, the default first.
func HistoryMethods() []string { return []string{predictionName, dispersionScaledName} }

// Point is a series' value in one run.
type Point struct {
	Value float64
	// Spread is the standard deviation of the samples, with SpreadDF degrees of freedom, which are 0 if it is unknown.
	Spread   float64
	SpreadDF int
	// Job numbers the run, or the shard of a run, that measured it. Older jobs have higher numbers.
	Job int
	// Processor is the model that measured it, where a machine does not always have the same.
	Processor string
}

// Series is a value and the points before it.
type Series struct {
	Measure
	Now Point
	// Past is nearest first, and never empty. Earlier continues it beyond accepted changes, for the noise alone.
	Past, Earlier []Point
	// Breaks counts, for each accepted change, how many of those points follow it.
	Breaks []int
}

// values returns those of Past, oldest first.
func (s *Series) values() (values []float64) {
	for _, p := range slices.Backward(s.Past) {
		values = append(values, p.Value)
	}
	return values
}

// History is a configured method of history mode.
type History struct {
	Declared analysis.Method
	*Reach
	// KeepsNoise says that it uses [Series.Earlier].
	KeepsNoise bool
	// Judge gives an outcome to each series whose points are enough, and leaves the others' alone.
	Judge func([]*Series)
}

// NewHistory configures a method of history mode.
func NewHistory(c Choice) (h History, err error) {
	name, err := FullName(c.Name, HistoryMethods())
	switch overrides := overridesOf(c.Rules); {
	case err != nil:
	case name == predictionName:
		m := newPrediction(overrides)
		h = History{Reach: &m.Reach, KeepsNoise: true, Judge: m.judgeAll}
		h.Declared, err = c.declare(name, m)
	case overrides != nil:
		err = fmt.Errorf("%s is fixed by BenchX, and so takes no min_effect or direction from a rule", name)
	default:
		m := &dispersionScaled{K: 3, Reach: Reach{Window: 20, MinPoints: 4, Duplicates: "median", ZeroReferenceEffect: 1}}
		h = History{Reach: &m.Reach, Judge: m.judgeAll}
		h.Declared, err = c.declare(name, m)
	}
	return h, err
}

// Reach is what the methods of history mode all configure.
type Reach struct {
	Window    int `json:"window"`
	MinPoints int `json:"min_points"`
	// Duplicates is "median", which makes one point of a run's attempts, or "refuse".
	Duplicates string `json:"duplicates"`
	// ZeroReferenceEffect is the effect reported for any move away from zero.
	ZeroReferenceEffect float64 `json:"zero_reference_effect"`
}

func (m *Reach) check() error {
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

// Needs returns how many reference points a quantity takes, at least and at most.
func (m *Reach) Needs(deterministic bool) (least, most int) {
	if deterministic {
		return 1, 1
	}
	return m.MinPoints, m.Window
}
