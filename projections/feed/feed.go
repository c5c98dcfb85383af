// Package feed derives verdict events from the log, for subscribers.
//
// Folding only notes each event that can cause a verdict. [Advance] later works out
// what it caused, from a view of the end of its batch, so no write waits for a comparison.
// That is a pure function of the log: a rebuild, or another node, gives the same
// events with the same ids and cursors.
//
// For each batch it first has package regressions bring up to date what is open, and announces
// the differences. So the regressions that were opened, less those that were resolved, are those that are open.
package feed

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/pattern"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/standings"
	"github.com/benchledger/benchledger/projections/verdicts"
)

// Type tells verdict events apart.
type Type string

// The types. A regression is Opened when it joins those that are open on the default branch, and Resolved when it leaves them.
const (
	PointJudged      Type = "point.judged"
	RunJudged        Type = "run.judged"
	StandingsChanged Type = "standings.changed"
	Regressed        Type = "comparison.regressed"
	Improved         Type = "comparison.improved"
	Opened           Type = "comparison.opened"
	Resolved         Type = "comparison.resolved"
)

// Types lists the types.
func Types() []Type {
	return []Type{PointJudged, RunJudged, StandingsChanged, Regressed, Improved, Opened, Resolved}
}

// Event is a verdict event. Its type says which of the later fields are set.
type Event struct {
	// ID hashes the cause's id, the type and the subject, so it is the same in every ledger that has the cause.
	ID     string `json:"id"`
	Cursor Cursor `json:"cursor"`
	Type   Type   `json:"type"`
	// Position, Cause, Time and Author are those of the event in the log that caused this one.
	Position uint64      `json:"position"`
	Cause    events.ID   `json:"cause"`
	Time     events.Time `json:"time"`
	Author   string      `json:"author"`
	Project  string      `json:"project"`
	Run      string      `json:"run,omitzero"`
	Machine  string      `json:"machine"`
	// Verdict is passed, failed or none for a point or a run, and that of the series for a comparison.
	Verdict string `json:"verdict,omitzero"`

	Spec           string           `json:"spec,omitzero"`
	Implementation string           `json:"implementation,omitzero"`
	Submission     string           `json:"submission,omitzero"`
	Category       events.Category  `json:"category,omitzero"`
	Contest        string           `json:"contest,omitzero"`
	Replay         bool             `json:"replay,omitzero"`
	Point          *verdicts.Point  `json:"point,omitzero"`
	Points         []verdicts.Point `json:"points,omitempty"`
	// Board is as it now stands, and Previous is its ranks before. Each list has only its first
	// ten rows and those whose run or state changed. RankedInAll counts the whole board's ranks.
	Board       *standings.Board   `json:"board,omitzero"`
	Previous    []standings.Ranked `json:"previous,omitempty"`
	RankedInAll int                `json:"ranked_in_all,omitzero"`

	Comparison *Comparison `json:"comparison,omitzero"`
}

// Comparison is a series' part in a comparison event.
type Comparison struct {
	// Mode is "history" or "run".
	Mode     string            `json:"mode"`
	Suite    string            `json:"suite"`
	Revision string            `json:"revision"`
	Branch   string            `json:"branch,omitzero"`
	Workload analysis.Workload `json:"workload"`
	Quantity string            `json:"quantity"`
	Series   string            `json:"series"`
	Unit     string            `json:"unit"`
	Value    *float64          `json:"value,omitzero"`
	// Effect is that of Value on Reference, which for a resolved regression is the level before it.
	// Times that were taken together have neither, since sharing a core about doubles them.
	Reference   *float64 `json:"reference_estimate,omitzero"`
	Effect      float64  `json:"effect"`
	Threshold   float64  `json:"threshold"`
	Provisional bool     `json:"provisional,omitzero"`
	// Action is what the run's policy does about a regression in history mode.
	Action policy.Action `json:"action,omitzero"`
	// OpenedBy is the run that opened a resolved regression, with OpenedEffect.
	// Resolution is "fixed", "accepted" or "withdrawn".
	OpenedBy     string  `json:"opened_by,omitzero"`
	OpenedEffect float64 `json:"opened_effect,omitzero"`
	Resolution   string  `json:"resolution,omitzero"`
}

// Cursor is a place among a ledger's verdict events: just after the Index-th, from
// 1, that the event at Position caused. The zero Cursor is the start.
type Cursor struct{ Position, Index uint64 }

// After returns the place after all that the log causes up to a position.
func After(position uint64) Cursor { return Cursor{Position: position + 1} }

// Compare orders cursors.
func (c Cursor) Compare(other Cursor) int {
	return cmp.Or(cmp.Compare(c.Position, other.Position), cmp.Compare(c.Index, other.Index))
}

func (c Cursor) String() string { return fmt.Sprintf("%d-%d", c.Position, c.Index) }

// MarshalText writes the cursor's text.
func (c Cursor) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads a cursor's text, or "start".
func (c *Cursor) UnmarshalText(text []byte) error {
	*c = (Cursor{})
	if string(text) == "start" {
		return nil
	}
	position, index, _ := strings.Cut(string(text), "-")
	var positionErr, indexErr error
	c.Position, positionErr = strconv.ParseUint(position, 10, 64)
	c.Index, indexErr = strconv.ParseUint(index, 10, 32)
	if positionErr != nil || indexErr != nil || c.Position > math.MaxInt64 {
		return fmt.Errorf(`%.40q is neither "start" nor an event's cursor, such as 1204-1`, text)
	}
	return nil
}

// ParseCursor reads a cursor's text, or "start".
func ParseCursor(text string) (*Cursor, error) {
	c := new(Cursor)
	return c, c.UnmarshalText([]byte(text))
}

// Filter picks events. Empty fields match everything.
type Filter struct {
	Project string
	// Types holds types, or their first words, such as "comparison".
	Types []Type
	// Spec is an id, or a name for every version.
	Run, Spec, Implementation, Machine, Suite string
	// Pattern must fit the whole of a comparison's benchmark name.
	Pattern string
}

func (t Type) covers(other Type) bool {
	return t == other || strings.HasPrefix(string(other), string(t)+".")
}

// Check reports a type that does not exist.
func (f *Filter) Check() error {
	for _, t := range f.Types {
		if !slices.ContainsFunc(Types(), t.covers) {
			return fmt.Errorf("%.60q is not a type of verdict event; there are %s", t, strings.ReplaceAll(strings.Trim(fmt.Sprint(Types()), "[]"), " ", ", "))
		}
	}
	return nil
}

// Covers reports whether the filter picks an event.
func (f *Filter) Covers(e *Event) bool {
	is := func(want, token string) bool { return want == "" || want == token || want == events.Untoken(token) }
	name, _, _ := strings.Cut(e.Spec, "@")
	if !is(f.Project, e.Project) || !is(f.Run, e.Run) || !is(f.Machine, e.Machine) || !is(f.Implementation, e.Implementation) ||
		(!is(f.Spec, e.Spec) && f.Spec != name) {
		return false
	}
	if c := e.Comparison; f.Suite != "" || f.Pattern != "" {
		if c == nil || !is(f.Suite, c.Suite) || !pattern.Parse(f.Pattern).Covers(c.Workload.Name, c.Workload.Parameters) {
			return false
		}
	}
	return len(f.Types) == 0 || slices.ContainsFunc(f.Types, func(t Type) bool { return t.covers(e.Type) })
}
