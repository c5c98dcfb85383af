// Package changes searches the whole history of series for moves to a new level.
// It stores nothing: a report is a pure function of a view.
package changes

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/changepoint"
	"github.com/benchledger/benchledger/projections/internal/stats"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// MinPoints is the fewest points in which a change can be told from noise.
const MinPoints = 2 * changepoint.Shortest

// UsualMinEffect is the smallest change that is reported unless the user says otherwise.
const UsualMinEffect = 0.01

// Options say where to look.
type Options struct {
	series.Selector
	// Branch is the branch to follow, by default the trunk.
	Branch string
	// MinEffect is the smallest change worth reporting, as a ratio.
	MinEffect float64
}

// Report is what a search found.
type Report struct {
	// Changes are by workload name, and within a series oldest first.
	Changes []Change `json:"changes"`
	// Unconfirmed are the series whose last point stands out, too lately to tell a step from a spike.
	Unconfirmed []Change `json:"unconfirmed"`
	// Matched counts the stored series that the selector picked. Of the series that
	// have results on the branch, Searched had enough points and TooShort did not.
	Matched  int `json:"matched"`
	Searched int `json:"searched"`
	TooShort int `json:"too_short"`
	// Spikes counts the points that stood out, and were followed by a return or did not hold when measured again.
	Spikes  int     `json:"spikes"`
	LeftOut LeftOut `json:"runs_left_out"`
}

// Change is a series' move to a new level.
type Change struct {
	Series   string          `json:"series"`
	Workload events.Workload `json:"workload"`
	Quantity string          `json:"quantity"`
	Unit     string          `json:"unit"`
	Suite    string          `json:"suite"`
	Machine  string          `json:"machine"`

	// Revision and Run are those of the first point after the change, and Time is
	// the revision's. Stored names that point's series as a correction of the run
	// must, which differs from Series behind a link.
	Revision string        `json:"revision"`
	Run      string        `json:"run"`
	Time     events.Time   `json:"time"`
	Stored   events.Digest `json:"stored_series"`
	// Subject is that of the revision's commit, and Repository where that is, if they were recorded.
	Subject    string `json:"subject,omitzero"`
	Repository string `json:"repository,omitzero"`
	// The change came after the revision From, and no later than To. They are equal if the code was.
	From string `json:"from"`
	To   string `json:"to"`

	// Before and After are the medians of the two levels. Effect is their difference
	// over the size of Before, or ±1 for a move away from zero.
	Before  float64          `json:"before"`
	After   float64          `json:"after"`
	Effect  float64          `json:"effect"`
	Verdict analysis.Verdict `json:"verdict"`
	// Gradual says that the series drifted across the range, and did not jump.
	Gradual bool `json:"gradual"`
	// Accepted says that an accept or a reset within the range has dealt with it.
	Accepted bool `json:"accepted"`
	// Nearby are the values of some points on each side.
	Nearby []float64 `json:"nearby"`

	at    series.Reading
	index int
}

// Find searches the series that the options pick, on the branch that they name.
func Find(r *series.Reader, project string, branch *series.Branch, o Options) *Report {
	numbers := r.Select(o.Selector, 0)
	report := &Report{Matched: len(numbers), LeftOut: countLeftOut(r, project, o.Branch, branch)}
	// A series that another continues only in part is searched twice, and the longer view wins.
	type result struct{ origin, series uint64 }
	links := map[result]int{}
	for track := range r.Tracks(numbers, searchable(r, branch)) {
		series.SortByDescent(track.Readings, branch, func(r series.Reading) *series.Origin { return r.Origin })
		newHistory(r, track).search(report, o.MinEffect)
		for _, reading := range track.Readings {
			if reading.Links > 0 {
				key := result{reading.Origin.Position, reading.Series}
				links[key] = max(links[key], reading.Links)
			}
		}
	}
	for _, list := range []*[]Change{&report.Changes, &report.Unconfirmed} {
		*list = slices.DeleteFunc(*list, func(c Change) bool { return c.at.Links < links[result{c.at.Origin.Position, c.at.Series}] })
		slices.SortFunc(*list, func(a, b Change) int {
			return cmp.Or(cmp.Compare(a.Workload.Name, b.Workload.Name), cmp.Compare(a.Quantity, b.Quantity), cmp.Compare(a.Series, b.Series), cmp.Compare(a.index, b.index))
		})
	}
	return report
}

// history is a track as points: one for each run, the median of its attempts.
type history struct {
	reader *series.Reader
	track  *series.Track
	points []series.Reading
	values []float64
}

func newHistory(r *series.Reader, track *series.Track) *history {
	n := len(track.Readings)
	h := &history{r, track, make([]series.Reading, 0, n), make([]float64, 0, n)}
	var attempts []float64
	for i, reading := range track.Readings {
		attempts = append(attempts, reading.Value)
		if o := reading.Origin; i+1 < n && track.Readings[i+1].Origin.Run == o.Run && track.Readings[i+1].Origin.Revision.Key == o.Revision.Key {
			continue
		}
		h.points, h.values, attempts = append(h.points, reading), append(h.values, stats.MedianOf(attempts)), attempts[:0]
	}
	return h
}

func (h *history) search(report *Report, minEffect float64) {
	var found changepoint.Result
	switch n := len(h.values); {
	case h.track.Deterministic && n > 1:
		found = changepoint.Exact(h.values)
	case n < MinPoints:
		report.TooShort++
		return
	default:
		found = changepoint.Noisy(h.values, minEffect)
	}
	report.Searched++
	report.Spikes += found.Spikes
	for _, step := range found.Steps {
		report.Changes = append(report.Changes, h.change(step))
	}
	if found.Unconfirmed == nil {
		return
	}
	if c := h.change(*found.Unconfirmed); h.ruledOut(&c) {
		report.Spikes++
	} else {
		report.Unconfirmed = append(report.Unconfirmed, c)
	}
}

// ruledOut reports whether measuring a change's run again, beside its base, left no room for half of it.
func (h *history) ruledOut(c *Change) (out bool) {
	id := events.WorkloadID{Workload: c.Workload.Name, Parameters: c.Workload.Parameters}
	for _, again := range runs.Confirmations(h.reader.View, new(runs.At(h.reader.View, c.at.Origin.Run))) {
		for _, f := range again.Findings {
			if !again.Retracted && f.WorkloadID == id && f.Quantity == c.Quantity {
				out = again.OwnTrees && ((c.Effect > 0 && f.High < c.Effect/2) || (c.Effect < 0 && f.Low > c.Effect/2))
			}
		}
	}
	return out
}

func (h *history) change(step changepoint.Step) Change {
	const nearby = 12
	t, at := h.track, h.points[step.Index]
	c := Change{
		Series: t.Fingerprint, Workload: t.Workload, Quantity: t.Quantity, Unit: t.Unit, Suite: t.Suite, Machine: t.Machine,
		Revision: at.Origin.Revision.Key, Run: at.Origin.RunKey, Time: cmp.Or(at.Origin.Revision.NativeTime, at.Origin.StartedAt),
		Stored: h.reader.Ref(at.Series).Series,
		From:   h.points[step.Earliest-1].Origin.Revision.Key, To: h.points[step.Latest].Origin.Revision.Key,
		Before: step.Before, After: step.After, Effect: analysis.Effect(step.Before, step.After), Gradual: step.Gradual,
		Nearby: slices.Clone(h.values[max(step.Start, step.Earliest-nearby):min(step.End, step.Latest+nearby)]),
		at:     at, index: step.Index,
	}
	context := h.reader.Context(at.Origin)
	c.Subject, c.Repository = cmp.Or(context.Commit, &events.Commit{}).Subject, context.Source.URI
	c.Verdict = analysis.VerdictOf(true, c.Effect > 0, t.Direction)
	// More points can move a change within its range, and must not undo its acceptance.
	for _, p := range h.points[step.Earliest : step.Latest+1] {
		for _, correction := range h.reader.Corrections(p.Origin, p.Series) {
			c.Accepted = c.Accepted || correction.Type == events.TypeChangeAccepted || correction.Type == events.TypeDistributionReset
		}
	}
	return c
}
