package jmh

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
)

// tableRow is a row of JMH's text or CSV. A secondary metric has a row of its own, after its benchmark's.
type tableRow struct {
	line                int
	name, mode          string
	threads             int
	params              map[string]any
	score, margin, unit string
}

// listed is a benchmark that rows or a log give, in the shape of the JSON.
type listed struct {
	benchmark
	line int
	// failure is the reason for a benchmark of a log that has no row.
	failure string
}

// table gathers rows.
type table struct {
	file *harness.File
	all  []*listed
	// latest is the benchmark of the last primary row, and name what that row calls it.
	latest *listed
	name   string
}

var percentileRanks = map[string]string{
	"0.00": "0.0", "0.50": "50.0", "0.90": "90.0", "0.95": "95.0", "0.99": "99.0", "0.999": "99.9", "0.9999": "99.99", "1.00": "100.0",
}

// add takes the benchmark of a primary row from logged, if that is not nil.
func (t *table) add(r tableRow, logged *listed) error {
	name, secondary, isSecondary := strings.Cut(r.name, ":")
	switch {
	case !isSecondary:
		if logged == nil {
			logged = &listed{benchmark: benchmark{Name: name, Mode: r.mode, Threads: r.threads, Params: r.params}}
			t.all = append(t.all, logged)
		}
		logged.line, logged.failure = r.line, ""
		t.latest, t.name = logged, name
	case t.latest == nil || t.name != name:
		return t.file.At(r.line).Errorf("%.80q follows no row of its benchmark", r.name)
	}
	m := t.latest.metric(secondary)
	m.Unit, m.Score = r.unit, decimal(r.score)
	score, _ := strconv.ParseFloat(string(m.Score), 64) // a bad one is refused later
	if margin, err := strconv.ParseFloat(string(decimal(r.margin)), 64); err == nil && margin >= 0 {
		m.Confidence = []jsonstream.Number{rounded(score - margin), rounded(score + margin)}
	}
	if p := ownPercentile.FindStringSubmatch(secondary); p != nil && percentileRanks[p[2]] != "" && (p[1] == "" || strings.HasSuffix(name, "."+p[1])) {
		t.latest.Primary.Percentiles[percentileRanks[p[2]]] = m.Score
	}
	return nil
}

var ownPercentile = regexp.MustCompile(`^(?:(.*)·)?p([01]\.\d+)$`)

// metric finds or adds a secondary metric, or for no name the primary one.
func (b *listed) metric(name string) *metric {
	if b.Primary == nil {
		b.Primary, b.Secondary = &metric{Percentiles: map[string]jsonstream.Number{}}, map[string]*metric{}
	}
	if name == "" {
		return b.Primary
	}
	if b.Secondary[name] == nil {
		b.Secondary[name] = &metric{}
	}
	return b.Secondary[name]
}

// decimal reads a figure of any locale. JMH groups no digits, so a comma is always the decimal mark.
func decimal(written string) jsonstream.Number {
	return jsonstream.Number(strings.Replace(strings.TrimSpace(written), ",", ".", 1))
}

func rounded(x float64) jsonstream.Number {
	return jsonstream.Number(strconv.FormatFloat(x, 'g', 15, 64))
}

func (t *table) end(version string) error {
	report := t.file.NewReport(t.file.Start.Line)
	report.Runner = &events.Runner{Name: "jmh", Version: version}
	for _, b := range t.all {
		if m := b.metric(""); m.Unit == "" && b.failure != "" { // the series that it would have had
			m.Unit = "s/op"
			if b.Mode == "thrpt" {
				m.Unit = "ops/s"
			}
		}
		r := row.New(t.file, report, b.line, b.Name, b.parameters())
		b.add(r)
		if b.failure != "" {
			r.Fail(b.failure)
		}
		if err := r.Err(); err != nil {
			return err
		}
	}
	return nil
}
