package history_test

import (
	"io/fs"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/schemas"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestProvisionalNoise(t *testing.T) {
	s := NewStore(t)
	s.Trend(Times(100, 120)...)
	unit, _ := Only(t, s.Compare("target"))
	assert.Equal(t, "insufficient-history", unit.Reason, "off unless asked for")

	for noise, want := range map[string]analysis.Verdict{"0.05": analysis.Regressed, "0.1": analysis.NoChangeDetected} {
		unit, _ = Only(t, s.CompareWith("target", Setting("provisional_noise", noise)))
		assert.Equal(t, want, unit.Verdict)
		assert.True(t, unit.Provisional)
	}
	unit, _ = Only(t, s.CompareWith("r1", Setting("provisional_noise", "0.05")))
	assert.Equal(t, "insufficient-history", unit.Reason, "it takes one point at least")
}

func TestHistoryModeProducesEveryPropertyOfItsOwn(t *testing.T) {
	s := NewStore(t)
	sized := func(seconds float64) *events.Result {
		return Edit(Timed("a", seconds), func(r *events.Result) { r.Workload.Parameters = Object(`{"n":1}`) })
	}
	gone := Edit(sized(1), func(r *events.Result) { r.Workload.Name = "gone" })
	s.Add(Measured{Key: "r1", Order: 1, System: `{"kernel":"5"}`}.With(sized(1), gone),
		Measured{Key: "r2", Order: 2, System: `{"kernel":"6"}`}.With(sized(2), Timed("failed")))
	s.Add(&events.DistributionReset{Selection: s.Choose("r1", "")})

	var schema, produced map[string]any
	text, err := fs.ReadFile(schemas.Files(), schemas.Comparison)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &schema))
	require.NoError(t, json.Unmarshal([]byte(s.JSON(s.CompareWith("r2", Setting("provisional_noise", "0.1")).Document)), &produced))
	defs := schema["$defs"].(map[string]any)
	schema["properties"].(map[string]any)["units"] = map[string]any{"items": defs["historyUnit"]}
	assert.ElementsMatch(t, []string{ // all of run mode
		".run_key", ".profile", ".varying", ".baseline", ".contender", ".sides", ".pairing", ".failed_invariants",
		".missing.side", ".estimator.inputs",
	}, Unproduced(defs, schema, "", []any{produced}))
}
