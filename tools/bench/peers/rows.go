package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/tools/bench/work"
)

// table holds rows to insert.
type table struct {
	name    string
	columns []string
	rows    [][]any
}

type seriesKey struct{ name, parameters, quantity, suite, machine string }

// seriesIDs spares the databases a look-up for each result, as a sole writer can.
type seriesIDs map[seriesKey]int32

// tables turns the nth run into rows.
func (ids seriesIDs) tables(n int, bodies []events.Body) ([]table, error) {
	runs := table{name: "runs", columns: []string{"id", "key", "revision", "parent", "started_at", "context"}}
	series := table{name: "series", columns: []string{"id", "name", "parameters", "quantity", "suite", "machine", "unit", "original_unit", "direction"}}
	results := table{name: "results", columns: []string{"run", "series", "value", "status", "samples"}, rows: make([][]any, 0, len(bodies))}
	var key, parent, suite, machine string
	var sorted []float64
	for _, body := range bodies {
		switch e := body.(type) {
		case *events.AncestryDeclared:
			parent = e.Chains[0].Parent
		case *events.PartOpened:
			key = e.Run
		case *events.Context:
			text, err := json.Marshal(e)
			if err != nil {
				return nil, err
			}
			suite, machine = e.Subject.Name, e.Environment.Identity.String()
			runs.rows = append(runs.rows, []any{int32(n), key, e.Revision.Key, parent, e.Provenance.StartedAt.UnixNano(), string(text)})
		case *events.Result:
			m := &e.Measurement
			k := seriesKey{e.Workload.Name, e.Workload.Parameters.String(), m.Quantity.Name, suite, machine}
			id, known := ids[k]
			if !known {
				id = int32(len(ids))
				ids[k] = id
				series.rows = append(series.rows, []any{
					id, k.name, k.parameters, k.quantity, suite, machine, m.Quantity.Unit, e.Trace.OriginalUnit, string(m.Quantity.Direction),
				})
			}
			sorted = append(sorted[:0], m.Observations.Values...)
			slices.Sort(sorted)
			results.rows = append(results.rows, []any{int32(n), id, median(sorted), string(m.Status), pack(m.Observations.Values)})
		}
	}
	return slices.DeleteFunc([]table{runs, series, results}, func(t table) bool { return len(t.rows) == 0 }), nil
}

func median(sorted []float64) float64 { return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2 }

func pack(samples []float64) []byte {
	packed := make([]byte, 0, 8*len(samples))
	for _, v := range samples {
		packed = binary.LittleEndian.AppendUint64(packed, math.Float64bits(v))
	}
	return packed
}

// load hands each run's rows to store, which returns once they are durable.
func load(watch *work.Stopwatch, runs int, store func([]table) error) error {
	ids := seriesIDs{}
	for n := range runs {
		tables, err := ids.tables(n, watch.Run(work.Main, n))
		if err != nil {
			return err
		}
		if err := store(tables); err != nil {
			return err
		}
	}
	return nil
}

const countQuery = `SELECT (SELECT count(*) FROM runs), (SELECT count(*) FROM series), (SELECT count(*) FROM results)`

// checkCounts takes the answer to countQuery.
func checkCounts(row interface{ Scan(...any) error }, runs int) error {
	var got [3]int
	if err := row.Scan(&got[0], &got[1], &got[2]); err != nil {
		return err
	}
	if want := [3]int{runs, min(runs, work.Main.Suites) * work.Main.PerRun, runs * work.Main.PerRun}; got != want {
		return fmt.Errorf("stored %v runs, series and results, and not %v", got, want)
	}
	return nil
}
