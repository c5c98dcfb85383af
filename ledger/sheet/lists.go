package sheet

import (
	"cmp"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/standings"
)

// Runs writes a row for each run.
func Runs(w *Writer, all []ledger.RunSummary) {
	w.Header("run kind position started_at suite spec implementation revision machine results failed skipped verdict complete retracted")
	for _, r := range all {
		w.Row(Text(r.Key), Text(r.Kind), Int(r.Position), Of(r.StartedAt),
			Name(r.Suite), Text(r.Spec), Text(r.Implementation),
			Text(cmp.Or(r.Revision.Key, r.Submission)), Text(r.Machine),
			Int(r.Counts.Results), Int(r.Counts.Failed), Int(r.Counts.Skipped),
			Text(r.Verdict), Bool(r.Complete), Bool(r.Retraction != nil))
	}
}

// Series writes a row for each point.
func Series(w *Writer, all []series.Series) {
	w.Header("series name parameters quantity unit suite machine run revision time started_at status value min max samples excluded")
	for _, s := range all {
		for _, p := range s.Points {
			w.Row(Text(s.Fingerprint), Name(s.Workload.Name), Of(s.Workload.Parameters),
				Name(s.Quantity), Text(s.Unit), Name(s.Suite), Text(s.Machine),
				Text(p.Run), Name(p.Revision), Of(p.Time), Of(p.StartedAt),
				Text(p.Status), Float(p.Value), Float(p.Min), Float(p.Max), Int(p.Samples), Text(p.Excluded))
		}
	}
}

// Standings writes a row for each implementation on each board.
func Standings(w *Writer, all []standings.Board) {
	w.Header("spec point machine category rank implementation seconds throughput state reason run")
	for _, b := range all {
		row := func(rest ...Field) {
			w.Row(append([]Field{Text(b.Spec), Text(b.Point), Text(b.Machine), Text(b.Category)}, rest...)...)
		}
		for _, r := range b.Ranked {
			row(Int(r.Rank), Text(r.Implementation), Float(&r.Seconds), Nonzero(r.Throughput),
				Text(standings.StateRanked), Field{}, Text(r.Run))
		}
		for _, u := range b.Unranked {
			row(Field{}, Text(u.Implementation), Field{}, Field{},
				Text(u.State), Text(u.Reason), Text(u.Run))
		}
	}
}

// Verdicts writes a row for each current verdict.
func Verdicts(w *Writer, all []standings.Current) {
	w.Header("spec implementation machine category point verdict passed failed lost seconds state reason run")
	for _, v := range all {
		w.Row(Text(v.Spec), Text(v.Implementation), Text(v.Machine), Text(v.Category),
			Text(v.Point), Text(v.Verdict), Int(v.Passed), Int(v.Failed), Int(v.Lost),
			Nonzero(v.Seconds), Text(v.State), Text(v.Reason), Text(v.Run))
	}
}

// Coverage writes a row for each point, or one for an implementation that has none.
func Coverage(w *Writer, all []standings.Coverage) {
	w.Header("spec implementation claim point claimed confirmed confirmed_by current")
	for _, one := range all {
		spec, name, claim := Text(one.Spec), Text(one.Implementation), Of(one.Claim)
		for _, p := range one.Points {
			w.Row(spec, name, claim, Text(p.Name), Bool(p.Claimed), Bool(p.Confirmed),
				Text(p.ConfirmedBy), Text(CurrentText(p)))
		}
		if len(one.Points) == 0 {
			w.Row(spec, name, claim)
		}
	}
}

// Corrections writes a row for each correction.
func Corrections(w *Writer, all []corrections.Correction) {
	w.Header("position type what time author reason revoked_at")
	for _, one := range all {
		var revoked Field
		if one.Revoked != nil {
			revoked = Int(one.Revoked.Position)
		}
		w.Row(Int(one.Position), Text(one.Type), Text(CorrectionText(&one)),
			Of(one.Time), Text(one.Author), Text(one.Reason), revoked)
	}
}

// Baselines writes a row for each pinned run.
func Baselines(w *Writer, all []ledger.Baseline) {
	w.Header("name run revision machine started_at saved_at author reason position retracted")
	for _, b := range all {
		run := &b.Pinned
		w.Row(Text(b.Name), Text(b.Run), Text(cmp.Or(run.Revision.Key, run.Submission)), Text(run.Machine),
			Of(run.StartedAt), Of(b.SavedAt), Text(b.Author), Text(b.Reason),
			Int(b.Position), Bool(run.Retraction != nil))
	}
}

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
