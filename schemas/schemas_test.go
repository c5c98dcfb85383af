package schemas

import (
	"bytes"
	"io/fs"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// edit replaces one piece of a valid document. An empty want means that it stays valid.
type edit struct{ old, new, want string }

func checkEdits(t *testing.T, validate func([]byte) error, valid string, edits []edit) {
	t.Helper()
	require.NoError(t, validate([]byte(valid)))
	for _, e := range edits {
		require.Contains(t, valid, e.old)
		err := validate([]byte(strings.Replace(valid, e.old, e.new, 1)))
		if e.want == "" {
			assert.NoError(t, err, "%s → %s", e.old, e.new)
		} else if assert.ErrorContains(t, err, e.want, "%s → %s", e.old, e.new) {
			assert.NotContains(t, err.Error(), "\n")
		}
	}
}

// compileWhole compiles a file as another program would, with none of our shortcuts.
func compileWhole(t *testing.T, name string) *jsonschema.Schema {
	t.Helper()
	c := jsonschema.NewCompiler()
	c.AssertFormat()
	names, err := fs.Glob(Files(), "*")
	require.NoError(t, err)
	require.ElementsMatch(t, []string{Event, Result, Comparison}, names)
	for _, name := range names {
		text, err := fs.ReadFile(Files(), name)
		require.NoError(t, err)
		doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		require.NoError(t, err)
		require.NoError(t, c.AddResource(baseURL+name, doc))
	}
	schema, err := c.Compile(baseURL + name)
	require.NoError(t, err)
	return schema
}

func TestMalformedJSON(t *testing.T) {
	for text, want := range map[string]string{
		``:                      "the JSON is cut short",
		`{"a":[1,`:              "the JSON is cut short",
		`{"a":1,"a":2}`:         "invalid JSON at byte 8: duplicate object member name",
		"{\"a\":\"\xff\"}":      "invalid JSON at byte 7: invalid UTF-8",
		`{} {}`:                 "more text follows the JSON value",
		`[]`:                    "the value must be of type object, not array",
		`{"a":[1e99999999999]}`: "a[0] must be finite, not 1e99999999999",
	} {
		assert.EqualError(t, ValidateResult([]byte(text)), want, text)
	}
}

func BenchmarkFirstValidateEvent(b *testing.B) {
	for _, typ := range []string{"case.finished", "run.started", "context.declared"} {
		b.Run(typ, func(b *testing.B) {
			for b.Loop() {
				clear(cache.documents)
				clear(cache.schemas)
				require.NoError(b, ValidateEvent(typ, []byte(validEvents[typ])))
			}
		})
	}
}

func BenchmarkValidateEvent(b *testing.B) {
	line := []byte(validEvents["case.finished"])
	for b.Loop() {
		require.NoError(b, ValidateEvent("case.finished", line))
	}
}
