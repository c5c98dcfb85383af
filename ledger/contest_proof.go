package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/note"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/standings"
)

var proveContest = declare(&single[none, *proof.Proof]{
	Route:  wire.Route{ID: "proveContest", Path: wire.ContestPath + "/proof", ReadsLog: true, Summary: "Get the proof of a contest's standings"},
	answer: contestProof,
})

// ProveContest returns all events that a contest's standings follow from, under a checkpoint of the scope's moment.
func (q queries) ProveContest(ctx context.Context, s Scope, name string) (*proof.Proof, error) {
	return proveContest.ask(ctx, q, s, name, none{})
}

// contestSpan is where a contest's events are.
type contestSpan struct {
	spec, opened, end uint64
	// corrections has the positions of those that touch it, and of their revocations.
	corrections map[uint64]bool
}

func spanOf(v *projections.View, c *contests.Contest) contestSpan {
	spec, _ := catalog.FindSpec(v, c.Project, c.Spec)
	span := contestSpan{spec.Position, c.Position, v.Position(), map[uint64]bool{}}
	ours := func(number uint64) bool { return number != 0 && runs.At(v, number).Contest == c.Contest }
	for _, x := range corrections.All(v, c.Project) {
		ofRun := x.Type == events.TypeRunRetracted && ours(runs.Number(v, c.Project, x.Run))
		if x.Contest == c.Contest || ofRun || (x.Bundle != "" && slices.ContainsFunc(runs.JudgedBy(v, c.Project, x.Bundle), ours)) {
			span.corrections[x.Position], span.opened = true, min(span.opened, x.Position)
			if x.Revoked != nil {
				span.corrections[x.Revoked.Position] = true
			}
		}
	}
	return span
}

func contestProof(ctx context.Context, l *Ledger, q question[none]) (*proof.Proof, error) {
	span, err := onContest(func(v *projections.View, c *contests.Contest, _ none) (contestSpan, error) { return spanOf(v, c), nil })(ctx, l, q)
	if err != nil {
		return nil, err
	}
	p, ourRuns := &proof.Proof{Project: q.Project, Contest: q.name}, map[string]bool{}
	err = l.prove(ctx, p, span.end, span.spec, Span{First: span.opened, Last: span.end}, func(r *events.Record) bool {
		if r.Project != q.Project || span.corrections[r.Position] {
			return r.Project == q.Project
		}
		switch e := r.Body.(type) {
		case events.ContestEvent:
			return e.InContest() == q.name
		case *events.RunStarted:
			ourRuns[e.Run] = e.Contest == q.name
			return ourRuns[e.Run]
		case *events.CaseFinished:
			return ourRuns[e.Run]
		case *events.RunFinished:
			return ourRuns[e.Run]
		}
		return false
	})
	if err != nil {
		return nil, err
	}
	key, err := l.key(ctx)
	if err != nil {
		return nil, err
	}
	signed, err := note.Sign(&note.Note{Text: p.Completeness()}, key.signer)
	if err == nil {
		p.Complete = string(signed)
		_, err = p.Check() // the hashes that were kept may be wrong
	}
	return p, err
}

// ReplayedContest is a contest as the events of its proof leave it.
type ReplayedContest struct {
	Rules     *ContestDetail    `json:"rules"`
	Standings standings.Contest `json:"standings"`
}

// ReplayContest works a contest out from a proof that holds. It appends the events to a new, temporary ledger, so they
// meet all rules again: the commitment, the deadline, the final seeds and one report for each job. If one does
// not, the error wraps [proof.ErrFalse].
func ReplayContest(ctx context.Context, shown *proof.Shown) (_ *ReplayedContest, err error) {
	batches, latest, err := asBatches(shown.Records)
	if err != nil {
		return nil, fmt.Errorf("the proof %w: %w", proof.ErrFalse, err)
	}
	dir, err := os.MkdirTemp("", "benchledger-proof-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	l, err := Open(ctx, dir, Options{Create: true, Now: func() time.Time { return latest }})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	replayed, scope := &ReplayedContest{}, Scope{Project: shown.Project}
	_, err = l.Append(ctx, batches...)
	if err == nil {
		replayed.Rules, err = l.Contest(ctx, scope, shown.Contest)
	}
	if err == nil {
		replayed.Standings, err = l.ContestStandings(ctx, scope, shown.Contest, SpecFilter{})
	}
	if errors.Is(err, ErrRefused) || errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("the proof %w: its events break the contest's rules: %w", proof.ErrFalse, err)
	}
	return replayed, err
}

// asBatches puts corrections last, since a bundle may have been retracted before it judged a run of this contest.
func asBatches(records []events.Record) (batches []*events.Batch, latest time.Time, err error) {
	var first, last []events.Record
	for _, r := range records {
		switch r.Body.(type) {
		case events.Correction, *events.CorrectionRevoked:
			last = append(last, r)
		default:
			first = append(first, r)
		}
		if r.Time.Std().After(latest) {
			latest = r.Time.Std()
		}
	}
	records = slices.Concat(first, last)
	var lines []byte
	for i, size := 0, 1; i < len(records) && err == nil; i, size = i+1, size+1 {
		if i+1 == len(records) || records[i+1].Batch != records[i].Batch {
			records[i].BatchSize, size = size, 0
		}
		lines, err = events.AppendJSON(lines, &records[i])
	}
	if err == nil {
		batches, err = events.ReadJSON(bytes.NewReader(lines), "the proof", "")
	}
	return batches, latest, err
}
