package events

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"
)

func goldenRecords() (records []Record) {
	const plainAt = 18 // ids follow the order, so newer types go after it
	for i, body := range slices.Insert(fullBodies(), plainAt, Body(plainResult("sharpen", "wall-time", 1.5e-6, 1.52e-6))) {
		r := Record{Event: Event{ID: derivedID("b", uint64(i+1)), Author: "ada", Time: noon, Project: "p", Body: body}, Batch: "b"}
		if body.Type() == TypeResultRecorded {
			r.Context = "b.7"
		}
		records = append(records, r)
	}
	records[0].ID = "chosen"
	return records
}

// Ledgers hold these bytes for ever. A new layout needs a new version and a new
// line in the file; a line that is there is never changed.
func TestGoldenLeaves(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(string(must(os.ReadFile("testdata/leaves.hex")))), "\n")
	records := goldenRecords()
	require.Len(t, lines, len(records))
	for i, r := range records {
		r = encode(t, r)
		assert.Equal(t, strings.TrimSpace(lines[i]), fmt.Sprintf("%s %x", r.Body.Type(), r.Leaf))
		assert.Equal(t, r, decode(t, must(hex.DecodeString(strings.Fields(lines[i])[1]))))
	}
}

var provisionalClaim = &ImplementationDeclared{Spec: "s", Implementation: "i", Provisional: true}

// The flag is absent when false, so the golden claim keeps its bytes.
func TestGoldenProvisionalClaim(t *testing.T) {
	r := encode(t, Record{Event: Event{ID: "id", Author: "ada", Time: noon, Project: "p", Body: provisionalClaim}, Batch: "b"})
	assert.Equal(t, "\x83\xa4spec\xa1s\xaeimplementation\xa1i\xabprovisional\xc3", string(r.Content))
	assert.Equal(t, r, decode(t, r.Leaf))
}

var describedContext = &Context{Commit: &Commit{"s", "a"}}

func TestGoldenCommit(t *testing.T) {
	r := encode(t, Record{Event: Event{ID: "id", Author: "ada", Time: noon, Project: "p", Body: describedContext}, Batch: "b"})
	assert.Contains(t, string(r.Content), "\xa6commit\x82\xa7subject\xa1s\xa6author\xa1a")
	assert.Equal(t, r, decode(t, r.Leaf))
}

var backfilledPart = &PartOpened{Run: "r", Backfill: "b"}

func TestGoldenBackfilledPart(t *testing.T) {
	r := encode(t, Record{Event: Event{ID: "id", Author: "ada", Time: noon, Project: "p", Body: backfilledPart}, Batch: "b"})
	assert.Equal(t, "\x82\xa3run\xa1r\xa8backfill\xa1b", string(r.Content))
	assert.Equal(t, r, decode(t, r.Leaf))
}

var (
	unbuiltRun = &RunStarted{Clock: HarnessClock, Timing: "t", Folder: "f", Unbuilt: true, Contest: "c"}
	foulCase   = &CaseFinished{Run: "r", Verdict: Failed, Foul: true}
)

func TestGoldenTimingFields(t *testing.T) {
	for want, body := range map[string]Body{"\xa7contest\xa1c\xa5clock\xa7harness\xa6timing\xa1t\xa6folder\xa1f\xa7unbuilt\xc3": unbuiltRun, "\xa4foul\xc3": foulCase} {
		r := encode(t, Record{Event: Event{ID: "id", Author: "ada", Time: noon, Project: "p", Body: body}, Batch: "b"})
		assert.Contains(t, string(r.Content), want)
		assert.Equal(t, r, decode(t, r.Leaf))
	}
}

// A field that no fixture sets could be dropped by a codec unnoticed.
func TestFixturesSetEveryField(t *testing.T) {
	set := map[string]bool{}
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			visit(v.Elem())
		case reflect.Slice, reflect.Map:
			for _, item := range v.Seq2() {
				visit(item)
			}
		case reflect.Struct:
			for field, value := range v.Fields() {
				if name := v.Type().Name() + "." + field.Name; field.IsExported() {
					set[name] = set[name] || !value.IsZero()
					visit(value)
				}
			}
		}
	}
	bodies := fullBodies()
	for _, k := range kinds {
		i := slices.IndexFunc(bodies, func(b Body) bool { return b.Type() == k.typ })
		require.NotEqual(t, -1, i, k.typ)
		visit(reflect.ValueOf(bodies[i]))
	}
	visit(reflect.ValueOf(provisionalClaim))
	visit(reflect.ValueOf(backfilledPart))
	visit(reflect.ValueOf(describedContext))
	visit(reflect.ValueOf(unbuiltRun))
	visit(reflect.ValueOf(foulCase))
	require.Contains(t, set, "ObservationDetail.Slot")
	for name, ok := range set {
		assert.True(t, ok, name)
	}
}

func TestEachRareFieldIsStoredAlone(t *testing.T) {
	full := fullResult()
	for i, set := range []func(r *Result){
		func(r *Result) { r.IngestKey = "i" },
		func(r *Result) { r.AttemptKey = "a" },
		func(r *Result) { r.Workload.Dataset = full.Workload.Dataset },
		func(r *Result) { r.Quality = &Quality{} },
		func(r *Result) { r.Measurement.Quantity.Deterministic = new(false) },
		func(r *Result) { r.Measurement.Kind = Condition },
		func(r *Result) { r.Measurement.Reason = "r" },
		func(r *Result) { r.Measurement.Observations.Details = []*ObservationDetail{{}} },
		func(r *Result) { r.Measurement.Summaries = full.Measurement.Summaries },
		func(r *Result) { r.Measurement.Constraint = full.Measurement.Constraint },
		func(r *Result) { r.Measurement.Derivation = full.Measurement.Derivation },
		func(r *Result) { r.Trace.NativeID = "n" },
		func(r *Result) { r.Trace.References = full.Trace.References },
		func(r *Result) { r.Trace.Artifacts = full.Trace.Artifacts },
		func(r *Result) { r.Trace.Info = object(`{}`) },
	} {
		r := plainResult("w", "q", 1)
		set(r)
		assert.Equal(t, r, decode(t, encode(t, Record{Event: event(r)}).Leaf).Body, i)
	}
}

func TestEncodeTakesContentForTheBody(t *testing.T) {
	content := encode(t, Record{Event: event(&RunRetracted{"r", "stored"})}).Content
	r := encode(t, Record{Event: event(&RunRetracted{}), Content: content})
	assert.Equal(t, &RunRetracted{"r", "stored"}, decode(t, r.Leaf).Body)
}

func TestEncodeRefusesWhatDecodeWould(t *testing.T) {
	wordy := plainContext()
	wordy.Warnings = make([]string, MaxSamples+1)
	for want, body := range map[string]Body{
		"the event has no body":              nil,
		"a list has more than 1000000 items": wordy,
		"the limit for an event is 16777216": &RunRetracted{"r", strings.Repeat("x", MaxEventBytes)},
	} {
		assert.ErrorContains(t, new(Encoder).Encode(&Record{Event: event(body)}), want)
	}
}

// forge writes a leaf whose body is any msgpack value.
func forge(typ Type, version int, body any) []byte {
	return must(msgpack.Marshal([]any{typ, version, "b", nil, "", "p", nil, 1, body}))
}

func TestDecodeRefusesMalformedLeaves(t *testing.T) {
	type fields = map[string]any
	raw := func(text string) []byte { return forge(TypeRunStarted, 1, msgpack.RawMessage(text)) }
	result := func(samples []byte, rest any) []byte {
		return forge(TypeResultRecorded, 1, []any{"w", "", "q", "s", "", "success", "", "", samples, rest})
	}
	good := encode(t, Record{Event: event(fullResult())})
	var dec Decoder
	for name, c := range map[string]struct {
		leaf []byte
		want string
	}{
		"empty":               {nil, "a length runs past the end"},
		"false list length":   {raw("\x81\xa4plan\xdd\xff\xff\xff\xff"), "a length runs past the end"},
		"false map length":    {raw("\xdf\xff\xff\xff\xff"), "a length runs past the end"},
		"false string length": {raw("\x81\xa3run\xdb\x7f\xff\xff\xff"), "a length runs past the end"},
		"false bytes length":  {raw("\xc6\xff\xff\xff\xff"), "a length runs past the end"},
		"long list":           {raw("\xdd\x00\x0f\x42\x41" + strings.Repeat("\xc0", MaxSamples+1)), "more than 1000000 items"},
		"deep":                {raw(strings.Repeat("\x91", 1<<20) + "\xc0"), "nested more than 32 deep"},
		"extension":           {raw("\xd4\x00\x00"), "code 0xd4 is not used"},
		"trailing bytes":      {append(bytes.Clone(good.Leaf), 0, 0), "2 bytes follow the event"},
		"too long":            {make([]byte, MaxEventBytes+1), "the limit is 16777216"},
		"short envelope":      {[]byte("\x91\xa1x"), "an array has 1 items, not 9"},
		"no version":          {forge(TypeRunRetracted, 0, fields{}), "it has no version"},
		"unknown field":       {forge(TypeRunRetracted, 1, fields{"colour": 1}), `unknown field "colour"`},
		"wrong field type":    {forge(TypeRunRetracted, 1, fields{"run": 1}), "malformed run.retracted event"},
		"short digest":        {forge(TypePartOpened, 1, fields{"digest": []byte{1}}), "a digest has 32 bytes, not 1"},
		"result as a map":     {forge(TypeResultRecorded, 1, fields{}), "malformed result.recorded event"},
		"bad samples":         {result([]byte{0, 0x80}, nil), "malformed samples"},
		"spare details":       {result([]byte{0, 2}, fields{"details": []any{nil, nil}}), "differ in number"},
	} {
		_, err := dec.Decode(c.leaf)
		require.ErrorContains(t, err, c.want, name)
		require.NotErrorIs(t, err, ErrNewer, name)
		assert.Equal(t, good, must(dec.Decode(good.Leaf)), "after %s", name)
	}
	for n := range good.Leaf {
		_, err := dec.Decode(good.Leaf[:n])
		require.ErrorIs(t, err, errCutShort)
	}
}

func TestDecodeNamesNewerEvents(t *testing.T) {
	_, err := new(Decoder).Decode(forge("run.paused", 1, nil))
	require.ErrorIs(t, err, ErrNewer)
	_, err = new(Decoder).Decode(forge(TypeRunSealed, 2, nil))
	require.ErrorIs(t, err, ErrNewer)
	assert.EqualError(t, err, `event "run.sealed" version 2 was written by a newer benchledger`)
}

// The library decodes by reflection, so each value of each type is swapped for odd ones.
func TestDecodeSurvivesOddValues(t *testing.T) {
	for _, r := range goldenRecords() {
		leaf := encode(t, r).Leaf
		for at := 0; at < len(leaf); {
			var whole msgpack.RawMessage
			require.NoError(t, msgpack.Unmarshal(leaf[at:], &whole))
			for _, odd := range []string{"\xc0", "\xc3", "\xff", "\xa0", "\xc4\x00", "\x90", "\x91\xc0", "\x80", "\x81\xc0\xc0", "\x81\x90\x80"} {
				require.NotPanics(t, func() { checkLeaf(t, slices.Concat(leaf[:at], []byte(odd), leaf[at+len(whole):])) }, "%s at %d: %x", r.Body.Type(), at, odd)
			}
			size, _, err := packedHeader(leaf[at:])
			require.NoError(t, err)
			at += int(size)
		}
	}
}

// checkLeaf demands that whatever decodes can be stored again, with stable bytes.
func checkLeaf(t *testing.T, leaf []byte) {
	r, err := new(Decoder).Decode(leaf)
	if err != nil {
		return
	}
	// Decoding checks no rules, so these two may fail; they must not panic.
	_ = r.Validate()
	_, _ = AppendJSON(nil, &r)
	r.Content = nil
	once := decode(t, encode(t, r).Leaf)
	twice := once
	twice.Content = nil
	require.Equal(t, once.Leaf, encode(t, twice).Leaf)
}

func FuzzDecode(f *testing.F) {
	for _, r := range goldenRecords() {
		f.Add(encode(f, r).Leaf)
	}
	f.Fuzz(checkLeaf)
}

func BenchmarkResult(b *testing.B) {
	result := plainResult("Blur/radius=2", "wall-time", 1.51e-6, 1.52e-6, 1.49e-6, 1.5e-6, 1.55e-6, 1.51e-6, 1.48e-6, 1.5e-6, 1.53e-6, 1.5e-6)
	result.Workload.Parameters, result.Trace.OriginalUnit = object(`{"gomaxprocs":8,"pkg":"example.com/img"}`), "ns/op"
	r := Record{Event: Event{ID: "b.9", Author: "ada", Time: noon, Project: "p", Body: result}, Batch: "b", Context: "b.2"}
	leaf := encode(b, r).Leaf
	var enc Encoder
	var dec Decoder
	run := func(name string, step func() error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := step(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("validate", r.Validate)
	run("encode", func() error { r.Content = nil; return enc.Encode(&r) })
	run("decode", func() error { _, err := dec.Decode(leaf); return err })
	line := must(AppendJSON(nil, &r))
	run("write-json", func() error { _, err := AppendJSON(line[:0], &r); return err })
	run("read-json", func() error { _, _, err := parseEvent(line); return err })
}
