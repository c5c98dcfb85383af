package dashboard

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/runs"
)

const (
	latestRuns  = 10
	mostOpen    = 20
	mostMovers  = 8
	mostSteps   = 8
	sparkPoints = 40
	// overviewBudget is how many series the overview may compare, for what verdict events leave out:
	// imported and local runs, and what could not be judged.
	overviewBudget = 300
)

type overviewPage struct {
	Open, Movers []changeRow
	OpenCount    int
	Steps        *steps
	AllSteps     string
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
	p := &overviewPage{OpenCount: len(open), Judging: slices.ContainsFunc(latest, canOpen), AllRuns: v.link(to("runs")), AllSteps: v.link(to("changes"))}
	p.Steps, err = v.listSteps(func(total int, _ *[]link) (first, end int, _ error) { return 0, min(total, mostSteps), nil })
	if err != nil {
		return nil, err
	}
	var moved []*change
	seen := map[[2]string]bool{}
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
		// What moved in an earlier run and stayed is a step, and what came back was a spike.
		if r := &latest[i]; onDefaultLine(&r.Run) && r.Retraction == nil && !seen[[2]string{r.Suite, r.Machine}] {
			seen[[2]string{r.Suite, r.Machine}], moved = true, append(moved, changes...)
		}
	}
	movers := largest(moved)
	m := &model{Title: name(v.scope.Project), template: "overview", section: "overview", Body: p, subject: "overview", badge: new(to("badge"))}
	m.json = func() (any, error) {
		return map[string]any{"position": v.position, "open_regressions": open, "changes": p.Steps.listed(), "movers": movers, "runs": latest}, nil
	}
	if len(latest) == 0 {
		m.template, m.badge = "empty", nil
	}
	p.Open, err = v.changeRows(open[:min(len(open), mostOpen)])
	if err != nil {
		return nil, err
	}
	for i := range p.Open {
		p.Open[i].Form = v.acceptForm(open[i].acceptIn, "", open[i].acceptAs)
	}
	p.Movers, err = v.changeRows(slices.DeleteFunc(slices.Clone(movers), func(c *change) bool {
		return slices.ContainsFunc(open, func(o *change) bool { return o.subject == c.subject && o.Run == c.Run })
	}))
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

// largest returns the series that moved most, of those beyond their noise.
func largest(changes []*change) []*change {
	movers := slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return marks[c.Verdict] == chart.Ordinary || c.Effect == nil })
	slices.SortStableFunc(movers, func(a, b *change) int { return cmp.Compare(report.Size(b.Effect), report.Size(a.Effect)) })
	return movers[:min(len(movers), mostMovers)]
}

func (v *visit) changeRows(changes []*change) (rows []changeRow, _ error) {
	labels := v.labeller(len(changes), func(i int) subject { return changes[i].subject })
	for _, c := range changes {
		row := changeRow{change: c, Label: labels.label(c.subject, c.Series), Tag: report.Label(c.Verdict), By: v.runLink("compare", c.Run)}
		row.By.Text = revision(c.Revision, "")
		s, err := v.history(c.subject, c.Series, "", sparkPoints)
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
