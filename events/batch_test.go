package events

import (
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBatchOrder(t *testing.T) {
	part, keyedPart, seal := &PartOpened{Run: "r"}, &PartOpened{Run: "r", Keyed: true}, &RunSealed{Run: "r"}
	context, result, halfKeyed := plainContext(), plainResult("w", "q", 1), plainResult("w", "q", 1)
	halfKeyed.IngestKey = "i"
	for _, c := range []struct {
		want   string
		bodies []Body
	}{
		{"in:1: a context must follow", []Body{context}},
		{"in:1: a result must follow", []Body{result}},
		{"in:2: a result must follow", []Body{part, result}},
		{"in:5: a result must follow", []Body{part, context, result, seal, result}},
		{"in:3: the context before this one has no results", []Body{part, context, context}},
		{`in:1: the part of run "r" ends without results`, []Body{part}},
		{`in:1: the part of run "r" ends without results`, []Body{part, context, seal}},
		{`in:1: the part of run "r" ends without results`, []Body{part, context, result, context}},
		{`in:2: provenance.run_key is "nightly", but the part belongs to run "r"`, []Body{part, fullContext()}},
		{"in:3: a result has an ingest_key", []Body{part, context, fullResult()}},
		{"in:3: a result has an ingest_key", []Body{keyedPart, context, result}},
		{"in:3: a result has an ingest_key", []Body{keyedPart, context, halfKeyed}},
		{`in:1: the results of run "r" do not match`, []Body{&PartOpened{Run: "r", Digest: Digest{1}}, context, result}},
		{"in:1: run.sealed: run is required", []Body{&RunSealed{}}},
	} {
		_, err := fill(c.bodies...)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestAPartStaysInOneProject(t *testing.T) {
	bodies := []Body{&PartOpened{Run: "r"}, plainContext(), plainResult("w", "q", 1)}
	for stray := 1; stray < len(bodies); stray++ {
		b := NewBatch()
		for _, body := range bodies[:stray] {
			require.NoError(t, b.Add(event(body)))
		}
		assert.ErrorContains(t, b.Add(Event{Project: "other", Body: bodies[stray]}), "in the same batch and project")
	}
}

func TestBatchLimits(t *testing.T) {
	seal := event(&RunSealed{Run: "r"})
	b := NewBatch()
	b.drafts = make([]draft, MaxBatchEvents-1, MaxBatchEvents)
	require.NoError(t, b.Add(seal))
	require.ErrorContains(t, b.Add(seal), "more than 5000000 events")

	b = NewBatch()
	b.bytes = MaxBatchBytes - 1
	require.ErrorContains(t, b.Add(seal), "more than 2048 MiB")

	require.ErrorIs(t, new(Batch).Add(seal), errZeroBatch)
	require.ErrorIs(t, new(Batch).Close(), errZeroBatch)
}

func TestDrafts(t *testing.T) {
	context, result := plainContext(), plainResult("w", "q", 1)
	b := NewBatch()
	for i, body := range []Body{&PartOpened{Run: "r"}, context, result, context, result} {
		e := Event{Project: "p", Body: body, Origin: Origin{"f" + strconv.Itoa(i/3), i + 1}}
		if i == 3 {
			e.ID = "mine"
		}
		require.NoError(t, b.Add(e))
	}
	require.NoError(t, b.Close())
	require.NoError(t, b.Close())
	var got []string
	for _, d := range drafts(t, b) {
		line := strings.Join([]string{d.Batch, string(d.ID), string(d.Context), d.Origin.String(), strconv.FormatBool(d.Named)}, " ")
		got = append(got, strings.ReplaceAll(line, b.ID(), "B"))
	}
	assert.Equal(t, []string{"B B.1  f0:1 false", "B B.2  f0:2 false", "B B.3 B.2 f0:3 false", "B mine  f1:4 true", "B B.5 mine f1:5 false"}, got)

	var hash PartHash
	for range 2 {
		hash.AddContext(context)
		hash.AddResult(result)
	}
	stored := decode(t, encode(t, drafts(t, b)[0].Record).Leaf)
	assert.Equal(t, &PartOpened{Run: "r", Digest: hash.Sum()}, stored.Body)
}

func TestBatchKeepsEventsAcrossBlocks(t *testing.T) {
	var bodies []Body
	for i := range 40 {
		bodies = append(bodies, &RunRetracted{"r", strings.Repeat(strconv.Itoa(i%10), 1+i*i*100)})
	}
	b := must(fill(bodies...))
	require.Greater(t, b.Size(), 1<<20)
	for i, d := range drafts(t, b) {
		assert.Equal(t, bodies[i], d.Body)
	}
}

func TestBatchDigestFollowsContent(t *testing.T) {
	a, b := must(fill(fullRun(), fullCase())), must(fill(fullRun(), fullCase()))
	assert.NotEqual(t, a.ID(), b.ID())
	assert.Equal(t, a.Digest(), b.Digest())
	assert.NotEqual(t, a.Digest(), must(fill(fullCase(), fullRun())).Digest())
}

func TestIDIndex(t *testing.T) {
	for id, want := range map[ID]uint64{"b.1": 1, "b.120": 120, "b": 0, "b.": 0, "b.0": 0, "b.01": 0, "b.+1": 0, "bb.1": 0, "c.1": 0} {
		n, ok := id.Index("b")
		assert.Equal(t, want, n, id)
		assert.Equal(t, want > 0, ok, id)
	}
}

func partDigest(c *Context, r *Result) Digest {
	var hash PartHash
	hash.AddContext(c)
	hash.AddResult(r)
	return hash.Sum()
}

// Ledgers recognise a resend by this digest, so it must never change.
func TestGoldenPartHash(t *testing.T) {
	assert.Equal(t, "789735c06d5cd8a57510e1dbde15b3f9d853147d8af01efd5a2432da9b03ed76", partDigest(fullContext(), fullResult()).String())
	assert.Equal(t, "8657eb7ddb7bf8e544658fafe6bd88c3c8fffb9ab5ce9f12f8f4ae2c5ee9f6f0", partDigest(plainContext(), plainResult("w", "q", 0.5, 2)).String())
}

func TestPartHashCoversWhatWasMeasured(t *testing.T) {
	want, c := partDigest(fullContext(), fullResult()), fullContext()
	c.Producer.Version, c.Revision.NativeTime, c.Environment.System, c.Warnings = "9", Time{}, Object{}, nil
	c.Provenance = Provenance{SubjectTree: someTree}
	assert.Equal(t, want, partDigest(c, fullResult()))

	for i, change := range []func(*Context, *Result){
		func(c *Context, _ *Result) { c.Revision.Key = "other" },
		func(c *Context, _ *Result) { c.Provenance.SubjectTree = someSHA },
		func(c *Context, _ *Result) { c.Subject.Name = "other" },
		func(c *Context, _ *Result) { c.Subject.Components[0].Revision = "other" },
		func(c *Context, _ *Result) { c.Protocol, c.ResourceSelection = c.ResourceSelection, c.Protocol },
		func(c *Context, _ *Result) { c.Environment.Identity = object(`{}`) },
		func(_ *Context, r *Result) { r.Measurement.Observations.Values[0] = 9 },
	} {
		c, r := fullContext(), fullResult()
		change(c, r)
		assert.NotEqual(t, want, partDigest(c, r), i)
	}
}

func TestPartWithEmptyDetailsCanBeMerged(t *testing.T) {
	r := plainResult("w", "q", 1)
	r.Measurement.Observations.Details = []*ObservationDetail{nil}
	_, err := readLines(logLines(t, must(fill(&PartOpened{Run: "r"}, plainContext(), r)))...)
	assert.NoError(t, err)
}

func TestTally(t *testing.T) {
	var got Tally
	var want Digest
	for _, leaf := range []string{"one", "two"} {
		got.Add([]byte(leaf))
		want = sha256.Sum256(slices.Concat(want[:], []byte(leaf)))
	}
	assert.Equal(t, Tally{2, want}, got)
}

func TestDraftsOfResultsCanBeKept(t *testing.T) {
	bodies := []Body{&PartOpened{Run: "r"}, plainContext(), plainResult("a", "time", 1), plainResult("b", "size", 2, 3)}
	kept := drafts(t, must(fill(bodies...)))
	assert.Equal(t, bodies[2], kept[2].Body)
	assert.Equal(t, bodies[3], kept[3].Body)
}
