package events

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// TestMain fixes rapid's seed. Pass -rapid.seed=0 to explore.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

const blurSignature = `spec box-blur 2.1.0 "8-bit pixels" {
	kernel blur<type P = u8, W: u32, H: u32, Area: u64 = W * H>(%in: tensor<W x H x P>) -> %out: tensor<W x H x P>
}`

var (
	noon     = At(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))
	someTree = strings.Repeat("7e", 20)
	someSHA  = strings.Repeat("5a", 32)
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func object(text string) Object { return must(ParseObject([]byte(text))) }

func event(body Body) Event { return Event{Project: "p", Body: body} }

func plainContext() *Context {
	return &Context{
		Producer: Producer{"p", "1", "1"}, Source: Source{URI: "u"}, Revision: Revision{Key: "k"},
		Subject:  Subject{Name: "s", Components: []Component{{Role: PrimaryRole}}},
		Protocol: object(`{}`), Environment: Environment{SchemaVersion: "e/1", Identity: object(`{}`)},
		Provenance: Provenance{StartedAt: noon, SubjectDirty: UnknownState, BenchmarkDirty: UnknownState},
	}
}

func plainResult(workload, quantity string, values ...float64) *Result {
	return &Result{Workload: Workload{Name: workload}, Measurement: Measurement{
		Quantity: Quantity{Name: quantity, Unit: "s", Direction: LowerIsBetter},
		Status:   StatusSuccess, Observations: Observations{Values: values},
	}}
}

func fullContext() *Context {
	revision := Revision{"c0ffee", new(int64(-3)), noon}
	return &Context{
		Producer: Producer{"acme/reader", "1.2", "3"}, Source: Source{"https://example.com/img.git", "git"}, Revision: revision,
		Benchmark: &Benchmark{Source{"https://example.com/suite.git", "git"}, &revision},
		Subject:   Subject{"img", []Component{{"library", "zlib", "1.3"}, {Role: PrimaryRole}}, object(`{"opt":3}`)},
		Protocol:  object(`{"warmup":2}`), Environment: Environment{"e/1", object(`{"os":"linux"}`), object(`{"kernel":"6"}`)},
		ResourceSelection: object(`{"cpu":0}`),
		Provenance: Provenance{
			"nightly", object(`{"team":"a"}`), noon, noon, Clean, someTree, Dirty, someSHA,
			&Runner{"go test", "1.26"}, "file:out.txt", someSHA, "https://example.com/job/1",
		},
		Placement: Placement{"topic", true, &Base{"ba5e", noon, "main", true}},
		Warnings:  []string{"on battery"},
	}
}

func fullResult() *Result {
	estimator := &Estimator{"mean", "acme/mean/v1", "observations", object(`{"trim":0.1}`), []Object{object(`{"q":"t"}`)}}
	return &Result{
		IngestKey: "i1", AttemptKey: "a1",
		Workload: Workload{"blur", object(`{"radius":2}`), &Dataset{"photos", "2", someSHA, object(`{"n":9}`)}},
		Measurement: Measurement{
			Quantity{"wall-time", "s", LowerIsBetter, new(false)}, Measurand, StatusPartial, "timeout",
			Observations{[]float64{0.25, 0.5}, []*ObservationDetail{{new(int64(0)), new(int64(4)), noon, "g", "p", new(false), "warm-up"}, nil}},
			[]Summary{{SummaryEstimate, ProducerSource, estimator, new(0.0), "n", "m", "mean", new(0.95), new(0.1), new(0.9), "l", new(2.0)}},
			&Constraint{"interval", "clock", new(0.0), new(1.0), new(true), new(false)}, estimator,
		},
		Procedure: object(`{"round":1}`),
		Trace: Trace{
			"BenchmarkBlur", "ns/op", []Reference{{"anchor", ResultRef{"acme/reader", "i0"}}},
			[]Artifact{{"profile", "application/gzip", "pprof", "file:cpu.prof", someSHA}}, object(`{"shell":"sh"}`),
		},
		Quality: &Quality{[]string{"noisy"}, object(`{"ok":true}`)},
	}
}

var judging = Judging{Bundle{"b1", &Bar{2, 1}}, Digest{8}, []Sample{{Point{"W": "640"}, []uint64{1, 2}}}}

func fullRun() *RunStarted {
	return &RunStarted{
		"r1", "box-blur@2.1.0", "two pass", "c0de", "rack 1", &Hardware{"Z80", 2, "none"}, "debian:13", Offline, true, noon,
		Bundle{"b1", &Bar{3, 2}}, []Sample{{Point{"W": "640", "H": "480"}, []uint64{0, 1<<64 - 1}}}, "", "", "", "", false,
	}
}

func fullCase() *CaseFinished {
	return &CaseFinished{"r1", Point{"W": "640", "H": "480"}, 1<<64 - 1, Passed, new(0.125), 8, "warm", object(`{"psnr":41.5}`), false}
}

func someSelection() Selection {
	return Selection{"nightly", []SeriesRef{{"Blur", "wall-time", Digest{4}}}, "expected"}
}

func someLinks() *SeriesLinked {
	return &SeriesLinked{[]Link{{SeriesRef{"Blur", "wall-time", Digest{4}}, SeriesRef{"BoxBlur", "wall-time", Digest{5}}}}, "renamed"}
}

func someIdentity() *IdentityDeclared {
	return &IdentityDeclared{"img/identity/v2", []IdentityRule{{"/coordinates/environment/system/kernel", Normalize, `^\d+`}}, "kernels differ"}
}

// fullBodies returns a body of each type with every field set.
func fullBodies() []Body {
	tally := Tally{3, Digest{1, 2, 3}}
	settings := Settings{"m/v1", object(`{"k":3}`), "e/v1", object(`{"fail":true}`)}
	return []Body{
		&SpecDeclared{"box-blur@2.1.0", blurSignature},
		&ImplementationDeclared{"box-blur@2.1.0", "two pass", &Coverage{{"W": {"1", "4096", &Set{"640"}, Even, "8"}, "H": {}}, {}}, false},
		fullRun(), fullCase(),
		&RunFinished{"r1", noon, "done", tally},
		&PartOpened{"nightly", Shard{1, 2}, true, true, true, "", &Pairing{Revisions, "provenance.subject_tree", someTree}, Digest{9}},
		fullContext(), fullResult(),
		&RunSealed{"nightly", "m/v1", object(`{"k":3}`), "e/v1", object(`{"fail":true}`), "c0ffee", tally},
		&RunRetracted{"r1", "wrong flags"},
		&AncestryDeclared{[]Chain{{[]string{"c3", "c2"}, "c1"}, {Commits: []string{"c1"}}}},
		&ResultsRetracted{someSelection()},
		&BundleRetracted{"photos 3", "its oracle was wrong"},
		&ChangeAccepted{someSelection()},
		&DistributionReset{someSelection()},
		someLinks(), someIdentity(),
		&CorrectionRevoked{"b.4", "the wrong run"},
		&BaselineSaved{"v1.4", "nightly", "released"},
		&RunFaulted{RunNote{"nightly", tally}, Shard{2, 4}, tally.Digest, "package q failed", "bench.txt:7"},
		&RunConfigured{RunNote{"nightly", tally}, settings},
		&RunChecked{RunNote{"nightly", tally}, Reject, []Reason{
			{"regressed", "reject", "check.on.regressed", "regressed by 9%", "Decode", object(`{"n":1}`), "wall-time", tally.Digest.String()},
		}, 3, settings, "c0ffee", "rounds"},
		&RunConfirmed{
			RunNote{"nightly", tally}, "rounds", "c0ffee", 12.5, true,
			[]Finding{{WorkloadID{"Decode", object(`{"n":1}`)}, "wall-time", 14, 2e-5, 0.1, 0.05, 0.15}},
			[]Cause{{WorkloadID{"Decode", object(`{"n":1}`)}, "s", []Growth{{"main.scan", 1e-6, 2e-6}}}},
			[]string{"Encode failed on the base"},
		},
		&RunAttached{RunNote{"nightly", tally}, "cpu.pprof", []byte{0x1f, 0x8b, 0}},
		&ContestOpened{OfContest{"spring"}, "box-blur@2.1.0", Latency, []string{"rack 1"}, noon, 60, Digest{4}, judging},
		&ContestRejudged{OfContest{"spring"}, 2, judging, "a better oracle"},
		&ContestClosed{OfContest{"spring"}, Digest{5}},
		&ContestPublished{OfContest{"spring"}},
		&SubmissionReceived{OfContest{"spring"}, "ada", "k1", Digest{6}},
		&JobReported{OfContest{"spring"}, Job{"ada", 3, "rack 1", 2, true}, JobResult{JobJudged, "r1", "a note", Digest{7}}},
		&EntrantDisqualified{OfContest{"spring"}, "ada", "a table"},
	}
}

func encode(t require.TestingT, r Record) Record {
	require.NoError(t, new(Encoder).Encode(&r))
	return r
}

func decode(t require.TestingT, leaf []byte) Record {
	r, err := new(Decoder).Decode(leaf)
	require.NoError(t, err)
	return r
}

// fill adds bodies to a new batch and closes it.
func fill(bodies ...Body) (*Batch, error) {
	b := NewBatch()
	for i, body := range bodies {
		if err := b.Add(Event{Project: "p", Body: body, Origin: Origin{"in", i + 1}}); err != nil {
			return nil, err
		}
	}
	return b, b.Close()
}

func drafts(t require.TestingT, b *Batch) (all []*Draft) {
	for d, err := range b.Drafts() {
		require.NoError(t, err)
		all = append(all, d)
	}
	return all
}

// logLines prints a batch as a ledger's log would.
func logLines(t require.TestingT, b *Batch) (lines []string) {
	for i, d := range drafts(t, b) {
		d.Position, d.Author, d.Time = uint64(i+1), "ada", noon
		if i+1 == b.Len() {
			d.BatchSize = b.Len()
		}
		line, err := AppendJSON(nil, &d.Record)
		require.NoError(t, err)
		lines = append(lines, string(line))
	}
	return lines
}

func readLines(lines ...string) ([]*Batch, error) {
	return ReadJSON(strings.NewReader(strings.Join(lines, "")), "in.jsonl", "p")
}
