package dashboard

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/runs"
)

const (
	latestRuns  = 10
	mostOpen    = 20
	mostMovers  = 8
	sparkPoints = 40
	// overviewBudget is how many series the overview may compare, for what verdict events leave out:
	// imported and local runs, and what could not be judged.
	overviewBudget = 300
)

type overviewPage struct {
	Open, Movers []changeRow
	OpenCount    int
	// Judging says that some of the latest runs could have opened a regression.
	Judging bool
	Runs    []runRow
	AllRuns string
}

func overview(v *visit) (*model, error) {
	latest, err := v.ledger.Runs(v.ctx, v.scope, ledger.RunFilter{Limit: latestRuns})
	if err != nil {
		return nil, err
	}
	open, err := v.openRegressions()
	if err != nil {
		return nil, err
	}
	p := &overviewPage{OpenCount: len(open), Judging: slices.ContainsFunc(latest, canOpen), AllRuns: v.link(to("runs"))}
	var moved []*change
	budget := overviewBudget
	for i := range latest {
		changes, err := v.changesOf(&latest[i], &budget)
		if err != nil {
			return nil, err
		}
		row := v.runRow(&latest[i])
		row.Changes = tally(changes)
		if r := &latest[i]; r.Pairing != nil && r.Retraction == nil && r.Counts.Results <= budget {
			budget -= r.Counts.Results
			row.Changes = v.tallySides(r.Key)
		}
		p.Runs = append(p.Runs, row)
		if onDefaultLine(&latest[i].Run) {
			moved = append(moved, changes...)
		}
	}
	movers := largest(moved)
	m := &model{Title: name(v.scope.Project), template: "overview", section: "overview", Body: p, badge: new(to("badge"))}
	m.json = func() (any, error) {
		return map[string]any{"position": v.position, "open_regressions": open, "movers": movers, "runs": latest}, nil
	}
	if len(latest) == 0 {
		m.template, m.badge = "empty", nil
	}
	p.Open, err = v.changeRows(open[:min(len(open), mostOpen)])
	if err != nil {
		return nil, err
	}
	p.Movers, err = v.changeRows(movers)
	return m, err
}

// tallySides shows what no verdict event tells of a paired run: its missing units and failed invariants.
func (v *visit) tallySides(run string) []render.Cell {
	c, err := v.compare(run, withDecision)
	if err != nil { // its own page says why
		return []render.Cell{render.Text("not compared").In(render.Bad)}
	}
	return append(report.FailedInvariants(c.Invariants), tally(c.units)...)
}

func onDefaultLine(r *runs.Run) bool { return r.Kind == runs.Measured && !r.Paired && !r.Unlanded }

func canOpen(r ledger.RunSummary) bool {
	return onDefaultLine(&r.Run) && r.Complete && !r.Past() && r.Retraction == nil && r.Tree == events.Clean
}

// changesOf compares a run if the budget allows, and otherwise returns what was announced of it.
func (v *visit) changesOf(r *ledger.RunSummary, budget *int) ([]*change, error) {
	switch {
	case r.Kind != runs.Measured || r.Retraction != nil:
		return nil, nil
	case r.Paired || r.Counts.Results > *budget:
		return v.announced(r.Key), nil
	}
	*budget -= r.Counts.Results
	c, err := v.compare(r.Key, verdictsOnly)
	if err != nil {
		return nil, err
	}
	return c.units, nil
}

// largest returns the series that moved most, each once, and those beyond their noise first.
func largest(changes []*change) (movers []*change) {
	quiet := func(c *change) int {
		if c.Verdict == analysis.NoChangeDetected {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(changes, func(a, b *change) int {
		return cmp.Or(cmp.Compare(quiet(a), quiet(b)), cmp.Compare(report.Size(b.Effect), report.Size(a.Effect)))
	})
	for _, c := range changes {
		if len(movers) < mostMovers && report.Size(c.Effect) > 0 && !slices.ContainsFunc(movers, func(m *change) bool { return m.subject == c.subject }) {
			movers = append(movers, c)
		}
	}
	return movers
}

func (v *visit) changeRows(changes []*change) (rows []changeRow, _ error) {
	labels := v.labeller(len(changes), func(i int) subject { return changes[i].subject })
	for _, c := range changes {
		row := changeRow{change: c, Label: labels.label(c.subject, c.Series), Tag: report.Label(c.Verdict), By: v.runLink("compare", c.Run)}
		row.By.Text = revision(c.Revision, "")
		s, err := v.history(c.subject, c.Series, sparkPoints)
		if err != nil {
			return nil, err
		}
		if s != nil {
			row.Spark = chart.Sparkline(report.CountingValues(s.Points), render.Plain)
		}
		rows = append(rows, row)
	}
	return rows, nil
}
