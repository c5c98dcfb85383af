package events

// The types of corrections.
const (
	TypeRunRetracted      Type = "run.retracted"
	TypeResultsRetracted  Type = "results.retracted"
	TypeBundleRetracted   Type = "bundle.retracted"
	TypeChangeAccepted    Type = "change.accepted"
	TypeDistributionReset Type = "distribution.reset"
	TypeSeriesLinked      Type = "series.linked"
	TypeCorrectionRevoked Type = "correction.revoked"
)

func init() {
	register[RunRetracted](1)
	register[ResultsRetracted](1)
	register[BundleRetracted](1)
	register[ChangeAccepted](1)
	register[DistributionReset](1)
	register[SeriesLinked](1)
	register[CorrectionRevoked](1)
}

// Correction is an event that changes how earlier ones count, and that a
// [CorrectionRevoked] can undo. Nothing is ever removed from the log.
type Correction interface {
	Body
	// Why returns the reason that its author gave.
	Why() string
}

// IsBoundary is true of an accept and of a reset, at which references stop.
func (t Type) IsBoundary() bool { return t == TypeChangeAccepted || t == TypeDistributionReset }

// SeriesRef names a series in every ledger, by its fingerprint under the default
// identity policy and estimator. The names are there to find it by, and for people.
type SeriesRef struct {
	Workload string `json:"workload"`
	Quantity string `json:"quantity"`
	Series   Digest `json:"series"`
}

func (s SeriesRef) check(r *rules, prefix string) {
	r.token(prefix+"workload", s.Workload)
	r.token(prefix+"quantity", s.Quantity)
	r.require(prefix+"series", !s.Series.IsZero())
}

// Selection is some of a run's series, or all of them if none is listed, and a reason.
type Selection struct {
	Run    string      `json:"run"`
	Series []SeriesRef `json:"series,omitempty"`
	Reason string      `json:"reason"`
}

// Why returns the reason.
func (e *Selection) Why() string { return e.Reason }

func (e *Selection) checkSelection(r *rules) {
	r.runKey(e.Run)
	for i, s := range e.Series {
		r.within("series", i, func() { s.check(r, "") })
	}
	r.text("reason", e.Reason)
}

// RunRetracted stops a run from counting. The run stays in the log and in views.
type RunRetracted struct {
	Run    string `json:"run"`
	Reason string `json:"reason"`
}

// Type returns [TypeRunRetracted].
func (*RunRetracted) Type() Type { return TypeRunRetracted }

// Why returns the reason.
func (e *RunRetracted) Why() string { return e.Reason }

func (e *RunRetracted) check(r *rules) {
	r.runKey(e.Run)
	r.text("reason", e.Reason)
}

// ResultsRetracted stops a measured run's results in some series from counting.
type ResultsRetracted struct{ Selection }

// Type returns [TypeResultsRetracted].
func (*ResultsRetracted) Type() Type { return TypeResultsRetracted }

func (e *ResultsRetracted) check(r *rules) {
	e.checkSelection(r)
	r.require("series", len(e.Series) > 0)
}

// BundleRetracted stops every run that a bundle judged from counting, whenever it arrives.
type BundleRetracted struct {
	Bundle string `json:"bundle"`
	Reason string `json:"reason"`
}

// Type returns [TypeBundleRetracted].
func (*BundleRetracted) Type() Type { return TypeBundleRetracted }

// Why returns the reason.
func (e *BundleRetracted) Why() string { return e.Reason }

func (e *BundleRetracted) check(r *rules) {
	r.name("bundle", e.Bundle)
	r.text("reason", e.Reason)
}

// ChangeAccepted says that the level changed at a run, as expected. No reference reaches back past it.
type ChangeAccepted struct{ Selection }

// Type returns [TypeChangeAccepted].
func (*ChangeAccepted) Type() Type { return TypeChangeAccepted }

func (e *ChangeAccepted) check(r *rules) { e.checkSelection(r) }

// DistributionReset says that the noise before a run no longer applies. No reference reaches back past it.
type DistributionReset struct{ Selection }

// Type returns [TypeDistributionReset].
func (*DistributionReset) Type() Type { return TypeDistributionReset }

func (e *DistributionReset) check(r *rules) { e.checkSelection(r) }

// SeriesLinked says that some series continue others, as after a rename or on a new machine.
type SeriesLinked struct {
	Links  []Link `json:"links"`
	Reason string `json:"reason"`
}

// Link gives the series To the history of the series From.
type Link struct {
	From SeriesRef `json:"from"`
	To   SeriesRef `json:"to"`
}

// Type returns [TypeSeriesLinked].
func (*SeriesLinked) Type() Type { return TypeSeriesLinked }

// Why returns the reason.
func (e *SeriesLinked) Why() string { return e.Reason }

func (e *SeriesLinked) check(r *rules) {
	r.require("links", len(e.Links) > 0)
	for i, link := range e.Links {
		r.within("links", i, func() {
			link.From.check(r, "from.")
			link.To.check(r, "to.")
			if link.From.Series == link.To.Series {
				r.failf("to", "is the same series as from")
			}
		})
	}
	r.text("reason", e.Reason)
}

// CorrectionRevoked undoes a [Correction], which can then be made again.
type CorrectionRevoked struct {
	Correction ID     `json:"correction"`
	Reason     string `json:"reason,omitzero"`
}

// Type returns [TypeCorrectionRevoked].
func (*CorrectionRevoked) Type() Type { return TypeCorrectionRevoked }

func (e *CorrectionRevoked) check(r *rules) {
	r.token("correction", string(e.Correction))
	r.optionalText("reason", e.Reason)
}
