package diff

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
)

// Side gathers the results of one file or run. It is an [events.Sink], and its
// zero value is empty. It keeps the samples that it is given, and never changes them.
type Side struct {
	// all is in the order of first appearance.
	all       []*benchmark
	index     map[identity]*benchmark
	setting   *setting
	settings  map[setting]*setting
	names     map[events.Object]splitParameters
	revisions map[string]bool
}

// identity is what partners must share.
type identity struct {
	name, quantity, unit string
	// parameters leaves out GOMAXPROCS, which Go takes from the machine.
	parameters     string
	dataset        [3]string
	dataParameters events.Object
}

// setting is what keeps a side's results of one identity apart.
type setting struct {
	suite, machine                     string
	configuration, protocol, resources events.Object
}

// benchmark is all that a side has of one quantity of one workload in one setting.
type benchmark struct {
	*setting
	identity identity
	procs    string
	// next has the same identity.
	next *benchmark

	workload      events.Workload
	direction     events.Direction
	deterministic bool
	values        []float64
	// reported is set if values is one estimate, of which the harness gave the error.
	reported *reported
	// status and reason are those of the worst attempt.
	status events.Status
	reason string
}

type splitParameters struct {
	rest, procs string
}

// Add takes contexts and their results, and passes over other events.
func (s *Side) Add(e events.Event) error {
	switch body := e.Body.(type) {
	case *events.Context:
		s.open(body)
	case *events.Result:
		return s.add(body)
	}
	return nil
}

// AddDocument takes one result with its context.
func (s *Side) AddDocument(d *events.Document) error {
	context, result := d.Split()
	s.open(context)
	return s.add(result)
}

// Revisions returns the keys of the revisions that the results are of, sorted.
func (s *Side) Revisions() []string { return slices.Sorted(maps.Keys(s.revisions)) }

// Machines returns the machines that the results are from, sorted.
func (s *Side) Machines() []string {
	var names []string
	for known := range s.settings {
		names = append(names, known.machine)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Side) open(c *events.Context) {
	if s.index == nil {
		s.index, s.settings = map[identity]*benchmark{}, map[setting]*setting{}
		s.names, s.revisions = map[events.Object]splitParameters{}, map[string]bool{}
	}
	next := setting{c.Subject.Name, c.Environment.Name(), c.Subject.Configuration, c.Protocol, c.ResourceSelection}
	if model := c.Environment.Processor(); model != "" { // hosted runners share a name, and not a processor
		next.machine += " " + model
	}
	if s.settings[next] == nil {
		s.settings[next] = &next
	}
	s.setting, s.revisions[c.Revision.Key] = s.settings[next], true
}

func (s *Side) add(r *events.Result) error {
	m := &r.Measurement
	if s.setting == nil {
		return errors.New("a result came before its context")
	} else if m.Kind == events.Condition {
		return nil
	}
	b := s.find(r)
	if b.status == "" || gravity(m.Status) > gravity(b.status) {
		b.status, b.reason = m.Status, m.Reason
	}
	had := len(b.values)
	if had == 0 && m.Observations.Details == nil {
		b.values = slices.Clip(m.Observations.Values)
	} else {
		b.values = m.Observations.AppendIncluded(b.values)
	}
	if len(b.values) > had {
		b.reported = nil
	} else if v, ok := analysis.ProducerTypical(m); ok {
		b.values, b.reported = append(b.values, v), nil
		if had == 0 {
			b.reported = reportOf(r)
		}
	}
	return nil
}

// gravity ranks a skip below a success, so that a benchmark which also ran counts as run.
func gravity(s events.Status) int {
	return slices.Index([]events.Status{events.StatusSkipped, events.StatusSuccess, events.StatusCensored, events.StatusPartial, events.StatusError}, s)
}

func (s *Side) find(r *events.Result) *benchmark {
	parameters, q := s.split(r.Workload.Parameters), &r.Measurement.Quantity
	id := identity{name: r.Workload.Name, quantity: q.Name, unit: q.Unit, parameters: parameters.rest}
	if d := r.Workload.Dataset; d != nil {
		id.dataset, id.dataParameters = [...]string{d.Name, d.Version, d.SHA256}, d.Parameters
	}
	first := s.index[id]
	for b := first; b != nil; b = b.next {
		if b.setting == s.setting && b.procs == parameters.procs {
			return b
		}
	}
	b := &benchmark{
		setting: s.setting, identity: id, procs: parameters.procs, next: first,
		workload: r.Workload, direction: q.Better(), deterministic: q.Deterministic != nil && *q.Deterministic,
	}
	s.index[id], s.all = b, append(s.all, b)
	return b
}

func (s *Side) split(parameters events.Object) splitParameters {
	split, known := s.names[parameters]
	if known {
		return split
	}
	for _, m := range parameters.Members() {
		if m.Name == "gomaxprocs" {
			split.procs = m.JSON
		} else {
			split.rest += strconv.Quote(m.Name) + m.JSON
		}
	}
	s.names[parameters] = split
	return split
}
