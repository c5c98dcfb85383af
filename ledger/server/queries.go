package server

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/changes"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/series"
)

// The handlers that ask the ledger.

var listProjects = list[string]{ask: whole(func(c *call) (wire.Params, func() ([]string, error)) {
	return nil, func() ([]string, error) {
		all, err := c.ledger.Projects(c.ctx, c.scope.AsOf)
		return slices.DeleteFunc(all, func(project string) bool { return !c.caller.sees(project) }), err
	}
})}

var listRuns = list[ledger.RunSummary]{
	ask: func(c *call) (wire.Params, func(uint64, int) ([]ledger.RunSummary, error)) {
		var f ledger.RunFilter
		return wire.Runs(&f.Suite, &f.Spec, &f.Implementation, &f.Machine, &f.Bundle, &f.Before), func(from uint64, most int) ([]ledger.RunSummary, error) {
			f.Before, f.Limit = cmp.Or(from, f.Before), most
			return c.ledger.Runs(c.ctx, c.scope, f)
		}
	},
	after: func(run *ledger.RunSummary) uint64 { return run.Position },
	csv:   sheet.Runs,
}

var listSeries = list[series.Series]{
	ask: func(c *call) (wire.Params, func(uint64, int) ([]series.Series, error)) {
		var f ledger.SeriesFilter
		params := append(wire.Selector("", &f.Selector), wire.Count("last", &f.Last, "The most points of each series; by default all"),
			wire.Text("branch", &f.Branch, "The branch to follow, or * for the runs of all; by default the repository's default branch"))
		return params, func(_ uint64, most int) ([]series.Series, error) {
			f.Limit, f.Last = most, min(f.Last, 1<<30)
			return c.ledger.History(c.ctx, c.scope, f)
		}
	},
	csv: sheet.Series,
}

var listSeriesInRun = list[series.Stored]{ask: whole(func(c *call) (wire.Params, func() ([]series.Stored, error)) {
	var pick series.Selector
	return wire.Selector("", &pick), func() ([]series.Stored, error) { return c.ledger.SeriesInRun(c.ctx, c.scope, c.values["run"], pick) }
})}

var listPairs = list[series.Pair]{ask: whole(func(c *call) (wire.Params, func() ([]series.Pair, error)) {
	var from, to series.Selector
	return slices.Concat(wire.Selector("from_", &from), wire.Selector("to_", &to)),
		func() ([]series.Pair, error) { return c.ledger.PairSeries(c.ctx, c.scope, from, to) }
})}

var (
	listStandings = specList((*ledger.Ledger).Standings, sheet.Standings)
	listVerdicts  = specList((*ledger.Ledger).Verdicts, sheet.Verdicts)
	listCoverage  = specList((*ledger.Ledger).Coverage, sheet.Coverage)

	listCorrections = projectList((*ledger.Ledger).Corrections, sheet.Corrections)
	listRegressions = projectList((*ledger.Ledger).OpenRegressions, nil)
	listBaselines   = projectList((*ledger.Ledger).Baselines, sheet.Baselines)
)

func specList[T any](fetch func(*ledger.Ledger, context.Context, ledger.Scope, ledger.SpecFilter) ([]T, error), csv func(*sheet.Writer, []T)) list[T] {
	return list[T]{csv: csv, ask: whole(func(c *call) (wire.Params, func() ([]T, error)) {
		var f ledger.SpecFilter
		return wire.Specs(&f.Spec, &f.Point, &f.Machine), func() ([]T, error) { return fetch(c.ledger, c.ctx, c.scope, f) }
	})}
}

func projectList[T any](fetch func(*ledger.Ledger, context.Context, ledger.Scope) ([]T, error), csv func(*sheet.Writer, []T)) list[T] {
	return list[T]{csv: csv, ask: whole(func(c *call) (wire.Params, func() ([]T, error)) {
		return nil, func() ([]T, error) { return fetch(c.ledger, c.ctx, c.scope) }
	})}
}

// named answers with what a wildcard of the path names.
func named[T any](wildcard string, fetch func(*ledger.Ledger, context.Context, ledger.Scope, string) (T, error)) handler {
	return answering(func(c *call) (wire.Params, func() (T, error)) {
		return wire.Params{c.asOf()}, func() (T, error) { return fetch(c.ledger, c.ctx, c.scope, c.values[wildcard]) }
	})
}

// comparing answers with a comparison of the path's run.
func comparing[Options, T any](params func(*Options) wire.Params,
	compare func(*ledger.Ledger, context.Context, ledger.Scope, string, Options) (T, error),
) handler {
	return answering(func(c *call) (wire.Params, func() (T, error)) {
		var o Options
		return append(params(&o), c.asOf()), func() (T, error) { return compare(c.ledger, c.ctx, c.scope, c.values["run"], o) }
	})
}

func findChanges(c *call) (wire.Params, func() (*changes.Report, error)) {
	o := changes.Options{MinEffect: 0.01}
	return append(wire.Changes(&o), c.asOf()), func() (*changes.Report, error) { return c.ledger.Changes(c.ctx, c.scope, o) }
}

func getIdentity(c *call) (wire.Params, func() (corrections.Correction, error)) {
	return wire.Params{c.asOf()}, func() (corrections.Correction, error) { return c.ledger.IdentityPolicy(c.ctx, c.scope) }
}

func getCorrection(c *call) (wire.Params, func() (corrections.Correction, error)) {
	return wire.Params{c.asOf()}, c.correction
}

// correction says of another project's correction just what it says where there is none.
func (c *call) correction() (corrections.Correction, error) {
	position, err := strconv.ParseUint(c.values["position"], 10, 64)
	if err != nil {
		return corrections.Correction{}, wire.Problemf(wire.Invalid, "%.40q is not a position", c.values["position"])
	}
	found, err := c.ledger.CorrectionAt(c.ctx, c.scope.AsOf, position)
	if err == nil && !c.caller.sees(found.Project) {
		return corrections.Correction{}, wire.Problemf(wire.NotFound, "there is no correction at position %d", position)
	}
	return found, err
}

func missingAncestry(c *call, body *wire.Ancestry) (wire.Params, func() (wire.Commits, error)) {
	return nil, func() (wire.Commits, error) {
		missing, err := c.ledger.MissingAncestry(c.ctx, c.scope.Project, body.Chains)
		return wire.Commits{Commits: missing}, err
	}
}

var getResults = handler{
	gives: []content{{media: wire.JSONLines}, {media: wire.CSV}},
	bind: func(c *call) (wire.Params, func() error) {
		var asCSV bool
		results := func(emit func(*events.Document) error) error {
			return c.ledger.Results(c.ctx, c.scope, c.values["run"], emit)
		}
		return wire.Params{c.asOf(), c.wantsCSV(&asCSV)}, func() error {
			if asCSV {
				return c.stream(wire.CSV, func(out io.Writer) error {
					w := sheet.NewWriter(out)
					return cmp.Or(results(sheet.Results(w)), w.Flush())
				})
			}
			return c.stream(wire.JSONLines, func(out io.Writer) error {
				return results(func(d *events.Document) error {
					line, err := wire.Marshal(d)
					err = cmp.Or(err, c.ctx.Err())
					if err == nil {
						_, err = out.Write(line)
					}
					return err
				})
			})
		}
	},
}

func checkEvents(c *call) (wire.Params, func() (*wire.Checked, error)) {
	var o comparator.Options
	return wire.Comparison(&o), func() (*wire.Checked, error) {
		batches, err := c.batches(c.scope.Project)
		if err != nil {
			return nil, err
		}
		if len(batches) != 1 {
			return nil, wire.Problemf(wire.BadInput, "a check takes one batch, not %d", len(batches))
		}
		return c.checkUnrecorded(batches[0], o)
	}
}
