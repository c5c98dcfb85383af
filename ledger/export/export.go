// Package export writes a project's results as one table, in Parquet or CSV, for other tools to analyse.
// It reads a run at a time, from a store or a server, and holds no more than a group of rows.
package export

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats.
const (
	Parquet Format = ".parquet"
	CSV     Format = ".csv"
)

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (Format, error) {
	if f := Format(strings.ToLower(filepath.Ext(path))); f == Parquet || f == CSV {
		return f, nil
	}
	return "", fmt.Errorf("%s: the name must end in %s or %s, which chooses the format", path, Parquet, CSV)
}

// Options say what to write.
type Options struct {
	Format Format
	// Samples gives a row to each sample, and not to each result.
	Samples bool
	// After leaves out the runs whose rows have not changed since a position.
	After uint64
}

// Summary says what was written.
type Summary struct {
	Rows int `json:"rows"`
	Runs int `json:"runs"`
	// Retracted counts rows, and Repeated the runs that began no later than [Options.After].
	Retracted int `json:"retracted"`
	Repeated  int `json:"repeated"`
	// Position is the moment that the table shows, and the After of the next one.
	Position uint64 `json:"position"`
}

// Write writes the runs of a scope, oldest first. After an error, what it wrote is of no use.
func Write(ctx context.Context, l ledger.Reader, s ledger.Scope, o Options, out io.Writer) (Summary, error) {
	position, err := l.Position(ctx, s.AsOf)
	if err != nil {
		return Summary{}, err
	}
	if o.After > position {
		return Summary{}, fmt.Errorf("there is nothing after position %d, since the log ends at %d: it is another ledger's, or later than the moment asked for", o.After, position)
	}
	s.AsOf = ledger.AtPosition(position)
	x := &exporter{ledger: l, scope: s, after: o.After, Summary: Summary{Position: position}}
	if o.Samples {
		err = writeRows(ctx, x, newTable[sampleRow](o.Format, out), sampleRows)
	} else {
		err = writeRows(ctx, x, newTable[resultRow](o.Format, out), resultRows)
	}
	return x.Summary, err
}

type exporter struct {
	ledger ledger.Reader
	scope  ledger.Scope
	after  uint64
	// corrected has the runs whose retractions changed after that position, and partly those that lost single results.
	corrected, partly map[string]bool
	Summary
}

func writeRows[R row](ctx context.Context, x *exporter, t table[R], rowsOf func(result, *events.Measurement, func(R) error) error) error {
	keys, err := x.candidates(ctx)
	if err != nil {
		return err
	}
	for _, key := range keys {
		err := x.eachResult(ctx, key, func(r result, m *events.Measurement) error {
			return rowsOf(r, m, func(one R) error {
				x.Rows++
				if r.Retracted {
					x.Retracted++
				}
				return t.add(one)
			})
		})
		if err != nil {
			return fmt.Errorf("run %s: %w", key, err)
		}
	}
	return t.close()
}

// candidates lists the runs that may have changed, oldest first.
func (x *exporter) candidates(ctx context.Context) (keys []string, _ error) {
	all, err := x.ledger.Corrections(ctx, x.scope)
	if err != nil {
		return nil, err
	}
	x.corrected, x.partly = map[string]bool{}, map[string]bool{}
	bundles := map[string]bool{}
	for _, c := range all {
		switch c.Type {
		case events.TypeResultsRetracted, events.TypeRunRetracted:
			x.corrected[c.Run] = x.corrected[c.Run] || x.isNew(&c)
			x.partly[c.Run] = x.partly[c.Run] || c.Type == events.TypeResultsRetracted
		case events.TypeBundleRetracted:
			bundles[c.Bundle] = bundles[c.Bundle] || x.isNew(&c)
		}
	}
	for filter := (ledger.RunFilter{Limit: 1000}); ; {
		page, err := x.ledger.Runs(ctx, x.scope, filter)
		if err != nil {
			return nil, err
		}
		for _, run := range page {
			if bundles[run.Bundle.ID] {
				x.corrected[run.Key] = true
			}
			hasResults := run.Kind == runs.Measured || run.Complete
			if hasResults && (run.LastPosition > x.after || x.corrected[run.Key]) {
				keys = append(keys, run.Key)
			}
			filter.Before = run.Position
		}
		if len(page) < filter.Limit {
			slices.Reverse(keys)
			return keys, nil
		}
	}
}

func (x *exporter) isNew(c *corrections.Correction) bool {
	return c.Position > x.after || (c.Revoked != nil && c.Revoked.Position > x.after)
}

// changed is false of a measured run that has only gained a note, such as a check's decision.
func (x *exporter) changed(run *ledger.RunDetail) bool {
	return run.Kind == runs.Judged || x.corrected[run.Key] || slices.ContainsFunc(run.Parts, func(p runs.Part) bool { return p.LastPosition > x.after })
}

func (x *exporter) eachResult(ctx context.Context, key string, visit func(result, *events.Measurement) error) error {
	run, err := x.ledger.Run(ctx, x.scope, key)
	if err != nil || !x.changed(run) {
		return err
	}
	retracted := map[events.ResultRef]bool{}
	if x.partly[key] {
		refs, err := x.ledger.RetractedResults(ctx, x.scope, key)
		if err != nil {
			return err
		}
		for _, ref := range refs {
			retracted[ref] = true
		}
	}
	x.Runs++
	if run.Position <= x.after {
		x.Repeated++
	}
	return x.ledger.Results(ctx, x.scope, key, func(d *events.Document) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		r := resultOf(&run.Run, d, x.Position)
		r.Retracted = run.Retraction != nil || retracted[events.ResultRef{Producer: d.Producer.Name, IngestKey: d.IngestKey}]
		return visit(r, &d.Measurement)
	})
}
