package dashboard

import (
	"errors"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

// resultsListed is the most results on a run's page. Its CSV has them all.
const resultsListed = 100

type resultRow struct {
	Name, Parameters, Quantity, Unit, Note string
	Tag                                    render.Cell
	Samples                                int
	Median                                 *float64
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
	return rows[:min(len(rows), resultsListed)], nil
}

func newResultRow(d *events.Document) resultRow {
	m, w := &d.Measurement, &d.Coordinates.Workload
	row := resultRow{
		Name: name(w.Name), Parameters: report.Members(slices.Concat(w.Parameters.Members(), d.Provenance.Labels.Members())),
		Quantity: name(m.Quantity.Name), Unit: m.Quantity.Unit, Tag: render.Text(string(m.Status)).In(render.Faint),
	}
	if m.Status != events.StatusSuccess {
		row.Tag.Style, row.Note = render.Bad, m.Reason+" "+report.Members(d.Provenance.Info.Members())
	}
	samples := m.Observations.AppendIncluded(nil)
	row.Samples = len(samples)
	if row.Samples > 0 {
		slices.Sort(samples)
		row.Median = new(samples[(row.Samples-1)/2]/2 + samples[row.Samples/2]/2)
	}
	return row
}
