package events

import (
	"fmt"
	"math/bits"
	"strings"
)

// The types of a leaderboard's events.
const (
	TypeSpecDeclared           Type = "spec.declared"
	TypeImplementationDeclared Type = "implementation.declared"
	TypeRunStarted             Type = "run.started"
	TypeCaseFinished           Type = "case.finished"
	TypeRunFinished            Type = "run.finished"
)

func init() {
	register[SpecDeclared](1)
	register[ImplementationDeclared](1)
	register[RunStarted](1)
	register[CaseFinished](1)
	register[RunFinished](1)
}

// SpecDeclared gives a spec its signature, which never changes afterwards.
type SpecDeclared struct {
	Spec      string `json:"spec"`
	Signature string `json:"signature"`
}

// Type returns [TypeSpecDeclared].
func (*SpecDeclared) Type() Type { return TypeSpecDeclared }

func (e *SpecDeclared) check(r *rules) {
	r.token("spec", e.Spec)
	r.text("signature", e.Signature)
	if r.err != nil {
		return
	}
	if sig, err := ParseSignature(e.Signature); err != nil {
		r.failf("signature:", "%v", err)
	} else if err := sig.checkID(e.Spec); err != nil {
		r.failf("spec", "%v", err)
	}
}

// ImplementationDeclared names an implementation of a spec and the points that
// it claims. The newest declaration is the claim.
type ImplementationDeclared struct {
	Spec           string    `json:"spec"`
	Implementation string    `json:"implementation"`
	Coverage       *Coverage `json:"coverage,omitzero"`
	// Provisional keeps the claim out of the standings until a run of the
	// implementation that starts after it has finished.
	Provisional bool `json:"provisional,omitzero"`
}

// Type returns [TypeImplementationDeclared].
func (*ImplementationDeclared) Type() Type { return TypeImplementationDeclared }

func (e *ImplementationDeclared) check(r *rules) {
	r.token("spec", e.Spec)
	r.name("implementation", e.Implementation)
	e.Coverage.check(r)
}

// Category says how a run was timed. Runs of different categories are never
// ranked together. The empty category means that solutions timed themselves.
type Category string

// The named categories. Offline runs rank by throughput.
const (
	Latency Category = "latency"
	Offline Category = "offline"
)

// Quantity returns what the points of a run in this category measure.
func (c Category) Quantity() Quantity {
	if c == Offline {
		return Quantity{Name: "throughput-items", Unit: "1/s", Direction: HigherIsBetter}
	}
	return Quantity{Name: "wall-time", Unit: "s", Direction: LowerIsBetter}
}

// Clock says who kept the time of a run. It is empty if the run does not say.
type Clock string

// The clocks, from the hardest to fool to the easiest.
const (
	// OperatorClock is outside the solution's processes.
	OperatorClock Clock = "operator"
	// HarnessClock is in the bundle's harness, which shares a process with the solution.
	HarnessClock Clock = "harness"
	// SolutionClock is the entrant's word.
	SolutionClock Clock = "solution"
)

// RunStarted begins a judged run: one submission, on one machine, under one plan.
type RunStarted struct {
	Run            string    `json:"run"`
	Spec           string    `json:"spec"`
	Implementation string    `json:"implementation"`
	Submission     string    `json:"submission"`
	Machine        string    `json:"machine"`
	Hardware       *Hardware `json:"hardware,omitzero"`
	Image          string    `json:"image,omitzero"`
	Category       Category  `json:"category,omitzero"`
	// Replay marks a run of chosen cases or seeds. It is shown, but never current.
	Replay    bool     `json:"replay,omitzero"`
	StartedAt Time     `json:"started_at"`
	Bundle    Bundle   `json:"bundle"`
	Plan      []Sample `json:"plan"`
	// Contest is set if a judge made the run. It then counts only there, and only through a [JobReported].
	Contest string `json:"contest,omitzero"`
	Clock   Clock  `json:"clock,omitzero"`
	// Timing names the settings that it was timed under. Runs that differ in it are never ranked together.
	Timing string `json:"timing,omitzero"`
	// Folder is a hash of where the code lay, if the implementation is merely named after that folder.
	Folder string `json:"folder,omitzero"`
	// Unbuilt says that the submission did not build. Such a run has no plan, and needs no claim.
	Unbuilt bool `json:"unbuilt,omitzero"`
}

// Bundle identifies the testing bundle that judges a run, with its bar at the time.
type Bundle struct {
	ID     string `json:"id"`
	Accept *Bar   `json:"accept,omitzero"`
}

// Bar is the minimal sample at a point, and how many of it must pass. A nil
// *Bar asks for one case, and for every case to pass.
type Bar struct {
	Seeds  uint64 `json:"seeds"`
	Passed uint64 `json:"passed"`
}

// Judge gives the verdict of a point at which passed cases passed, out of sample.
func (b *Bar) Judge(passed, sample int) Verdict {
	if b == nil {
		b = &Bar{Seeds: 1, Passed: 1}
	}
	if uint64(sample) < b.Seeds {
		return Undefined
	}
	// passed/sample ≥ k/n, cross-multiplied in 128 bits so that it is exact.
	gotHigh, gotLow := bits.Mul64(uint64(passed), b.Seeds)
	needHigh, needLow := bits.Mul64(b.Passed, uint64(sample))
	if gotHigh > needHigh || (gotHigh == needHigh && gotLow >= needLow) {
		return Passed
	}
	return Failed
}

// Sample is the seeds that a run plans at one point.
type Sample struct {
	Point Point    `json:"point"`
	Seeds []uint64 `json:"seeds"`
}

// Hardware is what a machine's name stands for.
type Hardware struct {
	CPU   string `json:"cpu"`
	Cores int    `json:"cores"`
	GPU   string `json:"gpu,omitzero"`
}

// String returns the default name of a machine with this hardware.
func (h Hardware) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s, %d cores, %s", h.CPU, h.Cores, h.GPU), ", ")
}

// Type returns [TypeRunStarted].
func (*RunStarted) Type() Type { return TypeRunStarted }

// InRun implements [RunEvent].
func (e *RunStarted) InRun() (string, *Tally) { return e.Run, nil }

func (e *RunStarted) check(r *rules) {
	r.runKey(e.Run)
	r.token("spec", e.Spec)
	r.name("implementation", e.Implementation)
	r.name("submission", e.Submission)
	r.name("machine", e.Machine)
	if h := e.Hardware; h != nil {
		r.name("hardware.cpu", h.CPU)
		r.optionalName("hardware.gpu", h.GPU)
		if h.Cores < 1 {
			r.failf("hardware.cores", "must be at least 1")
		}
	}
	r.optionalName("image", e.Image)
	oneOf(r, "category", e.Category, "", Latency, Offline)
	r.time("started_at", e.StartedAt)
	r.optionalToken("contest", e.Contest)
	oneOf(r, "clock", e.Clock, "", OperatorClock, HarnessClock, SolutionClock)
	r.optionalName("timing", e.Timing)
	r.optionalSHA256("folder", e.Folder)
	if e.Unbuilt && len(e.Plan) > 0 {
		r.failf("plan", "must be empty, since the run is unbuilt")
	}
	e.Bundle.check(r)
	checkPlan(r, e.Plan)
}

func (b Bundle) check(r *rules) {
	r.name("bundle.id", b.ID)
	if bar := b.Accept; bar != nil && (bar.Passed < 1 || bar.Passed > bar.Seeds) {
		r.failf("bundle.accept", "asks for %d passed of %d seeds; a bar needs 1 ≤ passed ≤ seeds", bar.Passed, bar.Seeds)
	}
}

func checkPlan(r *rules, plan []Sample) {
	cases, planned := 0, make(map[string]int, len(plan))
	for i, sample := range plan {
		cases += len(sample.Seeds)
		if cases > MaxSamples {
			r.failf("plan", "has more than %d cases", MaxSamples)
		}
		r.within("plan", i, func() {
			sample.check(r)
			point := fmt.Sprint(sample.Point) // in name order, and numbers have one spelling
			if first, repeated := planned[point]; repeated {
				r.failf("point", "is also that of plan[%d]; give a point's seeds in one list", first)
			}
			planned[point] = i
		})
	}
}

func (s Sample) check(r *rules) {
	s.Point.check(r, "point")
	if len(s.Seeds) == 0 {
		r.failf("seeds", "is empty")
	}
	seen := make(map[uint64]bool, len(s.Seeds))
	for _, seed := range s.Seeds {
		if seen[seed] {
			r.failf("seeds", "lists seed %d twice", seed)
		}
		seen[seed] = true
	}
}

func (r *rules) runKey(key string) {
	r.token("run", key)
	if key == LastRun {
		r.failf("run", "cannot be %q, which always means the run recorded last", LastRun)
	}
}

// LastRun stands for the run recorded last wherever a run is asked for.
const LastRun = "last"

// CaseFinished reports the outcome of one planned (point, seed).
type CaseFinished struct {
	Run     string  `json:"run"`
	Point   Point   `json:"point"`
	Seed    uint64  `json:"seed"`
	Verdict Verdict `json:"verdict"`
	// Seconds is required of a passed case.
	Seconds *float64 `json:"seconds,omitzero"`
	// Samples is the number of inputs processed in that time; 0 means one.
	Samples uint64 `json:"samples,omitzero"`
	Note    string `json:"note,omitzero"`
	Metrics Object `json:"metrics,omitzero"`
	// Foul says that a failed case broke the rules of timing, which fails its point under any bar. Note has the evidence.
	Foul bool `json:"foul,omitzero"`
}

// Type returns [TypeCaseFinished].
func (*CaseFinished) Type() Type { return TypeCaseFinished }

// InRun implements [RunEvent].
func (e *CaseFinished) InRun() (string, *Tally) { return e.Run, nil }

func (e *CaseFinished) check(r *rules) {
	r.runKey(e.Run)
	e.Point.check(r, "point")
	oneOf(r, "verdict", e.Verdict, Passed, Failed, Lost)
	r.finite("seconds", e.Seconds)
	if e.Verdict == Passed && (e.Seconds == nil || *e.Seconds <= 0) {
		r.failf("seconds", "must be above zero for a passed case (seed %d)", e.Seed)
	}
	if e.Seconds != nil && *e.Seconds < 0 {
		r.failf("seconds", "is negative (seed %d)", e.Seed)
	}
	if e.Foul && e.Verdict != Failed {
		r.failf("foul", "is only for a failed case (seed %d)", e.Seed)
	}
	r.optionalText("note", e.Note)
}

// RunFinished ends a judged run. Planned cases with no outcome are then lost.
type RunFinished struct {
	Run        string `json:"run"`
	FinishedAt Time   `json:"finished_at"`
	Note       string `json:"note,omitzero"`
	// Tally is written by the ledger.
	Tally Tally `json:"tally,omitzero"`
}

// Type returns [TypeRunFinished].
func (*RunFinished) Type() Type { return TypeRunFinished }

// InRun implements [RunEvent].
func (e *RunFinished) InRun() (string, *Tally) { return e.Run, &e.Tally }

func (e *RunFinished) check(r *rules) {
	r.runKey(e.Run)
	r.time("finished_at", e.FinishedAt)
	r.optionalText("note", e.Note)
}
