package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/series"
)

// RunFinder resolves a run's key, a prefix of one, or "last".
type RunFinder interface {
	Run(ctx context.Context, s ledger.Scope, ref string) (*ledger.RunDetail, error)
}

// RunLister lists runs.
type RunLister interface {
	Runs(ctx context.Context, s ledger.Scope, f ledger.RunFilter) ([]ledger.RunSummary, error)
}

// SeriesFinder resolves a run and patterns into series.
type SeriesFinder interface {
	RunFinder
	SeriesInRun(ctx context.Context, s ledger.Scope, ref string, pick series.Selector) ([]series.Stored, error)
}

// SeriesPairer matches old series with the new ones that would continue them.
type SeriesPairer interface {
	PairSeries(ctx context.Context, s ledger.Scope, from, to series.Selector) ([]series.Pair, error)
}

// CorrectionFinder finds a correction by its position.
type CorrectionFinder interface {
	CorrectionAt(ctx context.Context, asOf ledger.AsOf, position uint64) (corrections.Correction, error)
}

// Proposal is an event that is ready to be appended, and what it is about.
type Proposal struct {
	Project string
	Event   events.Body

	Runs []string
	// Series is empty if whole runs are meant.
	Series []series.Stored
	Links  []series.Pair
	// Revoked is the correction that the event undoes.
	Revoked *corrections.Correction
}

// Apply appends the event. If it would change nothing, it is counted as a duplicate.
func (p *Proposal) Apply(ctx context.Context, l Appender) (ledger.Receipt, error) {
	batch, err := p.Batch()
	if err != nil {
		return ledger.Receipt{}, err
	}
	return l.Append(ctx, batch)
}

// Batch returns the event as a batch, such as a dry run takes.
func (p *Proposal) Batch() (*events.Batch, error) {
	batch := events.NewBatch()
	return batch, batch.Add(events.Event{Project: p.Project, Body: p.Event})
}

// Target is some series of a run or, with an empty Pick, all of it.
type Target struct {
	Project, Run string
	Pick         series.Selector
}

// ErrNoSeries is wrapped, with [ledger.ErrNotFound], when a [Target] picks nothing.
var ErrNoSeries = errors.New("no series")

// Accept proposes that a change is expected: the run is the first at a new level.
func Accept(ctx context.Context, l SeriesFinder, t Target, reason string) (*Proposal, error) {
	return propose(ctx, l, t, reason, func(s events.Selection) events.Body { return &events.ChangeAccepted{Selection: s} })
}

// Reset proposes that the noise before a run no longer applies.
func Reset(ctx context.Context, l SeriesFinder, t Target, reason string) (*Proposal, error) {
	return propose(ctx, l, t, reason, func(s events.Selection) events.Body { return &events.DistributionReset{Selection: s} })
}

// Retract proposes that a run, or some of its results, stop counting.
func Retract(ctx context.Context, l SeriesFinder, t Target, reason string) (*Proposal, error) {
	return propose(ctx, l, t, reason, func(s events.Selection) events.Body {
		if s.Series == nil {
			return &events.RunRetracted{Run: s.Run, Reason: s.Reason}
		}
		return &events.ResultsRetracted{Selection: s}
	})
}

func propose(ctx context.Context, l SeriesFinder, t Target, reason string, event func(events.Selection) events.Body) (*Proposal, error) {
	run, err := l.Run(ctx, ledger.Scope{Project: t.Project}, t.Run)
	if err != nil {
		return nil, err
	}
	p, chosen := &Proposal{Project: run.Project, Runs: []string{run.Key}}, events.Selection{Run: run.Key, Reason: reason}
	if t.Pick != (series.Selector{}) {
		p.Series, err = l.SeriesInRun(ctx, ledger.Scope{Project: run.Project}, run.Key, t.Pick)
		if err == nil && len(p.Series) == 0 {
			err = kindError{fmt.Errorf("%w of run %s matches", ErrNoSeries, run.Key), ledger.ErrNotFound}
		}
	}
	for _, one := range p.Series {
		chosen.Series = append(chosen.Series, one.SeriesRef)
	}
	p.Event = event(chosen)
	return p, err
}

// RetractBundle proposes that every run which a bundle judged, or judges later, stops counting.
func RetractBundle(ctx context.Context, l RunLister, project, bundle, reason string) (*Proposal, error) {
	p := &Proposal{Project: project, Event: &events.BundleRetracted{Bundle: bundle, Reason: reason}}
	judged, err := l.Runs(ctx, ledger.Scope{Project: project}, ledger.RunFilter{Bundle: bundle})
	for _, run := range judged {
		p.Runs = append(p.Runs, run.Key)
	}
	return p, err
}

// Link proposes that the series which to picks continue those which from picks.
func Link(ctx context.Context, l SeriesPairer, project string, from, to series.Selector, reason string) (*Proposal, error) {
	pairs, err := l.PairSeries(ctx, ledger.Scope{Project: project}, from, to)
	event := &events.SeriesLinked{Reason: reason}
	for _, pair := range pairs {
		event.Links = append(event.Links, events.Link{From: pair.From.SeriesRef, To: pair.To.SeriesRef})
	}
	return &Proposal{Project: project, Event: event, Links: pairs}, err
}

// Revoke proposes to undo the correction at a position, which must be in the project unless that is empty.
func Revoke(ctx context.Context, l CorrectionFinder, project string, position uint64, reason string) (*Proposal, error) {
	c, err := l.CorrectionAt(ctx, ledger.AsOf{}, position)
	if err != nil {
		return nil, err
	}
	if project != "" && c.Project != project {
		return nil, kindError{fmt.Errorf("the correction at position %d is in project %s, not %s", position, c.Project, project), ledger.ErrNotFound}
	}
	p := &Proposal{Project: c.Project, Event: &events.CorrectionRevoked{Correction: c.ID, Reason: reason}, Revoked: &c}
	if c.Run != "" {
		p.Runs = []string{c.Run}
	}
	return p, nil
}

// SaveBaseline proposes to pin a run, by default the last, under a name.
func SaveBaseline(ctx context.Context, l RunFinder, project, name, ref, reason string) (*Proposal, error) {
	run, err := l.Run(ctx, ledger.Scope{Project: project}, cmp.Or(ref, events.LastRun))
	if err != nil {
		return nil, err
	}
	return &Proposal{Project: run.Project, Event: &events.BaselineSaved{Name: name, Run: run.Key, Reason: reason}, Runs: []string{run.Key}}, nil
}
