package export

import (
	"math"
	"slices"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/runs"
)

// row is a line of a table. Its tags name the columns of both formats.
type row interface {
	// fields are in the order of the columns.
	fields() []sheet.Field
	// size is about how many bytes of text it holds.
	size() int
}

// result has the columns that both tables share. Empty text is null in Parquet, as readers take it to be in CSV.
type result struct {
	Project      string     `parquet:"project,dict"`
	Run          string     `parquet:"run,dict"`
	Result       string     `parquet:"result"`
	Suite        string     `parquet:"suite,dict"`
	Machine      string     `parquet:"machine,dict"`
	Revision     string     `parquet:"revision,dict"`
	RevisionTime *time.Time `parquet:"revision_time,timestamp(microsecond)"`
	StartedAt    time.Time  `parquet:"started_at,timestamp(microsecond)"`
	Branch       string     `parquet:"branch,dict,optional"`
	Landed       bool       `parquet:"landed"`
	Dirty        bool       `parquet:"dirty"`
	Paired       bool       `parquet:"paired"`
	Labels       string     `parquet:"labels,dict,optional"`
	Name         string     `parquet:"name,dict"`
	Parameters   string     `parquet:"parameters,dict,optional"`
	Quantity     string     `parquet:"quantity,dict"`
	Unit         string     `parquet:"unit,dict"`
	Direction    string     `parquet:"direction,dict,optional"`
	Status       string     `parquet:"status,dict"`
	Retracted    bool       `parquet:"retracted"`
	AsOf         int64      `parquet:"as_of"`
}

func resultOf(run *runs.Run, d *events.Document, position uint64) result {
	c, m, p := &d.Coordinates, &d.Measurement, &d.Provenance
	r := result{
		Project: events.Untoken(run.Project), Run: run.Key, Result: d.IngestKey,
		Suite: events.Untoken(c.Subject.Name), Machine: c.Environment.Name(),
		Revision: events.Untoken(d.Revision.Key), StartedAt: stamp(p.StartedAt), Branch: run.Branch,
		Landed: !run.Unlanded, Dirty: p.SubjectDirty == events.Dirty || p.BenchmarkDirty == events.Dirty, Paired: run.Paired, Labels: objectText(p.Labels),
		Name: events.Untoken(c.Workload.Name), Parameters: objectText(c.Workload.Parameters),
		Quantity: events.Untoken(m.Quantity.Name), Unit: m.Quantity.Unit, Direction: string(m.Quantity.Better()), Status: string(m.Status),
		AsOf: int64(position),
	}
	if !d.Revision.NativeTime.IsZero() {
		r.RevisionTime = new(stamp(d.Revision.NativeTime))
	}
	return r
}

// stamp keeps what most databases can hold.
func stamp(t events.Time) time.Time { return t.Std().Truncate(time.Microsecond) }

func objectText(o events.Object) string {
	if o.IsZero() {
		return ""
	}
	return o.String()
}

func (r result) size() int {
	return len(r.Run) + len(r.Result) + len(r.Suite) + len(r.Machine) + len(r.Revision) + len(r.Branch) + len(r.Labels) +
		len(r.Name) + len(r.Parameters) + len(r.Quantity) + len(r.Unit)
}

func (r result) with(own ...sheet.Field) []sheet.Field {
	moment := func(t *time.Time) sheet.Field {
		if t == nil {
			return sheet.Field{}
		}
		return sheet.Text(t.UTC().Format("2006-01-02T15:04:05.000000Z")) // pandas wants one layout in a column
	}
	return append([]sheet.Field{
		sheet.Text(r.Project), sheet.Text(r.Run), sheet.Text(r.Result), sheet.Text(r.Suite), sheet.Text(r.Machine),
		sheet.Text(r.Revision), moment(r.RevisionTime), moment(&r.StartedAt), sheet.Text(r.Branch),
		sheet.Bool(r.Landed), sheet.Bool(r.Dirty), sheet.Bool(r.Paired), sheet.Text(r.Labels), sheet.Text(r.Name), sheet.Text(r.Parameters),
		sheet.Text(r.Quantity), sheet.Text(r.Unit), sheet.Text(r.Direction), sheet.Text(r.Status), sheet.Bool(r.Retracted), sheet.Int(r.AsOf),
	}, own...)
}

// resultRow has the figures that a series' point has.
type resultRow struct {
	result
	Value   *float64 `parquet:"value"`
	Min     *float64 `parquet:"min"`
	Max     *float64 `parquet:"max"`
	Samples int64    `parquet:"samples"`
}

func (r resultRow) fields() []sheet.Field {
	return r.with(sheet.Float(r.Value), sheet.Float(r.Min), sheet.Float(r.Max), sheet.Int(r.Samples))
}

func resultRows(r result, m *events.Measurement, add func(resultRow) error) error {
	included := m.Observations.AppendIncluded(nil)
	one := resultRow{result: r, Value: typical(m), Samples: int64(len(included))}
	if len(included) > 0 {
		one.Min, one.Max = new(slices.Min(included)), new(slices.Max(included))
	}
	return add(one)
}

func typical(m *events.Measurement) *float64 {
	if value := analysis.Typical.Of(m); !math.IsNaN(value) {
		return &value
	}
	return nil
}

type sampleRow struct {
	result
	// Sample counts from 1. A result without samples has one row without it, so that no result is missing.
	Sample   *int64   `parquet:"sample"`
	Value    *float64 `parquet:"value"`
	Included bool     `parquet:"included"`
}

func (r sampleRow) fields() []sheet.Field {
	var number sheet.Field
	if r.Sample != nil {
		number = sheet.Int(*r.Sample)
	}
	return r.with(number, sheet.Float(r.Value), sheet.Bool(r.Included))
}

func sampleRows(r result, m *events.Measurement, add func(sampleRow) error) error {
	if m.Observations.IsZero() {
		return add(sampleRow{result: r, Value: typical(m), Included: true})
	}
	for i, value := range m.Observations.Values {
		if err := add(sampleRow{r, new(int64(i + 1)), &value, m.Observations.Includes(i)}); err != nil {
			return err
		}
	}
	return nil
}
