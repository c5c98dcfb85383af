package policy

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
)

func TestGlobAgreesWithARegularExpression(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("aé/[*?")), 0, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		pattern, name := text.Draw(t, "pattern"), text.Draw(t, "name")
		expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
		require.Equal(t, regexp.MustCompile("^"+expression+"$").MatchString(name), glob(pattern, name))
	})
}

func TestCovers(t *testing.T) {
	parameters, err := events.ParseObject([]byte(`{"gomaxprocs":8,"pkg":"a/b"}`))
	require.NoError(t, err)
	s := &Subject{Name: events.Token("Scan all"), Quantity: "wall-time", Suite: "core", Machine: "big box", Parameters: parameters}
	for _, m := range []Match{{}, {Pattern: "Scan all"}, {Pattern: "Scan*-8"}, {Machine: "big *", Suite: "core"}, {Parameters: map[string]string{"pkg": "a/*", "gomaxprocs": "8"}}} {
		assert.True(t, m.Covers(s), "%+v", m)
	}
	for _, m := range []Match{{Pattern: "Scan"}, {Pattern: "Scan*-4"}, {Quantity: "wall"}, {Suite: "x"}, {Machine: "big"}, {Parameters: map[string]string{"n": "*"}}} {
		assert.False(t, m.Covers(s), "%+v", m)
	}
}
