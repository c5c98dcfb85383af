package series

import (
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
)

// Series is a series with some of its points.
type Series struct {
	// Fingerprint is that under the default estimator.
	Fingerprint string           `json:"series"`
	Workload    events.Workload  `json:"workload"`
	Quantity    string           `json:"quantity"`
	Unit        string           `json:"unit"`
	Direction   events.Direction `json:"direction,omitzero"`
	Suite       string           `json:"suite"`
	Machine     string           `json:"machine"`
	// Points are oldest first. Earlier says that older ones were left out.
	Points  []Point `json:"points"`
	Earlier bool    `json:"earlier_points,omitzero"`
}

// Point is one result in a series' history.
type Point struct {
	Run       string           `json:"run"`
	Revision  string           `json:"revision"`
	Order     *int64           `json:"native_order,omitzero"`
	Time      events.Time      `json:"native_time,omitzero"`
	StartedAt events.Time      `json:"started_at"`
	Tree      events.TreeState `json:"tree"`
	Status    events.Status    `json:"status"`
	// Value is the typical estimate, and Min and Max span the included samples.
	Value   *float64 `json:"value"`
	Min     *float64 `json:"min,omitzero"`
	Max     *float64 `json:"max,omitzero"`
	Samples int      `json:"samples"`
	// Excluded is "retracted", "superseded" or "replay" for a point that does not count.
	Excluded string `json:"excluded,omitzero"`
	Position uint64 `json:"position"`
}

// Describe returns a series without points.
func (r *Reader) Describe(number uint64) Series {
	d := r.Definition(number)
	s := r.Setting(d.Setting)
	return Series{
		Fingerprint: r.Fingerprint(number, Typical), Workload: d.Workload, Quantity: d.Quantity, Unit: d.Unit,
		Direction: d.Direction, Suite: s.Subject.Name, Machine: r.Machine(d.Setting),
	}
}

// History returns a series with its last points, or with all if last is 0.
func (r *Reader) History(number uint64, last int) Series {
	s := r.Describe(number)
	prefix := points.Key().Uint(number)
	for row := range r.FactsBefore(prefix, prefix.End()) {
		if s.Earlier = last > 0 && len(s.Points) == last; s.Earlier {
			break
		}
		in := reader{rest: row.Value}
		traits, o, samples := unpackTraits(in.take(1)[0]), r.Origin(row.Position-in.uint()), int(in.uint())
		values := make([]float64, 3)
		in.floats(values)
		r.Fail(in.err)
		revision, provenance := &o.Context.Revision, &o.Context.Provenance
		s.Points = append(s.Points, Point{
			Run: o.RunKey, Revision: revision.Key, Order: revision.NativeOrder, Time: revision.NativeTime,
			StartedAt: provenance.StartedAt, Tree: provenance.SubjectDirty, Status: traits.Status,
			Value: present(&values[0]), Min: present(&values[1]), Max: present(&values[2]), Samples: samples,
			Excluded: r.Withdrawn(o), Position: row.Position,
		})
	}
	slices.Reverse(s.Points)
	return s
}

func present(v *float64) *float64 {
	if math.IsNaN(*v) {
		return nil
	}
	return v
}
