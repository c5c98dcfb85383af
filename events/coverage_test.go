package events

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"
)

func coverageOf(t *testing.T, text string) (c *Coverage) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &c))
	return c
}

func TestClaims(t *testing.T) {
	for text, c := range map[string]struct{ in, out []Number }{
		`null`:                      {in: []Number{"0", "7"}},
		`[]`:                        {out: []Number{"0", "7"}},
		`[{}]`:                      {in: []Number{"7"}},
		`[{"N":{}}]`:                {in: []Number{"7"}},
		`[{"L":{"in":[2]}}]`:        {in: []Number{"0", "7"}},
		`[{"absent":{}}]`:           {out: []Number{"7"}},
		`[{"N":{"min":2,"max":8}}]`: {[]Number{"2", "2.5", "8"}, []Number{"1", "8.5", "10"}},
		`[{"N":{"max":0}}]`:         {[]Number{"-9", "0"}, []Number{"1"}},
		`[{"N":{"in":[1,4.0]}}]`:    {[]Number{"1", "4"}, []Number{"2"}},
		`[{"N":{"in":[1e19]}}]`:     {in: []Number{"10000000000000000000"}},
		`[{"N":{"in":[]}}]`:         {out: []Number{"0"}},
		`[{"N":{"is":"even"}}]`:     {[]Number{"0", "-2", "18446744073709551614"}, []Number{"-1", "2.5"}},
		`[{"N":{"is":"odd"}}]`:      {[]Number{"-3", "18446744073709551615"}, []Number{"0", "1.5"}},

		`[{"N":{"is":"power-of-two"}}]`:          {[]Number{"1", "2", "9223372036854775808"}, []Number{"0", "-2", "6", "0.5", "9223372036854775809"}},
		`[{"N":{"divisible_by":3}}]`:             {[]Number{"0", "-3", "18446744073709551615"}, []Number{"4", "1.5", "18446744073709551614"}},
		`[{"N":{"min":18446744073709551615}}]`:   {[]Number{"18446744073709551615"}, []Number{"18446744073709551614"}},
		`[{"N":{"max":9,"is":"odd"}}]`:           {[]Number{"9"}, []Number{"8", "11"}},
		`[{"N":{"max":9},"L":{"is":"odd"}}]`:     {out: []Number{"1"}},
		`[{"N":{"in":[1]}},{"N":{"is":"even"}}]`: {[]Number{"1", "4"}, []Number{"3"}},
	} {
		coverage := coverageOf(t, text)
		for _, n := range c.in {
			assert.True(t, coverage.Claims(Point{"N": n, "L": "2"}), "%s in %s", n, text)
		}
		for _, n := range c.out {
			assert.False(t, coverage.Claims(Point{"N": n, "L": "2"}), "%s in %s", n, text)
		}
	}
}

func TestEmptyCoverageStaysEmpty(t *testing.T) {
	// Once the library has met these types by value, it treats pointers to them differently.
	must(msgpack.Marshal([]any{Coverage{}, Set{}}))
	for _, c := range []struct {
		given *Coverage
		want  string
	}{
		{nil, "every point"},
		{new(Coverage), "no point"},
		{&Coverage{}, "no point"},
		{&Coverage{nil}, "every point"},
		{&Coverage{{"N": {In: new(Set)}}}, "N in {}"},
	} {
		batch := must(fill(&ImplementationDeclared{"s@1", "i", c.given, false}))
		stored := drafts(t, batch)[0]
		merged := drafts(t, must(readLines(logLines(t, batch)...))[0])[0]
		assert.Equal(t, c.want, stored.Body.(*ImplementationDeclared).Coverage.String())
		assert.Equal(t, stored.Content, merged.Content)
	}
}

func TestCoverageNamesFreeParameters(t *testing.T) {
	sig := must(ParseSignature(blurSignature))
	require.NoError(t, sig.CheckCoverage(nil))
	require.NoError(t, sig.CheckCoverage(&Coverage{{"W": {}}}))
	assert.EqualError(t, sig.CheckCoverage(&Coverage{{"W": {}}, {"Area": {}}}), `coverage[1]: "Area" is not a free parameter of blur, which has [W, H]`)
}

func TestCoverageString(t *testing.T) {
	assert.Equal(t, "H in {1, 3}, W 8..64 even; or H any, W ..9 divisible by 3",
		coverageOf(t, `[{"W":{"min":8,"max":64,"is":"even"},"H":{"in":[1,3]}},{"W":{"max":9,"divisible_by":3},"H":{}}]`).String())
}
