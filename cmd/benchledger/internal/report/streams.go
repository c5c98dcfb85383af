package report

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/feed"
)

// Results writes a stream of measurement results. Their text form is JSON Lines.
func (p Printer) Results(stream func(emit func(*events.Document) error) error) error {
	switch p.Format {
	case CSV:
		w := p.sheet()
		return cmp.Or(stream(sheet.Results(w)), w.Flush())
	case Markdown:
		var page render.Page
		table, names := page.Table("Benchmark", "Quantity", "Status", "Values"), Names{}
		err := stream(func(d *events.Document) error {
			w, m := &d.Coordinates.Workload, &d.Measurement
			var values []string
			for _, v := range sheet.Values(m) {
				values = append(values, figure.Quantity(v, m.Quantity.Unit))
			}
			table.Row(names.benchmark(w.Name, w.Parameters), nameCell(m.Quantity.Name),
				render.Text(string(m.Status)), render.Text(strings.Join(values, ", ")))
			return nil
		})
		return errors.Join(err, page.WriteMarkdown(p.Out))
	}
	buffered := bufio.NewWriterSize(p.Raw(), 64<<10)
	enc := jsontext.NewEncoder(buffered)
	return errors.Join(stream(func(d *events.Document) error { return json.MarshalEncode(enc, d) }), buffered.Flush())
}

// Log writes a stream of events: whole as JSON Lines, or their envelopes as CSV.
func (p Printer) Log(stream func(emit func(*events.Record) error) error) error {
	if p.Format == CSV {
		w := p.sheet()
		w.Header("position type id batch time author project")
		return errors.Join(stream(func(r *events.Record) error {
			w.Row(sheet.Int(r.Position), sheet.Text(r.Body.Type()), sheet.Text(r.ID), sheet.Text(r.Batch), sheet.Of(r.Time), sheet.Text(r.Author), sheet.Text(r.Project))
			return nil
		}), w.Flush())
	}
	var line []byte
	out := p.Raw()
	return stream(func(r *events.Record) (err error) {
		line, err = events.AppendJSON(line[:0], r)
		if err == nil {
			_, err = out.Write(line)
		}
		return err
	})
}

// VerdictEvents returns a function that writes each event whole and at once, so that a reader that is cut off has a cursor that it can trust.
func (p Printer) VerdictEvents() (func(*feed.Event) error, error) {
	switch {
	case p.Format == Markdown:
		return nil, errors.New("a stream has no Markdown form; choose -o json or -o csv")
	case p.Format == CSV:
		c := p.sheet()
		c.Header("id cursor type position time project run verdict summary")
		return func(e *feed.Event) error {
			c.Row(sheet.Text(e.ID), sheet.Of(e.Cursor), sheet.Text(e.Type), sheet.Int(e.Position), sheet.Of(e.Time),
				sheet.Text(e.Project), sheet.Text(e.Run), sheet.Text(e.Verdict), sheet.Text(eventSummary(e)))
			return c.Flush()
		}, c.Flush()
	case p.Format == Text && p.Terminal:
		return func(e *feed.Event) error {
			_, err := fmt.Fprintln(p.Out, render.Safe(fmt.Sprintf("%-9s %-20s %s  %s", e.Cursor, e.Type, events.Untoken(e.Project), eventSummary(e))))
			return err
		}, nil
	}
	out := p.Raw()
	return func(e *feed.Event) error {
		line, err := json.Marshal(e, json.Deterministic(true))
		if err == nil {
			_, err = out.Write(append(line, '\n'))
		}
		return err
	}, nil
}

func eventSummary(e *feed.Event) string {
	switch c := e.Comparison; {
	case c != nil:
		what := fmt.Sprintf("%s %s %s", fullName(c.Workload), events.Untoken(c.Quantity), figure.Change(cmp.Or(c.OpenedEffect, c.Effect)))
		if c.Resolution != "" {
			return fmt.Sprintf("%s of run %s is %s at %s", what, c.OpenedBy, c.Resolution, Revision(c.Revision))
		}
		return fmt.Sprintf("%s in run %s at %s", what, e.Run, Revision(c.Revision))
	case e.Board != nil:
		const most = 3
		var ranks []string
		for _, r := range e.Board.Ranked[:min(most, len(e.Board.Ranked))] {
			ranks = append(ranks, fmt.Sprintf("%d %s", r.Rank, r.Implementation))
		}
		if ranks == nil {
			ranks = []string{"nobody is ranked"}
		}
		return fmt.Sprintf("%s at %s on %s: %s", e.Spec, e.Board.Point, e.Machine, strings.Join(ranks, ", "))
	case e.Point != nil:
		return fmt.Sprintf("%s at %s of %s: %s, in run %s", e.Implementation, e.Point.Name, e.Spec, e.Verdict, e.Run)
	}
	return fmt.Sprintf("%s of %s: %s, in run %s", e.Implementation, e.Spec, e.Verdict, e.Run)
}
