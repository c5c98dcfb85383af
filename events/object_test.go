package events

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestObjectsAreCanonical(t *testing.T) {
	for text, want := range map[string]string{
		`{ "b": 1.0, "a": {"z": "\u0041<", "y": []} }`: `{"a":{"y":[],"z":"A<"},"b":1}`,
		`{"n":[1e2,0.10,1e21,-0.0,-0]}`:                `{"n":[100,0.1,1e+21,0,0]}`,
		`{"seed":18446744073709551615}`:                `{"seed":18446744073709551615}`,
		`{"\uff21":1,"\ud83d\ude00":2}`:                `{"😀":2,"Ａ":1}`,
	} {
		assert.Equal(t, want, object(text).String())
	}
	assert.Equal(t, object(`{"a":1,"b":"x"}`), must(NewObject(map[string]any{"b": "x", "a": 1})))
	assert.False(t, object(`{}`).IsZero())
}

func TestParseObjectErrors(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	assert.Equal(t, nested(MaxDepth), object(nested(MaxDepth)).String())
	for want, text := range map[string]string{
		"expected an object":       `[]`,
		"duplicate":                `{"a":1,"a":2}`,
		"1e999 is not finite":      `{"a":1e999}`,
		"invalid UTF-8":            "{\"a\":\"\xff\"}",
		"after top-level value":    `{}{}`,
		"unexpected EOF":           `{"a":`,
		"nested more than 32 deep": nested(MaxDepth + 1),
		"bytes long; the limit":    `{"a":"` + strings.Repeat("x", MaxTextBytes) + `"}`,
		"in canonical form":        `{"a":[` + strings.Repeat("1e20,", MaxTextBytes/20) + `0]}`,
	} {
		_, err := ParseObject([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestMembers(t *testing.T) {
	members := object(`{"s":"a\"b","n":[1]}`).Members()
	assert.Equal(t, []Member{{"n", "[1]"}, {"s", `"a\"b"`}}, members)
	assert.Equal(t, []string{"[1]", `a"b`}, []string{members[0].Text(), members[1].Text()})
	assert.Empty(t, Object{}.Members())
}

func TestFlat(t *testing.T) {
	flat := object(`{"list":[1,"{"],"map":{"k":"v"},"rows":[[1]],"mixed":[1,{}],"text":"[{"}`).Flat()
	assert.Equal(t, object(`{"list":[1,"{"],"map":"{\"k\":\"v\"}","rows":"[[1]]","mixed":"[1,{}]","text":"[{"}`), flat)
	assert.Equal(t, flat, flat.Flat())
	assert.Zero(t, Object{}.Flat())
}
