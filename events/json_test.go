package events

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	startLine = `{"type":"run.started","run":"r","spec":"s@1","implementation":"i","submission":"c","machine":"m","started_at":"2026-03-01T13:00:00+01:00","bundle":{"id":"b","accept":null},"plan":[{"point":{"N":4.0},"seeds":[18446744073709551615]}]}` + "\n"
	caseLine  = `{"type":"case.finished","run":"r","point":{"N":4},"seed":0,"verdict":"lost","seconds":null,"note":null}` + "\n"
)

func caseWith(fields string) string { return "{" + fields + "," + caseLine[1:] }

func measuredLines(t require.TestingT) []string {
	return logLines(t, must(fill(&PartOpened{Run: "r"}, plainContext(), plainResult("a", "q", 1), plainResult("b", "q", 2), &RunSealed{Run: "r"})))
}

func TestReadJSON(t *testing.T) {
	batches := must(readLines("\ufeff"+startLine, " \r\n", strings.TrimSpace(caseWith(`"id":"mine","project":"q"`))))
	require.Len(t, batches, 1)
	assert.False(t, batches[0].Merged())
	got := drafts(t, batches[0])
	assert.Equal(t, Event{ID: ID(batches[0].ID() + ".1"), Project: "p", Origin: Origin{"in.jsonl", 1}, Body: &RunStarted{
		Run: "r", Spec: "s@1", Implementation: "i", Submission: "c", Machine: "m", StartedAt: noon,
		Bundle: Bundle{ID: "b"}, Plan: []Sample{{Point{"N": "4"}, []uint64{1<<64 - 1}}},
	}}, got[0].Event)
	assert.Equal(t, Event{
		ID: "mine", Project: "q", Origin: Origin{"in.jsonl", 3},
		Body: &CaseFinished{Run: "r", Point: Point{"N": "4"}, Verdict: Lost},
	}, got[1].Event)
	assert.Empty(t, must(readLines("\n")))
}

func TestBatchMarks(t *testing.T) {
	a, b := caseWith(`"batch":"a"`), caseWith(`"batch":"b"`)
	logged := measuredLines(t)
	var sizes []int
	var merged []bool
	batches := must(readLines(slices.Concat([]string{caseLine, caseLine, a, a, a, b, a}, logged, logged, []string{caseLine})...))
	for _, batch := range batches {
		sizes, merged = append(sizes, batch.Len()), append(merged, batch.Merged())
	}
	assert.Equal(t, []int{2, 3, 1, 1, 5, 5, 1}, sizes)
	assert.Equal(t, []bool{false, false, false, false, true, true, false}, merged)
	assert.NotEqual(t, "a", batches[1].ID(), "a mark without ids only groups lines")
	assert.Contains(t, logged[0], `"batch":"`+batches[4].ID()+`"`)
}

func TestDamagedLogIsRefused(t *testing.T) {
	l := measuredLines(t)
	for want, lines := range map[string][]string{
		`^in.jsonl:4: batch \w+ is cut short`:                             l[:4],
		`^in.jsonl:3: batch \w+ is cut short`:                             {l[0], l[1], caseLine},
		`^in.jsonl:5: the JSON is cut short`:                              {l[0], l[1], l[2], l[3], l[4][:30]},
		`^in.jsonl:1: the batch has 1 events here, but batch_size says 5`: l[4:],
		`^in.jsonl:1: the results of run "r" do not match`:                {l[0], l[1], l[3], l[4]},
		`^in.jsonl:1: .* do not match the part's digest`:                  {l[0], l[1], strings.Replace(l[2], "[1]", "[0.5]", 1), l[3], l[4]},
		`^in.jsonl:3: context "\w+\.9" is not the context.declared`:       {l[0], l[1], strings.Replace(l[2], `.2"`, `.9"`, 1)},
	} {
		batches, err := readLines(lines...)
		require.Error(t, err, want)
		assert.Regexp(t, want, err.Error())
		assert.Nil(t, batches)
	}
}

func TestReadJSONErrors(t *testing.T) {
	swap := func(line, old, replacement string) string {
		require.Contains(t, line, old)
		return strings.Replace(line, old, replacement, 1)
	}
	result := measuredLines(t)[2]
	for _, c := range [][2]string{
		{`nonsense`, "invalid JSON at byte 2: "},
		{`[]`, "the value must be an object"},
		{`{} {}`, "invalid JSON at byte 4: "},
		{`{}`, "the event has no type; give one of ancestry.declared"},
		{`{"type":"run.paused"}`, `"run.paused" is not an event type`},
		{`{"type":7}`, "type must be a string"},
		{caseWith(`"seed":1`), "seed is given twice"},
		{caseWith(`"Seed":1`), "case.finished: Seed is not a known field"},
		{caseWith(`"batch":"a b"`), `case.finished: batch "a b" holds white space`},
		{caseWith(`"time":"noon"`), `time: "noon" is not an RFC 3339 time`},
		{caseWith(`"metrics":[]`), "case.finished: metrics: expected an object"},
		{swap(caseLine, `"seed":0,`, ``), "case.finished: seed is required"},
		{swap(caseLine, `"point":{"N":4},`, ``), "case.finished: point is required"},
		{swap(caseLine, `"seed":0`, `"seed":null`), "case.finished: seed must be of type integer, not null"},
		{swap(caseLine, `"seed":0`, `"seed":-1`), "case.finished: seed must be an integer from 0 to 2^64-1, not -1"},
		{swap(caseLine, `"seconds":null`, `"seconds":1e999`), "case.finished: seconds must be a finite number, not 1e999"},
		{swap(caseLine, `"lost"`, `"passed"`), "case.finished: seconds must be above zero"},
		{swap(caseLine, `4`, `"4"`), `case.finished: point.N: expected a number, not "4"`},
		{swap(startLine, `615]`, `616]`), "run.started: plan[0].seeds[0] must be an integer from 0 to 2^64-1"},
		{swap(startLine, `615]`, `615,null]`), "run.started: plan[0].seeds[1] must be of type integer, not null"},
		{`{"type":"implementation.declared","spec":"s","implementation":"i","coverage":[null]}`, "implementation.declared: coverage[0] must be of type object"},
		{`{"type":"part.opened","run":"r","digest":"ab"}`, "part.opened: digest"},
		{swap(result, `[1]`, `[1,null]`), "result.recorded: measurement.observations: item [1] must be a finite number, not null"},
		{swap(result, `[1]`, `[{"slot":1}]`), "result.recorded: measurement.observations: item [0] needs a value"},
		{swap(result, `[1]`, `[{"value":1,"by":1}]`), "result.recorded: measurement.observations[0].by is not a known field"},
		{swap(result, `[1]`, `1`), "result.recorded: measurement.observations: expected a list"},
	} {
		_, err := readLines(caseLine, "\n", c[0])
		var input *InputError
		require.ErrorAs(t, err, &input, c[0])
		assert.ErrorContains(t, err, "in.jsonl:3: "+c[1])
	}
}

func TestReadJSONReportsReadErrors(t *testing.T) {
	_, err := ReadJSON(io.MultiReader(strings.NewReader(caseLine), iotest.ErrReader(io.ErrClosedPipe)), "-", "p")
	require.ErrorIs(t, err, io.ErrClosedPipe)
	_, err = readLines(caseLine, strings.Repeat("x", MaxLineBytes+1))
	assert.EqualError(t, err, "in.jsonl:2: the line is longer than 64 MiB")
}

func FuzzReadJSON(f *testing.F) {
	f.Add(startLine + caseLine)
	f.Add(strings.Join(measuredLines(f), ""))
	f.Add(strings.Join(logLines(f, must(fill(&PartOpened{Run: "nightly", Keyed: true}, fullContext(), fullResult()))), ""))
	for _, body := range fullBodies() {
		f.Add(string(must(AppendJSON(nil, &Record{Event: event(body)}))))
	}
	f.Fuzz(func(t *testing.T, text string) {
		batches, err := readLines(text)
		if err != nil {
			require.Regexp(t, `^in.jsonl:\d+: `, err.Error())
		}
		for _, batch := range batches {
			lines := logLines(t, batch)
			again, err := readLines(lines...)
			require.NoError(t, err)
			require.Equal(t, lines, logLines(t, again[0]))
		}
	})
}

func TestDocumentedExampleIsValid(t *testing.T) {
	page := string(must(os.ReadFile("../docs/formats.md")))
	_, example, _ := strings.Cut(page, "benchledger append - <<'END'")
	example, _, _ = strings.Cut(example, "\nEND\n")
	assert.Equal(t, 6, must(readLines(example))[0].Len())
	for _, k := range kinds {
		assert.Contains(t, page, "`"+string(k.typ)+"`")
	}
}
