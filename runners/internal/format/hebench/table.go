package hebench

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/text"
	"github.com/benchledger/benchledger/runners/internal/units"
)

var (
	wallTime   = units.Lookup("s")
	cpuTime    = wallTime.Named("cpu-time")
	throughput = units.Lookup("items/s")
)

// columns are the last of a row. They are counted from the right, since a
// description before them may hold separators.
var columns = [...]string{
	"Time ratio num", "Time ratio den", "Wall time start", "Wall time end", "Elapsed wall time",
	"CPU time start", "CPU time end", "Elapsed CPU time", "Input Samples",
}

// event is the timed calls of one step, such as Encryption or Operation.
type event struct {
	id, line int
	name     string
	// wall and cpu are each call's seconds per input sample.
	wall, cpu        []float64
	seconds, samples float64
}

// table turns a report's rows into results.
type table struct {
	file   *harness.File
	report *harness.Report
	header header
	footer []string
	// main is the id of the event that the benchmark is about.
	main   int
	rows   int
	events []*event
	byID   map[int]*event
}

func (t *table) add(r *rows, failed bool) error {
	if failed || r.is("idx") {
		return nil
	}
	first := len(r.cells) - len(columns)
	if first < 4 {
		return r.Origin.Errorf("an event has 13 cells, and this row has %d", len(r.cells))
	}
	id, err := strconv.Atoi(r.cells[1])
	if err != nil {
		return r.Origin.Errorf("the event's ID %.40q is not a whole number", r.cells[1])
	}
	var v [len(columns)]float64
	for i, cell := range r.cells[first:] {
		v[i], err = strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
		if err != nil || math.IsNaN(v[i]) || math.IsInf(v[i], 0) {
			return r.Origin.Errorf("%s is %.40q, which is not a finite number", columns[i], cell)
		}
	}
	num, den, samples := v[0], v[1], v[8]
	if num <= 0 || den <= 0 || samples < 1 || samples != math.Trunc(samples) {
		return r.Origin.Errorf("the time ratio must be above 0, and Input Samples a whole number above 0")
	}
	wall := math.Abs(v[3] - v[2])
	// Bare decimal commas shift the columns, and only this sum gives them away.
	if first > 4 && math.Abs(wall-v[4]) > 0.01*wall+0.01 {
		return r.Origin.Errorf("the row has too many cells, and its wall times do not add up; decimal commas need quotes")
	}
	e := t.byID[id]
	if e == nil {
		e = (&event{id: id, line: r.Origin.Line, name: cmp.Or(r.cells[2], r.cells[1])})
		if t.byID == nil {
			t.byID = map[int]*event{}
		}
		t.byID[id], t.events = e, append(t.events, e)
	}
	wall = wall * num / den
	e.wall, e.cpu = append(e.wall, wall/samples), append(e.cpu, math.Abs(v[6]-v[5])*num/den/samples)
	e.seconds, e.samples, t.rows = e.seconds+wall, e.samples+samples, t.rows+1
	return nil
}

func (t *table) info() (events.Object, error) {
	return events.NewObject(struct {
		Workload []string `json:"workload,omitempty"`
		Notes    []string `json:"notes,omitempty"`
	}{t.header.details, t.footer})
}

func (t *table) fail(line int) error {
	w, err := t.header.workload("")
	if err != nil {
		return err
	}
	result, err := t.report.Result(line, w, wallTime)
	if err != nil {
		return err
	}
	result.Fail("failed")
	if slices.Contains(t.footer, "Validation failed") {
		result.Fail("validation-failed")
	}
	result.Detail.Info, err = t.info()
	return err
}

func (t *table) finish(line int) error {
	if t.byID[t.main] == nil {
		return t.file.At(line).Errorf("no row has the main event's ID, %d", t.main)
	}
	for _, e := range t.events {
		if err := t.addEvent(e); err != nil {
			return text.Locate(t.file.At(e.line), err)
		}
	}
	return nil
}

func (t *table) addEvent(e *event) error {
	if e.id == t.main {
		e.name = ""
	}
	w, err := t.header.workload(e.name)
	if err != nil {
		return err
	}
	if w, err = t.report.Fresh(e.line, w); err != nil {
		return err
	}
	var results [3]*harness.Result
	for i, u := range []*units.Unit{wallTime, cpuTime, throughput} {
		if results[i], err = t.report.Result(e.line, w, u); err != nil {
			return err
		}
	}
	wall, cpu, rate := results[0], results[1], results[2]
	wall.Values, cpu.Values = e.wall, e.cpu
	// Throughput is a ratio of totals, not a mean of each call's rate.
	if e.seconds > 0 {
		rate.Add(harness.Estimate("ratio-of-totals", e.samples/e.seconds))
	} else {
		rate.Skip("no-time-elapsed")
	}
	wall.Details().Procedure, err = events.NewObject(map[string]float64{"input_samples": e.samples})
	if err != nil || e.id != t.main {
		return err
	}
	wall.Detail.Info, err = t.info()
	return err
}
