package bootstrap

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
)

const (
	// Nanoseconds is the unit of every time here, as in a Flyology file.
	Nanoseconds = "ns"
	// WallTime is the quantity of such a file.
	WallTime = "wall-time"

	minSamples           = 10
	minSample, maxSample = 0x1p-63, 0x1p64
)

// Series is the samples of one quantity of one benchmark, on one side of a check.
type Series struct {
	// Name, Fingerprint and Clock must match for two series to be compared. An
	// empty Clock is one that the harness did not state, and matches any.
	Name        string    `json:"name"`
	Fingerprint string    `json:"fingerprint"`
	Clock       string    `json:"clock,omitzero"`
	Samples     []float64 `json:"samples"`

	Suite    string          `json:"suite"`
	Workload events.Workload `json:"workload"`
	Quantity string          `json:"quantity"`
	Unit     string          `json:"unit"`
	// OriginalUnit is the unit as the harness wrote it.
	OriginalUnit string           `json:"original_unit,omitzero"`
	Direction    events.Direction `json:"direction,omitzero"`
	// Unusable completes "the baseline …" with why the samples must not be compared, if so.
	Unusable string `json:"unusable,omitzero"`
	// Skipped says that the harness chose not to run it.
	Skipped bool `json:"skipped,omitzero"`
}

// Timing returns the series of a Flyology file.
func Timing(name, fingerprint, clock string, ns []float64) *Series {
	return &Series{
		Name: name, Fingerprint: fingerprint, Clock: clock, Samples: ns,
		Workload: events.Workload{Name: events.Token(name)}, Quantity: WallTime, Unit: Nanoseconds, Direction: events.LowerIsBetter,
	}
}

// Flaw is Unusable, or else what is wrong with the samples. A count may be zero; a time may not.
func (s *Series) Flaw() string {
	switch {
	case s.Unusable != "":
		return s.Unusable
	case len(s.Samples) < minSamples:
		return fmt.Sprintf("has %d of the %d samples that the gate needs; repeat the benchmark more often", len(s.Samples), minSamples)
	}
	for i, v := range s.Samples {
		if inRange := v >= minSample && v <= maxSample; !inRange && (v != 0 || s.Unit == Nanoseconds) {
			return fmt.Sprintf("has %g as sample %d, outside the range from 2^-63 to 2^64", v, i+1)
		}
	}
	return ""
}

// Collector gathers the results of one run into series. Several attempts at a
// series are joined in order. The zero value is ready to use.
type Collector struct {
	// Retracted, if set, tells the results that no longer count.
	Retracted func(*events.Document) bool

	series []*Series
	index  map[seriesKey]*collected
}

type seriesKey struct{ suite, name, fingerprint, clock, unit string }

type collected struct {
	Series
	// code is what the first attempt measured.
	code [2]string
}

// Add takes the next result.
func (c *Collector) Add(d *events.Document) error {
	m := &d.Measurement
	if m.Kind == events.Condition {
		return nil
	}
	s := c.find(d)
	from := len(s.Samples)
	s.Samples = m.Observations.AppendIncluded(s.Samples)
	if m.Quantity.Unit == "s" {
		for i := from; i < len(s.Samples); i++ {
			s.Samples[i] = nanoseconds(s.Samples[i])
		}
	}
	switch {
	case c.Retracted != nil && c.Retracted(d):
		s.Unusable = "is retracted"
	case s.Unusable != "":
	case s.code != codeOf(d):
		s.Unusable = "mixes samples of two revisions"
	case m.Status == events.StatusSkipped:
		s.Unusable, s.Skipped = "was skipped ("+m.Reason+")", true
	case m.Status != events.StatusSuccess: // a benchmark that breaks off is often fast
		s.Unusable = "did not succeed (" + string(m.Status) + ": " + m.Reason + ")"
	}
	return nil
}

func codeOf(d *events.Document) [2]string { return [2]string{d.Revision.Key, d.Provenance.SubjectTree} }

func (c *Collector) find(d *events.Document) *collected {
	w, q := &d.Coordinates.Workload, &d.Measurement.Quantity
	s := Series{
		Name: seriesName(w, q.Name), Suite: d.Coordinates.Subject.Name, Workload: *w,
		Quantity: q.Name, Unit: q.Unit, OriginalUnit: d.Provenance.OriginalUnit, Direction: q.Better(),
	}
	s.Fingerprint, s.Clock = environmentOf(d)
	if s.Unit == "s" {
		s.Unit = Nanoseconds
	}
	key := seriesKey{s.Suite, s.Name, s.Fingerprint, s.Clock, s.Unit}
	if c.index == nil {
		c.index = map[seriesKey]*collected{}
	}
	if c.index[key] == nil {
		c.index[key] = &collected{s, codeOf(d)}
		c.series = append(c.series, &c.index[key].Series)
	}
	return c.index[key]
}

// Series returns the series in order of appearance. It leaves out a figure that a
// harness gives only as a summary beside a benchmark's samples, such as a mean CPU
// time, since no number of repetitions would let a gate judge it.
func (c *Collector) Series() (found []*Series) {
	benchmark := func(s *Series) [2]string { return [2]string{s.Suite, seriesName(&s.Workload, WallTime)} }
	sampled := map[[2]string]bool{}
	for _, s := range c.series {
		if len(s.Samples) > 0 {
			sampled[benchmark(s)] = true
		}
	}
	for _, s := range c.series {
		if len(s.Samples) > 0 || s.Unusable != "" || !sampled[benchmark(s)] {
			found = append(found, s)
		}
	}
	return found
}

// seriesName is the benchmark's name, its parameters and, unless it is the wall
// time, the quantity. It depends on no other series, so an exported file can be found again.
func seriesName(w *events.Workload, quantity string) string {
	var details []string
	for _, m := range w.Parameters.Members() {
		details = append(details, m.Name+"="+m.Text())
	}
	if w.Dataset != nil {
		dataset, _ := events.NewObject(w.Dataset) // it was valid as part of an event
		details = append(details, "dataset="+dataset.String())
	}
	name := events.Untoken(w.Name)
	if details != nil {
		name += " [" + strings.Join(details, ", ") + "]"
	}
	if quantity != WallTime {
		name += " (" + events.Untoken(quantity) + ")"
	}
	return name
}

// environmentOf returns what a recorded Flyology file said. Of any other result,
// the fingerprint is the machine and whatever else would separate its series.
func environmentOf(d *events.Document) (fingerprint, clock string) {
	for _, m := range d.Provenance.Info.Members() {
		switch m.Name {
		case "fingerprint":
			fingerprint = m.Text()
		case "clock_backend":
			clock = m.Text()
		}
	}
	if clock != "" && d.Producer.Name == "benchledger/flyology" {
		return fingerprint, clock
	}
	c := &d.Coordinates
	fingerprint = c.Environment.Name()
	for _, setting := range []events.Object{c.Protocol, c.Subject.Configuration, c.ResourceSelection} {
		for _, m := range setting.Members() {
			fingerprint += ";" + m.Name + "=" + m.Text()
		}
	}
	for _, part := range c.Subject.Components {
		if part.Role != events.PrimaryRole {
			fingerprint += ";" + part.Role + "=" + part.Source + "@" + part.Revision
		}
	}
	return fingerprint, ""
}

// nanoseconds moves the decimal point back, as recording moved it, so that a run
// gives the same digits as the file that it came from.
func nanoseconds(seconds float64) float64 {
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(seconds, 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	ns, _ := strconv.ParseFloat(digits+"e"+strconv.Itoa(power+9), 64) // infinite if too large, which no gate takes
	return ns
}
