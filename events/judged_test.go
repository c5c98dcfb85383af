package events

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBar(t *testing.T) {
	for _, c := range []struct {
		bar            *Bar
		passed, sample int
		want           Verdict
	}{
		{nil, 0, 0, Undefined},
		{nil, 1, 1, Passed},
		{nil, 99, 100, Failed},
		{&Bar{5, 4}, 4, 4, Undefined},
		{&Bar{5, 4}, 0, 4, Undefined},
		{&Bar{5, 4}, 4, 5, Passed},
		{&Bar{5, 4}, 3, 5, Failed},
		{&Bar{5, 4}, 4, 6, Failed},
		{&Bar{5, 4}, 8, 10, Passed},
		{&Bar{49, 1}, 2, 98, Passed},
		{&Bar{math.MaxUint64, 1}, 9, 9, Undefined},
		{&Bar{math.MaxInt, math.MaxInt - 1}, math.MaxInt - 1, math.MaxInt, Passed},
		{&Bar{math.MaxInt, math.MaxInt - 1}, math.MaxInt - 2, math.MaxInt, Failed},
	} {
		assert.Equal(t, c.want, c.bar.Judge(c.passed, c.sample), "%+v", c)
	}
	assert.JSONEq(t, `[null,"lost"]`, string(must(json.Marshal([]Verdict{Undefined, Lost}))))
}

func TestDefaultMachineName(t *testing.T) {
	assert.Equal(t, "Z80, 2 cores", Hardware{"Z80", 2, ""}.String())
	assert.Equal(t, "Z80, 2 cores, VGA", Hardware{"Z80", 2, "VGA"}.String())
}

// checkRules breaks a valid body in each way, and expects the error that is its key.
func checkRules[B Body](t *testing.T, valid func() B, breaks map[string]func(B)) {
	t.Helper()
	e := event(valid())
	require.NoError(t, e.Validate())
	for want, spoil := range breaks {
		body := valid()
		spoil(body)
		e.Body = body
		assert.ErrorContains(t, e.Validate(), string(body.Type())+": "+want)
	}
}

func TestEnvelopeRules(t *testing.T) {
	body, in := &RunRetracted{"r", "why"}, Origin{"f", 3}
	for want, e := range map[string]Event{
		"the event has no body":                   {Project: "p"},
		"f:3: run.retracted: project is required": {Body: body, Origin: in},
		`id "a b" holds white space`:              {ID: "a b", Project: "p", Body: body},
		`author "\xff" is not valid UTF-8`:        {Author: "\xff", Project: "p", Body: body},
		"time 2262-01-01T00:00:00Z is too far":    {Time: At(time.Date(2262, 1, 1, 0, 0, 0, 0, time.UTC)), Project: "p", Body: body},
	} {
		err := e.Validate()
		require.ErrorContains(t, err, want)
		var input *InputError
		require.ErrorAs(t, err, &input)
		assert.Equal(t, e.Origin, input.Origin)
	}
}

func TestSpecRules(t *testing.T) {
	type S = SpecDeclared
	checkRules(t, func() *S { return &S{"blur/box-blur@2.1.0", blurSignature} }, map[string]func(*S){
		"spec is required":              func(e *S) { e.Spec = "" },
		"signature is required":         func(e *S) { e.Signature = " " },
		"signature: line 1, column 1: ": func(e *S) { e.Signature = "func" },
		`spec is "xbox-blur@2.1.0", but the signature declares box-blur@2.1.0`: func(e *S) { e.Spec = "xbox-blur@2.1.0" },
	})
}

func TestImplementationRules(t *testing.T) {
	type I = ImplementationDeclared
	n := func(r Range) func(*I) { return func(e *I) { e.Coverage = &Coverage{{}, {"N": r}} } }
	checkRules(t, func() *I { return &I{"s@1", "i", nil, false} }, map[string]func(*I){
		`implementation "a\x00" holds a NUL`:      func(e *I) { e.Implementation = "a\x00" },
		"coverage[0].parameter is required":       func(e *I) { e.Coverage = &Coverage{{"": {}}} },
		"coverage[1].N.min 10 is above max 9":     n(Range{Min: "10", Max: "9"}),
		`coverage[1].N is "1.0", which is not`:    n(Range{Max: "1.0"}),
		`coverage[1].N is "", which is not`:       n(Range{In: &Set{""}}),
		`coverage[1].N.is is "prime"`:             n(Range{Is: "prime"}),
		"coverage[1].N.divisible_by is 0; it":     n(Range{DivisibleBy: "0"}),
		"coverage[1].N.divisible_by is -2; it":    n(Range{DivisibleBy: "-2"}),
		"coverage[1].N.divisible_by is 1.5; it m": n(Range{DivisibleBy: "1.5"}),
	})
}

func TestRunRules(t *testing.T) {
	type R = RunStarted
	checkRules(t, fullRun, map[string]func(*R){
		`run cannot be "last"`:                       func(e *R) { e.Run = LastRun },
		"run is 4097 bytes long":                     func(e *R) { e.Run = strings.Repeat("r", MaxNameBytes+1) },
		"submission is required":                     func(e *R) { e.Submission = "" },
		"machine is required":                        func(e *R) { e.Machine = " " },
		"hardware.cpu is required":                   func(e *R) { e.Hardware.CPU = "" },
		"hardware.cores must be at least 1":          func(e *R) { e.Hardware.Cores = 0 },
		`category is "fast"`:                         func(e *R) { e.Category = "fast" },
		"started_at is required":                     func(e *R) { e.StartedAt = Time{} },
		"started_at 1699-01-01T00:00:00Z is too far": func(e *R) { e.StartedAt = At(time.Date(1699, 1, 1, 0, 0, 0, 0, time.UTC)) },
		"bundle.id is required":                      func(e *R) { e.Bundle.ID = "" },
		"bundle.accept asks for 0 passed of 3":       func(e *R) { e.Bundle.Accept.Passed = 0 },
		"bundle.accept asks for 4 passed of 3":       func(e *R) { e.Bundle.Accept.Passed = 4 },
		"plan[0].seeds is empty":                     func(e *R) { e.Plan[0].Seeds = nil },
		"plan[0].seeds lists seed 5 twice":           func(e *R) { e.Plan[0].Seeds = []uint64{5, 6, 5} },
		`plan[0].point.W is "wide"`:                  func(e *R) { e.Plan[0].Point["W"] = "wide" },
		"plan[1].point is also that of plan[0]":      func(e *R) { e.Plan = append(e.Plan, Sample{e.Plan[0].Point, []uint64{3}}) },
		"plan has more than 1000000 cases":           func(e *R) { e.Plan = append(e.Plan, Sample{Seeds: make([]uint64, MaxSamples)}) },
	})
	checkRules(t, func() *RunFinished { return &RunFinished{Run: "r", FinishedAt: noon} }, map[string]func(*RunFinished){
		"finished_at is required": func(e *RunFinished) { e.FinishedAt = Time{} },
	})
	checkRules(t, func() *RunRetracted { return &RunRetracted{"r", "why"} }, map[string]func(*RunRetracted){
		"reason is required": func(e *RunRetracted) { e.Reason = "\t" },
	})
}

func TestCaseRules(t *testing.T) {
	type C = CaseFinished
	checkRules(t, fullCase, map[string]func(*C){
		"verdict is required: one of passed, failed, lost":      func(e *C) { e.Verdict = Undefined },
		"seconds must be above zero for a passed case (seed 1)": func(e *C) { e.Seed, e.Seconds = 1, nil },
		"seconds must be above zero for a passed case (seed 2)": func(e *C) { e.Seed, *e.Seconds = 2, 0 },

		"seconds is +Inf":            func(e *C) { *e.Seconds = math.Inf(1) },
		"seconds is NaN":             func(e *C) { e.Verdict, *e.Seconds = Lost, math.NaN() },
		"seconds is negative":        func(e *C) { e.Verdict, *e.Seconds = Failed, -1 },
		"note is 1048577 bytes long": func(e *C) { e.Note = strings.Repeat("n", MaxTextBytes+1) },
	})
}
