package sheet

import (
	"github.com/benchledger/benchledger/events"
)

// Results starts a table with a row for each observation, and returns the function that adds a result to it.
func Results(w *Writer) func(*events.Document) error {
	w.Header("name parameters quantity value unit direction status suite revision time")
	return func(d *events.Document) error {
		workload, m := &d.Coordinates.Workload, &d.Measurement
		row := func(value *float64) {
			w.Row(Name(workload.Name), Of(workload.Parameters), Name(m.Quantity.Name), Float(value), Text(m.Quantity.Unit),
				Text(m.Quantity.Direction), Text(m.Status), Name(d.Coordinates.Subject.Name), Text(d.Revision.Key), Of(d.Provenance.StartedAt))
		}
		values := Values(m)
		for i := range values {
			row(&values[i])
		}
		if len(values) == 0 {
			row(nil)
		}
		return nil
	}
}

// Values returns the included observations, or else the producer's estimates.
func Values(m *events.Measurement) []float64 {
	values := m.Observations.AppendIncluded(nil)
	for _, s := range m.Summaries {
		if m.Observations.IsZero() && s.Type == events.SummaryEstimate {
			values = append(values, *s.Value)
		}
	}
	return values
}
