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
	band := number / bandSize
	prefix := tiles.Key().Uint(band)
	for row := range r.FactsBefore(prefix, prefix.End()) {
		before := len(s.Points)
		for e := range r.tile(band, row.Value) {
			if e.Series == number {
				s.Points = append(s.Points, r.point(r.Origin(row.Position), e))
			}
		}
		slices.Reverse(s.Points[before:])
		if s.Earlier = last > 0 && len(s.Points) > last; s.Earlier {
			s.Points = s.Points[:last]
			break
		}
	}
	slices.Reverse(s.Points)
	return s
}

func (r *Reader) point(o *Origin, e *Entry) Point {
	return Point{
		Run: o.RunKey, Revision: o.Revision.Key, Order: o.Revision.NativeOrder, Time: o.Revision.NativeTime,
		StartedAt: o.StartedAt, Tree: o.Tree, Status: e.Status,
		Value: present(e.estimates[Typical]), Min: present(e.estimates[Min]), Max: present(e.highest), Samples: e.samples,
		Excluded: r.Withdrawn(o),
	}
}

func present(v float64) *float64 {
	if math.IsNaN(v) {
		return nil
	}
	return &v
}
