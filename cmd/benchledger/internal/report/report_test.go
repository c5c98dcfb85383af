package report

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/changes"
	"github.com/benchledger/benchledger/projections/comparator"
)

func printed(t *testing.T, p Printer, answer Answer) string {
	t.Helper()
	var out strings.Builder
	p.Out = &out
	require.NoError(t, p.Print(answer))
	return out.String()
}

// mixedHistory has a series in each state, in no useful order.
func mixedHistory() *comparator.Report {
	r := &comparator.Report{Absent: make([]analysis.Place, 1)}
	add := func(name string, o analysis.Outcome) {
		r.Document.Units = append(r.Document.Units, comparator.Unit{Workload: analysis.Workload{Name: name}, Outcome: o})
		r.Details = append(r.Details, comparator.Detail{Unit: "s", Value: new(1.0), Points: []float64{1}, Needed: 3})
	}
	add("quiet", analysis.Outcome{Verdict: analysis.NoChangeDetected, Effect: new(0.001)})
	add("young", analysis.Outcome{Verdict: analysis.Indeterminate, Reason: "insufficient-history"})
	add("faster", analysis.Outcome{Verdict: analysis.Improved, Effect: new(-0.9)})
	add("slower", analysis.Outcome{Verdict: analysis.Regressed, Effect: new(0.1)})
	add("broken", analysis.Outcome{Verdict: analysis.Indeterminate, Reason: "target-error"})
	add("slowest", analysis.Outcome{Verdict: analysis.Regressed, Effect: new(0.5)})
	add("future", analysis.Outcome{Verdict: "of-a-newer-server"})
	r.Document.Missing = []comparator.Missing{{Workload: analysis.Workload{Name: "gone"}}}
	return r
}

func TestUnitsAreWorstFirst(t *testing.T) {
	var names []string
	for _, u := range OfHistory(mixedHistory()).Units {
		names = append(names, u.Workload.Name)
	}
	assert.Equal(t, []string{"slowest", "slower", "gone", "broken", "young", "future", "faster", "quiet"}, names)
	assert.Contains(t, printed(t, Printer{Format: Text}, History(mixedHistory(), nil)),
		"Against history: 2 regressed, 1 missing, 3 not judged, 1 improved, 1 within noise\n")
}

func TestCSVHasMissingUnitsLastAndWithoutFigures(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(printed(t, Printer{Format: CSV}, History(mixedHistory(), nil))), "\n")
	require.Len(t, rows, 9)
	assert.Equal(t, "regressed,slowest,,,s,,1,0.5,,,1,,", rows[1])
	assert.Equal(t, "missing,gone,,,,,,,,,,,", rows[8])
}

func TestEveryLabelHasARank(t *testing.T) {
	assert.Subset(t, worstFirst, slices.Concat(slices.Collect(maps.Values(verdictLabels)), slices.Collect(maps.Values(gateLabels)), diffOrder))
}

func TestNamesLeaveOutWhatAllShare(t *testing.T) {
	var names Names
	var none events.Object
	names.Add(none, "codec", "rack-1")
	assert.Empty(t, names.Own(none, "codec", "rack-1"))
	names.Add(none, "codec", "rack-2")
	names.Add(none, "codec", "rack-1")
	assert.Equal(t, []string{"rack-2"}, names.Own(none, "codec", "rack-2"))
}

func TestATerminalGetsNoControlCharacterInAnyFormat(t *testing.T) {
	for _, format := range []Format{Text, Markdown, JSON, CSV} {
		out := printed(t, Printer{Format: format, Terminal: true}, Site{Folder: "a\x1b[31m\u009bb"}.Answer())
		assert.NotContains(t, out, "\x1b", format)
		assert.NotContains(t, out, "\u009b", format)
		assert.Contains(t, out, "31m", format)
	}
}

func TestHintsQuoteAndKeepTheLedger(t *testing.T) {
	h := Hints{"--store", "my store"}
	assert.Equal(t, `benchledger show 'it'\''s' --store 'my store'`, h.OnRun("show", nil, "it's"))
	assert.Equal(t, `benchledger show --store 'my store' -- -r1`, h.OnRun("show", nil, "-r1"))
}

func TestUnconfirmedChangesAreWorstFirstToo(t *testing.T) {
	found := &changes.Report{Unconfirmed: []changes.Change{
		{Verdict: analysis.Improved, Effect: -0.9}, {Verdict: analysis.Regressed, Effect: 0.7}, {Verdict: analysis.Regressed, Effect: 60},
	}}
	var effects []float64
	for _, row := range ListChanges(found, 0, nil).Rows() {
		effects = append(effects, row.Effect)
	}
	assert.Equal(t, []float64{60, 0.7, -0.9}, effects)
	assert.Negative(t, found.Unconfirmed[0].Effect, "pages share the report")
}
