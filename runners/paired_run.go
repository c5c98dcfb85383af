package runners

import (
	"errors"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/runners/internal/child"
	"github.com/benchledger/benchledger/runners/internal/object"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// assemble makes one run of the attempts.
func (x *experiment) assemble() (*Paired, error) {
	attempts := x.attempts()
	paired := &Paired{Recording: &x.Recording, Timed: attempts[0].timed, Borrowed: x.borrowed, Causes: x.attachProfiles()}
	if err := x.alignProcessors(attempts); err != nil {
		return nil, err
	}
	var sections []section
	type cause struct {
		*side
		*task
		reason string
	}
	noted, met := map[string]bool{}, map[cause]bool{}
	for _, a := range attempts {
		sets := a.sets
		x.Faults = append(x.Faults, a.faults...)
		if a.failure != nil {
			var err error
			sets, err = x.failedSets(a)
			if err != nil {
				return nil, err
			}
			why := cause{a.side, a.task, a.failure.reason}
			a.failure.Again, met[why] = met[why], true
			paired.Failures = append(paired.Failures, a.failure)
			// A comparison only leaves the round out, so the gate needs a fault. The
			// failure's own message may quote a command that a label hides.
			if fault := fmt.Sprintf("%s failed: %s", a.side.title(), a.failure.reason); !noted[fault] {
				noted[fault] = true
				x.Faults = append(x.Faults, errors.New(fault))
			}
		}
		for _, set := range sets {
			s, err := x.attemptSection(a, set)
			if err != nil {
				return nil, err
			}
			sections = append(sections, s)
		}
	}
	short, unmeasured := x.interrupted, 0
	for _, t := range x.tasks {
		short = short || (t.isWhole() && t.ended) || (x.Referee == nil && len(t.attempts) < 2*x.Rounds && !t.oneSided())
		if t.rounds == 0 {
			unmeasured++
		}
	}
	x.opts.Partial = short || unmeasured > 0 || x.Wanted != nil
	lacks := x.buildFailures
	if short && paired.Failures == nil {
		lacks = append(lacks, &Failure{Message: "stopped before the last round"})
	} else if unmeasured > 0 && !short {
		lacks = append(lacks, &Failure{Message: fmt.Sprintf("the budget ended before %s had a round", figure.Count(unmeasured, "benchmark"))})
	}
	if x.borrowed != "" {
		x.warnf("%s", x.borrowed)
	}
	for _, failure := range lacks {
		paired.Failures, x.Faults = append(paired.Failures, failure), append(x.Faults, failure)
	}
	return paired, x.finish([]*part{x.part(sections...)})
}

// part is salted with its time, since measuring again is a new run even if the figures are the same.
func (x *experiment) part(sections ...section) *part {
	return &part{
		project: x.opts.Project, opened: events.PartOpened{Pairing: &x.pairing}, sections: sections,
		salt: []string{sections[0].context.Provenance.StartedAt.String()},
	}
}

// attemptSection adds to results the facts of their side and attempt.
func (x *experiment) attemptSection(a *attempt, set resultSet) (section, error) {
	c, s := set.context, a.side
	p := &c.Provenance
	p.RunKey, p.CIURI, p.SourcePayloadURI = "", x.job.URI, ""
	p.StartedAt, p.EndedAt = events.At(a.Started), events.At(a.Started.Add(a.Wall))
	if p.Labels.IsZero() {
		p.Labels = x.labels
	}
	err := x.stamp(&c, s)
	procedure := map[string]any{"round": a.round, "slot": a.slot + 1}
	if a.task.together {
		procedure["schedule"] = Together
	}
	info, results := x.info(a), slices.Clone(set.results)
	for i := 0; i < len(results) && err == nil; i++ {
		r := &results[i]
		var procedureErr, infoErr, parameterErr error
		r.Procedure, procedureErr = object.With(r.Procedure, procedure)
		r.Trace.Info, infoErr = object.With(r.Trace.Info, info)
		if x.pairing.Profile == events.Variants {
			r.Workload.Parameters, parameterErr = object.With(r.Workload.Parameters, map[string]any{commandParameter: s.shown.title})
		}
		err = errors.Join(procedureErr, infoErr, parameterErr)
	}
	return section{events.Origin{File: "side " + s.name}, &c, func(yield func(int, events.Result) bool) {
		for _, result := range results {
			if !yield(0, result) {
				return
			}
		}
	}}, err
}

func (x *experiment) info(a *attempt) map[string]any {
	info := map[string]any{}
	if build := a.side.shown.build; build != "" {
		info["how_built"] = build
	}
	if assignments := a.side.shown.assignments; assignments != "" {
		info["activation"] = assignments
	}
	if a.side.Line != "" {
		info["shell"] = child.ShellName
	}
	if a.timed {
		info["cpu_seconds"] = (a.State.UserTime() + a.State.SystemTime()).Seconds()
	}
	return info
}

// unit is what a result measures, in a form that is a map's key.
type unit struct {
	workload, quantity string
	parameters         events.Object
}

func unitOf(r events.Result) unit {
	return unit{r.Workload.Name, r.Measurement.Quantity.Name, r.Workload.Parameters}
}

// failedSets returns what a failed attempt printed, and a failure for each
// result that other attempts have and it lacks.
func (x *experiment) failedSets(a *attempt) ([]resultSet, error) {
	seen, shows := map[unit]bool{}, anyResult(a.sets, isFailure)
	for _, set := range a.sets {
		for _, r := range set.results {
			seen[unitOf(r)] = true
		}
	}
	sets := slices.Clone(a.sets)
	for _, model := range a.models() {
		for _, set := range model.sets {
			lost := resultSet{context: set.context}
			lost.context.Provenance.SourcePayloadSHA256 = ""
			for _, r := range set.results {
				if isSuccess(r) && !seen[unitOf(r)] {
					seen[unitOf(r)], lost.results = true, append(lost.results, a.lost(r, model.timed))
				}
			}
			if lost.results != nil {
				sets, shows = append(sets, lost), true
			}
		}
	}
	if len(sets) == 0 { // no attempt got as far as naming a workload
		c, err := x.plainContext()
		model := x.timing(a)
		if a.task.counted {
			model.Measurement.Quantity = instructions
		}
		return []resultSet{{c, []events.Result{a.lost(model, a.task.isWhole())}}}, err
	}
	for i := 0; i < len(sets) && !shows; i++ { // it printed everything, and failed all the same
		sets[i].results = slices.Clone(sets[i].results)
		for j, r := range sets[i].results {
			if m := &sets[i].results[j].Measurement; isSuccess(r) {
				m.Status, m.Reason = events.StatusPartial, a.failure.reason
			}
		}
	}
	return sets, nil
}

// models returns the attempts that show what a side should have printed.
func (a *attempt) models() []*attempt {
	all := a.task.attempts
	if i := slices.IndexFunc(all, func(other *attempt) bool { return other.side == a.side && other.failure == nil }); i >= 0 {
		return all[i : i+1]
	}
	return all
}

// lost is the attempt's failure to measure what model did. A command that was
// itself being timed is known to take at least as long as it ran.
func (a *attempt) lost(model events.Result, timed bool) events.Result {
	m := events.Measurement{Quantity: model.Measurement.Quantity, Kind: model.Measurement.Kind, Status: events.StatusError, Reason: a.failure.reason}
	if timed && m.Reason == reasonTimeout && m.Quantity == units.WallTime {
		m.Status, m.Constraint = events.StatusCensored, &events.Constraint{Kind: "lower_bound", Cause: reasonTimeout, Lower: new(a.Wall.Seconds())}
	}
	return events.Result{Workload: model.Workload, Measurement: m}
}

// alignProcessors lets GOMAXPROCS be what varies. Go puts it in each benchmark's
// name, so the sides would have no workload in common. With -cpu it has no effect.
func (x *experiment) alignProcessors(attempts []*attempt) error {
	if x.value(x.sides[0], "GOMAXPROCS") == x.value(x.sides[1], "GOMAXPROCS") {
		return nil
	}
	aligned := map[*events.Result]events.Object{}
	for _, a := range attempts {
		seen := map[unit]bool{}
		for _, set := range a.sets {
			for i, r := range set.results {
				var err error
				r.Workload.Parameters, err = object.Without(r.Workload.Parameters, "gomaxprocs")
				if err != nil || seen[unitOf(r)] {
					return err
				}
				seen[unitOf(r)], aligned[&set.results[i]] = true, r.Workload.Parameters
			}
		}
	}
	for r, parameters := range aligned {
		r.Workload.Parameters = parameters
	}
	return nil
}
