package events

// The types of the events that say more of a run than its results do.
const (
	TypeRunFaulted    Type = "run.faulted"
	TypeRunConfigured Type = "run.configured"
	TypeRunChecked    Type = "run.checked"
)

func init() {
	register[RunFaulted](1)
	register[RunConfigured](1)
	register[RunChecked](1)
}

// RunNote is what those events have in common. Each states the run's tally, so a proof may end with one.
type RunNote struct {
	Run string `json:"run"`
	// Tally is written by the ledger.
	Tally Tally `json:"tally,omitzero"`
}

// InRun implements [RunEvent].
func (n *RunNote) InRun() (string, *Tally) { return n.Run, &n.Tally }

// RunFaulted is a failure of the harness that no result stands for, such as a package that did not build.
type RunFaulted struct {
	RunNote
	// Shard and Attempt name a part by its shard and digest. The fault counts until another attempt
	// supersedes that one. The ledger fills them in for a fault that follows a shard in its batch.
	Shard   Shard  `json:"shard,omitzero"`
	Attempt Digest `json:"attempt,omitzero"`
	Message string `json:"message"`
	// Place says where in the output it shows. It does not tell one fault from another.
	Place string `json:"place,omitzero"`
}

// Type returns [TypeRunFaulted].
func (*RunFaulted) Type() Type { return TypeRunFaulted }

func (e *RunFaulted) check(r *rules) {
	r.runKey(e.Run)
	e.Shard.check(r)
	r.require("attempt", e.Shard == Shard{} || !e.Attempt.IsZero())
	r.require("shard", e.Shard != Shard{} || e.Attempt.IsZero())
	r.text("message", e.Message)
	r.optionalText("place", e.Place)
}

// Text is the message, after its place if it has one.
func (e *RunFaulted) Text() string {
	if e.Place == "" {
		return e.Message
	}
	return e.Place + ": " + e.Message
}

// RunConfigured gives its settings to a run that lacks shards, and so has no seal yet. The newest counts.
type RunConfigured struct {
	RunNote
	Settings
}

// Type returns [TypeRunConfigured].
func (*RunConfigured) Type() Type { return TypeRunConfigured }

func (e *RunConfigured) check(r *rules) {
	r.runKey(e.Run)
	e.Settings.check(r)
}

// Decision is what a gate says of a run.
type Decision string

// The decisions.
const (
	Pass      Decision = "pass"
	Reject    Decision = "reject"
	Undecided Decision = "undecided"
)

// MaxReasons bounds the reasons of one [RunChecked].
const MaxReasons = 50

// RunChecked is what a gate decided, and by which settings. Nothing is derived from it, and no correction changes it.
type RunChecked struct {
	RunNote
	Decision Decision `json:"decision"`
	// Reasons are the first of the findings that decided, and MoreReasons counts the rest.
	Reasons     []Reason `json:"reasons,omitempty"`
	MoreReasons uint64   `json:"more_reasons,omitzero"`
	Settings
	// Base is the revision compared against, if the check named one in place of the run's own.
	Base string `json:"base,omitzero"`
	// ConfirmedBy is the paired run that the decision also rests on; see [RunConfirmed].
	ConfirmedBy string `json:"confirmed_by,omitzero"`
}

// Reason is a finding, the action that it had, and the setting of the policy that chose that.
type Reason struct {
	Finding string `json:"finding"`
	Action  string `json:"action"`
	Rule    string `json:"rule,omitzero"`
	Message string `json:"message"`

	// The series, if the finding is about one.
	Workload   string `json:"workload,omitzero"`
	Parameters Object `json:"parameters,omitzero"`
	Quantity   string `json:"quantity,omitzero"`
	Series     string `json:"series,omitzero"`
}

// Type returns [TypeRunChecked].
func (*RunChecked) Type() Type { return TypeRunChecked }

func (e *RunChecked) check(r *rules) {
	r.runKey(e.Run)
	oneOf(r, "decision", e.Decision, Pass, Reject, Undecided)
	if len(e.Reasons) > MaxReasons {
		r.failf("reasons", "has more than %d items; count the rest in more_reasons", MaxReasons)
	}
	for i, reason := range e.Reasons {
		r.within("reasons", i, func() {
			r.token("finding", reason.Finding)
			r.token("action", reason.Action)
			r.optionalToken("rule", reason.Rule)
			r.require("message", reason.Message != "")
			r.bounded("message", reason.Message, MaxNameBytes)
			r.optionalToken("workload", reason.Workload)
			r.bounded("parameters", reason.Parameters.String(), MaxNameBytes)
			r.optionalToken("quantity", reason.Quantity)
			r.optionalSHA256("series", reason.Series)
		})
	}
	e.Settings.check(r)
	r.optionalToken("base", e.Base)
	r.optionalToken("confirmed_by", e.ConfirmedBy)
}
