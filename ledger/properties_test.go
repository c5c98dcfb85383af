package ledger_test

import (
	"io/fs"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/schemas"
)

func TestProvisionalNoise(t *testing.T) {
	s := newStore(t)
	s.trend(times(100, 120)...)
	unit, _ := only(t, s.compare("target"))
	assert.Equal(t, "insufficient-history", unit.Reason, "off unless asked for")

	for noise, want := range map[string]analysis.Verdict{"0.05": analysis.Regressed, "0.1": analysis.NoChangeDetected} {
		unit, _ = only(t, s.compareWith("target", setting("provisional_noise", noise)))
		assert.Equal(t, want, unit.Verdict)
		assert.True(t, unit.Provisional)
	}
	unit, _ = only(t, s.compareWith("r1", setting("provisional_noise", "0.05")))
	assert.Equal(t, "insufficient-history", unit.Reason, "it takes one point at least")
}

func TestHistoryModeProducesEveryPropertyOfItsOwn(t *testing.T) {
	s := newStore(t)
	sized := func(seconds float64) *events.Result {
		return edit(timed("a", seconds), func(r *events.Result) { r.Workload.Parameters = object(`{"n":1}`) })
	}
	gone := edit(sized(1), func(r *events.Result) { r.Workload.Name = "gone" })
	s.add(measured{key: "r1", order: 1, system: `{"kernel":"5"}`}.with(sized(1), gone),
		measured{key: "r2", order: 2, system: `{"kernel":"6"}`}.with(sized(2), timed("failed")))
	s.add(&events.DistributionReset{Selection: s.choose("r1", "")})

	var schema, produced map[string]any
	text, err := fs.ReadFile(schemas.Files(), schemas.Comparison)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &schema))
	require.NoError(t, json.Unmarshal([]byte(s.json(s.compareWith("r2", setting("provisional_noise", "0.1")).Document)), &produced))
	defs := schema["$defs"].(map[string]any)
	schema["properties"].(map[string]any)["units"] = map[string]any{"items": defs["historyUnit"]}
	assert.ElementsMatch(t, []string{ // all of run mode
		".run_key", ".profile", ".varying", ".baseline", ".contender", ".sides", ".pairing", ".failed_invariants",
		".missing.side", ".estimator.inputs",
	}, unproduced(defs, schema, "", []any{produced}))
}
