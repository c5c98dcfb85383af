package events

// TypeRunConfirmed is the type of [RunConfirmed].
const TypeRunConfirmed Type = "run.confirmed"

func init() { register[RunConfirmed](1) }

// RunConfirmed says what came of measuring a run's code again, beside that of its base. Whoever judges the run
// weighs it against history, unless the paired run is retracted. Of several findings in a series, the newest counts.
type RunConfirmed struct {
	RunNote
	// By is the paired run that has the rounds, if there were any, and Seconds how long all the work took.
	By      string  `json:"by,omitzero"`
	Base    string  `json:"base"`
	Seconds float64 `json:"seconds"`
	// OwnTrees says that each side is known to have run its own code. Only then can a finding clear a series.
	OwnTrees bool      `json:"own_trees,omitzero"`
	Findings []Finding `json:"findings,omitempty"`
	Causes   []Cause   `json:"causes,omitempty"`
	// Failures say what could not be measured, and why.
	Failures []string `json:"failures,omitempty"`
}

// Instructions is the name and the unit of the quantity that counts them.
const Instructions = "instructions"

// WorkloadID is a workload's name and parameters, as a map's key.
type WorkloadID struct {
	Workload   string `json:"workload"`
	Parameters Object `json:"parameters,omitzero"`
}

// Finding is the change in a series from the base, as a fraction: Effect is the estimate, which is surely from Low to High.
type Finding struct {
	WorkloadID
	Quantity string `json:"quantity"`
	Rounds   uint64 `json:"rounds"`
	// Baseline is the base's median. A time may be doubled by sharing a core.
	Baseline float64 `json:"baseline"`
	Effect   float64 `json:"effect"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
}

// Cause has the functions in which a benchmark grew, the largest growth first. Unit is "s" or "instructions".
type Cause struct {
	WorkloadID
	Unit      string   `json:"unit"`
	Functions []Growth `json:"functions"`
}

// Growth is what one iteration spent in a function itself, on each side.
type Growth struct {
	Name      string  `json:"name"`
	Baseline  float64 `json:"baseline"`
	Contender float64 `json:"contender"`
}

// Type returns [TypeRunConfirmed].
func (*RunConfirmed) Type() Type { return TypeRunConfirmed }

func (e *RunConfirmed) check(r *rules) {
	r.runKey(e.Run)
	r.optionalToken("by", e.By)
	r.token("base", e.Base)
	r.finite("seconds", &e.Seconds)
	for i, f := range e.Findings {
		r.within("findings", i, func() {
			r.token("workload", f.Workload)
			r.token("quantity", f.Quantity)
			r.finite("baseline", &f.Baseline)
			r.finite("low", &f.Low)
			r.finite("high", &f.High)
			if !(f.Low <= f.Effect && f.Effect <= f.High) {
				r.failf("effect", "must be from low to high")
			}
		})
	}
	for i, c := range e.Causes {
		r.within("causes", i, func() {
			r.token("workload", c.Workload)
			r.token("unit", c.Unit)
			for j, g := range c.Functions {
				r.within("functions", j, func() {
					r.text("name", g.Name)
					r.finite("baseline", &g.Baseline)
					r.finite("contender", &g.Contender)
				})
			}
		})
	}
	for _, failure := range e.Failures {
		r.text("failures", failure)
	}
}
