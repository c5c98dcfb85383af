// Package policy holds the rules by which a comparison becomes a decision. A run's
// seal logs the policy in force as the JSON of a [Policy].
package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
)

// Policy is a gate's configuration. The zero Policy is the default one.
type Policy struct {
	Preset Preset `json:"preset,omitzero"`
	// Method, Estimator and Set choose how to compare; a value of Set that is not JSON is a string.
	Method    string            `json:"method,omitzero"`
	Estimator string            `json:"estimator,omitzero"`
	Set       map[string]string `json:"set,omitempty"`
	// On overrides the preset's actions.
	On    map[Finding]Action `json:"on,omitempty"`
	Rules []Rule             `json:"rules,omitempty"`
	// Accept lines have effect only in a run whose predecessor did not log them.
	Accept []Line `json:"accept,omitempty"`
	// Retire lines name benchmarks that may be missing.
	Retire []Line   `json:"retire,omitempty"`
	Rename []Rename `json:"rename,omitempty"`
	// Base is the policy of the code that is compared against, if that differs in more than those three lists.
	Base events.Object `json:"base,omitzero"`
}

// Rename says that a benchmark continues the history of another name. So do those below it, such as To/small.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Rule treats some series in a way of their own. Of several minimum effects or
// directions, the last counts; every limit does.
type Rule struct {
	Match
	MinEffect *float64         `json:"min_effect,omitzero"`
	Direction events.Direction `json:"direction,omitzero"`
	Max       *Limit           `json:"max,omitzero"`
	Min       *Limit           `json:"min,omitzero"`
	// Mute keeps all that is found in the series from deciding.
	Mute   bool   `json:"mute,omitzero"`
	Reason string `json:"reason,omitzero"`
}

// HasLimits reports whether any rule bounds a value. The policy may be nil.
func (p *Policy) HasLimits() bool {
	return p != nil && slices.ContainsFunc(p.Rules, func(r Rule) bool { return r.Max != nil || r.Min != nil })
}

// Limit is an absolute bound in a canonical unit. With a Unit, it holds only for series of that unit.
type Limit struct {
	Value float64 `json:"value"`
	Unit  string  `json:"unit,omitzero"`
}

// Line accepts a change or retires a benchmark.
type Line struct {
	Match
	Reason string `json:"reason"`
	// InBase says that the code which the run is compared against has the same line.
	InBase bool `json:"in_base,omitzero"`
}

// Equal reports whether two lines say the same.
func (l Line) Equal(other Line) bool {
	return l.Reason == other.Reason && l.Pattern == other.Pattern && l.Quantity == other.Quantity &&
		l.Suite == other.Suite && l.Machine == other.Machine && maps.Equal(l.Parameters, other.Parameters)
}

// Finding is a kind of thing that a gate can find.
type Finding string

// The findings.
const (
	Regressed Finding = "regressed"
	// Provisional is a regression judged with too little history.
	Provisional Finding = "provisional"
	// Changed is a change in a quantity that has no direction.
	Changed Finding = "changed"
	// OverLimit is a value beyond a rule's Max or Min.
	OverLimit Finding = "limit"
	Failed    Finding = "failed"
	// Missing is a benchmark that vanished or is now skipped.
	Missing     Finding = "missing"
	AbsentShard Finding = "absent_shard"
	// Incomparable is a paired run in which a side failed, or whose sides cannot be set against each other.
	Incomparable Finding = "incomparable"
	// Indeterminate is one series without a verdict, and NothingJudged a run in which no timing has one.
	Indeterminate Finding = "indeterminate"
	NothingJudged Finding = "nothing_judged"
	// Inconclusive is a change that cannot be blamed on the run, nor be passed.
	Inconclusive Finding = "inconclusive"
	// Loosened is what the base's policy would have rejected, and this one does not.
	Loosened Finding = "loosened"
	// Unresolved is a series too noisy to show a change of the minimum effect.
	Unresolved Finding = "unresolved"
	// Open is an earlier run's regression that is neither fixed nor accepted.
	Open Finding = "open"
	// UnusedRule is a rule, or a line that accepts, which picks no series.
	UnusedRule Finding = "unused_rule"
)

// Action is what a finding does to the decision.
type Action string

// The actions.
const (
	Reject    Action = "reject"
	Undecided Action = "undecided"
	Warn      Action = "warn"
)

// Preset names a set of actions.
type Preset string

// The presets.
const (
	Default    Preset = "default"
	Permissive Preset = "permissive"
	FailClosed Preset = "fail-closed"
)

// presets leave out the findings that only warn.
var presets = map[Preset]map[Finding]Action{
	Default: {
		Regressed: Reject, Provisional: Reject, OverLimit: Reject, Failed: Reject,
		Missing: Undecided, AbsentShard: Undecided, Incomparable: Undecided, NothingJudged: Undecided, Inconclusive: Undecided,
	},
	Permissive: {Regressed: Reject, Provisional: Reject, OverLimit: Reject},
	FailClosed: {
		Regressed: Reject, Provisional: Reject, Changed: Reject, OverLimit: Reject, Failed: Reject,
		Missing: Reject, AbsentShard: Reject, Incomparable: Reject, Indeterminate: Reject, NothingJudged: Reject, Inconclusive: Reject, Open: Reject,
	},
}

var findings = []Finding{
	Regressed, Provisional, Changed, OverLimit, Failed, Missing, AbsentShard, Incomparable, Indeterminate, NothingJudged,
	Inconclusive, Unresolved, Open, UnusedRule,
}

// Action returns what a finding does. Provisional follows Regressed unless it is set.
func (p *Policy) Action(f Finding) Action {
	if f == Provisional && p.On[f] == "" {
		f = Regressed
	}
	return cmp.Or(p.On[f], presets[cmp.Or(p.Preset, Default)][f], Warn)
}

// Error says which setting of a policy is wrong. Lists count from 1, as in rule[2].max.
type Error struct{ Key, Cause string }

func (e *Error) Error() string { return e.Key + ": " + e.Cause }

// Check reports the first setting that makes no sense, as an [*Error]. It leaves the method's to the comparator.
func (p *Policy) Check() error {
	if p.Preset != "" && presets[p.Preset] == nil {
		return &Error{"preset", fmt.Sprintf("%.40q is not a preset; choose default, permissive or fail-closed", p.Preset)}
	}
	for _, f := range slices.Sorted(maps.Keys(p.On)) {
		if !slices.Contains(findings, f) {
			return &Error{"on." + string(f), "there is no such finding; there are " + strings.ReplaceAll(strings.Trim(fmt.Sprint(findings), "[]"), " ", ", ")}
		}
		if a := p.On[f]; a != Reject && a != Undecided && a != Warn {
			return &Error{"on." + string(f), fmt.Sprintf("%.40q is not an action; choose reject, undecided or warn", a)}
		}
	}
	for i := range p.Rules {
		if key, cause := p.Rules[i].fault(); cause != "" {
			return &Error{fmt.Sprintf("rule[%d]%s", i+1, key), cause}
		}
	}
	for i, r := range p.Rename {
		if r.From == "" || r.To == "" || r.From == r.To {
			return &Error{fmt.Sprintf("rename[%d]", i+1), "it needs two different names, as from and to"}
		}
	}
	return cmp.Or(checkLines("accept", p.Accept), checkLines("retire", p.Retire))
}

func (r *Rule) fault() (key, cause string) {
	bare := func(l *Limit) bool { return l != nil && l.Unit == "" && r.Quantity == "" }
	switch {
	case r.MinEffect == nil && r.Direction == "" && r.Max == nil && r.Min == nil && !r.Mute:
		return "", "it does nothing; give it min_effect, direction, max, min or mute"
	case r.MinEffect != nil && !(*r.MinEffect >= 0):
		return ".min_effect", "it must not be negative"
	case r.Direction != "" && r.Direction != events.LowerIsBetter && r.Direction != events.HigherIsBetter:
		return ".direction", fmt.Sprintf("%.40q is not a direction; choose lower or higher, whichever is better", r.Direction)
	case bare(r.Max) || bare(r.Min):
		return "", `a limit needs a unit, as in max = "5 ms", or the rule needs a quantity`
	case r.Max != nil && r.Min != nil && r.Max.Unit == r.Min.Unit && r.Min.Value > r.Max.Value:
		return ".min", "it is above max"
	}
	return "", ""
}

func checkLines(name string, lines []Line) error {
	for i, line := range lines {
		switch key := fmt.Sprintf("%s[%d]", name, i+1); {
		case line.Pattern == "":
			return &Error{key, `it needs a pattern; "*" is every benchmark`}
		case strings.TrimSpace(line.Reason) == "":
			return &Error{key, "it needs a reason, for whoever reads the log"}
		}
	}
	return nil
}

// Logged returns the policy in a run's settings. What another producer
// logged there in a shape of its own counts as the default.
func Logged(s events.Settings) *Policy {
	var p Policy
	if s.Policy.IsZero() || json.Unmarshal([]byte(s.Policy.String()), &p) != nil || p.Check() != nil {
		return &Policy{}
	}
	return &p
}
