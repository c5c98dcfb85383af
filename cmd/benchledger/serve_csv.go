package main

import (
	"cmp"
	"io"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/server"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/standings"
)

// csvWriters gives the API the very tables that -o csv prints.
func csvWriters() server.CSV {
	return server.CSV{
		Runs:        csvOf(runColumns, func(c *render.CSV, all []ledger.RunSummary) { (&runList{Runs: all}).rows(c) }),
		Series:      csvOf(pointColumns, func(c *render.CSV, all []series.Series) { (&seriesList{Series: all}).rows(c) }),
		Standings:   csvOf(boardColumns, func(c *render.CSV, all []standings.Board) { boardList{all}.rows(c) }),
		Verdicts:    csvOf(verdictColumns, func(c *render.CSV, all []standings.Current) { verdictList{all}.rows(c) }),
		Coverage:    csvOf(coverageColumns, func(c *render.CSV, all []standings.Coverage) { coverageList{all}.rows(c) }),
		Corrections: csvOf(correctionColumns, func(c *render.CSV, all []corrections.Correction) { correctionList{all}.rows(c) }),
		Baselines:   csvOf(baselineColumns, func(c *render.CSV, all []ledger.Baseline) { (&baselineList{all}).rows(c) }),
		Results: func(out io.Writer, stream func(func(*events.Document) error) error) error {
			c := render.NewCSV(out, false, strings.Fields(documentColumns)...)
			return cmp.Or(stream(func(d *events.Document) error { documentRows(c, d); return nil }), c.Flush())
		},
	}
}

func csvOf[T any](columns string, rows func(*render.CSV, []T)) func(io.Writer, []T) error {
	return func(out io.Writer, items []T) error {
		c := render.NewCSV(out, false, strings.Fields(columns)...)
		rows(c, items)
		return c.Flush()
	}
}
