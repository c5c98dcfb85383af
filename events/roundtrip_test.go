package events

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/schemas"
)

func TestEventsSurviveMsgpack(t *testing.T) {
	var dec Decoder // shared, as it remembers the event before
	rapid.Check(t, func(t *rapid.T) {
		g := gen{t}
		batch := maybe(g, g.token)
		for _, body := range append(g.part(), some(g, 3, g.body)...) {
			id := func() ID { return pick(g, "", ID(g.token()), derivedID(batch, g.uint()), ID(batch+".07")) }
			want := encode(t, Record{
				Event: Event{ID: id(), Author: maybe(g, g.name), Time: maybe(g, g.time), Project: g.token(), Body: body},
				Batch: batch, Context: id(),
			})
			got, err := dec.Decode(want.Leaf)
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	})
}

// A merge pipes one ledger's JSON into another, which must store the same bytes.
func TestEventsSurviveJSONAndFitTheSchema(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := gen{t}
		first, err := fill(append(g.part(), some(g, 3, g.body)...)...)
		require.NoError(t, err)
		lines, want := logLines(t, first), drafts(t, first)
		batches, err := readLines(lines...)
		require.NoError(t, err)
		require.Len(t, batches, 1)
		require.Equal(t, lines, logLines(t, batches[0]))
		for i, got := range drafts(t, batches[0]) {
			require.NoError(t, schemas.ValidateEvent(string(got.Body.Type()), []byte(lines[i])))
			require.Equal(t, want[i].Body, got.Body)
			require.Equal(t, want[i].Content, got.Content)
		}
	})
}

func TestDocumentsSurviveJSONAndFitTheSchema(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, doc := range joinAll(t, gen{t}.part()...) {
			text, err := json.Marshal(doc)
			require.NoError(t, err)
			require.NoError(t, schemas.ValidateResult(text))
			parsed, err := ParseDocument(text)
			require.NoError(t, err)
			require.Equal(t, doc, parsed)

			context, result := parsed.Split()
			again := joinAll(t, &PartOpened{Run: "r", Keyed: true}, context, result)
			require.Equal(t, []*Document{doc}, again)
		}
	})
}

func TestSchemaKnowsEveryField(t *testing.T) {
	for _, body := range fullBodies() {
		line, err := AppendJSON(nil, &Record{Event{"b.2", "ada", noon, "p", body, Origin{}}, 7, "b", 2, "b.1", nil, nil})
		require.NoError(t, err)
		require.NoError(t, schemas.ValidateEvent(string(body.Type()), line))
	}
	context := fullContext()
	context.Warnings = []string{"on-battery"} // only an event may have a sentence
	require.NoError(t, schemas.ValidateResult(must(json.Marshal(join("p", context, fullResult())))))
}
