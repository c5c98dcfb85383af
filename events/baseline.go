package events

// TypeBaselineSaved is the type of [BaselineSaved].
const TypeBaselineSaved Type = "baseline.saved"

func init() { register[BaselineSaved](1) }

// BaselineSaved pins a run under a name, for later runs to be gated against.
// Of those with one name, the newest by its own time counts.
type BaselineSaved struct {
	Name   string `json:"name"`
	Run    string `json:"run"`
	Reason string `json:"reason,omitzero"`
}

// Type returns [TypeBaselineSaved].
func (*BaselineSaved) Type() Type { return TypeBaselineSaved }

func (e *BaselineSaved) check(r *rules) {
	r.token("name", e.Name)
	if e.Name == LastRun || e.Name == "-" {
		r.failf("name", "%q already has a meaning where a baseline is named; choose another", e.Name)
	}
	r.runKey(e.Run)
	r.optionalText("reason", e.Reason)
}
