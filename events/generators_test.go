package events

import (
	"math"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

// gen draws valid events. Empty lists and maps are nil, as decoders leave them.
type gen struct{ t *rapid.T }

func draw[T any](g gen, from *rapid.Generator[T]) T { return from.Draw(g.t, "") }

func pick[T any](g gen, from ...T) T { return draw(g, rapid.SampledFrom(from)) }

func (g gen) bool() bool { return draw(g, rapid.Bool()) }

func maybe[T any](g gen, value func() T) (zero T) {
	if g.bool() {
		return value()
	}
	return zero
}

func maybePtr[T any](g gen, value func() T) *T {
	return maybe(g, func() *T { return new(value()) })
}

func some[T any](g gen, least int, item func() T) (items []T) {
	for range draw(g, rapid.IntRange(least, 3)) {
		items = append(items, item())
	}
	return items
}

func (g gen) text() string   { return "t" + draw(g, rapid.StringN(0, 8, -1)) }
func (g gen) name() string   { return strings.ReplaceAll(g.text(), "\x00", " ") }
func (g gen) token() string  { return Token(g.text()) }
func (g gen) uri() string    { return "file:" + g.token() }
func (g gen) int() int64     { return draw(g, rapid.Int64()) }
func (g gen) uint() uint64   { return draw(g, rapid.Uint64()) }
func (g gen) time() Time     { return AtUnixNano(draw(g, rapid.Int64Range(-8e18, 7e18))) }
func (g gen) sha256() string { return Digest{byte(g.int())}.String() }

func (g gen) float() float64 {
	if g.bool() {
		return float64(draw(g, rapid.Int32())) / math.Pow10(draw(g, rapid.IntRange(0, 12)))
	}
	return pick(g, draw(g, rapid.Float64()), math.Copysign(0, -1))
}

func (g gen) number() Number {
	return must(ParseNumber(pick(g, string(Int(g.int())), strconv.FormatUint(g.uint(), 10), strconv.FormatFloat(g.float(), 'e', -1, 64))))
}

func (g gen) object() Object {
	members := map[string]any{}
	for _, name := range some(g, 0, g.text) {
		members[name] = pick[any](g, nil, g.text(), g.uint(), g.float(), []any{g.bool()}, map[string]any{"in": []any{[]any{}}})
	}
	return must(NewObject(members))
}

func (g gen) point() (p Point) {
	for _, name := range some(g, 0, g.token) {
		if p == nil {
			p = Point{}
		}
		p[name] = g.number()
	}
	return p
}

func (g gen) block() Block {
	b := Block{}
	for _, name := range some(g, 0, g.token) {
		r := Range{
			Min: maybe(g, g.number), Max: maybe(g, g.number), Is: pick(g, "", PowerOfTwo, Even, Odd),
			In:          maybePtr(g, func() Set { return append(Set{}, some(g, 0, g.number)...) }),
			DivisibleBy: pick[Number](g, "", "3", "18446744073709551615", "1e+30"),
		}
		if r.Min != "" && r.Max != "" && r.Min.Compare(r.Max) > 0 {
			r.Min, r.Max = r.Max, r.Min
		}
		b[name] = r
	}
	return b
}

func (g gen) runStarted() *RunStarted {
	e := &RunStarted{
		g.token(), g.token(), g.name(), g.name(), g.name(),
		maybePtr(g, func() Hardware { return Hardware{g.name(), draw(g, rapid.IntMin(1)), maybe(g, g.name)} }),
		maybe(g, g.name), pick(g, "", Latency, Offline), g.bool(), g.time(),
		Bundle{g.name(), maybePtr(g, func() Bar { return Bar{g.uint() | 1, 1} })}, nil, maybe(g, g.token),
		pick(g, "", OperatorClock, HarnessClock, SolutionClock), maybe(g, g.name), "", false,
	}
	for i, point := range some(g, 0, g.point) {
		if i > 0 { // keeps the points apart
			point = Point{"i" + strconv.Itoa(i): g.number()}
		}
		e.Plan = append(e.Plan, Sample{point, draw(g, rapid.SliceOfNDistinct(rapid.Uint64(), 1, 30, rapid.ID))})
	}
	return e
}

func (g gen) caseFinished() *CaseFinished {
	e := &CaseFinished{
		g.token(), g.point(), g.uint(), pick(g, Passed, Failed, Lost), maybePtr(g, func() float64 { return math.Abs(g.float()) }),
		g.uint(), maybe(g, g.text), maybe(g, g.object), false,
	}
	e.Foul = e.Verdict == Failed && g.bool()
	if e.Verdict == Passed && (e.Seconds == nil || *e.Seconds == 0) {
		e.Seconds = new(math.SmallestNonzeroFloat64)
	}
	return e
}

func (g gen) seriesRef() SeriesRef { return SeriesRef{g.token(), g.token(), Digest{1, byte(g.int())}} }

// body draws any event that may stand alone in a batch.
func (g gen) body() Body {
	tally := maybe(g, func() Tally { return Tally{g.uint(), Digest{byte(g.int())}} })
	return pick(g,
		func() Body { return &SpecDeclared{g.token() + "/box-blur@2.1.0", blurSignature} },
		func() Body {
			return &ImplementationDeclared{g.token(), g.name(), maybePtr(g, func() Coverage { return append(Coverage{}, some(g, 0, g.block)...) }), g.bool()}
		},
		func() Body { return g.runStarted() },
		func() Body { return g.caseFinished() },
		func() Body { return &RunFinished{g.token(), g.time(), maybe(g, g.text), tally} },
		func() Body {
			return &RunSealed{g.token(), maybe(g, g.token), maybe(g, g.object), maybe(g, g.token), maybe(g, g.object), maybe(g, g.token), tally}
		},
		func() Body { return &RunRetracted{g.token(), g.text()} },
		func() Body { return &ResultsRetracted{Selection{g.token(), some(g, 1, g.seriesRef), g.text()}} },
		func() Body { return &ChangeAccepted{Selection{g.token(), some(g, 0, g.seriesRef), g.text()}} },
		func() Body { return &DistributionReset{Selection{g.token(), some(g, 0, g.seriesRef), g.text()}} },
		func() Body {
			return &ContestOpened{OfContest{g.token()}, g.token(), Offline, []string{g.name()}, maybe(g, g.time), g.uint() | 1, Digest{1}, judging}
		},
		func() Body {
			return &JobReported{OfContest{g.token()}, Job{g.name(), g.uint() | 1, g.name(), 1, g.bool()}, JobResult{State: JobUnbuilt, Note: maybe(g, g.text)}}
		},
		func() Body { return &BundleRetracted{g.name(), g.text()} },
		func() Body {
			return &SeriesLinked{[]Link{{g.seriesRef(), SeriesRef{g.token(), g.token(), Digest{2}}}}, g.text()}
		},
		func() Body { return &BaselineSaved{"v" + g.token(), "r" + g.token(), maybe(g, g.text)} },
		func() Body { return &CorrectionRevoked{ID(g.token()), maybe(g, g.text)} },
		func() Body { return &AncestryDeclared{[]Chain{{[]string{g.token()}, ""}}} },
	)()
}

// part draws a part with its contexts and results.
func (g gen) part() []Body {
	part := &PartOpened{Run: g.token(), Shard: pick(g, Shard{}, Shard{2, MaxShards}), Keyed: g.bool(), Partial: g.bool(), Imported: g.bool()}
	bodies := []Body{part}
	for _, context := range some(g, 1, g.context) {
		context.Provenance.RunKey = pick(g, "", part.Run)
		bodies = append(bodies, context)
		for _, result := range some(g, 1, g.result) {
			if part.Keyed {
				result.IngestKey, result.AttemptKey = g.token(), g.token()
			}
			bodies = append(bodies, result)
		}
	}
	return bodies
}

func (g gen) source() Source     { return Source{g.name(), maybe(g, g.token)} }
func (g gen) revision() Revision { return Revision{g.token(), maybePtr(g, g.int), maybe(g, g.time)} }

func (g gen) context() *Context {
	others := some(g, 0, func() Component { return Component{g.token(), g.name(), g.name()} })
	return &Context{
		Producer{g.token(), g.name(), g.name()}, g.source(), g.revision(),
		maybePtr(g, func() Benchmark { return Benchmark{g.source(), maybePtr(g, g.revision)} }),
		Subject{g.token(), append(others, Component{PrimaryRole, maybe(g, g.name), ""}), maybe(g, g.object)},
		g.object(), Environment{g.token(), g.object(), maybe(g, g.object)}, maybe(g, g.object),
		Provenance{
			"", maybe(g, g.object), g.time(), maybe(g, g.time), pick(g, Clean, Dirty, UnknownState), pick(g, someTree, someSHA), UnknownState, "",
			maybePtr(g, func() Runner { return Runner{g.name(), maybe(g, g.name)} }), maybe(g, g.uri), maybe(g, g.sha256), maybe(g, g.text),
		},
		Placement{maybe(g, g.name), g.bool(), maybePtr(g, func() Base { return Base{g.token(), maybe(g, g.time), maybe(g, g.name), g.bool()} })},
		some(g, 0, g.token),
		maybePtr(g, func() Commit { return Commit{pick(g, "", "Fix <a> & \"b\""), pick(g, "Åda", "ada")} }),
	}
}

func (g gen) estimator() Estimator {
	return Estimator{g.token(), g.token(), pick(g, "observations", "estimates"), maybe(g, g.object), some(g, 0, g.object)}
}

func (g gen) summary() Summary {
	return Summary{
		pick(g, SummaryEstimate, SummaryStatistic, SummarySourceBounds), ProducerSource, maybePtr(g, g.estimator), new(g.float()),
		maybe(g, g.name), maybe(g, g.name), maybe(g, g.name), maybePtr(g, g.float), maybePtr(g, g.float), nil, g.text(), maybePtr(g, g.float),
	}
}

func (g gen) detail() ObservationDetail {
	return ObservationDetail{maybePtr(g, g.int), maybePtr(g, g.int), maybe(g, g.time), maybe(g, g.name), maybe(g, g.name), maybePtr(g, g.bool), maybe(g, g.text)}
}

func (g gen) measurement() Measurement {
	m := Measurement{
		Quantity: Quantity{g.token(), g.name(), pick(g, "", LowerIsBetter, HigherIsBetter), maybePtr(g, g.bool)},
		Kind:     pick(g, "", Measurand, Condition), Reason: "why", Derivation: maybePtr(g, g.estimator),
		Status: pick(g, StatusSuccess, StatusPartial, StatusCensored, StatusError, StatusSkipped),
	}
	switch m.Status {
	case StatusSuccess, StatusPartial:
		m.Observations.Values, m.Summaries = some(g, 1, g.float), some(g, 0, g.summary)
		if g.bool() {
			m.Observations.Details = make([]*ObservationDetail, len(m.Observations.Values))
			m.Observations.Details[draw(g, rapid.IntRange(0, len(m.Observations.Values)-1))] = new(g.detail())
		}
	case StatusCensored:
		m.Constraint = &Constraint{"upper_bound", g.name(), nil, new(g.float()), maybePtr(g, g.bool), maybePtr(g, g.bool)}
	}
	return m
}

func (g gen) result() *Result {
	if g.bool() {
		return plainResult(g.token(), g.token(), some(g, 1, g.float)...)
	}
	return &Result{
		Workload: Workload{g.token(), maybe(g, g.object).Flat(), maybePtr(g, func() Dataset {
			return Dataset{g.name(), maybe(g, g.name), maybe(g, g.sha256), maybe(g, g.object)}
		})},
		Measurement: g.measurement(), Procedure: maybe(g, g.object),
		Trace: Trace{
			maybe(g, g.text), maybe(g, g.text),
			some(g, 0, func() Reference { return Reference{g.token(), ResultRef{g.token(), g.token()}} }),
			some(g, 0, func() Artifact { return Artifact{g.token(), g.name(), maybe(g, g.name), g.text(), g.sha256()} }),
			maybe(g, g.object),
		},
		Quality: maybePtr(g, func() Quality { return Quality{some(g, 0, g.token), maybe(g, g.object)} }),
	}
}
