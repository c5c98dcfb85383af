package dashboard

import (
	"cmp"
	"errors"
	"html/template"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/comparator"
)

// mostRows bounds a table that comes from a report.
const mostRows = 60

// section is a part of a command's report, with links for the runs that it names.
type section struct {
	Blocks []render.Block
	visit  *visit
}

// section returns nil for an empty page.
func (v *visit) section(blocks []render.Block) *section {
	if len(blocks) == 0 {
		return nil
	}
	return &section{blocks, v}
}

// Link is a cell, which leads to a run if it names one.
func (s *section) Link(c render.Cell) link {
	return link{Text: render.Safe(c.Text), URL: s.visit.runLink("run", c.Run).URL}
}

// why says how one verdict came about.
type why struct {
	History, Rounds *section
	// References lead to the newest runs that it was compared with, of Referenced.
	References []link
	Referenced int
	// nearest is the newest one's revision.
	nearest string
}

// explain lays out a unit's reference points, and its rounds in a paired run unless that is "".
func (v *visit) explain(run *ledger.RunDetail, u *change, paired string) (*why, error) {
	const mostLinks = 5
	var w why
	if run.Pairing == nil {
		o := asChecked(run)
		o.Explain, o.Only = true, u.selector()
		history, err := v.ledger.CompareHistory(v.ctx, v.scope, run.Key, o)
		if err != nil {
			return nil, err
		}
		var page render.Page
		var keys []string
		for _, s := range report.ExplainHistory(&page, history, u.Series) {
			keys, w.nearest = append(keys, s.Run), cmp.Or(w.nearest, s.Revision)
		}
		keys = slices.Compact(keys)
		for _, key := range keys[:min(len(keys), mostLinks)] {
			w.References = append(w.References, v.runLink("run", key))
		}
		w.History, w.Referenced = v.section(page.Blocks(mostRows)), len(keys)
	}
	if paired == "" {
		return &w, nil
	}
	sides, err := v.ledger.CompareRun(v.ctx, v.scope, paired, comparator.RunOptions{})
	if errors.Is(err, ledger.ErrNotFound) { // the rounds of another ledger's run may not have come along
		return &w, nil
	} else if err != nil {
		return nil, err
	}
	var page render.Page
	report.ExplainSides(&page, sides, u.Workload, u.Quantity)
	w.Rounds = v.section(page.Blocks(mostRows))
	return &w, nil
}

type flame struct {
	Benchmark string
	Chart     template.HTML
	Problem   error
}

// flames draws the profiles of a paired run, if there is one.
func (v *visit) flames(paired string) (all []flame, _ error) {
	if paired == "" {
		return nil, nil
	}
	run, err := v.ledger.Run(v.ctx, v.scope, paired)
	if errors.Is(err, ledger.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	found, err := workflow.Flames(v.ctx, v.ledger, v.scope, run)
	for _, f := range found {
		drawn := flame{Benchmark: f.Benchmark, Problem: f.Problem}
		if f.Root != nil {
			drawn.Chart = chart.Flame(f.Root, f.Unit)
		}
		all = append(all, drawn)
	}
	return all, err
}
