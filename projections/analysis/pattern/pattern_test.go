package pattern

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
		require.Equal(t, regexp.MustCompile("^"+expression+"$").MatchString(name), Glob(pattern, name))
	})
}

func TestFit(t *testing.T) {
	parameters, err := events.ParseObject([]byte(`{"gomaxprocs":8,"pkg":"a, b","size":64}`))
	require.NoError(t, err)
	for text, want := range map[string]Fit{
		"": Exact, "Scan [all]": Exact, "Scan%20[all]": Exact,
		"Scan [all]-8": Qualified, "Scan [all] [size=64]": Qualified, "Scan [all] [gomaxprocs=8, pkg=a, b, size=64]": Qualified,
		"Scan*": Wildcards, "S?an*-8": Wildcards, "* [pkg=a, b]": Wildcards,
		"scan": Part, "[ALL": Part,
		"Scan [all]-4": None, "Scan [all] [size=6]": None, "Scan [all] [pkg=a]": None, "Scan [all] []": None, "can*": None, "Sort": None,
	} {
		assert.Equal(t, want, Parse(text).Fit(events.Token("Scan [all]"), func() events.Object { return parameters }), text)
	}
}

func TestAWholeNameWinsOverAPart(t *testing.T) {
	pick := func(text string) []string {
		return Best([]string{"DecodeV2", "Decode", "Encode"}, func(name string) Fit {
			return Parse(text).Fit(name, func() events.Object { return events.Object{} })
		})
	}
	assert.Equal(t, []string{"Decode"}, pick("Decode"))
	assert.Equal(t, []string{"DecodeV2", "Decode"}, pick("decode"))
	assert.Empty(t, pick("Sort"))
}

func TestStem(t *testing.T) {
	assert.Equal(t, "small/1", Parse("Old/*/n=*").Stem("Old/small//n=1"))
	assert.Equal(t, "benchmark/big", Parse("Decode").Stem("BenchmarkDecode/big"))
	assert.Empty(t, Parse("0123abcd").Stem("Decode"))
}
