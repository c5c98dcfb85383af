package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
)

func TestAProjectsMetricsAreItsLatestValuesAndOpenRegressions(t *testing.T) {
	s := newSite(t, Options{})
	const hostile = `a"}\` + "é"
	record := func(n int, seconds string) {
		text := strings.NewReplacer(`[1,2]`, "["+seconds+"]", "01-01T", fmt.Sprintf("01-%02dT", n), `"unknown"`, `"clean"`,
			`"unit":"s"`, `"unit":"s","direction":"lower-is-better"`,
			`"subject_dirty"`, fmt.Sprintf(`"subject_tree":"%040d","benchmark_tree":"%040[1]d","subject_dirty"`, n))
		key := fmt.Sprintf("r%02d", n)
		s.add("codec", text.Replace(run(key, hostile, "b")), `{"type":"run.sealed","run":"`+key+`"}`)
	}
	for n := 1; n <= 12; n++ {
		record(n, fmt.Sprint(1+float64(n%3)/1000))
	}
	record(13, "2")
	s.add("hidden", run("h", "secret"))
	token := s.token(ledger.RoleRead, "codec")
	scrape := func(query string) map[string]float64 {
		answer := s.do("GET /api/v1/projects/codec/metrics"+query, token, "")
		require.Equal(t, http.StatusOK, answer.status, answer.body)
		assert.Contains(t, answer.header.Get("Content-Type"), "text/plain; version=0.0.4")
		assert.NotContains(t, answer.body, "secret")
		parser, found := expfmt.NewTextParser(model.LegacyValidation), map[string]float64{}
		for name, family := range must(parser.TextToMetricFamilies(strings.NewReader(answer.body))) {
			for _, m := range family.GetMetric() {
				key := []string{strings.TrimPrefix(name, "benchledger_")}
				for _, l := range m.GetLabel() {
					if l.GetName() == "benchmark" || l.GetName() == "list" {
						key = append(key, l.GetValue())
					}
				}
				found[strings.Join(key, " ")] = m.GetGauge().GetValue()
			}
		}
		return found
	}
	all := scrape("")
	assert.Subset(t, all, map[string]float64{
		"latest_value " + hostile: 2, "latest_value b": 2, "open_regressions": 2, "metrics_truncated series": 0, "metrics_truncated regressions": 0,
	})
	assert.InDelta(t, 1, all["open_regression_ratio b"], 0.01)

	cut := scrape("?limit=1")
	assert.Subset(t, cut, map[string]float64{"open_regressions": 2, "metrics_truncated series": 1, "metrics_truncated regressions": 1})
	assert.Len(t, cut, len(all)-2)
	assert.NotContains(t, scrape("?pattern=b"), "latest_value "+hostile)

	s.add("codec", `{"type":"run.retracted","run":"r13","reason":"a noisy machine"}`)
	all = scrape("")
	assert.Subset(t, all, map[string]float64{"latest_value b": 1, "open_regressions": 0})
	assert.NotContains(t, all, "open_regression_ratio b")

	assert.Equal(t, http.StatusForbidden, s.do("GET /api/v1/projects/hidden/metrics", token, "").status)
	assert.Equal(t, http.StatusUnauthorized, s.do("GET /api/v1/projects/codec/metrics", "", "").status)
	assert.Equal(t, http.StatusNotFound, s.do("GET /api/v1/projects/codex/metrics", s.token(ledger.RoleRead, ""), "").status)
	for _, limit := range []int{0, maxGauges + 1} {
		assert.Equal(t, http.StatusBadRequest, s.do(fmt.Sprint("GET /api/v1/projects/codec/metrics?limit=", limit), token, "").status)
	}
}
