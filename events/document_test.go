package events

import (
	"io"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/schemas"
)

func joinAll(t require.TestingT, bodies ...Body) (docs []*Document) {
	joiner := Joiner{Emit: func(d *Document) error {
		docs = append(docs, d)
		return nil
	}}
	for _, body := range bodies {
		require.NoError(t, joiner.Add(event(body)))
	}
	return docs
}

func fullDocument() string { return string(must(json.Marshal(join("p", fullContext(), fullResult())))) }

func TestJoinerDerivesKeys(t *testing.T) {
	context, other := plainContext(), plainResult("b", "cpu", 1)
	other.Workload.Dataset = &Dataset{Name: "d"}
	var keys []string
	for _, d := range joinAll(t,
		&PartOpened{Run: "r", Digest: Digest{0xab}},
		context, plainResult("a", "wall", 1), plainResult("a", "cpu", 1), plainResult("a", "wall", 1), plainResult("b", "wall", 1), other,
		context, plainResult("b", "rss", 1),
		&RunSealed{Run: "r"}, fullCase(),
		&PartOpened{Run: "s", Shard: Shard{2, 3}, Digest: Digest{0xcd}}, context, plainResult("b", "wall", 1), plainResult("b", "cpu", 1),
		&PartOpened{Run: "t", Keyed: true}, context, fullResult(),
	) {
		keys = append(keys, d.Provenance.RunKey+" "+d.IngestKey+" "+d.AttemptKey)
	}
	assert.Equal(t, []string{
		"r r:ab000000:1 r:ab000000:a1", "r r:ab000000:2 r:ab000000:a1", "r r:ab000000:3 r:ab000000:a3",
		"r r:ab000000:4 r:ab000000:a4", "r r:ab000000:5 r:ab000000:a5", "r r:ab000000:6 r:ab000000:a6",
		"s s:2-cd000000:1 s:2-cd000000:a1", "s s:2-cd000000:2 s:2-cd000000:a1", " i1 a1",
	}, keys)
}

func TestJoinerAddsTheContextsWarnings(t *testing.T) {
	result := fullResult()
	docs := joinAll(t, &PartOpened{Run: "r"}, fullContext(), result, plainResult("w", "q", 1))
	assert.Equal(t, &Quality{[]string{"on battery", "noisy"}, object(`{"ok":true}`)}, docs[0].Quality)
	assert.Equal(t, &Quality{Warnings: []string{"on battery"}}, docs[1].Quality)
	assert.Equal(t, fullResult(), result)
}

func TestJoinerErrors(t *testing.T) {
	joiner := Joiner{Emit: func(*Document) error { return io.ErrClosedPipe }}
	require.ErrorContains(t, joiner.Add(event(fullResult())), "before its part and context")
	require.NoError(t, joiner.Add(event(&PartOpened{Run: "r"})))
	require.NoError(t, joiner.Add(event(plainContext())))
	require.ErrorIs(t, joiner.Add(event(fullResult())), io.ErrClosedPipe)
}

func TestParseDocumentFlattensParameters(t *testing.T) {
	d := must(ParseDocument([]byte(strings.Replace(fullDocument(), `"radius":2`, `"radius":{"y":1,"x":2}`, 1))))
	assert.Equal(t, object(`{"radius":"{\"x\":2,\"y\":1}"}`), d.Coordinates.Workload.Parameters)
}

func TestParseDocumentAndSchemaRefuseAlike(t *testing.T) {
	for _, c := range [][3]string{
		{`0.1.0`, `0.2.0`, `schema_version is "benchx/measurement-result/0.2.0"`},
		{`"ingest_key":"i1",`, ``, "ingest_key is required"},
		{`"attempt_key":"a1",`, ``, "attempt_key is required"},
		{`"project":"p"`, `"project":"p q"`, `project "p q" holds white space`},
		{`"project":"p"`, `"project":"p","project":"p"`, "project is given twice"},
		{`"native_id"`, `"native"`, "provenance.native is not a known field"},
		{`"protocol":{"warmup":2}`, `"protocol":null`, "protocol is required"},
		{`"reason":"timeout",`, ``, `measurement.status "partial" needs a reason`},
		{`"value":0.25`, `"value":1e999`, "measurement.observations[0].value must be a finite number"},
		{`"value":0.25`, `"value":NaN`, "invalid JSON at byte"},
		{`[{"q":"t"}]`, `[null]`, "estimator.inputs holds an item that is not an object"},
	} {
		require.Contains(t, fullDocument(), c[0])
		text := []byte(strings.Replace(fullDocument(), c[0], c[1], 1))
		d, err := ParseDocument(text)
		require.ErrorContains(t, err, c[2])
		assert.Nil(t, d)
		assert.Error(t, schemas.ValidateResult(text), c[2])
	}
}

func FuzzParseDocument(f *testing.F) {
	f.Add(fullDocument())
	f.Add(string(must(json.Marshal(joinAll(f, &PartOpened{Run: "r"}, plainContext(), plainResult("w", "q", 1))[0]))))
	f.Fuzz(func(t *testing.T, text string) {
		d, err := ParseDocument([]byte(text))
		if err != nil {
			return
		}
		written := must(json.Marshal(d))
		if schemas.ValidateResult([]byte(text)) == nil { // more is read than the schema allows, and is kept as it came
			require.NoError(t, schemas.ValidateResult(written))
		}
		again, err := ParseDocument(written)
		require.NoError(t, err)
		_, want := d.Split()
		_, got := again.Split()
		require.Equal(t, encode(t, Record{Event: event(want)}).Leaf, encode(t, Record{Event: event(got)}).Leaf)
	})
}
