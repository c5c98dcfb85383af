package events

import (
	"fmt"
	"strconv"
	"strings"
)

// The types that open and seal a measured run.
const (
	TypePartOpened Type = "part.opened"
	TypeRunSealed  Type = "run.sealed"
)

func init() {
	register[PartOpened](1)
	register[RunSealed](1)
}

// PartOpened begins one delivery to a measured run. The part's contexts and
// results follow it directly, in the same batch, each result after its context.
//
// Harness output is named as a whole, by its run, shard and digest. In a keyed
// part each result is named by its own producer and ingest key instead.
type PartOpened struct {
	Run   string `json:"run"`
	Shard Shard  `json:"shard,omitzero"`
	Keyed bool   `json:"keyed,omitzero"`
	// Partial says that a subset of the suite was run on purpose.
	Partial bool `json:"partial,omitzero"`
	// Imported marks a run from another tracker's history.
	Imported bool `json:"imported,omitzero"`
	// Backfill marks a past commit that was measured to fill in history. It is alike for runs of one command on one machine.
	Backfill string `json:"backfill,omitzero"`
	// Pairing marks a run of two sides, whose results are never a reference.
	Pairing *Pairing `json:"pairing,omitzero"`
	// Digest is the [PartHash] of harness output. A [Batch] computes it, and
	// refuses a part that came with another.
	Digest Digest `json:"digest,omitzero"`
}

// Type returns [TypePartOpened].
func (*PartOpened) Type() Type { return TypePartOpened }

// InRun implements [RunEvent].
func (e *PartOpened) InRun() (string, *Tally) { return e.Run, nil }

func (e *PartOpened) check(r *rules) {
	r.runKey(e.Run)
	e.Shard.check(r)
	r.optionalToken("backfill", e.Backfill)
	if p := e.Pairing; p != nil {
		oneOf(r, "pairing.profile", p.Profile, Profiles()...)
		r.token("pairing.varying", p.Varying)
		r.name("pairing.baseline", p.Baseline)
	}
	if e.Keyed && !e.Digest.IsZero() {
		r.failf("digest", "is for harness output, not for a keyed part")
	}
}

// KeyPrefix starts the ingest and attempt keys of a part of harness output. They
// depend on content alone, so they are the same in every ledger.
func (e *PartOpened) KeyPrefix() string {
	prefix := e.Run + ":"
	if e.Shard.Count > 0 {
		prefix += strconv.Itoa(e.Shard.Index) + "-"
	}
	return prefix + e.Digest.String()[:8] + ":"
}

// Pairing says how the two sides of a run are told apart and compared.
type Pairing struct {
	Profile Profile `json:"profile"`
	// Varying is the dotted path of a coordinate in a [Document], such as provenance.labels.side.
	Varying string `json:"varying"`
	// Baseline is the reference side's value of it: a string as it is, anything else as JSON.
	Baseline string `json:"baseline"`
}

// Profile names what may differ between the sides of a run, and what must agree.
type Profile string

// The BenchX profiles.
const (
	SingleRun    Profile = "single-run"
	Variants     Profile = "variants"
	Revisions    Profile = "revisions"
	Environments Profile = "environments"
	CrossMachine Profile = "cross-machine"
)

// Profiles lists the profiles.
func Profiles() []Profile {
	return []Profile{SingleRun, Variants, Revisions, Environments, CrossMachine}
}

// Shard is part Index of Count, from 1. The zero Shard is a whole run.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// ParseShard reads "I/N".
func ParseShard(s string) (Shard, error) {
	index, count, _ := strings.Cut(s, "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	shard := Shard{i, n}
	if indexErr != nil || countErr != nil || !shard.valid() {
		return Shard{}, fmt.Errorf("%.40q is not a shard: write I/N with 1 ≤ I ≤ N ≤ %d, such as 2/4", s, MaxShards)
	}
	return shard, nil
}

func (s Shard) valid() bool { return s.Index >= 1 && s.Index <= s.Count && s.Count <= MaxShards }

func (s Shard) check(r *rules) {
	if s != (Shard{}) && !s.valid() {
		r.failf("shard", "%s must have 1 ≤ index ≤ count ≤ %d", s, MaxShards)
	}
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// RunSealed says that a measured run is complete, and fixes how it is compared.
// The ledger fills in whatever is left empty, and while shards are missing it logs
// a [RunConfigured] instead. A run that gains a part afterwards is sealed again.
type RunSealed struct {
	Run string `json:"run"`
	// The next four are the run's [Settings].
	Method        string `json:"method,omitzero"`
	Configuration Object `json:"configuration,omitzero"`
	Estimator     string `json:"estimator,omitzero"`
	Policy        Object `json:"policy,omitzero"`
	// Base is the revision compared against.
	Base string `json:"base,omitzero"`
	// Tally is written by the ledger.
	Tally Tally `json:"tally,omitzero"`
}

// Type returns [TypeRunSealed].
func (*RunSealed) Type() Type { return TypeRunSealed }

// InRun implements [RunEvent].
func (e *RunSealed) InRun() (string, *Tally) { return e.Run, &e.Tally }

func (e *RunSealed) check(r *rules) {
	r.runKey(e.Run)
	e.Settings().check(r)
	r.optionalToken("base", e.Base)
}

// Settings returns how the run is compared.
func (e *RunSealed) Settings() Settings {
	return Settings{e.Method, e.Configuration, e.Estimator, e.Policy}
}

// Settings say how a run is compared, and by which policy it is gated.
type Settings struct {
	// Method and Estimator are versioned names such as benchx/dispersion-scaled/v1.
	Method        string `json:"method,omitzero"`
	Configuration Object `json:"configuration,omitzero"`
	Estimator     string `json:"estimator,omitzero"`
	Policy        Object `json:"policy,omitzero"`
}

// Seal returns the event that seals a run with these settings.
func (s Settings) Seal(run, base string) *RunSealed {
	return &RunSealed{Run: run, Method: s.Method, Configuration: s.Configuration, Estimator: s.Estimator, Policy: s.Policy, Base: base}
}

func (s Settings) check(r *rules) {
	r.optionalToken("method", s.Method)
	r.optionalToken("estimator", s.Estimator)
}
