package proof

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/tally"
	"github.com/benchledger/benchledger/ledger/internal/tree"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/verdicts"
)

const (
	// Format names the layout of a proof.
	Format = "benchledger-proof/1"
	// MaxBytes bounds a proof's JSON.
	MaxBytes = 1 << 30
)

// Leaf is an event's stored Bytes, at its Position.
type Leaf = tree.Leaf

// Proof shows that a run is in the log under a checkpoint, with all that it had when it
// closed. It cannot show that a measured run was not added to, and sealed again, later.
type Proof struct {
	Format  string `json:"format"`
	Project string `json:"project"`
	Run     string `json:"run"`
	// Checkpoint is a signed note.
	Checkpoint string `json:"checkpoint"`
	// Events are the run's, in order. Those of a judged run follow its spec's declaration.
	Events []Leaf `json:"events"`
	// Hashes are those of the largest subtrees without any of the events, from left to right.
	Hashes []events.Digest `json:"hashes"`
}

// Parse reads a proof's JSON.
func Parse(text []byte) (*Proof, error) {
	var named struct {
		Format string `json:"format"`
	}
	p := new(Proof)
	err := json.Unmarshal(text, p, json.RejectUnknownMembers(true))
	named.Format = p.Format
	if err != nil {
		_ = json.Unmarshal(text, &named) // a later format may have other members
	}
	switch {
	case named.Format != Format && named.Format != "":
		return nil, fmt.Errorf("the proof has the format %.40q, and this benchledger reads %s", named.Format, Format)
	case err != nil:
		return nil, fmt.Errorf("not a proof: %w", err)
	case p.Format == "":
		return nil, errors.New("not a proof: it names no format")
	}
	return p, nil
}

// Shown is what a proof establishes, about the log that [Shown.Checkpoint] signs.
type Shown struct {
	Checkpoint *Checkpoint `json:"checkpoint"`
	Project    string      `json:"project"`
	Run        string      `json:"run"`
	Kind       runs.Kind   `json:"kind"`
	// Started is the first event of a judged run, and Outcome its judgement as it finished.
	// A measured run has neither: its verdicts depend on other runs.
	Started *events.RunStarted `json:"started,omitzero"`
	verdicts.Outcome
	// Results counts a measured run's, with those of attempts that were superseded.
	Results int `json:"results,omitzero"`
	// Records are the events.
	Records []events.Record `json:"-"`
}

// Check checks all but who signed the proof, for which see [Checkpoint.CheckSigner].
// The verdict is worked out from the events. An error wraps [ErrFalse], unless the events are of a later release.
func (p *Proof) Check() (*Shown, error) {
	c, err := ParseCheckpoint([]byte(p.Checkpoint))
	if err != nil {
		return nil, falsef("proof", "its checkpoint does not match its signature")
	}
	var last uint64
	for _, leaf := range p.Events {
		if leaf.Position <= last || leaf.Position > c.Events {
			return nil, falsef("proof", "position %d is out of order, or beyond the checkpoint", leaf.Position)
		}
		last = leaf.Position
	}
	if root, ok := tree.RootOf(c.Events, p.Events, hashes(p.Hashes)); last == 0 || !ok || events.Digest(root) != c.Root {
		return nil, falsef("proof", "its events are not those under its checkpoint: one was changed, moved, added or left out")
	}
	shown := &Shown{Checkpoint: c, Project: p.Project, Run: p.Run, Kind: runs.Measured}
	if err := shown.read(p.Events); errors.Is(err, events.ErrNewer) {
		return nil, fmt.Errorf("%w: upgrade benchledger", err)
	} else if err != nil {
		return nil, falsef("proof", "%v", err)
	}
	return shown, nil
}

// read holds the events to being those of the run, up to one that closes it.
func (s *Shown) read(leaves []Leaf) error {
	var decoder events.Decoder
	var follower tally.Follower
	for i, leaf := range leaves {
		r, err := decoder.Decode(leaf.Bytes)
		if err == nil {
			err = r.Validate()
		}
		if err != nil {
			return fmt.Errorf("position %d: %w", leaf.Position, err)
		}
		run, err := follower.Check(&r)
		if i == 0 && r.Body.Type() == events.TypeSpecDeclared && r.Project == s.Project {
			s.Kind = runs.Judged
		} else if err == nil && run != (tally.Run{Project: s.Project, Key: s.Run}) {
			err = fmt.Errorf("the event is not one of run %q in project %q", s.Run, s.Project)
		}
		if err != nil {
			return fmt.Errorf("position %d: %w", leaf.Position, err)
		}
		r.Position = leaf.Position
		if r.Body.Type() == events.TypeResultRecorded {
			s.Results++
		}
		s.Records = append(s.Records, r)
	}
	closing := s.Records[len(s.Records)-1].Body.Type()
	switch {
	case s.Kind == runs.Judged && closing == events.TypeRunFinished:
		return s.judge()
	case s.Kind == runs.Measured && closing == events.TypeRunSealed && s.Results > 0:
		return nil
	}
	return errors.New("it lacks the event that closes the run, or the spec of a judged one")
}

func (s *Shown) judge() error {
	spec, _ := s.Records[0].Body.(*events.SpecDeclared)
	s.Started, _ = s.Records[1].Body.(*events.RunStarted)
	if s.Started == nil || s.Started.Spec != spec.Spec {
		return errors.New("it does not begin with the run's spec and its start")
	}
	signature, err := events.ParseSignature(spec.Signature)
	if err == nil {
		s.Outcome, err = verdicts.JudgeEvents(signature, s.Started, s.Records[2:len(s.Records)-1])
	}
	return err
}
