package flaggems

import (
	"fmt"
	"io"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/text"
)

const (
	caseListSchema  = "flaggems.benchmark-case-list/"
	caseListVersion = caseListSchema + "v2"
)

// Plan is the cases that a run was meant to measure.
type Plan struct {
	file  string
	cases []*plannedCase
	byID  map[string]*plannedCase
}

type plannedCase struct {
	ID    string `json:"case_id"`
	DType string `json:"dtype"`

	operator string
	origin   events.Origin
	// leftOut says that the plan was narrowed to other cases.
	leftOut, seen bool
}

// ReadPlan reads a case list from clean text.
func ReadPlan(r io.Reader, file string) (*Plan, error) {
	whole := events.Origin{File: file}
	dec := jsonstream.New(r, events.Origin{File: file, Line: 1})
	p := &Plan{file: file, byID: map[string]*plannedCase{}}
	versioned := false
	err := dec.Object("the case list", func(name string) error {
		switch name {
		case "schema_version":
			versioned = true
			return readVersion(dec)
		case "benchmarks":
			return dec.Array(name, func() error { return p.readBenchmark(dec) })
		}
		return dec.Skip()
	})
	switch {
	case err != nil:
		return nil, err
	case !versioned:
		return nil, whole.Errorf("this is no case list, since it has no schema_version %s; pytest's --list-cases writes one", caseListVersion)
	case len(p.cases) == 0:
		return nil, whole.Errorf("the case list has no cases")
	}
	return p, dec.Finish()
}

func readVersion(dec *jsonstream.Decoder) error {
	var version string
	origin, err := dec.Decode("schema_version", &version)
	if err == nil && version != caseListVersion {
		return origin.Errorf("the schema_version is %.80q, and only %s is known", version, caseListVersion)
	}
	return err
}

func (p *Plan) readBenchmark(dec *jsonstream.Decoder) error {
	origin, first := dec.Origin(), len(p.cases)
	var operator string
	err := dec.Object("a benchmark", func(name string) (err error) {
		switch name {
		case "schema_version":
			return readVersion(dec)
		case "op_name":
			_, err = dec.Decode(name, &operator)
			return err
		case "cases":
			return dec.Array(name, func() error { return p.readCase(dec) })
		}
		return dec.Skip()
	})
	if err == nil && operator == "" {
		return origin.Errorf(`the benchmark has no "op_name"`)
	}
	for _, c := range p.cases[first:] {
		c.operator = operator
	}
	return err
}

func (p *Plan) readCase(dec *jsonstream.Decoder) (err error) {
	c := &plannedCase{}
	c.origin, err = dec.Decode("a case", c)
	switch {
	case err != nil:
		return err
	case c.ID == "":
		return c.origin.Errorf(`the case has no "case_id"`)
	case p.byID[c.ID] != nil:
		return c.origin.Errorf("the case %.300q is also on line %d", c.ID, p.byID[c.ID].origin.Line)
	}
	p.cases, p.byID[c.ID] = append(p.cases, c), c
	return nil
}

// Narrow leaves only the given cases in the plan.
func (p *Plan) Narrow(ids []string) error {
	for _, c := range p.cases {
		c.leftOut = true
	}
	for _, id := range ids {
		switch c := p.byID[id]; {
		case c == nil:
			return fmt.Errorf("--case-id: %s has no case %.300q", p.file, id)
		case !c.leftOut:
			return fmt.Errorf("--case-id: %.300q is given twice", id)
		default:
			c.leftOut = false
		}
	}
	return nil
}

// Check notes the cases that a file of results has, and refuses any outside the plan.
func (p *Plan) Check(f *harness.File) error {
	for _, report := range f.Reports {
		for result := range report.Results() {
			id, at := caseID(result.Workload), f.At(result.Line)
			switch c := p.byID[id]; {
			case id == "" && !result.Measured(): // a test's outcome
			case id == "":
				return at.Errorf("this row of %.80q has no case_id, so it cannot be held to the plan; record it without --plan", events.Untoken(result.Workload.Name))
			case c == nil:
				return at.Errorf("the case %.300q is not in the plan %s", id, p.file)
			case c.leftOut:
				return at.Errorf("the case %.300q is not among those given with --case-id", id)
			default:
				c.seen = true
			}
		}
	}
	return nil
}

func caseID(w events.Workload) string {
	for _, m := range w.Parameters.Members() {
		if m.Name == "case_id" {
			return m.Text()
		}
	}
	return ""
}

// AddMissing adds to f an error for each planned case that no checked file had, and counts them.
func (p *Plan) AddMissing(f *harness.File) (missing int, err error) {
	if len(f.Reports) == 0 {
		f.NewReport(f.Start.Line)
	}
	report := f.Reports[0]
	for _, c := range p.cases {
		if c.seen || c.leftOut {
			continue
		}
		w, err := identity{CaseID: c.ID, DType: c.DType, Role: candidate}.workload(c.operator)
		if err != nil {
			return 0, text.Locate(c.origin, err)
		}
		result, err := report.Result(report.Line, w, latency)
		if err != nil {
			return 0, err
		}
		result.Fail("not-executed")
		missing++
	}
	return missing, nil
}
