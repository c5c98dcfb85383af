package ledger

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/changes"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/standings"
)

// The client's side of each route.

func asking(asOf AsOf, params wire.Params, segments ...string) exchange {
	return exchange{path: wire.Path(segments...), params: append(params, wire.Fixed("as_of", asOf.String()))}
}

func (s Scope) asking(params wire.Params, segments ...string) exchange {
	return asking(s.AsOf, params, append([]string{"projects", s.Project}, segments...)...)
}

// asForm moves parameters to the body, since a policy or a base's ancestors may not fit in a URL.
func (x exchange) asForm() exchange {
	return exchange{method: http.MethodPost, path: x.path, body: []byte(x.params.Encode()), media: "application/x-www-form-urlencoded"}
}

// list asks for limit items, or for all if that is 0.
func list[T any](ctx context.Context, c *Client, limit int, x exchange) ([]T, error) {
	x.params = append(x.params, wire.Fixed("limit", strconv.Itoa(max(limit, 0))))
	page, err := fetch[wire.Page[T]](ctx, c, x)
	return page.Items, err
}

func postJSON[Answer, Body any](ctx context.Context, c *Client, x exchange, body Body) (answer Answer, err error) {
	if x.body, err = wire.Marshal(body); err != nil {
		return answer, err
	}
	x.method, x.media = http.MethodPost, wire.JSON
	return fetch[Answer](ctx, c, x)
}

func postBatches[Answer any](ctx context.Context, c *Client, x exchange, batches ...*events.Batch) (answer Answer, err error) {
	for _, b := range batches {
		if x.body, err = b.AppendBinary(x.body); err != nil {
			return answer, err
		}
	}
	x.method, x.media = http.MethodPost, wire.Batches
	return fetch[Answer](ctx, c, x)
}

// Append is [Ledger.Append]. All the batches travel in one request, within the server's limit on its size.
func (c *Client) Append(ctx context.Context, batches ...*events.Batch) (Receipt, error) {
	r, err := postBatches[wire.Receipt](ctx, c, exchange{path: wire.Path("events")}, batches...)
	if p, ok := errors.AsType[*Problem](err); ok && p.Stored != nil {
		r = *p.Stored
	}
	return r.Admitted(), err
}

// DryRun is [Ledger.DryRun].
func (c *Client) DryRun(ctx context.Context, b *events.Batch) (Receipt, error) {
	r, err := postBatches[wire.Receipt](ctx, c, exchange{path: wire.Path("events"), params: wire.Params{wire.Fixed("dry_run", "true")}}, b)
	return r.Admitted(), err
}

// MissingAncestry is [Ledger.MissingAncestry].
func (c *Client) MissingAncestry(ctx context.Context, project string, chains []events.Chain) ([]string, error) {
	missing, err := postJSON[wire.Commits](ctx, c, exchange{path: wire.Path("projects", project, "missing-ancestry")}, wire.Ancestry{Chains: chains})
	return missing.Commits, err
}

// Position is [Ledger.Position]. Every page of a list says where it is.
func (c *Client) Position(ctx context.Context, asOf AsOf) (uint64, error) {
	page, err := fetch[wire.Page[string]](ctx, c, asking(asOf, wire.Params{wire.Fixed("limit", "1")}, "projects"))
	return page.Position, err
}

// Projects is [Ledger.Projects].
func (c *Client) Projects(ctx context.Context, asOf AsOf) ([]string, error) {
	return list[string](ctx, c, 0, asking(asOf, nil, "projects"))
}

// Runs is [Ledger.Runs].
func (c *Client) Runs(ctx context.Context, s Scope, f RunFilter) ([]RunSummary, error) {
	return list[RunSummary](ctx, c, f.Limit, s.asking(wire.Runs(&f.Suite, &f.Spec, &f.Implementation, &f.Machine, &f.Bundle, &f.Before), "runs"))
}

// Run is [Ledger.Run].
func (c *Client) Run(ctx context.Context, s Scope, ref string) (*RunDetail, error) {
	return fetch[*RunDetail](ctx, c, s.asking(nil, "runs", ref))
}

// Results is [Ledger.Results].
func (c *Client) Results(ctx context.Context, s Scope, ref string, emit func(*events.Document) error) error {
	x := s.asking(nil, "runs", ref, "results")
	x.accept = wire.JSONLines
	return c.send(ctx, x, func(body io.Reader) error { return wire.ReadLines(body, emit) })
}

// RunSamples is [Ledger.RunSamples].
func (c *Client) RunSamples(ctx context.Context, s Scope, ref string) (*Samples, error) {
	return fetch[*Samples](ctx, c, s.asking(nil, "runs", ref, "samples"))
}

// History is [Ledger.History].
func (c *Client) History(ctx context.Context, s Scope, f SeriesFilter) ([]series.Series, error) {
	return list[series.Series](ctx, c, f.Limit, s.asking(append(wire.Selector("", &f.Selector), wire.Count("last", &f.Last, ""), wire.Text("branch", &f.Branch, "")), "series"))
}

// SeriesInRun is [Ledger.SeriesInRun].
func (c *Client) SeriesInRun(ctx context.Context, s Scope, ref string, pick series.Selector) ([]series.Stored, error) {
	return list[series.Stored](ctx, c, 0, s.asking(wire.Selector("", &pick), "runs", ref, "series"))
}

// PairSeries is [Ledger.PairSeries].
func (c *Client) PairSeries(ctx context.Context, s Scope, from, to series.Selector) ([]series.Pair, error) {
	return list[series.Pair](ctx, c, 0, s.asking(slices.Concat(wire.Selector("from_", &from), wire.Selector("to_", &to)), "pairs"))
}

// Standings is [Ledger.Standings].
func (c *Client) Standings(ctx context.Context, s Scope, f SpecFilter) ([]standings.Board, error) {
	return list[standings.Board](ctx, c, 0, s.asking(wire.Specs(&f.Spec, &f.Point, &f.Machine), "standings"))
}

// Verdicts is [Ledger.Verdicts].
func (c *Client) Verdicts(ctx context.Context, s Scope, f SpecFilter) ([]standings.Current, error) {
	return list[standings.Current](ctx, c, 0, s.asking(wire.Specs(&f.Spec, &f.Point, &f.Machine), "verdicts"))
}

// Coverage is [Ledger.Coverage].
func (c *Client) Coverage(ctx context.Context, s Scope, f SpecFilter) ([]standings.Coverage, error) {
	return list[standings.Coverage](ctx, c, 0, s.asking(wire.Specs(&f.Spec, &f.Point, &f.Machine), "coverage"))
}

// Corrections is [Ledger.Corrections].
func (c *Client) Corrections(ctx context.Context, s Scope) ([]corrections.Correction, error) {
	return list[corrections.Correction](ctx, c, 0, s.asking(nil, "corrections"))
}

// CorrectionAt is [Ledger.CorrectionAt].
func (c *Client) CorrectionAt(ctx context.Context, asOf AsOf, position uint64) (corrections.Correction, error) {
	return fetch[corrections.Correction](ctx, c, asking(asOf, nil, "corrections", strconv.FormatUint(position, 10)))
}

// IdentityPolicy is [Ledger.IdentityPolicy].
func (c *Client) IdentityPolicy(ctx context.Context, s Scope) (corrections.Correction, error) {
	return fetch[corrections.Correction](ctx, c, s.asking(nil, "identity"))
}

// Baselines is [Ledger.Baselines].
func (c *Client) Baselines(ctx context.Context, s Scope) ([]Baseline, error) {
	return list[Baseline](ctx, c, 0, s.asking(nil, "baselines"))
}

// BaselineSamples is [Ledger.BaselineSamples].
func (c *Client) BaselineSamples(ctx context.Context, s Scope, name string) (*Samples, error) {
	return fetch[*Samples](ctx, c, s.asking(nil, "baselines", name))
}

// CompareHistory is [Ledger.CompareHistory].
func (c *Client) CompareHistory(ctx context.Context, s Scope, ref string, o comparator.Options) (*comparator.Report, error) {
	return fetch[*comparator.Report](ctx, c, s.asking(wire.Comparison(&o), "runs", ref, "compare", "history").asForm())
}

// CompareRun is [Ledger.CompareRun].
func (c *Client) CompareRun(ctx context.Context, s Scope, ref string, o comparator.RunOptions) (*comparator.RunReport, error) {
	return fetch[*comparator.RunReport](ctx, c, s.asking(wire.Sides(&o), "runs", ref, "compare", "run").asForm())
}

// Check is [Ledger.Check].
func (c *Client) Check(ctx context.Context, s Scope, ref string, o comparator.Options) (*checks.Result, error) {
	return fetch[*checks.Result](ctx, c, s.asking(wire.Comparison(&o), "runs", ref, "check").asForm())
}

// CheckUnrecorded is [Ledger.CheckUnrecorded].
func (c *Client) CheckUnrecorded(ctx context.Context, project string, b *events.Batch, o comparator.Options) (*checks.Result, Receipt, error) {
	checked, err := postBatches[wire.Checked](ctx, c, exchange{path: wire.Path("projects", project, "check-events"), params: wire.Comparison(&o)}, b)
	if err != nil {
		return nil, Receipt{}, err
	}
	return &checked.Result, checked.Receipt.Admitted(), nil
}

// OpenRegressions is [Ledger.OpenRegressions].
func (c *Client) OpenRegressions(ctx context.Context, s Scope) ([]analysis.Regression, error) {
	return list[analysis.Regression](ctx, c, 0, s.asking(nil, "regressions"))
}

// Changes is [Ledger.Changes].
func (c *Client) Changes(ctx context.Context, s Scope, o changes.Options) (*changes.Report, error) {
	return fetch[*changes.Report](ctx, c, s.asking(wire.Changes(&o), "changes"))
}

// CreateToken is [Ledger.CreateToken]. It is the one request that is not sent again
// after a broken connection, since that could leave a token that nobody knows of.
func (c *Client) CreateToken(ctx context.Context, g Grant) (IssuedToken, error) {
	return postJSON[IssuedToken](ctx, c, exchange{path: wire.Path("tokens"), once: true}, g)
}

// Tokens is [Ledger.Tokens].
func (c *Client) Tokens(ctx context.Context) ([]Token, error) {
	return list[Token](ctx, c, 0, exchange{path: wire.Path("tokens")})
}

// RevokeToken is [Ledger.RevokeToken].
func (c *Client) RevokeToken(ctx context.Context, id string) (Token, error) {
	return fetch[Token](ctx, c, exchange{method: http.MethodDelete, path: wire.Path("tokens", TokenID(id))})
}
