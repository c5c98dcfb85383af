package server

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/common/expfmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/series"
)

// Each set of labels is a series in Prometheus' memory, so one answer has only so many benchmarks, and as many regressions.
const defaultGauges, maxGauges, maxLabelBytes = 2000, 20_000, 256

const prometheusText = "text/plain"

// getProjectMetrics gives two queries' answers in Prometheus' text format.
var getProjectMetrics = handler{gives: []content{{media: prometheusText}}, bind: func(c *call) (wire.Params, func() error) {
	var pick series.Selector
	limit := defaultGauges
	params := append(wire.Selector("", &pick),
		wire.Count("limit", &limit, fmt.Sprintf("The most series, and the most regressions; by default %d, and at most %d", defaultGauges, maxGauges)))
	return params, func() error {
		if limit < 1 || limit > maxGauges {
			return wire.Problemf(wire.Invalid, "limit must be from 1 to %d", maxGauges)
		}
		text, err := await(c, func() ([]byte, error) { return projectMetrics(c, pick, limit) })
		if err != nil {
			return err
		}
		return c.send(string(expfmt.NewFormat(expfmt.TypeTextPlain)), text)
	}
}}

func projectMetrics(c *call, pick series.Selector, limit int) ([]byte, error) {
	position, err := c.ledger.Position(c.ctx, ledger.AsOf{})
	if err != nil {
		return nil, err
	}
	scope := ledger.Scope{Project: c.scope.Project, AsOf: ledger.AtPosition(position)}
	// A misspelt project must fail the scrape, and not look like one without regressions.
	if _, err := c.ledger.Run(c.ctx, scope, events.LastRun); err != nil {
		return nil, err
	}
	latest, err := c.ledger.History(c.ctx, scope, ledger.SeriesFilter{Selector: pick, Limit: limit + 1, Last: 1, Counted: true})
	if err != nil {
		return nil, err
	}
	open, err := c.ledger.OpenRegressions(c.ctx, scope)
	if err != nil {
		return nil, err
	}
	return gaugeText(scope.Project, latest, open, limit)
}

func gaugeText(project string, latest []series.Series, open []analysis.Regression, limit int) ([]byte, error) {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return promauto.With(registry).NewGaugeVec(prometheus.GaugeOpts{
			Namespace: wire.Product, Name: name, Help: help, ConstLabels: prometheus.Labels{"project": label(events.Untoken(project))},
		}, labels)
	}
	ofSeries := []string{"series", "benchmark", "parameters", "quantity", "unit", "suite", "machine"}
	values := gauge("latest_value", "A series' latest result that counts, on the default branch, in base units; NaN if it has no value.", ofSeries...)
	times := gauge("latest_timestamp_seconds", "When that result was measured.", "series")
	for _, s := range latest[:min(len(latest), limit)] {
		subject := analysis.Subject{
			Workload: analysis.Workload{Name: s.Workload.Name, Parameters: s.Workload.Parameters},
			Quantity: s.Quantity, Place: analysis.Place{Suite: s.Suite, Machine: s.Machine},
		}
		point, value := s.Points[0], math.NaN()
		if point.Value != nil {
			value = *point.Value
		}
		values.WithLabelValues(seriesLabels(s.Fingerprint, &subject, s.Unit)...).Set(value)
		times.WithLabelValues(s.Fingerprint).Set(float64(point.StartedAt.Std().Unix()))
	}
	effects := gauge("open_regression_ratio", "The size of an open regression: 0.1 is a value 10% above its reference.", append(ofSeries, "run", "revision")...)
	for _, r := range open[:min(len(open), limit)] {
		effects.WithLabelValues(append(seriesLabels(r.Series, &r.Subject, r.Unit), label(r.Run), label(events.Untoken(r.Revision)))...).Set(r.Effect)
	}
	gauge("open_regressions", "How many regressions are open on the default branch, whatever the limit.").WithLabelValues().Set(float64(len(open)))
	truncated := gauge("metrics_truncated", "1 if the limit left out some of this list.", "list")
	truncated.WithLabelValues("series").Set(float64(min(1, max(0, len(latest)-limit))))
	truncated.WithLabelValues("regressions").Set(float64(min(1, max(0, len(open)-limit))))

	families, err := registry.Gather()
	var text bytes.Buffer
	for i := 0; i < len(families) && err == nil; i++ {
		_, err = expfmt.MetricFamilyToText(&text, families[i])
	}
	return text.Bytes(), err
}

// seriesLabels start with the fingerprint, which tells series apart where the others are cut or alike.
func seriesLabels(fingerprint string, s *analysis.Subject, unit string) []string {
	var parameters []string
	for _, m := range s.Workload.Parameters.Members() {
		parameters = append(parameters, m.Name+"="+m.Text())
	}
	return []string{
		fingerprint, label(events.Untoken(s.Workload.Name)), label(strings.Join(parameters, ", ")),
		label(events.Untoken(s.Quantity)), label(unit), label(events.Untoken(s.Suite)), label(s.Machine),
	}
}

func label(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxLabelBytes)], "") }
