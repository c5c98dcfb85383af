package ledger

import (
	"cmp"
	"context"
	"strconv"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/changes"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/standings"
)

// This file is the table of queries. Each has a declaration, a method, a line in an interface and,
// if it is a list, a CSV form. Its route, its OpenAPI entry and the client's request follow from
// the declaration (see table.go). Its role is read, unless it names another. After a change, run
//
//	go test ./ledger/server -run TestOpenAPI -update

// Reader says what was recorded.
type Reader interface {
	Position(ctx context.Context, asOf AsOf) (uint64, error)
	Projects(ctx context.Context, asOf AsOf) ([]string, error)
	Runs(ctx context.Context, s Scope, f RunFilter) ([]RunSummary, error)
	Run(ctx context.Context, s Scope, ref string) (*RunDetail, error)
	Results(ctx context.Context, s Scope, ref string, emit func(*events.Document) error) error
	RetractedResults(ctx context.Context, s Scope, ref string) ([]events.ResultRef, error)
	Attachment(ctx context.Context, s Scope, ref, name string) ([]byte, error)
	RunSamples(ctx context.Context, s Scope, ref string) (*Samples, error)
	History(ctx context.Context, s Scope, f SeriesFilter) ([]series.Series, error)
	SeriesInRun(ctx context.Context, s Scope, ref string, pick series.Selector) ([]series.Stored, error)
	PairSeries(ctx context.Context, s Scope, from, to series.Selector) ([]series.Pair, error)
	Standings(ctx context.Context, s Scope, f SpecFilter) ([]standings.Board, error)
	Verdicts(ctx context.Context, s Scope, f SpecFilter) ([]standings.Current, error)
	Coverage(ctx context.Context, s Scope, f SpecFilter) ([]standings.Coverage, error)
	Corrections(ctx context.Context, s Scope) ([]corrections.Correction, error)
	CorrectionAt(ctx context.Context, asOf AsOf, position uint64) (corrections.Correction, error)
	IdentityPolicy(ctx context.Context, s Scope) (corrections.Correction, error)
	Baselines(ctx context.Context, s Scope) ([]Baseline, error)
	BaselineSamples(ctx context.Context, s Scope, name string) (*Samples, error)
}

// Comparer says what changed.
type Comparer interface {
	CompareHistory(ctx context.Context, s Scope, ref string, o comparator.Options) (*comparator.Report, error)
	CompareRun(ctx context.Context, s Scope, ref string, o comparator.RunOptions) (*comparator.RunReport, error)
	Check(ctx context.Context, s Scope, ref string, o comparator.Options) (*checks.Result, error)
	CheckUnrecorded(ctx context.Context, project string, b *events.Batch, o comparator.Options) (*checks.Result, Receipt, error)
	OpenRegressions(ctx context.Context, s Scope) ([]analysis.Regression, error)
	Changes(ctx context.Context, s Scope, o changes.Options) (*changes.Report, error)
}

var listProjects = declare(&list[none, string]{
	Route:  wire.Route{ID: "listProjects", Path: wire.Root + "/projects", Confined: true, Summary: "List projects"},
	answer: projects,
})

// Projects lists the projects that have events, by name.
func (q queries) Projects(ctx context.Context, asOf AsOf) ([]string, error) {
	return listProjects.ask(ctx, q, Scope{AsOf: asOf}, "", none{})
}

var listRuns = declare(&list[RunFilter, RunSummary]{
	Route: wire.Route{ID: "listRuns", Path: wire.ProjectPath + "/runs", Summary: "List runs, the one recorded last first"},
	params: func(f *RunFilter) wire.Params {
		return wire.Params{
			wire.Text("suite", &f.Suite, "Only this suite"),
			wire.Text("spec", &f.Spec, "Only this spec: its id, or its name for every version"),
			wire.Text("implementation", &f.Implementation, "Only this implementation"),
			wire.Text("machine", &f.Machine, "Only this machine"),
			wire.Text("bundle", &f.Bundle, "Only what this bundle judged"),
			wire.Text("branch", &f.Branch, "Only what was recorded on this branch"),
			wire.Text("decision", (*string)(&f.Decision), "Only runs whose newest recorded check said pass, reject or undecided"),
			wire.Count("before", &f.Before, "Only runs that began before this position"),
		}
	},
	limit:  func(f *RunFilter) *int { return &f.Limit },
	start:  func(f *RunFilter) *uint64 { return &f.Before },
	after:  func(run *RunSummary) uint64 { return run.Position },
	csv:    RunsCSV,
	answer: runSummaries,
})

// Runs lists runs, the one recorded last first.
func (q queries) Runs(ctx context.Context, s Scope, f RunFilter) ([]RunSummary, error) {
	return listRuns.ask(ctx, q, s, "", f)
}

// RunsCSV writes a row for each run.
func RunsCSV(w *sheet.Writer, all []RunSummary) {
	w.Header("run kind position started_at suite spec implementation revision machine results failed skipped verdict complete retracted decision branch")
	for _, r := range all {
		w.Row(sheet.Text(r.Key), sheet.Text(r.Kind), sheet.Int(r.Position), sheet.Of(r.StartedAt),
			sheet.Name(r.Suite), sheet.Text(r.Spec), sheet.Text(r.Implementation),
			sheet.Text(cmp.Or(r.Revision.Key, r.Submission)), sheet.Text(r.Machine),
			sheet.Int(r.Counts.Results), sheet.Int(r.Counts.Failed), sheet.Int(r.Counts.Skipped),
			sheet.Text(r.Verdict), sheet.Bool(r.Complete), sheet.Bool(r.Retraction != nil), sheet.Text(r.Decision), sheet.Text(r.Branch))
	}
}

var getRun = declare(&single[none, *RunDetail]{
	Route:  wire.Route{ID: "getRun", Path: wire.RunPath, Summary: "Get all about a run"},
	answer: onRun(runDetail),
})

// Run returns a run. ref is a run key, a unique prefix of one, or [events.LastRun].
func (q queries) Run(ctx context.Context, s Scope, ref string) (*RunDetail, error) {
	return getRun.ask(ctx, q, s, ref, none{})
}

var getSamples = declare(&single[none, *Samples]{
	Route:  wire.Route{ID: "getSamples", Path: wire.RunPath + "/samples", ReadsLog: true, Summary: "Get a run's samples, series by series"},
	answer: runSamples,
})

// RunSamples returns a run. ref is as for [Ledger.Run].
func (q queries) RunSamples(ctx context.Context, s Scope, ref string) (*Samples, error) {
	return getSamples.ask(ctx, q, s, ref, none{})
}

var listRetracted = declare(&list[none, events.ResultRef]{
	Route:  wire.Route{ID: "listRetracted", Path: wire.RunPath + "/retracted", Summary: "List the results of a run that were retracted series by series"},
	answer: onRun(retractedRefs),
})

// RetractedResults names those of a run that were retracted series by series. The run says if it is retracted as a whole.
func (q queries) RetractedResults(ctx context.Context, s Scope, ref string) ([]events.ResultRef, error) {
	return listRetracted.ask(ctx, q, s, ref, none{})
}

var listSeries = declare(&list[SeriesFilter, series.Series]{
	Route: wire.Route{ID: "listSeries", Path: wire.ProjectPath + "/series", Summary: "List series with their points"},
	params: func(f *SeriesFilter) wire.Params {
		return append(wire.Selector("", &f.Selector),
			wire.Text("fingerprint", &f.Fingerprint, "Only the series whose fingerprints start with this"),
			wire.Count("last", &f.Last, "The most points of each series; by default all"),
			wire.Flag("counted", &f.Counted, "Leave out the points that are retracted, superseded or replays"),
			wire.Text("branch", &f.Branch, "The branch to follow, or * for the runs of all; by default the repository's default branch"))
	},
	limit:  func(f *SeriesFilter) *int { return &f.Limit },
	csv:    SeriesCSV,
	answer: onView(seriesHistory),
})

// History returns series with their points, by workload name.
func (q queries) History(ctx context.Context, s Scope, f SeriesFilter) ([]series.Series, error) {
	return listSeries.ask(ctx, q, s, "", f)
}

// SeriesCSV writes a row for each point.
func SeriesCSV(w *sheet.Writer, all []series.Series) {
	w.Header("series name parameters quantity unit suite machine run revision time started_at status value min max samples excluded")
	for _, s := range all {
		for _, p := range s.Points {
			w.Row(sheet.Text(s.Fingerprint), sheet.Name(s.Workload.Name), sheet.Of(s.Workload.Parameters),
				sheet.Name(s.Quantity), sheet.Text(s.Unit), sheet.Name(s.Suite), sheet.Text(s.Machine),
				sheet.Text(p.Run), sheet.Name(p.Revision), sheet.Of(p.Time), sheet.Of(p.StartedAt),
				sheet.Text(p.Status), sheet.Float(p.Value), sheet.Float(p.Min), sheet.Float(p.Max), sheet.Int(p.Samples), sheet.Text(p.Excluded))
		}
	}
}

var listSeriesOfRun = declare(&list[series.Selector, series.Stored]{
	Route:  wire.Route{ID: "listSeriesOfRun", Path: wire.RunPath + "/series", Summary: "List the series that a run has results in"},
	params: func(s *series.Selector) wire.Params { return wire.Selector("", s) },
	answer: onRun(seriesInRun),
})

// SeriesInRun returns the series of a run that a selector picks, by workload name.
func (q queries) SeriesInRun(ctx context.Context, s Scope, ref string, pick series.Selector) ([]series.Stored, error) {
	return listSeriesOfRun.ask(ctx, q, s, ref, pick)
}

var listPairs = declare(&list[linkEnds, series.Pair]{
	Route: wire.Route{ID: "listPairs", Path: wire.ProjectPath + "/pairs", Summary: "List the series that a link would join"},
	params: func(e *linkEnds) wire.Params {
		return append(wire.Selector("from_", &e.from), wire.Selector("to_", &e.to)...)
	},
	answer: onView(func(v *projections.View, q question[linkEnds]) ([]series.Pair, error) {
		return series.NewReader(v, q.Project).Pairs(q.options.from, q.options.to)
	}),
})

// PairSeries matches old series with the new ones that would continue them.
func (q queries) PairSeries(ctx context.Context, s Scope, from, to series.Selector) ([]series.Pair, error) {
	return listPairs.ask(ctx, q, s, "", linkEnds{from, to})
}

type linkEnds struct{ from, to series.Selector }

var listStandings = declare(&list[SpecFilter, standings.Board]{
	Route:  wire.Route{ID: "listStandings", Path: wire.ProjectPath + "/standings", Summary: "List the ranked boards"},
	params: specParams,
	csv:    StandingsCSV,
	answer: onSpecs(standings.Boards),
})

// Standings returns a board for each spec, point, machine and category.
func (q queries) Standings(ctx context.Context, s Scope, f SpecFilter) ([]standings.Board, error) {
	return listStandings.ask(ctx, q, s, "", f)
}

// StandingsCSV writes a row for each implementation on each board.
func StandingsCSV(w *sheet.Writer, all []standings.Board) {
	w.Header("spec point machine category rank implementation seconds throughput state reason run timing reported_by clock older_code ranked_as")
	for _, b := range all {
		row := func(rest ...sheet.Field) {
			w.Row(append([]sheet.Field{sheet.Text(b.Spec), sheet.Text(b.Point), sheet.Text(b.Machine), sheet.Text(b.Category)}, rest...)...)
		}
		for _, r := range b.Ranked {
			row(sheet.Int(r.Rank), sheet.Text(r.Implementation), sheet.Float(&r.Seconds), sheet.Nonzero(r.Throughput),
				sheet.Text(standings.StateRanked), sheet.Field{}, sheet.Text(r.Run),
				sheet.Text(b.Timing), sheet.Text(r.ReportedBy), sheet.Text(r.Clock), sheet.Bool(r.OlderCode), sheet.Nonzero(r.RankedAs))
		}
		for _, u := range b.Unranked {
			row(sheet.Field{}, sheet.Text(u.Implementation), sheet.Field{}, sheet.Field{},
				sheet.Text(u.State), sheet.Text(u.Reason), sheet.Text(u.Run), sheet.Text(b.Timing), sheet.Field{}, sheet.Field{}, sheet.Field{}, sheet.Field{})
		}
	}
}

var listVerdicts = declare(&list[SpecFilter, standings.Current]{
	Route:  wire.Route{ID: "listVerdicts", Path: wire.ProjectPath + "/verdicts", Summary: "List the current verdicts"},
	params: specParams,
	csv:    VerdictsCSV,
	answer: onSpecs(standings.Verdicts),
})

// Verdicts returns the current verdict of each implementation, at each point and
// on each machine where it ran.
func (q queries) Verdicts(ctx context.Context, s Scope, f SpecFilter) ([]standings.Current, error) {
	return listVerdicts.ask(ctx, q, s, "", f)
}

// VerdictsCSV writes a row for each current verdict.
func VerdictsCSV(w *sheet.Writer, all []standings.Current) {
	w.Header("spec implementation machine category point verdict passed failed lost seconds state reason run timing reported_by clock")
	for _, v := range all {
		w.Row(sheet.Text(v.Spec), sheet.Text(v.Implementation), sheet.Text(v.Machine), sheet.Text(v.Category),
			sheet.Text(v.Point), sheet.Text(v.Verdict), sheet.Int(v.Passed), sheet.Int(v.Failed), sheet.Int(v.Lost),
			sheet.Nonzero(v.Seconds), sheet.Text(v.State), sheet.Text(v.Reason), sheet.Text(v.Run),
			sheet.Text(v.Timing), sheet.Text(v.ReportedBy), sheet.Text(v.Clock))
	}
}

var listCoverage = declare(&list[SpecFilter, standings.Coverage]{
	Route:  wire.Route{ID: "listCoverage", Path: wire.ProjectPath + "/coverage", Summary: "List what implementations claim, beside what runs confirm"},
	params: specParams,
	csv:    CoverageCSV,
	answer: onSpecs(standings.Covered),
})

// Coverage returns what each implementation claims, beside what runs have confirmed.
func (q queries) Coverage(ctx context.Context, s Scope, f SpecFilter) ([]standings.Coverage, error) {
	return listCoverage.ask(ctx, q, s, "", f)
}

// CoverageCSV writes a row for each point, or one for an implementation that has none.
func CoverageCSV(w *sheet.Writer, all []standings.Coverage) {
	w.Header("spec implementation claim point claimed confirmed confirmed_by current")
	for _, one := range all {
		spec, name, claim := sheet.Text(one.Spec), sheet.Text(one.Implementation), sheet.Of(one.Claim)
		for _, p := range one.Points {
			w.Row(spec, name, claim, sheet.Text(p.Name), sheet.Bool(p.Claimed), sheet.Bool(p.Confirmed),
				sheet.Text(p.ConfirmedBy), sheet.Text(sheet.CurrentText(p)))
		}
		if len(one.Points) == 0 {
			w.Row(spec, name, claim)
		}
	}
}

func specParams(f *SpecFilter) wire.Params {
	return wire.Params{
		wire.Text("spec", &f.Spec, "Only this spec: its id, or its name for every version"),
		wire.Text("point", &f.Point, "Only this point, such as N1024-L2"),
		wire.Text("machine", &f.Machine, "Only this machine"),
	}
}

var listCorrections = declare(&list[none, corrections.Correction]{
	Route: wire.Route{ID: "listCorrections", Path: wire.ProjectPath + "/corrections", Summary: "List corrections, oldest first"},
	csv:   CorrectionsCSV,
	answer: onView(func(v *projections.View, q question[none]) ([]corrections.Correction, error) {
		return corrections.All(v, q.Project), nil
	}),
})

// Corrections lists a project's corrections, revoked ones too, oldest first.
func (q queries) Corrections(ctx context.Context, s Scope) ([]corrections.Correction, error) {
	return listCorrections.ask(ctx, q, s, "", none{})
}

// CorrectionsCSV writes a row for each correction.
func CorrectionsCSV(w *sheet.Writer, all []corrections.Correction) {
	w.Header("position type what time author reason revoked_at")
	for _, one := range all {
		var revoked sheet.Field
		if one.Revoked != nil {
			revoked = sheet.Int(one.Revoked.Position)
		}
		w.Row(sheet.Int(one.Position), sheet.Text(one.Type), sheet.Text(sheet.CorrectionText(&one)),
			sheet.Of(one.Time), sheet.Text(one.Author), sheet.Text(one.Reason), revoked)
	}
}

var getCorrection = declare(&single[none, corrections.Correction]{
	Route:  wire.Route{ID: "getCorrection", Path: wire.Root + "/corrections/{position}", Confined: true, Summary: "Get the correction at a position"},
	answer: correctionAt,
})

// CorrectionAt returns the correction at a position, whatever its project.
func (q queries) CorrectionAt(ctx context.Context, asOf AsOf, position uint64) (corrections.Correction, error) {
	return getCorrection.ask(ctx, q, Scope{AsOf: asOf}, strconv.FormatUint(position, 10), none{})
}

var getIdentity = declare(&single[none, corrections.Correction]{
	Route: wire.Route{ID: "getIdentity", Path: wire.ProjectPath + "/identity", Summary: "Get the identity policy"},
	answer: onView(func(v *projections.View, q question[none]) (corrections.Correction, error) {
		return corrections.Policy(v, q.Project), nil
	}),
})

// IdentityPolicy returns the declaration of the policy in force. That of a project
// which has declared none has the default policy's name and nothing else.
func (q queries) IdentityPolicy(ctx context.Context, s Scope) (corrections.Correction, error) {
	return getIdentity.ask(ctx, q, s, "", none{})
}

var listBaselines = declare(&list[none, Baseline]{
	Route:  wire.Route{ID: "listBaselines", Path: wire.ProjectPath + "/baselines", Summary: "List the pinned runs"},
	csv:    BaselinesCSV,
	answer: onView(pinnedRuns),
})

// Baselines lists a project's baselines, by name.
func (q queries) Baselines(ctx context.Context, s Scope) ([]Baseline, error) {
	return listBaselines.ask(ctx, q, s, "", none{})
}

// BaselinesCSV writes a row for each pinned run.
func BaselinesCSV(w *sheet.Writer, all []Baseline) {
	w.Header("name run revision machine started_at saved_at author reason position retracted")
	for _, b := range all {
		run := &b.Pinned
		w.Row(sheet.Text(b.Name), sheet.Text(b.Run), sheet.Text(cmp.Or(run.Revision.Key, run.Submission)), sheet.Text(run.Machine),
			sheet.Of(run.StartedAt), sheet.Of(b.SavedAt), sheet.Text(b.Author), sheet.Text(b.Reason),
			sheet.Int(b.Position), sheet.Bool(run.Retraction != nil))
	}
}

var getBaseline = declare(&single[none, *Samples]{
	Route:  wire.Route{ID: "getBaseline", Path: wire.ProjectPath + "/baselines/{name}", ReadsLog: true, Summary: "Get a baseline with its samples"},
	answer: baselineSamples,
})

// BaselineSamples returns the run that a name pins, as it was when pinned: a shard
// sent again later does not move the baseline. Retractions count whenever they came.
func (q queries) BaselineSamples(ctx context.Context, s Scope, name string) (*Samples, error) {
	return getBaseline.ask(ctx, q, s, name, none{})
}

var compareHistory = declare(&single[comparator.Options, *comparator.Report]{
	Route:  wire.Route{ID: "compareHistory", Path: wire.RunPath + "/compare/history", Form: true, Summary: "Compare a run with its history"},
	params: wire.Comparison,
	answer: historyComparison,
})

// CompareHistory compares each series of a run with the points that precede it.
func (q queries) CompareHistory(ctx context.Context, s Scope, ref string, o comparator.Options) (*comparator.Report, error) {
	return compareHistory.ask(ctx, q, s, ref, o)
}

var compareRun = declare(&single[comparator.RunOptions, *comparator.RunReport]{
	Route:  wire.Route{ID: "compareRun", Path: wire.RunPath + "/compare/run", Form: true, ReadsLog: true, Summary: "Compare the two sides of a run"},
	params: wire.Sides,
	answer: sidesComparison,
})

// CompareRun compares the two sides that a run measured, round by round. A failed
// invariant is part of the answer, and no error.
func (q queries) CompareRun(ctx context.Context, s Scope, ref string, o comparator.RunOptions) (*comparator.RunReport, error) {
	return compareRun.ask(ctx, q, s, ref, o)
}

var checkRun = declare(&single[comparator.Options, *checks.Result]{
	Route:  wire.Route{ID: "checkRun", Path: wire.RunPath + "/check", Form: true, Summary: "Decide on a recorded run by its history and a policy"},
	params: wire.Comparison,
	answer: decision,
})

// Check decides on a run by a policy: against its history or, if it is paired, between its sides.
func (q queries) Check(ctx context.Context, s Scope, ref string, o comparator.Options) (*checks.Result, error) {
	return checkRun.ask(ctx, q, s, ref, o)
}

var listRegressions = declare(&list[none, analysis.Regression]{
	Route:  wire.Route{ID: "listRegressions", Path: wire.ProjectPath + "/regressions", Summary: "List the regressions that are open on the default branch, worst first"},
	csv:    regressionsCSV,
	answer: openRegressions,
})

// OpenRegressions returns those that are open on the default branch, worst first.
func (q queries) OpenRegressions(ctx context.Context, s Scope) ([]analysis.Regression, error) {
	return listRegressions.ask(ctx, q, s, "", none{})
}

func regressionsCSV(w *sheet.Writer, all []analysis.Regression) {
	w.Header("series name parameters quantity unit suite machine run revision branch reference value effect threshold provisional age")
	for _, r := range all {
		w.Row(sheet.Text(r.Series), sheet.Name(r.Workload.Name), sheet.Of(r.Workload.Parameters), sheet.Name(r.Quantity), sheet.Text(r.Unit),
			sheet.Name(r.Suite), sheet.Text(r.Machine), sheet.Text(r.Run), sheet.Name(r.Revision), sheet.Text(r.Branch),
			sheet.Float(&r.Reference), sheet.Float(&r.Value), sheet.Float(&r.Effect), sheet.Float(&r.Threshold), sheet.Bool(r.Provisional), sheet.Int(r.Age))
	}
}

var findChanges = declare(&single[changes.Options, *changes.Report]{
	Route: wire.Route{ID: "findChanges", Path: wire.ProjectPath + "/changes", Summary: "Find where series moved to a new level"},
	params: func(o *changes.Options) wire.Params {
		return append(wire.Selector("", &o.Selector),
			wire.Text("branch", &o.Branch, "The branch to follow; by default the repository's default branch"),
			wire.Ratio("min_effect", &o.MinEffect, "The smallest change to report; by default 0.01"))
	},
	defaults: changes.Options{MinEffect: changes.UsualMinEffect},
	answer:   onView(changePoints),
})

// Changes searches the whole history of series for moves to a new level.
func (q queries) Changes(ctx context.Context, s Scope, o changes.Options) (*changes.Report, error) {
	return findChanges.ask(ctx, q, s, "", o)
}

var proveRun = declare(&single[none, *proof.Proof]{
	Route:  wire.Route{ID: "proveRun", Path: wire.RunPath + "/proof", ReadsLog: true, Summary: "Get the proof that a run is in the log"},
	answer: runProof,
})

// Prove returns the proof of a run that is finished, sealed or decided on, under a checkpoint of the scope's moment.
func (q queries) Prove(ctx context.Context, s Scope, ref string) (*proof.Proof, error) {
	return proveRun.ask(ctx, q, s, ref, none{})
}

var listTokens = declare(&list[none, Token]{
	Route:    wire.Route{ID: "listTokens", Path: wire.Root + "/tokens", Role: string(RoleAdmin), Confined: true, Summary: "List tokens, without their secrets"},
	timeless: true,
	answer:   allTokens,
})

// Tokens lists the tokens, revoked ones too, oldest first.
func (q queries) Tokens(ctx context.Context) ([]Token, error) {
	return listTokens.ask(ctx, q, Scope{}, "", none{})
}
