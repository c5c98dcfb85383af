package events

import (
	"fmt"
	"strconv"
	"strings"
)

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
	// Pairing marks a run of two sides, whose results are never a reference.
	Pairing *Pairing `json:"pairing,omitzero"`
	// Digest is the [PartHash] of harness output. A [Batch] computes it, and
	// refuses a part that came with another.
	Digest Digest `json:"digest,omitzero"`
}

// Type returns [TypePartOpened].
func (*PartOpened) Type() Type { return TypePartOpened }

func (e *PartOpened) check(r *rules) {
	r.runKey(e.Run)
	if e.Shard != (Shard{}) && !e.Shard.valid() {
		r.failf("shard", "%s must have 1 ≤ index ≤ count ≤ %d", e.Shard, MaxShards)
	}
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

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// RunSealed says that a measured run is complete, and fixes how it is compared.
// The ledger passes over a seal while shards are missing, and fills in whatever
// is left empty. A run that gains a part afterwards is sealed again.
type RunSealed struct {
	Run string `json:"run"`
	// Method and Estimator are versioned names such as benchx/dispersion-scaled/v1.
	Method        string `json:"method,omitzero"`
	Configuration Object `json:"configuration,omitzero"`
	Estimator     string `json:"estimator,omitzero"`
	// Policy and Base record the gate's policy and the revision compared against.
	Policy Object `json:"policy,omitzero"`
	Base   string `json:"base,omitzero"`
	// Tally is written by the ledger.
	Tally Tally `json:"tally,omitzero"`
}

// Type returns [TypeRunSealed].
func (*RunSealed) Type() Type { return TypeRunSealed }

func (e *RunSealed) check(r *rules) {
	r.runKey(e.Run)
	r.optionalToken("method", e.Method)
	r.optionalToken("estimator", e.Estimator)
	r.optionalToken("base", e.Base)
}
