package gotest

import (
	"fmt"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/goname"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/machine"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// sink gathers the results of all packages into a report for each machine.
type sink struct {
	file       *harness.File
	started    events.Time
	reports    map[machine.Facts]*harness.Report
	units      map[string]*units.Unit
	parameters map[goname.Parameters]events.Object
	figures    []figure
}

func newSink(f *harness.File) *sink {
	return &sink{
		file: f, reports: map[machine.Facts]*harness.Report{},
		units: map[string]*units.Unit{}, parameters: map[goname.Parameters]events.Object{},
	}
}

func (s *sink) unit(text string) *units.Unit {
	u := s.units[text]
	if u == nil {
		u = units.GoMetric(strings.Clone(text))
		s.units[u.Original] = u
	}
	return u
}

var directions = map[string]events.Direction{"better=higher": events.HigherIsBetter, "better=lower": events.LowerIsBetter}

// declareUnit reads a line such as "Unit hits/op better=higher", which holds for the whole file.
func (s *sink) declareUnit(text string) {
	unit, rest := cutField(text)
	for setting := range strings.FieldsSeq(rest) {
		if direction, ok := directions[setting]; ok {
			s.unit(unit).Quantity.Direction = direction
		}
	}
}

func (s *sink) place(m machine.Facts, name string, p goname.Parameters, at int) (*harness.Report, events.Workload, error) {
	report := s.reports[m]
	if report == nil {
		report = s.file.NewReport(at)
		report.Machine, report.Runner = m, &events.Runner{Name: "go test"}
		s.reports[m] = report
	}
	parameters, ok := s.parameters[p]
	if !ok {
		var err error
		if parameters, err = p.Object(); err != nil {
			return nil, events.Workload{}, s.file.At(at).Errorf("the package's name: %w", err)
		}
		s.parameters[p] = parameters
	}
	return report, events.Workload{Name: events.Token(name), Parameters: parameters}, nil
}

func (s *sink) observe(m machine.Facts, name string, p goname.Parameters, figures []figure, at int) error {
	report, workload, err := s.place(m, name, p, at)
	if err != nil {
		return err
	}
	if base, procs := goname.Split(name); procs > 1 && p.Procs > 1 {
		s.warnOfCollision(m, base, goname.Parameters{Package: p.Package, Procs: procs}, workload, figures[0].unit, at)
	}
	for _, f := range figures {
		if !f.finite {
			s.file.Warnf(at, "dropped the %.40s of %.80s, which is not finite", f.unit.Original, name)
		} else if _, err := report.Observe(at, workload, f.unit, f.value); err != nil {
			return err
		}
	}
	return nil
}

// warnOfCollision is told of a benchmark such as n-2 that ran on several CPUs. Under -cpu 1,2 it also
// ran on one, and was then printed just as n is on two: that is base with the parameters p.
func (s *sink) warnOfCollision(m machine.Facts, base string, p goname.Parameters, w events.Workload, u *units.Unit, at int) {
	has := func(procs int) bool {
		report, other, err := s.place(m, base, goname.Parameters{Package: p.Package, Procs: procs}, at)
		return err == nil && report.Find(other, u) != nil
	}
	if s.reports[m].Find(w, u) == nil && has(p.Procs) && has(1) {
		s.file.Warnf(at, "Go prints %.80s on one CPU just as %.80s on %d, so their samples are mixed; rename one, or leave 1 out of -cpu",
			events.Untoken(w.Name), base, p.Procs)
	}
}

// fail marks a benchmark's time, the one quantity that it would surely have had.
func (s *sink) fail(m machine.Facts, p goname.Parameters, f *failure) error {
	report, workload, err := s.place(m, f.name, p, f.line)
	if err != nil {
		return err
	}
	result, err := report.Result(f.line, workload, s.unit("ns/op"))
	if err != nil {
		return err
	}
	detail := &harness.Detail{Status: f.status, Reason: f.reason}
	if f.message != "" {
		if detail.Info, err = events.NewObject(map[string]string{"message": fmt.Sprintf("%.500s", f.message)}); err != nil {
			return s.file.At(f.line).Errorf("the failure's message: %w", err)
		}
	}
	if result.Detail == nil || result.Detail.Status == events.StatusSkipped {
		result.Detail = detail
	}
	return nil
}

func (s *sink) finish() {
	for _, report := range s.reports {
		report.Time = s.started
	}
}
