package proof

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/note"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/tally"
	"github.com/benchledger/benchledger/ledger/internal/tree"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/verdicts"
)

const (
	// Format names the layout of a proof. The one before it is read too: it only lacks some types of event.
	Format    = "benchledger-proof/2"
	formatOne = "benchledger-proof/1"
	// MaxBytes bounds a proof's JSON.
	MaxBytes = 1 << 30
)

// Leaf is an event's stored Bytes, at its Position.
type Leaf = tree.Leaf

// Proof shows that a run is in the log under a checkpoint, with all that it had when it
// closed. It cannot show that the run gained no shard, fault or decision later.
// That of a contest has all events that its standings follow from, up to the checkpoint.
type Proof struct {
	Format  string `json:"format"`
	Project string `json:"project"`
	Run     string `json:"run,omitzero"`
	Contest string `json:"contest,omitzero"`
	// Checkpoint is a signed note.
	Checkpoint string `json:"checkpoint"`
	// Complete is a contest's [Proof.Completeness], signed. Without it, anyone could leave a disqualification out.
	Complete string `json:"complete,omitzero"`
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
	case named.Format != Format && named.Format != formatOne && named.Format != "":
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
	// Contest is set in place of Run and all that follows but Records, from which ledger.ReplayContest works it out.
	Contest string    `json:"contest,omitzero"`
	Run     string    `json:"run,omitzero"`
	Kind    runs.Kind `json:"kind,omitzero"`
	// Started is the first event of a judged run, and Outcome its judgement as it finished.
	// A measured run has neither: its verdicts depend on other runs.
	Started *events.RunStarted `json:"started,omitzero"`
	verdicts.Outcome
	// Results counts a measured run's, with those of attempts that were superseded.
	Results int `json:"results,omitzero"`
	// Unsealed says that a gate decided on the run while it lacked shards.
	Unsealed bool `json:"unsealed,omitzero"`
	// Faults are the harness's failures, likewise.
	Faults []*events.RunFaulted `json:"faults,omitempty"`
	// Checks are what gates decided, oldest first, and Decision is the last one's.
	Checks   []runs.Check    `json:"checks,omitempty"`
	Decision events.Decision `json:"decision,omitzero"`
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
	shown := &Shown{Checkpoint: c, Project: p.Project}
	err = shown.decode(p.Events)
	if err == nil && p.Contest != "" {
		shown.Contest, err = p.Contest, p.checkComplete(c)
	} else if err == nil {
		shown.Run, shown.Kind = p.Run, runs.Measured
		err = shown.readRun()
	}
	if errors.Is(err, events.ErrNewer) {
		return nil, fmt.Errorf("%w: upgrade benchledger", err)
	} else if err != nil {
		return nil, falsef("proof", "%v", err)
	}
	return shown, nil
}

// Completeness is the text by which the ledger says that a contest has these events and no others. It cannot be read as a checkpoint.
func (p *Proof) Completeness() string {
	positions := sha256.New()
	for _, leaf := range p.Events {
		fmt.Fprintln(positions, leaf.Position)
	}
	return fmt.Sprintf("all events of contest %+q in project %+q\ncheckpoint %x\npositions %x\n", p.Contest, p.Project, sha256.Sum256([]byte(p.Checkpoint)), positions.Sum(nil))
}

func (p *Proof) checkComplete(c *Checkpoint) error {
	verifier, err := note.NewVerifier(c.PublicKey)
	if err != nil {
		return err
	}
	if signed, err := note.Open([]byte(p.Complete), note.VerifierList(verifier)); err != nil || signed.Text != p.Completeness() {
		return errors.New("the ledger has not signed that these are all of the contest's events: one was left out or added")
	}
	return nil
}

func (s *Shown) decode(leaves []Leaf) error {
	var decoder events.Decoder
	for _, leaf := range leaves {
		r, err := decoder.Decode(leaf.Bytes)
		if err == nil {
			err = r.Validate()
		}
		if err != nil {
			return fmt.Errorf("position %d: %w", leaf.Position, err)
		}
		r.Position = leaf.Position
		s.Records = append(s.Records, r)
	}
	return nil
}

// readRun holds the events to being those of the run, up to one that closes it.
func (s *Shown) readRun() error {
	var follower tally.Follower
	for i, r := range s.Records {
		run, err := follower.Check(&r)
		if i == 0 && r.Body.Type() == events.TypeSpecDeclared && r.Project == s.Project {
			s.Kind = runs.Judged
		} else if err == nil && run != (tally.Run{Project: s.Project, Key: s.Run}) {
			err = fmt.Errorf("the event is not one of run %q in project %q", s.Run, s.Project)
		}
		if err != nil {
			return fmt.Errorf("position %d: %w", r.Position, err)
		}
	}
	closed := s.sumUp()
	if finish := slices.IndexFunc(s.Records, isFinish); closed && s.Kind == runs.Judged && finish > 1 {
		return s.judge(s.Records[:finish])
	}
	if closed && s.Kind == runs.Measured && s.Results > 0 {
		return nil
	}
	return errors.New("it lacks the event that closes the run, or the spec of a judged one")
}

func isFinish(r events.Record) bool { return r.Body.Type() == events.TypeRunFinished }

// sumUp counts the events, and reports whether the run was finished, sealed or decided on after its last
// result. Every event that may come from then on states the tally.
func (s *Shown) sumUp() (closed bool) {
	for i := range s.Records {
		switch e := s.Records[i].Body.(type) {
		case *events.RunFinished, *events.RunSealed:
			s.Unsealed, closed = false, true
		case *events.RunChecked:
			s.Checks, closed = append(s.Checks, runs.CheckOf(&s.Records[i], e)), true
		case *events.RunFaulted:
			s.Faults = append(s.Faults, e)
		case *events.RunConfirmed, *events.RunAttached:
		case *events.Result:
			s.Results++
			s.Unsealed, closed = true, false
		default:
			closed = false
		}
	}
	runs.SortChecks(s.Checks)
	if n := len(s.Checks); n > 0 {
		s.Decision = s.Checks[n-1].Decision
	}
	return closed
}

// judge takes the spec, the run's start and its cases.
func (s *Shown) judge(records []events.Record) error {
	spec, _ := records[0].Body.(*events.SpecDeclared)
	s.Started, _ = records[1].Body.(*events.RunStarted)
	if s.Started == nil || s.Started.Spec != spec.Spec {
		return errors.New("it does not begin with the run's spec and its start")
	}
	signature, err := events.ParseSignature(spec.Signature)
	if err == nil {
		s.Outcome, err = verdicts.JudgeEvents(signature, s.Started, records[2:])
	}
	return err
}
