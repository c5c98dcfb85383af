package dashboard

import (
	"errors"
	"html/template"
	"math"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/series"
)

// resultsListed is the most results on a run's page. Its CSV has them all.
const resultsListed = 100

type resultRow struct {
	Link                             link
	Parameters, Quantity, Unit, Note string
	Tag                              render.Cell
	Value                            *float64
	// Samples counts them. Spread draws several, which lie from Min to Max.
	Samples  int
	Spread   template.HTML
	Min, Max float64

	of resultKey
}

type resultKey struct {
	workload, quantity string
	parameters         events.Object
}

// listResults returns the first of a measured run's results, those that did not succeed before the others.
func (v *visit) listResults(run *ledger.RunDetail) ([]resultRow, error) {
	var sound, unsound []resultRow
	enough := errors.New("enough")
	err := v.ledger.Results(v.ctx, v.scope, run.Key, func(d *events.Document) error {
		if d.Measurement.Status != events.StatusSuccess {
			unsound = append(unsound, newResultRow(d))
		} else if len(sound) < resultsListed {
			sound = append(sound, newResultRow(d))
		}
		if len(sound)+len(unsound) >= resultsListed && len(unsound) >= min(resultsListed, run.Counts.Failed+run.Counts.Skipped) {
			return enough
		}
		return nil
	})
	if err != nil && !errors.Is(err, enough) {
		return nil, err
	}
	rows := slices.Concat(unsound, sound)
	rows = rows[:min(len(rows), resultsListed)]
	return rows, v.linkResults(run, rows)
}

// linkResults leads each name to its series, or to a choice if the run has several that fit.
func (v *visit) linkResults(run *ledger.RunDetail, rows []resultRow) error {
	stored, err := v.ledger.SeriesInRun(v.ctx, v.scope, run.Key, series.Selector{})
	fingerprints := map[resultKey][]events.Digest{}
	for _, s := range stored {
		key := resultKey{s.Workload, s.Quantity, s.Parameters}
		fingerprints[key] = append(fingerprints[key], s.Series)
	}
	for i := range rows {
		of, id := rows[i].of, ""
		if len(fingerprints[of]) == 1 {
			id = fingerprints[of][0].String()
		}
		own := subject{Workload: analysis.Workload{Name: of.workload}, Quantity: of.quantity}
		rows[i].Link.URL = v.link(seriesAddress(own, id).with("branch", v.branchOf(&run.Run)))
	}
	return err
}

func newResultRow(d *events.Document) resultRow {
	m, w := &d.Measurement, &d.Coordinates.Workload
	row := resultRow{
		Link: link{Text: name(w.Name)}, Parameters: report.Members(slices.Concat(w.Parameters.Members(), d.Provenance.Labels.Members())),
		Quantity: name(m.Quantity.Name), Unit: m.Quantity.Unit, Tag: render.Text(string(m.Status)).In(render.Faint), of: resultKey{w.Name, m.Quantity.Name, w.Parameters},
	}
	if m.Status != events.StatusSuccess {
		row.Tag.Style, row.Note = render.Bad, m.Reason+" "+report.Members(d.Provenance.Info.Members())
	}
	samples := m.Observations.AppendIncluded(nil)
	row.Samples = len(samples)
	if analysis.IsTiming(row.Unit) && comparator.TakenTogether(d.Procedure) {
		row.Note += " It shared a core, so only its ratio to the other side means anything."
		return row
	}
	if value := analysis.Typical.Of(m); !math.IsNaN(value) {
		row.Value = &value
	}
	if len(samples) > 1 {
		slices.Sort(samples)
		row.Spread, row.Min, row.Max = chart.Distribution(samples), samples[0], samples[len(samples)-1]
	}
	return row
}
