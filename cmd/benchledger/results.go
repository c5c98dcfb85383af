package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
)

func (a *app) resultsCommand() *cobra.Command {
	return a.query(&cobra.Command{
		Use:   "results RUN",
		Short: "Print a run's results with every sample",
		Long: `Print a run's results as BenchX measurement results in JSON, one on each line.
A judged run has one for each point. With -o csv there is a row for each observation.`,
		Example: `  benchledger results last | jq .measurement.observations
  benchledger results 3fa9 -o csv`,
		Args: between(1, 1), ValidArgsFunction: a.completeArgs(listRuns),
	}, func(ctx context.Context, args []string) error {
		return a.spooled(func(out io.Writer) error {
			_, err := ask(ctx, a, func(ctx context.Context, s *session) (struct{}, error) {
				run, err := s.findRun(ctx, args[0])
				if err != nil {
					return struct{}{}, err
				}
				if run.Retraction != nil {
					a.say("note", "run %s is retracted: %s", run.Key, run.Retraction.Reason)
				}
				return struct{}{}, a.writeDocuments(out, func(emit func(*events.Document) error) error {
					return s.Results(ctx, s.Scope, run.Key, emit)
				})
			})
			return err
		})
	})
}

// writeDocuments writes a stream of measurement results. Their text form is JSON Lines.
func (a *app) writeDocuments(out io.Writer, stream func(emit func(*events.Document) error) error) error {
	switch a.format {
	case formatCSV:
		c := a.newCSV(out, documentColumns)
		return errors.Join(stream(func(d *events.Document) error { documentRows(c, d); return nil }), c.Flush())
	case formatMarkdown:
		var page render.Page
		table, names := page.Table("Benchmark", "Quantity", "Status", "Values"), namer{}
		err := stream(func(d *events.Document) error {
			w, m := &d.Coordinates.Workload, &d.Measurement
			var values []string
			for _, v := range documentValues(m) {
				values = append(values, render.Quantity(v, m.Quantity.Unit))
			}
			table.Row(render.Text(names.name(w.Name, w.Parameters)), render.Text(events.Untoken(m.Quantity.Name)),
				render.Text(string(m.Status)), render.Text(strings.Join(values, ", ")))
			return nil
		})
		return errors.Join(err, page.WriteMarkdown(out))
	}
	buffered := bufio.NewWriterSize(a.jsonWriter(out), 64<<10)
	enc := jsontext.NewEncoder(buffered)
	return errors.Join(stream(func(d *events.Document) error { return json.MarshalEncode(enc, d) }), buffered.Flush())
}

// documentValues returns the included observations, or else the producer's estimates.
func documentValues(m *events.Measurement) []float64 {
	values := m.Observations.AppendIncluded(nil)
	for _, s := range m.Summaries {
		if m.Observations.IsZero() && s.Type == events.SummaryEstimate {
			values = append(values, *s.Value)
		}
	}
	return values
}

const documentColumns = "name parameters quantity value unit direction status suite revision time"

func documentRows(c *render.CSV, d *events.Document) {
	w, m := &d.Coordinates.Workload, &d.Measurement
	row := func(value *float64) {
		c.Row(render.String(events.Untoken(w.Name)), render.String(w.Parameters.String()), render.String(events.Untoken(m.Quantity.Name)),
			render.Float(value), render.String(m.Quantity.Unit), render.String(m.Quantity.Direction), render.String(m.Status),
			render.String(events.Untoken(d.Coordinates.Subject.Name)), render.String(d.Revision.Key), render.String(d.Provenance.StartedAt.String()))
	}
	values := documentValues(m)
	for i := range values {
		row(&values[i])
	}
	if len(values) == 0 {
		row(nil)
	}
}
