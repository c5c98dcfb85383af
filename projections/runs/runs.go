// Package runs is the projection of runs as they were reported: their plans and cases, or their parts,
// their faults, what gates decided, and whether they are complete or retracted. It judges nothing.
package runs

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

// A run's number is the position of its first event.
const (
	numbers     projections.Table = "runs/key"       // project, run key → number
	order       projections.Table = "runs/order"     // project, number
	states      projections.Table = "runs/run"       // number → versions of Run
	plans       projections.Table = "runs/plan"      // number → []Sample
	cases       projections.Table = "runs/case"      // number, point, seed → Case
	parts       projections.Table = "runs/part"      // number, position → versions of Part
	retractions projections.Table = "runs/retracted" // number → versions of *Retraction
	bundles     projections.Table = "runs/bundle"    // project, bundle, number
	faults      projections.Table = "runs/fault"     // number, digest of what it says → Fault
	checks      projections.Table = "runs/check"     // number, position → Check
	paired      projections.Table = "runs/paired"    // number
	rounds      projections.Table = "rr"             // number, digest of what was measured in a round → what might make it a side
)

// Kind tells the two kinds of run apart.
type Kind string

// The kinds of run.
const (
	// Judged runs have a plan, cases and verdicts.
	Judged Kind = "judged"
	// Measured runs hold a harness's results.
	Measured Kind = "measured"
)

// Run is the summary of a run. Fields of the other kind of run are empty.
type Run struct {
	Key     string `json:"run"`
	Project string `json:"project"`
	Kind    Kind   `json:"kind"`
	// Position and LastPosition are those of the run's first and latest events.
	Position     uint64      `json:"position"`
	LastPosition uint64      `json:"last_position"`
	Author       string      `json:"author"`
	RecordedAt   events.Time `json:"recorded_at"`
	StartedAt    events.Time `json:"started_at"`
	Machine      string      `json:"machine"`
	// Complete says that the run is finished or sealed.
	Complete bool `json:"complete"`
	// Tally covers the run's events so far, corrections aside.
	Tally      events.Tally `json:"tally"`
	Retraction *Retraction  `json:"retracted,omitzero"`
	// Decision is that of the newest gate that logged one, at DecidedAt.
	Decision  events.Decision `json:"decision,omitzero"`
	DecidedAt events.Time     `json:"decided_at,omitzero"`

	Spec           string           `json:"spec,omitzero"`
	Implementation string           `json:"implementation,omitzero"`
	Submission     string           `json:"submission,omitzero"`
	Hardware       *events.Hardware `json:"hardware,omitzero"`
	Image          string           `json:"image,omitzero"`
	Category       events.Category  `json:"category,omitzero"`
	Clock          events.Clock     `json:"clock,omitzero"`
	Timing         string           `json:"timing,omitzero"`
	Unbuilt        bool             `json:"unbuilt,omitzero"`
	Replay         bool             `json:"replay,omitzero"`
	Bundle         events.Bundle    `json:"bundle,omitzero"`
	Contest        string           `json:"contest,omitzero"`
	FinishedAt     events.Time      `json:"finished_at,omitzero"`
	Note           string           `json:"note,omitzero"`

	// Suite, Revision, Branch, Base and Tree are those of the run's first context.
	Suite    string           `json:"suite,omitzero"`
	Revision events.Revision  `json:"revision,omitzero"`
	Branch   string           `json:"branch,omitzero"`
	Base     string           `json:"base,omitzero"`
	Tree     events.TreeState `json:"tree,omitzero"`
	// Unlanded says that the run is of a pull request, or of another branch than the default one.
	Unlanded bool `json:"unlanded,omitzero"`
	// Counts and FaultCount leave out superseded parts.
	Counts     Counts `json:"counts,omitzero"`
	FaultCount int    `json:"fault_count,omitzero"`
	Keyed      bool   `json:"keyed,omitzero"`
	Partial    bool   `json:"partial,omitzero"`
	Imported   bool   `json:"imported,omitzero"`
	// Backfill is set if the run was measured to fill in history; see [events.PartOpened].
	Backfill string `json:"backfill,omitzero"`
	// Paired says that the run measured two sides, and Pairing how, if its producer said.
	Paired  bool            `json:"paired,omitzero"`
	Pairing *events.Pairing `json:"pairing,omitzero"`
	// Shards holds the position of the part that counts for each shard, or 0 for none yet.
	Shards []uint64          `json:"shards,omitempty"`
	Seal   *events.RunSealed `json:"seal,omitzero"`
	// SealedAt is the position of the latest seal.
	SealedAt uint64 `json:"sealed_at,omitzero"`
	// Configured has the settings of a run that waits for shards, which were logged at ConfiguredAt.
	Configured   events.Settings `json:"configured,omitzero"`
	ConfiguredAt events.Time     `json:"configured_at,omitzero"`
}

// Settings returns the method and the policy that the run logged, with its seal or else with a shard.
func (r *Run) Settings() events.Settings {
	if r.Seal != nil {
		return r.Seal.Settings()
	}
	return r.Configured
}

// Past reports whether the run only tells of the past, and so raises no alerts.
func (r *Run) Past() bool { return r.Imported || r.Backfill != "" }

// Counts are numbers of results. Results includes the others.
type Counts struct {
	Results int `json:"results"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

func (c *Counts) add(other Counts, sign int) {
	c.Results += sign * other.Results
	c.Failed += sign * other.Failed
	c.Skipped += sign * other.Skipped
}

// MissingShards lists the shards, from 1, that have not arrived.
func (r *Run) MissingShards() (missing []int) {
	for i, position := range r.Shards {
		if position == 0 {
			missing = append(missing, i+1)
		}
	}
	return missing
}

// Retraction says who withdrew a run, and why.
type Retraction struct {
	Position uint64      `json:"position"`
	Author   string      `json:"author"`
	Time     events.Time `json:"time"`
	Reason   string      `json:"reason"`
}

// Part is one delivery to a measured run.
type Part struct {
	events.PartOpened
	// Position and LastPosition span the part's events.
	Position     uint64      `json:"position"`
	LastPosition uint64      `json:"last_position"`
	RecordedAt   events.Time `json:"recorded_at"`
	Counts       Counts      `json:"counts"`
	// Superseded says that a later attempt at the same shard counts instead.
	Superseded bool `json:"superseded,omitzero"`
}

// Case is the reported outcome of a (point, seed).
type Case struct {
	Seed    uint64         `json:"seed"`
	Verdict events.Verdict `json:"verdict"`
	Seconds *float64       `json:"seconds,omitzero"`
	Samples uint64         `json:"samples,omitzero"`
	Note    string         `json:"note,omitzero"`
	Metrics events.Object  `json:"metrics,omitzero"`
	Foul    bool           `json:"foul,omitzero"`
	// Position is 0 for a case that was never reported.
	Position uint64 `json:"position,omitzero"`
}

// CaseOf returns the case that the event at a position reports.
func CaseOf(e *events.CaseFinished, position uint64) Case {
	return Case{e.Seed, e.Verdict, e.Seconds, e.Samples, e.Note, e.Metrics, e.Foul, position}
}

// Number returns the number of the run with exactly this key, or 0.
func Number(v *projections.View, project, key string) uint64 {
	number, _ := projections.Fact[uint64](v, numbers.Key().Text(project).Text(key))
	return number
}

// Find returns the run with exactly this key.
func Find(v *projections.View, project, key string) (Run, bool) {
	number := Number(v, project, key)
	if number == 0 {
		return Run{}, false
	}
	return At(v, number), true
}

// At returns the run whose first event is at a position.
func At(v *projections.View, number uint64) Run {
	run, ok := projections.Latest[Run](v, states.Key().Uint(number))
	if !ok {
		v.Fail(fmt.Errorf("the run at position %d is missing", number))
	}
	return run
}

// WithPrefix returns up to limit runs whose keys start with prefix, by key.
func WithPrefix(v *projections.View, project, prefix string, limit int) (found []Run) {
	for row := range v.Facts(append(numbers.Key().Text(project), prefix...)) {
		found = append(found, At(v, projections.Decode[uint64](v, row.Value)))
		if len(found) == limit {
			break
		}
	}
	return found
}

// Newest yields a project's runs, the one recorded last first.
func Newest(v *projections.View, project string) iter.Seq[Run] {
	return Before(v, project, v.Position()+1)
}

// Before is [Newest] for the runs that began before a position.
func Before(v *projections.View, project string, position uint64) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		prefix := order.Key().Text(project)
		for row := range v.FactsBefore(prefix, slices.Clone(prefix).Uint(position)) {
			if !yield(At(v, row.Position)) {
				return
			}
		}
	}
}

// Retracted returns a run's retraction, or nil. It is cheaper than [At].
func Retracted(v *projections.View, number uint64) *Retraction {
	retraction, _ := projections.Latest[*Retraction](v, retractions.Key().Uint(number))
	return retraction
}

// IsPaired is [Run.Paired], and cheaper than [At].
func IsPaired(v *projections.View, number uint64) bool {
	_, ok := v.Fact(paired.Key().Uint(number))
	return ok
}

// PairedAmong returns which of the runs from number first up to, and without, end are [Run.Paired].
func PairedAmong(v *projections.View, first, end uint64) map[uint64]bool {
	found := map[uint64]bool{}
	for row := range v.FactsFrom(paired.Key().Uint(first), paired.Key().Uint(end)) {
		number, _ := row.Key[len(paired)+1:].CutUint()
		found[number] = true
	}
	return found
}

// JudgedBy returns the numbers of the runs that a bundle judged.
func JudgedBy(v *projections.View, project, bundle string) (found []uint64) {
	for row := range v.Facts(bundles.Key().Text(project).Text(bundle)) {
		found = append(found, row.Position)
	}
	return found
}

// Plan returns a judged run's plan.
func Plan(v *projections.View, number uint64) []events.Sample {
	return projections.Need[[]events.Sample](v, plans.Key().Uint(number))
}

// PointKey identifies a point without the help of its signature.
func PointKey(p events.Point) string {
	var key strings.Builder
	for _, name := range slices.Sorted(maps.Keys(p)) {
		key.WriteString(name + "=" + string(p[name]) + " ")
	}
	return key.String()
}

func casesKey(number uint64, p events.Point) projections.Key {
	return cases.Key().Uint(number).Text(PointKey(p))
}

// FindCase returns a case's outcome, if it was reported.
func FindCase(v *projections.View, number uint64, p events.Point, seed uint64) (Case, bool) {
	return projections.Fact[Case](v, casesKey(number, p).Uint(seed))
}

// Cases returns the outcomes reported at a point, by seed.
func Cases(v *projections.View, number uint64, p events.Point) map[uint64]Case {
	found := map[uint64]Case{}
	for row := range v.Facts(casesKey(number, p)) {
		c := projections.Decode[Case](v, row.Value)
		found[c.Seed] = c
	}
	return found
}

// Parts returns a measured run's parts, in order of arrival.
func Parts(v *projections.View, number uint64) (found []Part) {
	for row := range v.Versions(parts.Key().Uint(number)) {
		found = append(found, projections.Decode[Part](v, row.Value))
	}
	return found
}

// PartAt returns the part of a run that was opened at a position.
func PartAt(v *projections.View, number, position uint64) Part {
	part, ok := projections.Latest[Part](v, parts.Key().Uint(number).Uint(position))
	if !ok {
		v.Fail(fmt.Errorf("the part at position %d is missing", position))
	}
	return part
}
